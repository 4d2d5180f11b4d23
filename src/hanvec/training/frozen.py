"""Rows that a network makes, trained by the same kernel as any others.

The text is taken in blocks. For each, the network computes the rows of the units that occur in it,
once. The kernel reads those rows, and sums their updates apart, for each thread. An update is the
rate times minus the gradient, so the sums give the network the gradient of the block's loss.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from hanvec.arrays import Counts, Floats, Ids
from hanvec.models.table import FROZEN, SHARED, RowTable
from hanvec.settings import Settled
from hanvec.storage.tensors import Arrays
from hanvec.training.inputs import Frozen, Inputs, Network
from hanvec.training.rows import Weights, count_input_rows
from hanvec.training.schedule import Chunk, Schedule


class FrozenRows:
    """A run's frozen rows, and the table that reads them."""

    def __init__(self, inputs: Inputs, frozen: Frozen, weights: Weights, settings: Settled) -> None:
        self.table = _with_frozen(inputs.table, inputs.units, replace=frozen.replaces)
        self._first = len(self.table.starts) - 1 + inputs.units
        floats = weights.inputs["floats"][self._first : count_input_rows(inputs, settings)]
        self._rows, self._sums = np.split(floats[:, : settings.dim], [inputs.units])
        self.network, self._steps = None, frozen.steps
        if isinstance(frozen.source, np.ndarray):
            self._rows[:] = frozen.source
        else:
            self.network = frozen.source

    def state(self) -> Arrays:
        """Return any network's state, and its gradient for the part of a block that is done.

        Fixed rows are saved, since another machine would find other features.
        """
        if not self.network:
            return {"frozen": self._rows}
        sums = self._sums[: len(self._rows)]
        sums[:] = self._take_sums(np.arange(len(sums)))
        return self.network.state() | {"sums": sums}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Give any network its state."""
        if self.network:
            self.network.restore(saved)

    def shift(self, thread: int) -> int:
        """Return the distance from a frozen row to a thread's sum for it."""
        return (1 + thread) * len(self._rows)

    def blocks(
        self, network: Network, schedule: Schedule, ids: Ids, done: int
    ) -> Iterator[list[Chunk]]:
        """Yield the blocks that are left. The network runs forward before each, backward after."""
        for step, whole in enumerate(schedule.blocks(self._steps)):
            left, done = whole[done:], max(done - len(whole), 0)
            if not left:
                continue
            units = self._units_in(whole, ids, schedule.margin)
            if len(units):
                self._rows[units] = network.rows(units)
            yield left
            if len(units):
                area = sum((it.stop - it.start) * sum(it.rates) / 2 for it in whole)
                network.learn(self._take_sums(units) / -area, whole[0].epoch, step / self._steps)

    def _units_in(self, block: list[Chunk], ids: Ids, margin: int) -> Counts:
        starts, entries = self.table
        occurs = np.zeros(len(starts), bool)  # the last place is a sentence break's
        for chunk in block:
            occurs[ids[max(chunk.start - margin, 0) : chunk.stop + margin]] = True
        rows = entries["row"][occurs[:-1].repeat(np.diff(starts))]
        return np.flatnonzero(np.bincount(rows[rows >= self._first] - self._first))

    def _take_sums(self, units: Counts) -> Floats:
        total = np.zeros((len(units), self._rows.shape[1]), np.float32)
        for first in range(0, len(self._sums), len(self._rows)):
            total += self._sums[first + units]
            self._sums[first + units] = 0
        return total


def _with_frozen(table: RowTable, units: int, *, replace: bool) -> RowTable:
    """Give each unit's entry a frozen one, after it or in its place."""
    is_unit = table.entries["part"] == SHARED
    copies = 1 + (is_unit & (not replace))
    entries, ends = table.entries.repeat(copies), copies.cumsum()
    frozen = ends[is_unit] - 1
    entries["row"][frozen] += units
    entries["part"][frozen] = FROZEN
    entries["step"][frozen] = entries["read"][frozen]  # for the exact gradient
    return RowTable(np.append(0, ends)[table.starts], entries)
