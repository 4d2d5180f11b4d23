"""fastText (Bojanowski et al. 2017): a word is the mean of its own row and its n-grams' rows."""

import numpy as np

from hanvec.arrays import Counts
from hanvec.models.model import Model, Ngrams, Unit, shared_units
from hanvec.settings import Training

NAME = "fasttext"
END_OF_SENTENCE = b"</s>"  # the one word with no n-grams
HAN_LENGTHS, ALPHABETIC_LENGTHS = (1, 3), (3, 6)
_FNV_BASIS, _FNV_PRIME = 2166136261, 16777619


def ngrams_of(word: bytes, ngrams: Ngrams) -> list[bytes]:
    """List the n-grams of a word between its marks, repeats included, but no mark alone."""
    if word in (b"", END_OF_SENTENCE):
        return []
    marked = b"<" + word + b">"
    # By UTF-8's lead bytes, as in fastText, which also takes words that are cut or not text.
    edges = [*(i for i, byte in enumerate(marked) if byte & 0xC0 != 0x80), len(marked)]
    length = len(edges) - 1
    return [
        marked[edges[start] : edges[start + n]]
        for start in range(length)
        for n in range(max(ngrams.shortest, 1), min(ngrams.longest, length - start) + 1)
        if n > 1 or 0 < start < length - 1
    ]


def buckets_of(texts: list[bytes], ngrams: Ngrams) -> Counts:
    """Hash n-grams by FNV-1a, with fastText's mistake: a byte over 127 counts as negative."""
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    signed = np.frombuffer(b"".join(texts), np.int8).astype(np.uint32)
    hashes, starts = np.full(len(texts), _FNV_BASIS, np.uint32), sizes.cumsum() - sizes
    for place in range(sizes.max(initial=0)):
        live = np.flatnonzero(sizes > place)
        hashes[live] = (hashes[live] ^ signed[starts[live] + place]) * np.uint32(_FNV_PRIME)
    return hashes.astype(np.int64) % ngrams.buckets


def coded_ngrams(words: list[str], ngrams: Ngrams) -> tuple[Counts, Counts]:
    """Return the word and the bucket of every n-gram."""
    found = [ngrams_of(word.encode(errors="replace"), ngrams) for word in words]
    owners = np.arange(len(words)).repeat([len(texts) for texts in found])
    return owners, buckets_of([text for texts in found for text in texts], ngrams)


def model(ngrams: Ngrams) -> Model:
    """Return the model for some lengths and number of buckets."""

    def units(word: str) -> list[Unit]:
        keys = list(map(bytes.decode, ngrams_of(word.encode(errors="replace"), ngrams)))
        return shared_units(keys, len(keys) / (len(keys) + 1))

    return Model(
        units=units,
        composes=lambda word: True,
        noise_exponent=0.5,
        ngrams=ngrams,
        with_ngrams=model,
        codes=lambda keys: buckets_of(list(map(str.encode, keys)), ngrams),
        own_options=("min_n", "max_n", "buckets"),
    )


DEFAULT = model(Ngrams(*HAN_LENGTHS, buckets=Training.buckets))
