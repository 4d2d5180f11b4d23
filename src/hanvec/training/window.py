"""Skip-gram, CBOW and their mixture: ways to predict each word from the window around it."""

import math
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Ids
from hanvec.models.table import RowTable
from hanvec.settings import Settled
from hanvec.training.composing import fetch_ahead
from hanvec.training.jit import inlined, kernel
from hanvec.training.ring import enter, leave, pool, slot_of, spare_slot, spread
from hanvec.training.rows import Weights
from hanvec.training.sampling import Plan
from hanvec.training.simd import Lanes, registers, row, splat, total
from hanvec.training.step import Outputs, Workspace, step

SINGLES = 2  # the neighbours that predict alone in a mixed step, beside the mean
# One neighbour and a mean of many share the output rows, but the mean holds more evidence.
MIXED_GAIN = 3.0


class Window(NamedTuple):
    """How the window trains.

    Updates that are summed before anything is scored again overshoot if there are too many. So a
    step takes at most `delay` inputs, and a word is composed anew after `delay` positions.
    """

    size: int
    delay: int
    cbow: bool
    singles: int = 0  # the neighbours that take a skip-gram step within each CBOW step
    gain: float = 1.0  # what the mean is multiplied by


def make_window(settings: Settled, words: int, outputs: float) -> Window:
    """Choose the delay: one default window, or less where steps are large."""
    # Runs on news diverge once delay * lr * sqrt(outputs) passes 3.5. Among few words they
    # diverge sooner, because the same rows fill many places of a step.
    crowding = 1 + 100 / words
    safe = int(2 / (settings.lr * math.sqrt(max(outputs, 1)) * crowding))
    window = Window(settings.window, min(max(safe, 1), 10), settings.objective == "cbow")
    if settings.objective == "mixed":
        return window._replace(cbow=True, singles=SINGLES, gain=MIXED_GAIN)
    return window


@kernel
def train_plan(
    plan: Plan,
    length: int,
    table: RowTable,
    weights: Weights,
    ring: Workspace,
    window: Window,
    rates: tuple[float, float],
) -> tuple[float, int]:
    """Take the steps of a plan, at a rate that goes from `rates[0]` to `rates[1]`.

    Returns:
        The total loss, and the number of predictions. The ring is left empty.
    """
    losses, predictions = registers(1, splat(0)), 0
    for at in range(-window.size, length + window.size + 1):
        slide(ring, plan.words[:length], at, window, table, weights)
        neighbours = list_neighbours(ring, plan, at) if 0 <= at < length else 0
        if neighbours:
            outputs, rate = outputs_at(plan, at, weights), rate_at(rates, at, length)
            if window.cbow:
                singles = min(window.singles, neighbours)
                for i in range(singles):  # windows have random lengths, so these are random too
                    ring.inputs[neighbours + 1 + i] = ring.inputs[(at + i) % neighbours]
                losses[0] += _step_from_mean(ring, neighbours, singles, window.gain, outputs, rate)
                predictions += 1 + singles
            else:
                slots = ring.inputs[:neighbours]
                while len(slots):
                    losses[0] += step(ring, slots[: window.delay], outputs, rate)
                    slots = slots[window.delay :]
                predictions += neighbours
    return total(losses[0]), predictions


@inlined
def outputs_at(plan: Plan, at: int, weights: Weights) -> Outputs:
    """Return the outputs of a position's step."""
    start, stop = plan.starts[at], plan.starts[at + 1]
    rows, labels = plan.outputs[start:stop], plan.labels[start:stop]
    return Outputs(weights.outputs, rows, labels, plan.outputs[stop:])


@inlined
def rate_at(rates: tuple[float, float], at: int, length: int) -> np.float32:
    """Return the learning rate of a position's step."""
    return np.float32(rates[0] + (rates[1] - rates[0]) / length * at)


@inlined
def slide(
    ring: Workspace, words: Ids, centre: int, window: Window, table: RowTable, weights: Weights
) -> None:
    """Move the window on to the next centre."""
    entering, leaving = centre + window.size, centre - window.size - 1
    if leaving >= 0:
        leave(ring, slot_of(ring.vectors, leaving), words[leaving], table, weights)
    position = entering
    while position > leaving + 1:
        if 0 <= position < len(words):
            if position == entering:
                fetch_ahead(words, entering, table, weights)
            else:
                leave(ring, slot_of(ring.vectors, position), words[position], table, weights)
            enter(ring, slot_of(ring.vectors, position), words[position], table, weights)
        position -= window.delay


@inlined
def list_neighbours(ring: Workspace, plan: Plan, centre: int) -> int:
    """Put the slots around a position in `ring.inputs`, and count them."""
    first, stop = plan.spans[centre, 0], plan.spans[centre, 1]
    start, slots = slot_of(ring.vectors, first), spare_slot(ring.vectors)
    for i in range(stop - first - 1):
        slot = start + i + (first + i >= centre)
        ring.inputs[i] = slot - slots * (slot >= slots)
    return int(stop - first - 1)


@inlined
def _step_from_mean(
    ring: Workspace, neighbours: int, singles: int, gain: float, outputs: Outputs, rate: np.float32
) -> Lanes:
    """Take one step from the neighbours' mean, and from the slots that are listed after its place.

    As in word2vec, each neighbour gets the mean's whole error.
    """
    mean = spare_slot(ring.vectors)
    pool(ring, neighbours, gain / neighbours, row(ring.vectors, mean), row(ring.errors, mean))
    ring.inputs[neighbours] = mean
    loss = step(ring, ring.inputs[neighbours:][: 1 + singles], outputs, rate)
    spread(ring, neighbours, 1, row(ring.errors, mean))
    return loss
