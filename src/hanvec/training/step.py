"""The gradient step, written once: some input vectors x against some output rows u.

    g[i, j]    = rate * (y[j] - sigmoid(x[i] . u[j]))       y is 1 for the true word, else 0
    error[i]  += sum over j of g[i, j] * u[j]
    u[j]      += sum over i of g[i, j] * x[i]

Each line is a matrix product, taken in tiles whose 12 sums, or 12 values of g, stay in registers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Floats, Ids
from hanvec.training.jit import inlined
from hanvec.training.simd import (
    LANES,
    LINE,
    Lanes,
    Row,
    Rows,
    aligned_rows,
    if_less,
    prefetch,
    registers,
    row,
    scalars,
    splat,
    store_totals,
    width,
)

GROUP = 6
TILE = 2 * GROUP  # two inputs by one group: 12 sums, which fit AVX2's 16 registers
SATURATION = 6.0  # as in word2vec, a pair that is right by this margin causes no update


class Workspace(NamedTuple):
    """One thread's scratch space. A pair is an input and an output, in order of group and input."""

    vectors: Rows  # x, in numbered slots
    errors: Rows  # what each slot's vector should move by
    inputs: Ids  # room to list the slots of a mean, and then those of a step
    scores: Rows  # for each pair: x . u, and then g
    labels: Rows  # for each pair: its output's label


class Outputs(NamedTuple):
    """The outputs of one step, in whole groups."""

    table: Rows  # u
    rows: Ids
    labels: Floats  # 1 where y is 1, -1 where it is 0, and 0 for an output that does not count
    upcoming: Ids  # the next step's rows, to be fetched meanwhile


class _Tile(NamedTuple):
    """One or two inputs against a group of outputs."""

    slots: tuple[int, ...]  # the length is part of the type, so each gets unrolled code of its own
    group: int  # its first output
    pair: int  # its first pair


def make_workspace(slots: int, dim: int, outputs: int) -> Workspace:
    """Make scratch space for steps of up to `slots` inputs and `outputs` outputs."""
    lines = slots * outputs // LINE + 2  # stores of whole Lanes run past the last pair
    return Workspace(
        aligned_rows(slots, dim),
        aligned_rows(slots, dim),
        np.zeros(2 * slots, np.int32),
        aligned_rows(lines, LINE),
        aligned_rows(lines, LINE),
    )


@inlined
def step(work: Workspace, slots: Ids, outputs: Outputs, rate: np.float32) -> Lanes:
    """Train the vectors in `slots`. Return the loss, spread over the lanes."""
    pairs = len(slots) * len(outputs.rows)
    for lane in range(LANES):
        scalars(row(work.labels, 0))[pairs + lane] = 0
    _each_tile(_score, work, slots, outputs)
    loss = _differentiate(work, pairs, rate)
    if pairs == GROUP:  # with more tiles, errors would read outputs that had moved, and diverge
        u = registers(GROUP, row(outputs.table, 0))
        _find_rows(u, outputs, 0)
        _add_errors_and_move_outputs(work, outputs, u, _Tile((slots[0],), 0, 0))
    else:
        _each_tile(_add_errors, work, slots, outputs)
        _each_tile(_move_outputs, work, slots, outputs)
    return loss


@inlined
def _each_tile(visit: Callable[..., None], work: Workspace, slots: Ids, outputs: Outputs) -> None:
    for group in range(0, len(outputs.rows), GROUP):
        u, pair = registers(GROUP, row(outputs.table, 0)), group * len(slots)
        _find_rows(u, outputs, group)
        for i in range(0, len(slots) - 1, 2):
            visit(work, outputs, u, _Tile((slots[i], slots[i + 1]), group, pair + i * GROUP))
        if len(slots) % 2:
            last = len(slots) - 1
            visit(work, outputs, u, _Tile((slots[last],), group, pair + last * GROUP))


@inlined
def _find_rows(u: Row, outputs: Outputs, group: int) -> None:
    for j in range(GROUP):
        u[j] = row(outputs.table, outputs.rows[group + j])


@inlined
def _score(work: Workspace, outputs: Outputs, u: Row, tile: _Tile) -> None:
    """Set each pair's score to x . u, and note its label."""
    labels = scalars(row(work.labels, 0))
    x, sums = registers(2, splat(0)), registers(TILE, splat(0))
    for i in range(len(tile.slots)):
        for j in range(GROUP):
            labels[tile.pair + i * GROUP + j] = outputs.labels[tile.group + j]
    for k in range(width(outputs.table)):
        _load_lanes(x, work.vectors, tile, k)
        for j in range(GROUP):
            for i in range(len(tile.slots)):
                sums[i * GROUP + j] += x[i] * u[j][k]
    store_totals(sums, TILE, scalars(row(work.scores, 0)), tile.pair)


def _update(*, adds_errors: bool, moves_outputs: bool) -> Callable[..., None]:
    """Make a pass over a tile that takes the formula's second line, its third, or both."""

    @inlined
    def update(work: Workspace, outputs: Outputs, u: Row, tile: _Tile) -> None:
        g, upcoming = registers(TILE, splat(0)), registers(GROUP, u[0])
        for pair in range(len(tile.slots) * GROUP):
            g[pair] = splat(scalars(row(work.scores, 0))[tile.pair + pair])
        for j in range(GROUP):
            upcoming[j] = row(outputs.table, outputs.upcoming[tile.group + j])
        for line in range(0, width(outputs.table), LINE // LANES):
            for j in range(GROUP * moves_outputs):  # line by line, since a burst would stall
                prefetch(upcoming[j], line)
            for lanes in range(LINE // LANES):
                if adds_errors:
                    _add_error_lanes(work.errors, g, u, tile, line + lanes)
                if moves_outputs:
                    _move_output_lanes(work.vectors, g, u, tile, line + lanes)

    return update


_add_errors = _update(adds_errors=True, moves_outputs=False)
_move_outputs = _update(adds_errors=False, moves_outputs=True)
_add_errors_and_move_outputs = _update(adds_errors=True, moves_outputs=True)


@inlined
def _add_error_lanes(all_errors: Rows, g: Row, u: Row, tile: _Tile, k: int) -> None:
    errors = registers(2, splat(0))
    _load_lanes(errors, all_errors, tile, k)
    for j in range(GROUP):
        for i in range(len(tile.slots)):
            errors[i] += g[i * GROUP + j] * u[j][k]
    for i in range(len(tile.slots)):
        row(all_errors, tile.slots[i])[k] = errors[i]


@inlined
def _move_output_lanes(vectors: Rows, g: Row, u: Row, tile: _Tile, k: int) -> None:
    x = registers(2, splat(0))
    _load_lanes(x, vectors, tile, k)
    for j in range(GROUP):
        moved = u[j][k]
        for i in range(len(tile.slots)):
            moved += g[i * GROUP + j] * x[i]
        u[j][k] = moved


@inlined
def _load_lanes(lanes: Row, rows: Rows, tile: _Tile, k: int) -> None:
    for i in range(len(tile.slots)):
        lanes[i] = row(rows, tile.slots[i])[k]


@inlined
def _differentiate(work: Workspace, pairs: int, rate: np.float32) -> Lanes:
    """Replace each score with its g, and return the logistic loss."""
    scores, labels = row(work.scores, 0), row(work.labels, 0)
    loss = splat(0)
    for k in range((pairs + LANES - 1) // LANES):
        label = labels[k]
        sign = if_less(label, 0, -1, 1)
        margin = sign * scores[k]  # positive where the model is right
        size = if_less(margin, 0, 0 - margin, margin)
        odds = _exp(if_less(size, 16, size, 16))
        miss = if_less(margin, 0, odds, 1) / (1 + odds)  # sigmoid(-margin)
        scores[k] = if_less(margin, SATURATION, rate * label * miss, 0)
        loss += sign * label * (_log1p_of_inverse(odds) + (size - margin) * 0.5)
    return loss


@inlined
def _exp(x: Lanes) -> Lanes:
    """Return e**x for x from 0 to 16, as (e**(x/32))**32 with Taylor's series inside."""
    y = x * (1 / 32)
    power = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120)))))
    for _ in range(5):
        power *= power
    return power


@inlined
def _log1p_of_inverse(x: Lanes) -> Lanes:
    """Return log(1 + 1/x) for x of at least 1, as the series of 2 atanh(1 / (2x + 1))."""
    y = 1 / (2 * x + 1)
    square = y * y
    return y * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))
