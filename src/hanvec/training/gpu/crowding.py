"""Keeping a GPU's run stable, though thousands of positions are in flight at once.

Their updates are summed before any of them sees another's. So a common row would be corrected
hundreds of times for one error, and overshoot. Its rate is capped, as it has updates to spare.
"""

import math
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Floats
from hanvec.models.table import FROZEN, RowTable
from hanvec.training.gpu.layout import Shape
from hanvec.training.schedule import Schedule

# The most that the rates of a row's predictions in flight may add up to.
INPUT_LIMIT, OUTPUT_LIMIT = 4.0, 2.0
FEWEST_BLOCKS = 10_000  # one after another in a run, or capped rows would learn too little


class Shares(NamedTuple):
    """Each word's share of the positions, and of the noise words."""

    positions: np.ndarray
    noise: np.ndarray


def count_programs(schedule: Schedule, positions: float, shape: Shape, room: int) -> int:
    """Choose how many chunks train at once, given an epoch's positions and the GPU's room."""
    blocks = schedule.epochs * positions / shape.centres
    chunks = math.ceil(schedule.length / schedule.chunk_length)
    return max(min(int(blocks / FEWEST_BLOCKS), chunks, room), 1)


def rate_caps(
    table: RowTable, shares: Shares, programs: int, shape: Shape
) -> tuple[Floats, Floats]:
    """Return the highest rate of each entry's row, and of each output."""
    in_flight = programs * shape.load
    entries = table.entries
    uses = np.tile(shares.positions, shape.levels).repeat(np.diff(table.starts))
    loads = np.bincount(entries["row"], uses * entries["step"])[entries["row"]]
    inputs = (entries["part"] != FROZEN) * INPUT_LIMIT / (in_flight * loads)
    outputs = OUTPUT_LIMIT / (in_flight * (shares.positions + shares.noise))
    return inputs.astype(np.float32), outputs.astype(np.float32)
