"""Word similarity: how well cosines rank pairs as people do."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from hanvec.arrays import Flags, unit_length
from hanvec.errors import UnknownWordError
from hanvec.evaluation.bootstrap import Estimate, Interval, estimate
from hanvec.evaluation.files import Pair
from hanvec.evaluation.lookup import row_of
from hanvec.vectors import Vectors

Unseen: TypeAlias = Literal["compose", "zero"]


@dataclass(frozen=True)
class SimilarityResult:
    """Spearman correlations, from -1 to 1; None where too few pairs differ to define one.

    Attributes:
        spearman: On all pairs.
        interval: Its 95% bootstrap interval.
        spearman_covered: On the covered pairs, whose words are both in the vocabulary.
        unseen: What became of words outside the vocabulary: they were composed where possible,
            or ("zero") they were not.
        composed: The unseen words that were composed.
        missing: The other unseen words. Their pairs have cosine 0.
    """

    kind: str = field(default="similarity", init=False)
    benchmark: str
    spearman: float | None
    interval: Interval | None
    spearman_covered: float | None
    interval_covered: Interval | None
    pairs: int
    covered: int
    unseen: Unseen
    composed: list[str]
    missing: list[str]


class Cosines(NamedTuple):
    """One model's answers to a list of pairs."""

    pairs: list[Pair]
    cosines: np.ndarray
    covered: Flags
    unseen: Unseen
    composed: list[str]
    missing: list[str]

    def spearman(self, chosen: Flags | slice = slice(None)) -> Estimate:
        """Correlate the cosines of some pairs with their scores."""
        scores = np.array([pair.score for pair in self.pairs])
        levels = [
            np.unique(side[chosen], return_inverse=True)[1] for side in (self.cosines, scores)
        ]

        def correlation(samples: np.ndarray) -> np.ndarray:
            x, y = (_centred_ranks(side[samples]) for side in levels)
            with np.errstate(invalid="ignore"):
                return np.asarray(np.vecdot(x, y) / np.sqrt(np.vecdot(x, x) * np.vecdot(y, y)))

        return estimate(correlation, len(levels[0]))

    def result(self, name: str) -> SimilarityResult:
        """Score all the pairs, and the covered ones."""
        on_all, on_covered = self.spearman(), self.spearman(self.covered)
        return SimilarityResult(
            benchmark=name,
            spearman=on_all.score,
            interval=on_all.interval,
            spearman_covered=on_covered.score,
            interval_covered=on_covered.interval,
            pairs=len(self.pairs),
            covered=int(self.covered.sum()),
            unseen=self.unseen,
            composed=self.composed,
            missing=self.missing,
        )


def _centred_ranks(levels: np.ndarray) -> np.ndarray:
    """Rank each row of numbers below its length, ties by their mean. Counting beats sorting."""
    samples, items = levels.shape
    places = levels + items * np.arange(samples)[:, None]
    ties = np.bincount(places.ravel(), minlength=levels.size).reshape(levels.shape)
    return np.asarray((ties.cumsum(axis=1) - (ties + items) / 2).ravel()[places])


def measure_pairs(vectors: Vectors, pairs: list[Pair], unseen: Unseen) -> Cosines:
    """Take each pair's cosine."""
    if not vectors.contents.has_units:
        unseen = "zero"
    rows = {word: row_of(vectors, word) for pair in pairs for word in pair[:2]}
    found = {word: vectors.contents.rows(row) for word, row in rows.items() if row is not None}
    outside = [word for word in rows if word not in found]
    for word in outside if unseen == "compose" else ():
        with suppress(UnknownWordError):
            found[word] = vectors[word]
    found = {word: unit_length(vector) for word, vector in found.items()}

    def cosine(first: str, second: str) -> float:
        if not (first in found and second in found):
            return 0.0
        # Rounded, so that pairs of identical words tie, whatever the noise of float32.
        return 1.0 if (value := float(found[first] @ found[second])) > 1 - 1e-6 else value

    return Cosines(
        pairs,
        np.array([cosine(first, second) for first, second, _ in pairs]),
        np.array([None not in (rows[first], rows[second]) for first, second, _ in pairs]),
        unseen,
        composed=[word for word in outside if word in found],
        missing=[word for word in outside if word not in found],
    )
