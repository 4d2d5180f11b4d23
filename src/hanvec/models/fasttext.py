"""fastText (Bojanowski et al. 2017): a word is the mean of its own row and its n-grams' rows."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts
from hanvec.models.model import Model, Unit

NAME = "fasttext"
END_OF_SENTENCE = "</s>"  # the one word with no n-grams
_FNV_BASIS, _FNV_PRIME = 2166136261, 16777619


class Ngrams(NamedTuple):
    """The lengths of the n-grams, in characters, and the number of rows that they hash to."""

    shortest: int
    longest: int
    buckets: int

    def of(self, word: bytes) -> list[bytes]:
        """List the n-grams of a word between its marks, repeats included, but no mark alone."""
        if word == END_OF_SENTENCE.encode():
            return []
        marked = b"<" + word + b">"
        # By UTF-8's lead bytes, as in fastText, which also takes words that are cut or not text.
        edges = [*(i for i, byte in enumerate(marked) if byte & 0xC0 != 0x80), len(marked)]
        length = len(edges) - 1
        return [
            marked[edges[start] : edges[start + n]]
            for start in range(length)
            for n in range(max(self.shortest, 1), min(self.longest, length - start) + 1)
            if n > 1 or 0 < start < length - 1
        ]

    def rows(self, ngrams: list[bytes]) -> Counts:
        """Hash n-grams by FNV-1a, with fastText's mistake: a byte over 127 counts as negative."""
        sizes = np.fromiter(map(len, ngrams), np.int64, len(ngrams))
        signed = np.frombuffer(b"".join(ngrams), np.int8).astype(np.uint32)
        hashes, starts = np.full(len(ngrams), _FNV_BASIS, np.uint32), sizes.cumsum() - sizes
        for place in range(sizes.max(initial=0)):
            live = np.flatnonzero(sizes > place)
            hashes[live] = (hashes[live] ^ signed[starts[live] + place]) * np.uint32(_FNV_PRIME)
        return hashes.astype(np.int64) % self.buckets

    def model(self) -> Model:
        """Return the rule by which these n-grams compose a word."""

        def units(word: str) -> list[Unit]:
            ngrams = self.of(word.encode(errors="replace")) if word else []
            return [Unit(it.decode(), n / (len(ngrams) + 1)) for it, n in Counter(ngrams).items()]

        return Model(units=units, composes=lambda word: True)
