"""The rows that are learned: how they start, how often each is used, and how they end."""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Floats
from hanvec.models.table import OWN, PARTS, SHARED, RowTable
from hanvec.settings import Settled
from hanvec.storage.tensors import Arrays
from hanvec.training.inputs import Inputs
from hanvec.training.simd import (
    Rows,
    aligned_rows,
)

_ROWS_AT_ONCE = 4096


class Weights(NamedTuple):
    """What is learned. Threads share it without locks: a lost update now and then does no harm."""

    inputs: Rows  # the table's rows; then any frozen rows, their sums, and copies of hot rows
    outputs: Rows  # one for each word, each node of the tree, or both in that order; then copies
    masks: Rows  # for each part of a word: 1 in the columns that its rows may fill
    is_masked: bool = True  # if not, the masks change nothing and are skipped
    frozen_shift: int = 0  # from a frozen row to the row where this thread sums its updates
    first_copy: int = 2**31  # entries from this row on are of hot rows' copies,
    copy_shift: int = 0  # and this thread's are so many rows further on

    def state(self, inputs: int, outputs: int, dim: int) -> Arrays:
        """Return views of the first rows, without their padding."""
        return {
            "inputs": self.inputs["floats"][:inputs, :dim],
            "outputs": self.outputs["floats"][:outputs, :dim],
        }


def part_masks(dim: int, first_unit_column: int) -> Rows:
    """Give units the columns from the first on, and words those before it, or all if none are."""
    masks = aligned_rows(len(PARTS), dim)
    masks["floats"][OWN, : first_unit_column or dim] = 1
    masks["floats"][SHARED:, first_unit_column:dim] = 1
    return masks


def fill_at_random(rows: Rows, dim: int, limit: float, random: np.random.Generator) -> None:
    """Draw each value uniformly from within ±limit/dim."""
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = rows["floats"][start : start + _ROWS_AT_ONCE, :dim]
        block[:] = (2 * random.random(block.shape, np.float32) - 1) * limit / dim


def count_input_rows(inputs: Inputs, settings: Settled) -> int:
    """Count the words' rows, the units', any frozen rows, and each thread's sums for those."""
    frozen = bool(inputs.frozen) * (1 + settings.thread_count) * inputs.units
    return len(inputs.table.starts) - 1 + inputs.units + frozen


def initial_weights(
    inputs: Inputs, outputs: int, settings: Settled, limit: float, spare: int = 0
) -> Weights:
    """Start the inputs at random, within ±limit/dim, and the outputs at zero.

    The inputs end with some `spare` rows.
    """
    dim, first, words = settings.dim, settings.first_unit_column, len(inputs.table.starts) - 1
    learned, masks = words + inputs.units, part_masks(dim, first)
    rows = aligned_rows(count_input_rows(inputs, settings) + spare, dim)
    fill_at_random(rows[:learned], dim, limit, np.random.default_rng([settings.seed, 0]))
    own, shared = np.split(rows["floats"][:learned], [words])
    own *= masks["floats"][OWN]
    shared *= masks["floats"][SHARED]
    if inputs.starts is not None:
        own[:, :dim] += inputs.starts
    for unit, vector in inputs.given.items():
        shared[unit, first:dim] += vector  # the noise stays, so that equal clusters can part
    return Weights(rows, aligned_rows(outputs, dim), masks, is_masked=first > 0)


def input_uses(table: RowTable, steps: np.ndarray) -> np.ndarray:
    """Count each row's updates, given each word's steps. Several tables may lie end to end."""
    sizes = np.diff(table.starts)
    uses = np.resize(steps, len(sizes)).repeat(sizes) * table.entries["step"]
    return np.bincount(table.entries["row"], uses)


def unpadded(rows: Rows, dim: int) -> Floats:
    """Close up the padding in place, so that a table is never in memory twice."""
    padded = rows["floats"]
    tight: Floats = padded.reshape(-1)[: len(rows) * dim].reshape(len(rows), dim)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        tight[start : start + _ROWS_AT_ONCE] = padded[start : start + _ROWS_AT_ONCE, :dim].copy()
    return tight
