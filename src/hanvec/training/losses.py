"""The loss of a run: for the progress bar, the model's record and the test for divergence."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

from hanvec.errors import DivergenceError
from hanvec.settings import Settled

MEMORY = 500_000  # predictions that the recent loss covers, roughly
# As multiples of the untrained loss: what the recent loss, and the last epoch's, may reach.
MOST_RECENT, MOST_FINAL = 3.0, 1.1
HARMLESS = 0.05  # GloVe's untrained loss is 0 where every pair occurs once


class Tally(NamedTuple):
    """Totals over some predictions, or some of GloVe's cells."""

    loss: float = 0.0
    untrained: float = 0.0  # the loss of vectors of zeros
    predictions: float = 0.0

    @classmethod
    def of(cls, loss: float, predictions: float, outputs: float) -> "Tally":
        """Total some predictions, each of a yes or no for so many outputs."""
        return cls(loss, predictions * outputs * math.log(2), predictions)

    def plus(self, other: "Tally", fade: float = 1.0) -> "Tally":
        """Add other totals, after scaling these by `fade`."""
        return Tally(*(fade * old + new for old, new in zip(self, other, strict=True)))


class Losses:
    """The mean loss of a prediction."""

    def __init__(self, settings: Settled) -> None:
        self._settings = settings
        self._recent = Tally()
        self._epochs = defaultdict[int, Tally](Tally)

    def add(self, epoch: int, chunk: Tally) -> None:
        """Count a chunk, and stop a run that is clearly lost."""
        if chunk.predictions:
            self._recent = self._recent.plus(chunk, math.exp(-chunk.predictions / MEMORY))
            self._epochs[epoch] = self._epochs[epoch].plus(chunk)
            self._check(self._recent, MOST_RECENT)

    @property
    def recent(self) -> float | None:
        """The mean over the latest chunks."""
        loss, _, predictions = self._recent
        return loss / predictions if predictions else None

    def to_json(self) -> dict[str, Any]:
        """Describe the totals in plain data."""
        return {"recent": self._recent, "epochs": list(self._epochs.items())}

    def restore(self, saved: dict[str, Any]) -> None:
        """Undo `to_json`."""
        self._recent = Tally(*saved["recent"])
        self._epochs.update((epoch, Tally(*tally)) for epoch, tally in saved["epochs"])

    def finish(self, *, finite: bool) -> list[float]:
        """Return each epoch's mean, if the weights ended `finite` and no worse than random."""
        epochs = [tally for _, tally in sorted(self._epochs.items())]
        if not epochs:
            raise DivergenceError(
                "Nothing was trained: subsampling left no two words in a sentence. Use --sample 0."
            )
        self._check(epochs[-1] if finite else epochs[-1]._replace(loss=math.inf), MOST_FINAL)
        return [tally.loss / tally.predictions for tally in epochs]

    def _check(self, tally: Tally, most: float) -> None:
        loss, untrained = tally.loss / tally.predictions, tally.untrained / tally.predictions
        if not loss <= max(most * untrained, HARMLESS):  # NaN too
            rate = self._settings.lr
            lower = min(rate / 2, Settled.lr)
            raise DivergenceError(
                f"Training diverged: the loss reached {loss:.3g}, where untrained vectors have "
                f"{untrained:.3g}. No model was made. Lower the learning rate from {rate:g}, "
                f"say to --lr {lower:g}."
            )
