"""Vectors for a text: one for each word, or their weighted mean."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal, TypeAlias, get_args

import numpy as np

from hanvec.arrays import Floats
from hanvec.errors import OptionError, UnknownWordError
from hanvec.storage.strings import StringTable
from hanvec.text.han import is_han
from hanvec.text.sentences import Sentence
from hanvec.vectors.contents import Contents
from hanvec.vectors.encoding import check_iterates_sentences, checked_text

Weighting: TypeAlias = Literal["mean", "frequency"]
Text: TypeAlias = str | Iterable[str]  # raw, or a list of words

SMOOTHING = 1e-3  # a in the weight a / (a + p) of Arora et al. 2017
MOST_PIECES = 4  # in a word
TEXTS_IN_BATCH = 2**14


def embed(
    contents: Contents,
    look_up: Callable[[str], int | Floats],
    texts: Iterable[Text],
    weighting: Weighting,
    *,
    strict: bool,
) -> Floats:
    """Return a row for each text. `look_up` gives a word's row, or else its composed vector."""
    check_iterates_sentences(texts)
    if weighting not in get_args(Weighting):
        raise OptionError(f"--weighting must be mean or frequency, not {weighting!r}.")
    shares = word_shares(contents) if weighting == "frequency" else None
    numbered, means, dim = enumerate(texts, 1), bytearray(), contents.matrix.shape[1]
    while batch := list(islice(numbered, TEXTS_IN_BATCH)):
        cut = [words_of(contents, text, number) for number, text in batch]
        places, vectors, weights = _gather(contents, look_up, set().union(*cut), shares)
        for (number, text), words in zip(batch, cut, strict=True):
            known = [places[word] for word in words if word in places]
            if strict and not known:
                raise UnknownWordError(
                    f"No word of text {number}, {text!r:.60}, is known. Leave it out, or give it "
                    "zeros with --no-strict (in Python, strict=False)."
                )
            chosen = weights[known]
            means += ((chosen / chosen.sum()) @ vectors[known]).data
    return np.frombuffer(means, np.float32).reshape(-1, dim)


def rows_of_words(
    contents: Contents, look_up: Callable[[str], int | Floats], texts: list[list[str]]
) -> Iterator[Floats]:
    """Yield each text's vectors, with zeros for a word that has none."""
    places, vectors, _ = _gather(contents, look_up, set().union(*texts), None)
    vectors = np.pad(vectors, [(0, 1), (0, 0)])
    return (vectors[[places.get(word, -1) for word in words]] for words in texts)


def split(contents: Contents, text: str) -> Sentence:
    """Find a text's words, as they are written."""
    if contents.is_ours:
        return contents.tokenizer.split(text)
    cut = _joined_in_runs(contents, text, lambda run: contents.tokenizer.segment(run).split())
    return Sentence.locate(text, cut)


def words_of(contents: Contents, text: Text, number: int = 1) -> list[str]:
    """Find a text's words, as they are looked up."""
    text, cut = checked_text(number, text), contents.tokenizer.words
    if not isinstance(text, str):
        return text
    return cut(text) if contents.is_ours else _joined_in_runs(contents, text, cut)


def _joined_in_runs(contents: Contents, text: str, cut: Callable[[str], list[str]]) -> list[str]:
    """Cut text for another program's vocabulary. No word reaches across a space."""
    return [word for run in text.split() for word in _joined(cut(run), contents.words)]


def _joined(pieces: list[str], vocabulary: StringTable) -> Iterator[str]:
    """Join Han pieces into the longest words of a vocabulary that another segmenter made."""
    start = 0
    while start < len(pieces):
        for stop in range(min(start + MOST_PIECES, len(pieces)), start, -1):
            word = "".join(pieces[start:stop])
            if stop == start + 1 or (is_han(word) and vocabulary.find(word) is not None):
                break
        yield word
        start = stop


def word_shares(contents: Contents) -> Callable[[list[int]], np.ndarray]:
    """Find words' shares of the corpus. With no counts, Zipf's law gives them from the ranks."""
    counts = contents.counts
    if counts is None:
        harmonic = np.log(len(contents.words)) + np.euler_gamma
        return lambda rows: 1 / ((np.array(rows) + 1) * harmonic)
    total = max(contents.history.get("corpus", {}).get("trained_tokens", 0), counts.sum(), 1)
    return lambda rows: counts[rows] / total


def _gather(
    contents: Contents,
    look_up: Callable[[str], int | Floats],
    words: set[str],
    shares: Callable[[list[int]], np.ndarray] | None,
) -> tuple[dict[str, int], Floats, Floats]:
    """Return the place of each word that has a vector, and the vectors and weights by place."""
    rows, composed = {}, {}
    for word in words:
        with suppress(UnknownWordError):
            if isinstance(found := look_up(word), int):
                rows[word] = found
            else:
                composed[word] = found
    indices = list(rows.values())
    vectors = np.vstack([contents.rows(indices), *composed.values()])
    weights = np.ones(len(vectors), np.float32)
    if shares:
        weights[: len(rows)] = SMOOTHING / (SMOOTHING + shares(indices))
    return {word: place for place, word in enumerate([*rows, *composed])}, vectors, weights
