"""A corpus, and smaller samples of it, as segmented text."""

import hashlib
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hanvec.corpus import BREAK, Corpus
from hanvec.workflows.starting_characters import spell

TOKENS_IN_PASSAGE = 2000  # about an article
_PASSAGES_AT_ONCE = 200


class Samples:
    """Passages drawn from all over a corpus. Each sample holds the smaller ones."""

    def __init__(self, corpus: Corpus) -> None:
        self._ids, self._words = corpus.ids, corpus.vocabulary.words
        sizes = np.array([len(word.encode()) + 1 for word in self._words])
        self.megabytes = int(sizes @ corpus.vocabulary.counts) / 10**6
        starts = np.arange(0, len(self._ids), TOKENS_IN_PASSAGE)
        self._starts = np.random.default_rng(0).permutation(starts)

    def digest(self) -> str:
        """Identify the corpus by its words and their order."""
        digest = hashlib.sha256("\n".join(self._words).encode())
        digest.update(self._ids.data)
        return digest.hexdigest()

    def text(self, megabytes: int | None, *, spelled: bool = False) -> Iterator[str]:
        """Yield about so many megabytes, or else everything, as words or as their characters."""
        words = (" ".join(spell(word)) for word in self._words) if spelled else self._words
        tokens = pa.array([*(f"{word} " for word in words), "\n"])
        share = (megabytes or self.megabytes) / self.megabytes
        starts = np.sort(self._starts[: max(round(share * len(self._starts)), 1)])
        # Where passages are neighbours, a sentence runs on from one into the next.
        for stretch in np.split(starts, np.flatnonzero(np.diff(starts) > TOKENS_IN_PASSAGE) + 1):
            first, stop = stretch[0], min(stretch[-1] + TOKENS_IN_PASSAGE, len(self._ids))
            for start in range(first, stop, step := TOKENS_IN_PASSAGE * _PASSAGES_AT_ONCE):
                ids = self._ids[start : min(start + step, stop)]
                block = tokens.take(np.where(ids == BREAK, len(self._words), ids))
                yield pc.binary_join(pa.ListArray.from_arrays([0, len(block)], block), "")[
                    0
                ].as_py()
            yield "\n"
