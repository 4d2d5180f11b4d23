"""Naming, ordering and judging the clusters of a trained table."""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts, Flags, Floats, Ids
from hanvec.models.model import cluster_key
from hanvec.models.table import SHARED, RowTable

DEAD_SHARE = 0.01  # a prototype with less of its unit's uses is dead,
TWIN_COSINE = 0.95  # and so is one this near to a more used one


class Choices(NamedTuple):
    """What the contexts chose. Word i mostly chose `units[starts[i] : starts[i + 1]]`."""

    uses: Counts  # for each unit
    starts: Counts
    units: Ids

    def of_words(self, words: Counts) -> "Choices":
        """Keep the choices of some words, given in rising order."""
        sizes = np.diff(self.starts)
        is_kept = np.isin(np.arange(len(sizes)), words)
        starts = np.concatenate([[0], sizes[words].cumsum()])
        return Choices(self.uses, starts, self.units[np.repeat(is_kept, sizes)])


class Ranked(NamedTuple):
    """The prototypes that were trained, each unit's by falling use."""

    rows: Counts  # among the rows after the words'
    keys: list[str]
    choices: Choices


def rank_prototypes(table: RowTable, keys: list[str], uses: Counts, clusters: int) -> Ranked:
    """Order the prototypes, and leave out those never chosen, which are still noise."""
    words = len(table.starts) - 1
    most_chosen = table.entries["row"][table.entries["part"] == SHARED] - words
    ranked = np.lexsort((-uses, np.arange(len(uses)) // clusters))
    rows = ranked[(uses[ranked] > 0) | np.isin(ranked, most_chosen)]
    units = rows // clusters
    ranks = 1 + np.arange(len(rows)) - np.searchsorted(units, units)
    new_row = np.zeros(len(uses), np.int32)
    new_row[rows] = np.arange(len(rows))
    choices = Choices(uses[rows], table.starts - np.arange(words + 1), new_row[most_chosen])
    names = [cluster_key(keys[row], rank) for row, rank in zip(rows, ranks, strict=True)]
    return Ranked(rows, names, choices)


def find_dead(uses: Counts, rows: Floats) -> Flags:
    """Mark the prototypes that are hardly used, or all but equal to a more used one.

    The last axis of `uses` holds the prototypes of one unit, and `rows` has their vectors.
    """
    products = rows @ rows.mT
    lengths = np.sqrt(np.diagonal(products, axis1=-2, axis2=-1))
    alike = products > TWIN_COSINE * lengths[..., None] * lengths[..., None, :]
    ranks = np.argsort(np.argsort(-uses, kind="stable"))
    is_twin = (alike & (ranks[..., None, :] < ranks[..., None])).any(axis=-1)
    return np.asarray(is_twin | (uses < np.maximum(DEAD_SHARE * uses.sum(-1, keepdims=True), 1)))


def census(uses: Counts, rows: Floats, clusters: int, *, growing: bool) -> dict[str, int]:
    """Count the prototypes and the dead ones. One that never opened is neither."""
    uses = uses.reshape(-1, clusters)
    exists = uses > 0 if growing else np.ones(uses.shape, bool)
    dead = find_dead(uses, rows.reshape(*uses.shape, rows.shape[1]))
    return {
        "prototypes": int(exists.sum()),
        "dead": int((exists & dead).sum()),
        "never_chosen": int((exists & (uses == 0)).sum()),
    }
