"""How far a run has come."""

from typing import Any

import numpy as np

from hanvec.arrays import release
from hanvec.reporting import Meter
from hanvec.training.losses import Losses, Tally
from hanvec.training.schedule import Chunk, Schedule


class Progress:
    """Counts the finished chunks. While no thread is at work, they are the schedule's first."""

    def __init__(self, schedule: Schedule) -> None:
        self.chunks, self.losses = 0, Losses(schedule.settings)
        self._items, self._total = 0, schedule.epochs * schedule.length

    def add(self, chunk: Chunk, tally: Tally) -> None:
        """Count a chunk."""
        self.chunks += 1
        self._items += chunk.stop - chunk.start
        self.losses.add(chunk.epoch, tally)

    @property
    def share(self) -> float:
        """From 0 to 1."""
        return self._items / self._total

    def watch(self, meter: Meter, mapped: np.ndarray) -> None:
        """Bring a meter up to date, and give back the pages that have been read."""
        release(mapped)
        meter.update(round(self.share * (meter.total or 0)), self.losses.recent)

    def to_json(self) -> dict[str, Any]:
        """Describe it in plain data."""
        counts = {"chunks": self.chunks, "items": self._items, "share": self.share}
        return counts | {"losses": self.losses.to_json()}

    def restore(self, saved: dict[str, Any]) -> None:
        """Undo `to_json`."""
        self.chunks, self._items = saved["chunks"], saved["items"]
        self.losses.restore(saved["losses"])
