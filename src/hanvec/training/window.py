"""Skip-gram and CBOW: the two ways to predict each word from the window around it."""

from typing import NamedTuple

import numpy as np

from hanvec.models.table import RowTable
from hanvec.training.jit import inlined, kernel
from hanvec.training.ring import enter, fetch_ahead, leave, slot_of, spare_slot
from hanvec.training.sampling import Plan
from hanvec.training.simd import LANES, Lanes, Rows, registers, row, scalars, splat, width
from hanvec.training.step import Outputs, Workspace, step

# Updates that are summed before anything is scored again overshoot if there are too many. So a
# step takes at most this many inputs, and a word is composed anew after this many positions.
MOST_DELAYED = 10


class Weights(NamedTuple):
    """What is learned. Threads share it without locks: a lost update now and then does no harm."""

    inputs: Rows  # the rows of the RowTable
    outputs: Rows  # one for each word


@kernel
def train_plan(
    plan: Plan,
    length: int,
    table: RowTable,
    weights: Weights,
    ring: Workspace,
    window: int,
    cbow: bool,
    rates: tuple[float, float],
) -> tuple[float, int]:
    """Take the steps of a plan, at a rate that goes from `rates[0]` to `rates[1]`.

    Returns:
        The total loss, and the number of predictions. The ring is left empty.
    """
    losses, predictions = registers(1, splat(0)), 0
    for at in range(-window, length + window + 1):
        _slide(ring, plan, length, at + window, at - window - 1, table, weights.inputs)
        neighbours = _list_neighbours(ring, plan, at) if 0 <= at < length else 0
        if neighbours:
            upcoming = plan.outputs[min(at + 1, length - 1)]
            outputs = Outputs(weights.outputs, plan.outputs[at], plan.labels[at], upcoming)
            rate = np.float32(rates[0] + (rates[1] - rates[0]) / length * at)
            if cbow:
                losses[0] += _step_from_mean(ring, neighbours, outputs, rate)
                predictions += 1
            else:
                for first in range(0, neighbours, MOST_DELAYED):
                    slots = ring.inputs[first : min(first + MOST_DELAYED, neighbours)]
                    losses[0] += step(ring, slots, outputs, rate)
                predictions += neighbours
    loss = 0.0
    for lane in range(LANES):
        loss += scalars(losses)[lane]
    return loss, predictions


@inlined
def _slide(
    ring: Workspace,
    plan: Plan,
    length: int,
    entering: int,
    leaving: int,
    table: RowTable,
    rows: Rows,
) -> None:
    """Move the window one position on."""
    if leaving >= 0:
        leave(ring, slot_of(ring, leaving), plan.words[leaving], table, rows)
    for position in range(entering, leaving + 1, -MOST_DELAYED):
        if 0 <= position < length:
            slot, word = slot_of(ring, position), plan.words[position]
            if position == entering:
                fetch_ahead(plan.words, entering, table, rows)
            else:
                leave(ring, slot, word, table, rows)
            enter(ring, slot, word, table, rows)


@inlined
def _list_neighbours(ring: Workspace, plan: Plan, centre: int) -> int:
    """Put the slots around a position in `ring.inputs`, and count them."""
    first, stop = plan.spans[centre, 0], plan.spans[centre, 1]
    for i in range(stop - first - 1):
        ring.inputs[i] = slot_of(ring, first + i + (first + i >= centre))
    return int(stop - first - 1)


@inlined
def _step_from_mean(ring: Workspace, neighbours: int, outputs: Outputs, rate: np.float32) -> Lanes:
    """Take one step from the neighbours' mean. As in word2vec, each gets the whole error."""
    mean, columns = spare_slot(ring), width(outputs.table)
    total = registers(columns, splat(0))
    for i in range(neighbours):
        for k in range(columns):
            total[k] += row(ring.vectors, ring.inputs[i])[k]
    for k in range(columns):
        row(ring.vectors, mean)[k] = total[k] * (1 / neighbours)
        row(ring.errors, mean)[k] = splat(0)

    ring.inputs[neighbours] = mean
    loss = step(ring, ring.inputs[neighbours:][:1], outputs, rate)

    error = registers(columns, splat(0))
    for k in range(columns):
        error[k] = row(ring.errors, mean)[k]
    for i in range(neighbours):
        target = row(ring.errors, ring.inputs[i])
        for k in range(columns):
            target[k] += error[k]
    return loss
