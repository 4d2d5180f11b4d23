"""The gradient step, written once: some input vectors x against some output rows u.

    g[i, j]    = rate * (y[j] - sigmoid(x[i] . u[j]))       y is 1 for the true word, else 0
    error[i]  += sum over j of g[i, j] * u[j]
    u[j]      += sum over i of g[i, j] * x[i]

Outputs come in groups that fit in registers. All are scored before any is updated.
"""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Floats, Ids
from hanvec.training.jit import inlined
from hanvec.training.simd import (
    LANES,
    LINE,
    Lanes,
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
    inputs: Ids  # room to list the slots of a step
    scores: Rows  # for each pair: x . u, and then g
    labels: Rows  # for each pair: its output's label


class Outputs(NamedTuple):
    """The outputs of one step, in whole groups."""

    table: Rows  # u
    rows: Ids
    labels: Floats  # the sign is y, and the size is how many times the output counts
    upcoming: Ids  # the next step's rows, to be fetched meanwhile


def make_workspace(slots: int, dim: int, outputs: int) -> Workspace:
    """Make scratch space for steps of up to `slots` inputs and `outputs` outputs."""
    lines = slots * outputs // LINE + 2  # stores of whole Lanes run past the last pair
    return Workspace(
        aligned_rows(slots, dim),
        aligned_rows(slots, dim),
        np.zeros(slots, np.int32),
        aligned_rows(lines, LINE),
        aligned_rows(lines, LINE),
    )


@inlined
def step(work: Workspace, slots: Ids, outputs: Outputs, rate: np.float32) -> Lanes:
    """Train the vectors in `slots`. Return the loss, spread over the lanes."""
    inputs = len(slots)
    pairs = _label_pairs(work, inputs, outputs.labels)
    for group in range(0, len(outputs.rows), GROUP):
        for i in range(0, inputs - 1, 2):
            _score_tile(work, slots, i, 2, outputs, group, group * inputs + i * GROUP)
        if inputs % 2:
            _score_tile(
                work, slots, inputs - 1, 1, outputs, group, (group + GROUP) * inputs - GROUP
            )
    loss = _differentiate(work, pairs, rate)
    for group in range(0, len(outputs.rows), GROUP):
        _update_group(work, slots, outputs, group)
    return loss


@inlined
def _label_pairs(work: Workspace, inputs: int, labels: Floats) -> int:
    by_pair, pairs = scalars(row(work.labels, 0)), inputs * len(labels)
    for group in range(0, len(labels), GROUP):
        for i in range(inputs):
            for j in range(GROUP):
                by_pair[group * inputs + i * GROUP + j] = labels[group + j]
    for lane in range(LANES):
        by_pair[pairs + lane] = 0
    return pairs


@inlined
def _score_tile(
    work: Workspace, slots: Ids, first: int, height: int, outputs: Outputs, group: int, pair: int
) -> None:
    """Score `height` inputs, one or two, against a group of outputs."""
    x, u = registers(2, row(work.vectors, 0)), registers(GROUP, row(outputs.table, 0))
    for i in range(height):
        x[i] = row(work.vectors, slots[first + i])
    for j in range(GROUP):
        u[j] = row(outputs.table, outputs.rows[group + j])
    sums = registers(TILE, splat(0))
    for k in range(width(outputs.table)):
        for j in range(GROUP):
            for i in range(height):
                sums[i * GROUP + j] += x[i][k] * u[j][k]
    store_totals(sums, TILE, scalars(row(work.scores, 0)), pair)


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
def _update_group(work: Workspace, slots: Ids, outputs: Outputs, group: int) -> None:
    g, table = scalars(row(work.scores, 0)), outputs.table
    rows, upcoming = registers(GROUP, row(table, 0)), registers(GROUP, row(table, 0))
    for j in range(GROUP):
        rows[j] = row(table, outputs.rows[group + j])
        upcoming[j] = row(table, outputs.upcoming[group + j])
    for k in range(width(table)):
        u, change = registers(GROUP, splat(0)), registers(GROUP, splat(0))
        for j in range(GROUP):
            u[j] = rows[j][k]
            prefetch(upcoming[j], k)
        for i in range(len(slots)):
            slot, pair = slots[i], group * len(slots) + i * GROUP
            x, error = row(work.vectors, slot)[k], row(work.errors, slot)[k]
            for j in range(GROUP):
                error += g[pair + j] * u[j]
                change[j] += g[pair + j] * x
            row(work.errors, slot)[k] = error
        for j in range(GROUP):
            rows[j][k] += change[j]  # read again, so that a repeated output adds up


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
