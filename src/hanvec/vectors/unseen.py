"""Vectors for words outside the vocabulary."""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Floats
from hanvec.vectors.units import Units


class Composed(NamedTuple):
    """A word's vector, and the keys of the units that made it."""

    vector: Floats
    units: list[str]


def compose(units: Units, word: str, context: Floats | None = None) -> Composed | None:
    """Take the weighted mean of a folded word's trained units, if it has any.

    Word selection plays no part: for an unseen name, its characters are all there is.
    """
    contents, model = units.contents, units.model

    def trained(keys: list[str]) -> list[int]:
        return [units.nearest(rows, context) for key in keys if (rows := units.prototypes(key))]

    parts, weights, keys = [], [], []
    for unit in model.units(word):
        if found := trained([unit.key]) or trained(model.stand_ins(unit.key)):
            parts.append(units.rows[found].mean(axis=0))
            keys += [units.keys[row] for row in found]
        elif (text := model.spelling(unit.key)) and (found := contents.words.holding(text)):
            parts.append(contents.matrix[found].mean(axis=0))  # it occurs in whole words alone
            keys.append(f"*{text}*")
        else:
            continue
        weights.append(unit.read)
    if not parts:
        return None
    return Composed(np.average(parts, axis=0, weights=weights).astype(np.float32), keys)
