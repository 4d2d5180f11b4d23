"""JWE's objective: CBOW from several means of the same context, against the same outputs.

h[level] = the sum of the neighbours' rows at that level / the number of those rows
loss     = the sum over levels of CBOW's loss for h[level]
"""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Floats
from hanvec.models.table import RowTable, compose_words
from hanvec.training.jit import inlined, kernel
from hanvec.training.ring import pool, spread
from hanvec.training.rows import Weights
from hanvec.training.sampling import Plan
from hanvec.training.simd import registers, row, splat, total
from hanvec.training.step import Workspace, step
from hanvec.training.window import Window, list_neighbours, outputs_at, rate_at, slide


class Level(NamedTuple):
    """Words, characters or components, in one thread."""

    table: RowTable  # each word as a sum of rows
    sizes: Floats  # the number of rows in each sum
    ring: Workspace


def rows_per_word(table: RowTable, rows: int) -> Floats:
    """Count the rows in each word's sum."""
    return compose_words(table, np.ones((rows, 1), np.float32))[:, 0]


@kernel
def train_levels(
    plan: Plan,
    length: int,
    levels: tuple[Level, ...],
    weights: Weights,
    means: Workspace,
    window: Window,
    rates: tuple[float, float],
) -> tuple[float, int]:
    """Take the steps of a plan, as `train_plan` does. `means` needs a slot for each level."""
    losses, predictions, neighbours = registers(1, splat(0)), 0, 0
    for i in range(len(levels)):
        means.inputs[i] = i
    for at in range(-window.size, length + window.size + 1):
        for i in range(len(levels)):
            level = levels[i]
            slide(level.ring, plan.words[:length], at, window, level.table, weights)
            neighbours = list_neighbours(level.ring, plan, at) if 0 <= at < length else 0
            if neighbours:
                mean, error = row(means.vectors, i), row(means.errors, i)
                pool(level.ring, neighbours, _share(level.sizes, plan, at), mean, error)
        if neighbours:
            outputs, rate = outputs_at(plan, at, weights), rate_at(rates, at, length)
            losses[0] += step(means, means.inputs[: len(levels)], outputs, rate)
            predictions += len(levels)
            for i in range(len(levels)):
                share = _share(levels[i].sizes, plan, at)
                spread(levels[i].ring, neighbours, share, row(means.errors, i))
    return total(losses[0]), predictions


@inlined
def _share(sizes: Floats, plan: Plan, centre: int) -> float:
    """Return one row's share of a mean. A mean of no rows is zeros, and teaches nothing."""
    rows = -sizes[plan.words[centre]]
    for position in range(plan.spans[centre, 0], plan.spans[centre, 1]):
        rows += sizes[plan.words[position]]
    return float(1 / max(rows, 1))
