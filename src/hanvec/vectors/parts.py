"""A word's vector as a weighted sum of rows, and a cosine as a sum over pairs of those rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hanvec.arrays import TINY, Floats, lengths_of
from hanvec.vectors.contents import Contents
from hanvec.vectors.units import Units


@dataclass(frozen=True, eq=False)
class Part:
    """A row in a word's vector, which is the sum of `weight * vector` over its parts.

    Attributes:
        key: The word, or a unit such as `智/b`. `*张*` is the mean of the words that hold 张.
        kind: The word's own row, a unit's, or the word's output row, which some models add. In
            the hanvec model, the first holds the word's contexts too.
    """

    key: str
    kind: Literal["word", "unit", "output"]
    weight: float
    vector: Floats


@dataclass(frozen=True, eq=False)
class Explanation:
    """A cosine, split among the parts of two words.

    Attributes:
        terms: What `first[i]` and `second[j]` add to the cosine, at [i, j]. The sum of a row, or
            of a column, is what the cosine owes to that part.
    """

    cosine: float
    first: list[Part]
    second: list[Part]
    terms: np.ndarray


def _weighted(parts: list[Part]) -> np.ndarray:
    return np.array([part.weight * part.vector for part in parts])


def add_up(parts: list[Part]) -> Floats:
    """Return the vector that some parts make."""
    return np.asarray(_weighted(parts).sum(axis=0), np.float32)


def compose(units: Units, word: str, context: Floats | None = None) -> list[Part]:
    """Return an unseen, folded word's trained units, if it has any, weighed as a mean.

    Word selection plays no part: for an unseen name, its characters are all there is.
    """
    model, wanted = units.model, units.model.units(word)
    terms: list[tuple[str, float, Floats]] = []
    for unit, own in zip(wanted, units.find(wanted), strict=True):
        groups = [own] if own else map(units.prototypes, model.stand_ins(unit.key))
        if found := [units.nearest(rows, context) for rows in groups if rows]:
            terms += [
                (units.key(it, unit), unit.read / len(found), units.cached_row(it)) for it in found
            ]
        elif (text := model.spelling(unit.key)) and (mean := units.mean_holding(text)) is not None:
            terms.append((f"*{text}*", unit.read, mean))  # it occurs in whole words alone
    if not terms:
        return []
    keys, shares, rows = zip(*terms, strict=True)
    weights, vectors = np.array(shares), np.array(rows)
    if units.table.blend:  # by direction: a rare character has a short row, but says the most
        weights /= lengths_of(vectors) + TINY
        weights /= lengths_of(weights @ vectors) + TINY
    else:  # an n-gram that was never trained counts as zeros, as it does in a fastText file
        weights /= sum(it.read for it in wanted) if model.ngrams else sum(shares)
    return [
        Part(key, "unit", *rest) for key, *rest in zip(keys, weights.tolist(), vectors, strict=True)
    ]


def decompose(contents: Contents, units: Units | None, index: int) -> list[Part]:
    """Split the vector of a word of the vocabulary. Its own row is what the others leave."""
    word, rest, weight = contents.words[index], contents.rows(index), 1.0
    parts = []
    if units:
        served = units.served(index)
        parts = [Part(units.key(row, it), "unit", it.read, units.rows(row)) for it, row in served]
        weight -= 0 if units.table.added else sum(part.weight for part in parts)
    outputs = contents.learned and contents.learned.output_rows
    if units and (blend := units.table.blend):
        weight, _, of_output = blend.weights[index].tolist()
        if isinstance(outputs, np.ndarray):
            output = blend.outputs(contents.rows(index, outputs))
            parts.append(Part(word, "output", of_output, output))
    elif contents.settings.get("add_outputs") and isinstance(outputs, np.ndarray):
        parts.append(Part(word, "output", 1.0, contents.rows(index, outputs)))
    if parts:
        rest -= add_up(parts)
    if weight < 1e-6:  # in cw2vec, all of a word's n-grams may be shared
        if "continued" not in contents.history:
            return parts
        weight = 1.0
    return [Part(word, "word", weight, rest / weight), *parts]


def unit_shares(parts: list[Part]) -> dict[Part, float]:
    """Return each unit's share of a word: what the word's cosine with itself owes to it."""
    shares = explain(parts, parts).terms.sum(axis=1).tolist()
    return {it: share for it, share in zip(parts, shares, strict=True) if it.kind == "unit"}


def explain(first: list[Part], second: list[Part]) -> Explanation:
    """Expand the cosine of two sums."""
    a, b = (
        _weighted(parts).astype(np.float64) / np.maximum(lengths_of(add_up(parts)), TINY)
        for parts in (first, second)
    )
    terms = a @ b.T
    return Explanation(float(np.clip(terms.sum(), -1, 1)), first, second, terms)
