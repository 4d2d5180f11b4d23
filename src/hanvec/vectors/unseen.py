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

    indices: list[int] = []
    weights: list[float] = []
    for unit in model.units(word):
        found = trained([unit.key]) or trained(model.stand_ins(unit.key))
        indices += found
        weights += [unit.read / len(found) for _ in found]
    if not indices:
        return None
    rows = learned.input_rows[len(contents.words) :][indices]
    vector = np.average(rows, axis=0, weights=weights).astype(np.float32)
    return Composed(vector, [learned.unit_keys[index] for index in indices])
