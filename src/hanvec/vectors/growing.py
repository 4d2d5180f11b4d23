"""A model with more words than it had."""

from dataclasses import replace
from typing import Any

import numpy as np

from hanvec.arrays import Counts, Floats, in_blocks, measure
from hanvec.models.prototypes import Choices
from hanvec.storage.strings import StringTable
from hanvec.vectors.contents import Contents, Learned, UnitRows


def grown(
    old: Contents, words: list[str], indices: Counts, vectors: Floats, counts: Counts
) -> Contents:
    """Give some words new vectors and more counts. Those whose index is -1 are added.

    With counts, all the words are sorted by them. Without, the new words come last.
    """
    is_new, known = indices < 0, len(old.words)
    spellings = old.words.to_list() + [words[it] for it in np.flatnonzero(is_new)]
    indices = np.where(is_new, known - 1 + is_new.cumsum(), indices)
    order, totals = np.arange(len(spellings)), None
    if old.counts is not None:
        totals = np.pad(old.counts, (0, len(order) - known))
        np.add.at(totals, indices, counts)
        order = np.argsort(-totals, kind="stable")
    layout = _Layout(old, order)
    matrix = layout.extend(old.matrix)
    matrix[layout.places[indices]] = vectors
    matrix.flags.writeable = False
    learned = old.learned and Learned._make(
        map(layout.extend, old.learned._replace(node_rows=None))
    )
    return replace(
        old,
        words=StringTable.of([spellings[it] for it in order.tolist()]),
        matrix=matrix,
        norms=measure(matrix),
        counts=None if totals is None else totals[order],
        units=old.units and layout.units(old.units),
        learned=learned,
        guard=None,
        path=None,
    )


class _Layout:
    """Where each word goes. `order` lists the old words' indices, and after them the new words'."""

    def __init__(self, old: Contents, order: Counts) -> None:
        self._old, self._order, self.places = old, order, np.argsort(order)

    def extend(self, array: np.ndarray | None, filler: Any = 0) -> Any:
        """Reorder an array that has a line for each old word."""
        if array is None:
            return None
        dtype = np.float32 if array.dtype.kind == "f" else array.dtype
        extended = np.empty((len(self._order), *array.shape[1:]), dtype)
        extended[self.places[len(array) :]] = filler
        for place, block in in_blocks(self._old.checked(array)):
            extended[self.places[place]] = block
        return extended

    def units(self, units: UnitRows) -> UnitRows:
        """Keep the units. A new word chose no cluster, so among clusters it counts as whole."""
        blend, choices = units.blend, units.choices
        if blend:
            typical = np.median(blend.weights, axis=0) * [1, 1, 0]  # it has no output row
            blend = blend._replace(
                weights=self.extend(blend.weights, typical), names=self.extend(blend.names)
            )
        if choices:
            firsts, sizes = self.extend(choices.starts[:-1]), self.extend(np.diff(choices.starts))
            starts = np.append(0, sizes.cumsum())
            entries = (firsts - starts[:-1]).repeat(sizes) + np.arange(starts[-1])
            choices = Choices(choices.uses, starts, choices.units[entries])
        rows, whole = self._old.checked(units.rows), self.extend(units.whole, bool(choices))
        return units._replace(rows=rows, whole=whole, blend=blend, choices=choices)
