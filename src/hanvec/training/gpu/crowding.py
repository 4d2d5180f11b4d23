"""Keeping a GPU's run stable, though thousands of positions are in flight at once.

Their updates are summed before any of them sees another's. So a common row would be corrected
hundreds of times for one error, and overshoot. Its rate is capped, as it has updates to spare.
"""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Floats
from hanvec.models.table import FROZEN, RowTable
from hanvec.training.gpu.layout import Shape
from hanvec.training.rows import input_uses
from hanvec.training.schedule import Schedule

# The most that the rates of a row's predictions in flight may add up to.
INPUT_LIMIT, OUTPUT_LIMIT = 4.0, 1.0
FEWEST_BLOCKS = 10_000  # one after another in a run, or capped rows would learn too little
WARM_UP_BLOCKS = 500


class Shares(NamedTuple):
    """Each word's share of the positions, and of the noise words."""

    positions: np.ndarray
    noise: np.ndarray


class Crowd(NamedTuple):
    """How many chunks train at once, and the blocks that each program takes in a run."""

    programs: int
    blocks: float

    @classmethod
    def of(cls, schedule: Schedule, positions: float, shape: Shape, processors: int) -> "Crowd":
        """Choose them, given an epoch's positions. One program fills a processor."""
        blocks = schedule.epochs * positions / shape.centres
        programs = max(min(int(blocks / FEWEST_BLOCKS), schedule.chunks_in_epoch, processors), 1)
        return cls(programs, blocks / programs)

    def warmed(self, rate: float, first_rate: float) -> float:
        """Raise the rate from 0. Until noise words score low, every step is at its largest."""
        done = (1 - rate / first_rate) * self.blocks
        return rate * min(done / WARM_UP_BLOCKS, 1) if self.programs > 1 else rate


def rate_caps(
    table: RowTable, shares: Shares, programs: int, shape: Shape
) -> tuple[Floats, Floats]:
    """Return the highest rate of each entry's row, and of each output."""
    in_flight = programs * shape.load
    entries = table.entries
    loads = input_uses(table, shares.positions)[entries["row"]]
    moves = (entries["part"] != FROZEN) & (loads > 0)
    inputs = moves * INPUT_LIMIT / (in_flight * np.where(moves, loads, 1))
    outputs = OUTPUT_LIMIT / (in_flight * (shares.positions + shares.noise))
    return inputs.astype(np.float32), outputs.astype(np.float32)
