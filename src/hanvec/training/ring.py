"""The ring of slots that holds the words of a sliding window.

A word is composed from its rows once, when it enters. Steps add to its slot's error, which goes
back to its rows when it leaves. So characters cost time for each token, not for each pair.
"""

from hanvec.models.table import RowTable
from hanvec.training.jit import inlined
from hanvec.training.rows import Weights, compose
from hanvec.training.simd import Rows, registers, row, splat, width
from hanvec.training.step import Workspace, make_workspace


def make_ring(window: int, dim: int, outputs: int) -> Workspace:
    """Make a workspace with a power of two of slots for the window, and a spare one."""
    return make_workspace(2 ** (2 * window).bit_length() + 1, dim, outputs)


@inlined
def spare_slot(ring: Workspace) -> int:
    """Return the slot that no position has."""
    return len(ring.vectors) - 1


@inlined
def slot_of(ring: Workspace, position: int) -> int:
    """Return the slot of a position in the text."""
    return position & (spare_slot(ring) - 1)


@inlined
def enter(ring: Workspace, slot: int, word: int, table: RowTable, rows: Rows) -> None:
    """Compose a word into a slot, and clear the slot's error."""
    compose(row(ring.vectors, slot), word, table, rows)
    for k in range(width(rows)):
        row(ring.errors, slot)[k] = splat(0)


@inlined
def leave(ring: Workspace, slot: int, word: int, table: RowTable, weights: Weights) -> None:
    """Add a slot's error to its word's rows."""
    rows = weights.inputs
    error = registers(width(rows), splat(0))
    for k in range(width(rows)):
        error[k] = row(ring.errors, slot)[k]
    for index in range(table.starts[word], table.starts[word + 1]):
        entry = table.entries[index]
        target, weight, mask = row(rows, entry.row), entry.step, row(weights.masks, entry.part)
        for k in range(width(rows)):
            target[k] += weight * mask[k] * error[k]
