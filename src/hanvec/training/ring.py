"""The ring of slots that holds the words of a sliding window.

A word is composed from its rows once, when it enters. Steps add to its slot's error, which goes
back to its rows when it leaves. So characters cost time for each token, not for each pair.
"""

import numpy as np

from hanvec.models.table import FROZEN, RowTable
from hanvec.training.composing import compose, fetch_later_row, place_of
from hanvec.training.jit import inlined
from hanvec.training.rows import Weights
from hanvec.training.simd import Row, Rows, add_scaled, registers, row, splat, strip, width
from hanvec.training.step import Workspace, make_workspace


def count_slots(window: int) -> int:
    """Count a ring's slots: the window's, and a spare one. More would crowd the cache."""
    return 2 * window + 2


def make_ring(window: int, dim: int, outputs: int) -> Workspace:
    """Make a workspace whose slots are a ring."""
    return make_workspace(count_slots(window), dim, outputs)


@inlined
def spare_slot(slots: Rows) -> int:
    """Return the slot that no position has."""
    return len(slots) - 1


@inlined
def slot_of(slots: Rows, position: int) -> int:
    """Return the slot of a position in the text."""
    return int(np.uint32(position) % np.uint32(spare_slot(slots)))  # the quickest division


@inlined
def enter(ring: Workspace, slot: int, word: int, table: RowTable, weights: Weights) -> None:
    """Compose a word into a slot, and clear the slot's error."""
    compose(row(ring.vectors, slot), word, table, weights)
    for k in range(width(ring.errors)):
        row(ring.errors, slot)[k] = splat(0)


@inlined
def leave(ring: Workspace, slot: int, word: int, table: RowTable, weights: Weights) -> None:
    """Add a slot's error to its word's rows."""
    rows = weights.inputs
    error = row(ring.errors, slot)
    stop = table.starts[word + 1]
    for index in range(table.starts[word], stop):
        fetch_later_row(weights, table, index, stop)
        entry = table.entries[index]
        target = row(rows, place_of(entry, weights) + (entry.part == FROZEN) * weights.frozen_shift)
        weight = entry.step
        if weights.is_masked:
            for k in range(width(rows)):
                target[k] += weight * row(weights.masks, entry.part)[k] * error[k]
        else:
            add_scaled(target, weight, error, rows)


@inlined
def pool(ring: Workspace, count: int, weight: float, vector: Row, error: Row) -> None:
    """Set `vector` to the weighted sum of the first slots in `ring.inputs`, and clear `error`."""
    rows = ring.vectors
    for done in range(0, width(rows), strip(rows)):
        first, sums = min(done, width(rows) - strip(rows)), registers(strip(rows), splat(0))
        for i in range(count):
            for k in range(strip(rows)):
                sums[k] += row(rows, ring.inputs[i])[first + k]
        for k in range(strip(rows)):
            vector[first + k], error[first + k] = sums[k] * weight, splat(0)


@inlined
def spread(ring: Workspace, count: int, weight: float, error: Row) -> None:
    """Add a weighted error to the first slots in `ring.inputs`."""
    for i in range(count):
        add_scaled(row(ring.errors, ring.inputs[i]), weight, error, ring.errors)
