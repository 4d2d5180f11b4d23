"""How far a score depends on which items a benchmark happens to hold."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

RESAMPLES = 2000
CONFIDENCE = 0.95
_ITEMS_IN_BATCH = 2**20

Interval: TypeAlias = tuple[float, float]
# Takes rows of item numbers, and gives a score for each row: NaN where there is none.
Statistic: TypeAlias = Callable[[np.ndarray], np.ndarray]


class Estimate(NamedTuple):
    """A score on some items, and on samples of them drawn with replacement.

    The samples depend only on the number of items, so two models' scores on them are paired.
    """

    score: float | None
    resampled: np.ndarray
    items: int

    @property
    def interval(self) -> Interval | None:
        """The range of the middle 95% of the samples' scores."""
        defined = self.resampled[~np.isnan(self.resampled)]
        if self.score is None or not len(defined):
            return None
        low, high = np.quantile(defined, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
        return low, high

    def minus(self, other: "Estimate") -> "Estimate":
        """Return the paired difference from another model's estimate on the same items."""
        if self.score is None or other.score is None:
            return UNDEFINED
        return Estimate(self.score - other.score, self.resampled - other.resampled, self.items)


UNDEFINED = Estimate(None, np.zeros(0), 0)


def estimate(statistic: Statistic, items: int) -> Estimate:
    """Score all the items, and samples of them."""
    if not items or np.isnan(score := float(statistic(np.arange(items)[None])[0])):
        return UNDEFINED
    random, batch = np.random.default_rng(0), _ITEMS_IN_BATCH // items + 1
    sizes = (min(batch, RESAMPLES - done) for done in range(0, RESAMPLES, batch))
    samples = (random.integers(items, size=(size, items)) for size in sizes)
    return Estimate(score, np.concatenate([statistic(each) for each in samples]), items)
