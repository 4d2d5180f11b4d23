"""The loss of a run: for the progress bar, the model's record and the test for divergence."""

import math
from collections import defaultdict

from hanvec.errors import DivergenceError
from hanvec.settings import Training

MEMORY = 500_000  # predictions that the recent loss covers, roughly
# As multiples of the untrained loss: what the recent loss, and the last epoch's, may reach.
MOST_RECENT, MOST_FINAL = 3.0, 1.1


class Losses:
    """The negative-sampling loss for each prediction, in nats."""

    def __init__(self, settings: Training) -> None:
        self._settings = settings
        self._untrained = (1 + settings.negative) * math.log(2)
        self._recent = [0.0, 0.0]  # loss and predictions, both fading
        self._epochs = defaultdict[int, list[float]](lambda: [0.0, 0.0])

    def add(self, epoch: int, loss: float, predictions: int) -> None:
        """Count a chunk, and stop a run that is clearly lost."""
        fade = math.exp(-predictions / MEMORY)
        self._recent = [fade * self._recent[0] + loss, fade * self._recent[1] + predictions]
        self._epochs[epoch][0] += loss
        self._epochs[epoch][1] += predictions
        self._check(self.recent or 0, MOST_RECENT)

    @property
    def recent(self) -> float | None:
        """The mean over the latest chunks."""
        loss, predictions = self._recent
        return loss / predictions if predictions else None

    def finish(self, *, finite: bool) -> list[float]:
        """Return each epoch's mean, if the weights ended `finite` and no worse than random."""
        means = [loss / count for _, (loss, count) in sorted(self._epochs.items()) if count]
        if not means:
            raise DivergenceError(
                "Nothing was trained: subsampling left no two words in a sentence. Use --sample 0."
            )
        self._check(means[-1] if finite else math.inf, MOST_FINAL)
        return means

    def _check(self, loss: float, most: float) -> None:
        if not loss <= most * self._untrained:  # NaN too
            rate = self._settings.lr
            lower = min(rate / 2, Training.lr)
            raise DivergenceError(
                f"Training diverged: the loss reached {loss:.3g}, where untrained vectors have "
                f"{self._untrained:.3g}. No model was made. Lower the learning rate from {rate:g}, "
                f"say to --lr {lower:g}."
            )
