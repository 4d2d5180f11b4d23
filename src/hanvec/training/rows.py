"""The rows that are learned: how they start, how a word is read from them, and how they end."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from hanvec.arrays import Counts, Floats, Ids
from hanvec.models.table import OWN, PARTS, SHARED, RowTable
from hanvec.settings import Settled
from hanvec.storage.tensors import Arrays
from hanvec.training.jit import inlined
from hanvec.training.simd import (
    Row,
    Rows,
    aligned_rows,
    fetch_row,
    prefetch,
    registers,
    row,
    splat,
    strip,
    width,
)

_ROWS_AT_ONCE = 4096
_AHEAD = 12  # of a word's rows are fetched early. All of cw2vec's would overflow the cache


class Weights(NamedTuple):
    """What is learned. Threads share it without locks: a lost update now and then does no harm."""

    inputs: Rows  # the rows of the RowTable
    outputs: Rows  # one for each word, each node of the tree, or both in that order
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


class Network(Protocol):
    """What makes frozen rows, and learns from their gradient."""

    def rows(self, units: Counts) -> Floats:
        """Compute some units' rows."""

    def learn(self, gradient: Floats, epoch: int, progress: float) -> None:
        """Take a step, given the gradient of the loss for a token at the rows last computed."""

    def state(self) -> Arrays:
        """Return all that its steps change, as views where it can."""

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Restore the part of `state` that is no view."""


class Frozen(NamedTuple):
    """A second row for each unit, which the kernel reads but does not change."""

    source: Floats | Network  # the rows, or what makes them
    steps: int = 0  # that a network takes
    replaces: bool = False  # the unit's first row, to which it is otherwise added


class Inputs(NamedTuple):
    """What a model gives an objective to train."""

    table: RowTable
    units: int  # the rows after the words'
    given: Mapping[int, Floats]  # for some of those, what to add to their random start
    frozen: Frozen | None = None
    levels: tuple[RowTable, ...] = ()  # in JWE, the tables that predict together
    starts: Floats | None = None  # what to add to the random start of the words' own rows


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


@inlined
def place_of(entry: Any, weights: Weights) -> int:
    """Return the row that this thread reads for an entry."""
    return int(entry.row + (entry.row >= weights.first_copy) * weights.copy_shift)


@inlined
def compose(target: Row, word: int, table: RowTable, weights: Weights) -> None:
    """Set `target` to a word's vector."""
    rows, stop = weights.inputs, table.starts[word + 1]
    for done in range(0, width(rows), strip(rows)):
        first = min(done, width(rows) - strip(rows))  # the last strip may overlap
        sums = registers(strip(rows), splat(0))
        for index in range(table.starts[word], stop):
            fetch_later_row(weights, table, index, stop)
            entry = table.entries[index]
            source, weight = row(rows, place_of(entry, weights)), entry.read
            for k in range(strip(rows)):
                sums[k] += weight * source[first + k]
        for k in range(strip(rows)):
            target[first + k] = sums[k]


@inlined
def fetch_later_row(weights: Weights, table: RowTable, index: int, stop: int) -> None:
    """In a walk over a word's entries, start fetching a row that lies ahead."""
    if index + _AHEAD < stop:
        fetch_row(weights.inputs, place_of(table.entries[index + _AHEAD], weights))


@inlined
def fetch_ahead(words: Ids, entering: int, table: RowTable, weights: Weights) -> None:
    """Prefetch for the words about to enter. Each look-up needs the one before, so they overlap."""
    last = len(words) - 1
    prefetch(table.starts, words[min(entering + 6, last)])
    prefetch(table.entries, table.starts[words[min(entering + 4, last)]])
    word = words[min(entering + 2, last)]
    first = table.starts[word]
    for index in range(first, min(table.starts[word + 1], first + _AHEAD)):
        fetch_row(weights.inputs, place_of(table.entries[index], weights))
