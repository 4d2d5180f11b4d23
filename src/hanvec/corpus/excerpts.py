"""Choosing few passages of a corpus that give every word some contexts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts, Ids
from hanvec.corpus import BREAK, Corpus

AROUND = 6  # words on each side of the one that a passage is chosen for
SPARE = 3  # times the occurrences that are needed are drawn
_BLOCK = 2**20


class Excerpt(NamedTuple):
    """Part of a sentence, and which of its words count there."""

    ids: Ids
    counted: list[int]


def choose_excerpts(
    corpus: Corpus, words: int, fewest: int, most: int, random: np.random.Generator
) -> Iterator[Excerpt]:
    """Serve the first `words` words, rarest first, since the common ones come along with them."""
    ids, have, used = corpus.ids, [0] * words, set[int]()
    for word, position in _candidates(corpus, words, SPARE * fewest, random):
        if have[word] >= fewest or position in used:
            continue
        start, stop = max(position - AROUND, 0), position + AROUND + 1
        for at in (start + np.flatnonzero(ids[start:stop] == BREAK)).tolist():
            start, stop = (at + 1, stop) if at < position else (start, min(stop, at))
        excerpt = Excerpt(np.array(ids[start:stop]), [])
        for place, each in enumerate(excerpt.ids.tolist()):
            if each < words and have[each] < most and start + place not in used:
                have[each] += 1
                used.add(start + place)
                excerpt.counted.append(place)
        yield excerpt


def _candidates(
    corpus: Corpus, words: int, each: int, random: np.random.Generator
) -> Iterator[tuple[int, int]]:
    """Draw up to `each` positions of every word, rarest word first, in one pass."""
    kept = np.zeros(0, [("word", "i4"), ("key", "f8"), ("position", "i8")])
    bars = np.append(np.arange(len(corpus.vocabulary.words)) < words, False).astype(float)
    drawn = []
    for start in range(0, len(corpus.ids), _BLOCK):
        block = corpus.ids[start : start + _BLOCK]
        keys = random.random(len(block))
        places: Counts = np.flatnonzero(keys < bars[block])
        drawn.append(np.rec.fromarrays([block[places], keys[places], start + places], kept.dtype))
        if sum(map(len, drawn)) > len(kept) or start + _BLOCK >= len(corpus.ids):
            kept, drawn = np.concatenate([kept, *drawn]), []
            kept = kept[np.lexsort([kept["key"], kept["word"]])]
            ranks = np.arange(len(kept)) - np.searchsorted(kept["word"], kept["word"])
            last = kept[ranks == each - 1]
            bars[last["word"]], kept = last["key"], kept[ranks < each]
    return zip(kept["word"][::-1].tolist(), kept["position"][::-1].tolist(), strict=True)
