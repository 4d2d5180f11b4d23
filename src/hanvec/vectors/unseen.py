"""Vectors for words outside the vocabulary."""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Floats
from hanvec.models import MODELS
from hanvec.vectors.contents import Contents


class Composed(NamedTuple):
    """An unseen word's vector, and the keys of the units that made it."""

    vector: Floats
    units: list[str]


def compose(contents: Contents, word: str) -> Composed | None:
    """Take the weighted mean of a folded word's trained units, if it has any.

    Word selection plays no part: for an unseen name, its characters are all there is.
    """
    learned, model = contents.learned, MODELS[contents.model]
    if learned is None:
        return None

    def trained(keys: list[str]) -> list[int]:
        return [index for key in keys if (index := learned.unit_keys.find(key)) is not None]

    parts, weights, keys = [], [], []
    for unit in model.units(word):
        if found := trained([unit.key]) or trained(model.stand_ins(unit.key)):
            parts.append(learned.input_rows[len(contents.words) :][found].mean(axis=0))
            keys += [learned.unit_keys[index] for index in found]
        elif (text := model.spelling(unit.key)) and (found := contents.words.holding(text)):
            parts.append(contents.matrix[found].mean(axis=0))  # it occurs in whole words alone
            keys.append(f"*{text}*")
        else:
            continue
        weights.append(unit.read)
    if not parts:
        return None
    return Composed(np.average(parts, axis=0, weights=weights).astype(np.float32), keys)
