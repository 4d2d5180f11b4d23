"""A row of a task's table, set against the first row by a paired bootstrap."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hanvec.arrays import Flags
from hanvec.evaluation.bootstrap import UNDEFINED, Estimate, Interval, estimate
from hanvec.evaluation.comparison import Verdict, verdict_on


@dataclass(frozen=True)
class TaskScore:
    """One model by one method. Scores run from 0 to 1.

    Attributes:
        model: Empty for a baseline that has none.
        validation: The score on the items by which every choice was made.
        test: The score on the other held-out items.
        interval: Its 95% interval.
        difference: It, less the first row's.
        verdict: "unclear" unless the difference's 95% interval lies to one side of 0.
    """

    model: str
    method: str
    validation: float
    test: float
    interval: Interval | None
    difference: float | None
    difference_interval: Interval | None
    verdict: Verdict | None


class Standings:
    """Fills in rows, and remembers the first."""

    def __init__(self) -> None:
        self._first: Estimate | None = None

    def row(self, model: str, method: str, validation: float, test: Estimate) -> dict[str, Any]:
        """Return the fields of a `TaskScore`."""
        gain = test.minus(self._first) if self._first else UNDEFINED
        self._first = self._first or test
        figures = test.interval, gain.score, gain.interval, verdict_on(gain)
        return vars(TaskScore(model, method, validation, test.score or 0.0, *figures))


def accuracy(is_right: Flags) -> Estimate:
    """Score answers."""
    return estimate(lambda items: np.asarray(is_right[items].mean(axis=1)), len(is_right))
