"""Summing a word's rows inside a kernel, and fetching them beforehand."""

from typing import Any

from hanvec.arrays import Ids
from hanvec.models.table import RowTable
from hanvec.training.jit import inlined
from hanvec.training.rows import Weights
from hanvec.training.simd import (
    Row,
    fetch_row,
    prefetch,
    registers,
    row,
    splat,
    strip,
    width,
)

_AHEAD = 12  # of a word's rows are fetched early. All of cw2vec's would overflow the cache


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
