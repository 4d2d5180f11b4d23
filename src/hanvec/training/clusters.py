"""Cluster prototypes (Chen et al. 2015, §2.3): each token's context chooses its characters' rows.

    v      = sum of the words within the window, each composed from its most-chosen prototypes
    chosen = argmax over a character's prototypes c of cos(v, c)

The choices for a chunk are made before its steps, and come out as a table with a line for each
position. So the objectives train it like any other table.
"""

import math
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts, Ids
from hanvec.models.table import RowTable
from hanvec.settings import Settled
from hanvec.storage.tensors import Arrays
from hanvec.training.composing import compose, fetch_ahead
from hanvec.training.inputs import Inputs
from hanvec.training.jit import inlined, kernel
from hanvec.training.ring import count_slots, slot_of, spare_slot
from hanvec.training.rows import Weights
from hanvec.training.sampling import Plan, random_bits
from hanvec.training.simd import (
    LANES,
    Row,
    Rows,
    add_scaled,
    aligned_rows,
    fetch_row,
    row,
    scalars,
    splat,
    total,
    width,
)

# The authors' program gives a new prototype 1,000 uses, and counts one for each of a token's
# neighbours. Here a token counts once.
WAITING_PAIRS = 1000
# Left alone, the first prototype to be trained often wins every context, since trained vectors
# share a direction that random ones lack. So starved ones restart as copies of the busiest.
FIRST_CHECK = 32  # uses of a unit
STARVED = 0.02  # of the uses since the last check; more would wipe out real, rare senses
RESTARTING = 0.4  # the share of a run with checks; later copies would have no time to part
SHAKE = 0.1  # how far each value of a copy is from the original's


class Clusters(NamedTuple):
    """The rule of choice, and the choices so far, which threads share without locks."""

    window: int
    growing: bool
    threshold: float  # a growing unit opens a prototype when no cosine reaches this
    waiting: int  # and the newest has had more uses than this
    restarting: bool  # whether starved prototypes still restart
    first_rows: Ids  # for each entry of the table: the row of its unit's first prototype
    most_chosen: RowTable  # the table, with each entry at the prototype that it chose most
    uses: Counts  # for each entry and prototype
    row_uses: Counts
    checked: Counts  # row_uses at the last two checks for starved prototypes

    def state(self) -> Arrays:
        """Return views of all that choosing changes."""
        counts = {"uses": self.uses, "row_uses": self.row_uses, "checked": self.checked}
        return counts | {"most_chosen": self.most_chosen.entries["row"]}


def make_clusters(inputs: Inputs, settings: Settled, *, growing: bool) -> Clusters:
    """Start with nothing chosen."""
    starts, entries = inputs.table
    rows = len(starts) - 1 + inputs.units
    return Clusters(
        settings.window,
        growing,
        settings.cluster_threshold,
        max(WAITING_PAIRS // (settings.window + 1), 1),
        True,
        entries["row"].copy(),
        RowTable(starts, entries.copy()),
        np.zeros((len(entries), settings.clusters), np.int64),
        np.zeros(rows, np.int64),
        np.zeros((2, rows), np.int64),
    )


def make_context(window: int, dim: int) -> Rows:
    """Make a ring for the window's words. Its spare slot holds v."""
    return aligned_rows(count_slots(window), dim)


def empty_choices(table: RowTable, words: Ids) -> RowTable:
    """Make a table with room for each of some words in turn."""
    starts = np.zeros(len(words) + 1, np.int64)
    np.cumsum(table.starts[words + 1] - table.starts[words], out=starts[1:])
    return RowTable(starts, np.empty(starts[-1], table.entries.dtype))


@kernel
def choose_prototypes(
    plan: Plan, clusters: Clusters, weights: Weights, context: Rows, choices: RowTable
) -> None:
    """Fill `choices` with the entries of each position of a plan."""
    length, table, rows = len(choices.starts) - 1, clusters.most_chosen, weights.inputs
    v, first, stop = row(context, spare_slot(context)), 0, 0  # v sums the positions first to stop
    for at in range(length):
        if plan.sentences[at] == at:
            first = at
            for k in range(width(rows)):
                v[k] = splat(0)
        elif first < at - clusters.window:
            add_scaled(v, -1.0, row(context, slot_of(context, first)), rows)
            first += 1
        while stop < min(at + clusters.window + 1, length) and plan.sentences[stop] <= at:
            fetch_ahead(plan.words[:length], stop, table, weights)
            compose(row(context, slot_of(context, stop)), plan.words[stop], table, weights)
            add_scaled(v, 1.0, row(context, slot_of(context, stop)), rows)
            _fetch_prototypes(plan.words[stop], clusters, rows)
            stop += 1
        _choose_for_position(plan, at, v, clusters, rows, choices)


@inlined
def _fetch_prototypes(word: int, clusters: Clusters, rows: Rows) -> None:
    starts = clusters.most_chosen.starts
    for index in range(starts[word] + 1, starts[word + 1]):
        for prototype in range(clusters.uses.shape[1]):
            fetch_row(rows, clusters.first_rows[index] + prototype)


@inlined
def _choose_for_position(
    plan: Plan, at: int, v: Row, clusters: Clusters, rows: Rows, choices: RowTable
) -> None:
    table, word = clusters.most_chosen, plan.words[at]
    own, place = table.starts[word], choices.starts[at]
    # A chunk's margins are counted in their own chunks, and a lone word trains nothing.
    is_centre = plan.spans[at, 1] - plan.spans[at, 0] > 1
    for index in range(own, table.starts[word + 1]):
        choices.entries[place + index - own] = table.entries[index]
        if index > own and is_centre:
            first = clusters.first_rows[index]
            chosen = _choose(v, first, clusters, rows)
            choices.entries[place + index - own].row = first + chosen
            _count(index, chosen, clusters)
            if clusters.restarting:
                _restart_starved(first, clusters, rows)


@inlined
def _choose(v: Row, first: int, clusters: Clusters, rows: Rows) -> int:
    """Choose among the prototypes whose rows start at `first`."""
    opened = _opened(first, clusters)
    best, nearness = _nearest(v, first, opened, rows)
    if clusters.growing and _quotient(nearness, math.sqrt(_dot(v, v, rows))) < clusters.threshold:
        age = clusters.row_uses[first + opened - 1]
        if age > clusters.waiting and opened < clusters.uses.shape[1]:
            _split(first + best, first + opened, 0, rows)
            return opened
        if age < clusters.waiting:
            return opened - 1
    return best


@inlined
def _opened(first: int, clusters: Clusters) -> int:
    """Count a unit's prototypes. A growing unit has its first, and those that have been used."""
    most, opened = clusters.uses.shape[1], 1
    while opened < most and (not clusters.growing or clusters.row_uses[first + opened]):
        opened += 1
    return opened


@inlined
def _nearest(v: Row, first: int, count: int, rows: Rows) -> tuple[int, float]:
    """Return the first prototype with the highest cosine, and that cosine times |v|."""
    best, highest = 0, -math.inf
    for prototype in range(count):
        c = row(rows, first + prototype)
        nearness = _quotient(_dot(v, c, rows), math.sqrt(_dot(c, c, rows)))
        if nearness > highest:
            best, highest = prototype, nearness
    return best, highest


@inlined
def _quotient(product: float, norm: float) -> float:
    return product / norm if norm else 0.0


@inlined
def _dot(first: Row, second: Row, rows: Rows) -> float:
    product = splat(0)
    for k in range(width(rows)):
        product += first[k] * second[k]
    return float(total(product))


@inlined
def _count(index: int, chosen: int, clusters: Clusters) -> None:
    uses, first = clusters.uses[index], clusters.first_rows[index]
    uses[chosen] += 1
    leader = clusters.most_chosen.entries[index].row - first
    if uses[chosen] + (chosen < leader) > uses[leader]:  # the first wins a tie
        clusters.most_chosen.entries[index].row = first + chosen
    clusters.row_uses[first + chosen] += 1


@inlined
def _restart_starved(first: int, clusters: Clusters, rows: Rows) -> None:
    """Each time a unit's uses double, split its busiest prototype over any that went hungry."""
    count, uses = _opened(first, clusters), 0
    for prototype in range(first, first + count):
        uses += clusters.row_uses[prototype]
    if uses < FIRST_CHECK or uses & (uses - 1):
        return
    # Checks take turns with two records, so two threads that make the same one find the same.
    turn = int(uses % 3 == 1)
    now, before, busiest = clusters.row_uses, clusters.checked[turn], first
    for prototype in range(first, first + count):
        if now[prototype] - before[prototype] > now[busiest] - before[busiest]:
            busiest = prototype
    for prototype in range(first, first + count):
        if now[prototype] - before[prototype] < STARVED * uses / 2:
            _split(busiest, prototype, uses, rows)
        clusters.checked[1 - turn, prototype] = now[prototype]


@inlined
def _split(parent: int, child: int, salt: int, rows: Rows) -> None:
    """Make a row a slightly shaken copy of another, so that they share its contexts."""
    source, target = scalars(row(rows, parent)), scalars(row(rows, child))
    key = random_bits(np.uint64(child), salt)
    for k in range(width(rows) * LANES):
        target[k] = source[k] * (1 + SHAKE if random_bits(key, k) & np.uint64(1) else 1 - SHAKE)
