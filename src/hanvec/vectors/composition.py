"""How much a word owes to each of its characters, and how well they tell its meaning."""

from dataclasses import dataclass

import numpy as np

from hanvec.arrays import Floats, unit_length
from hanvec.vectors.contents import Contents
from hanvec.vectors.parts import Part, add_up, unit_shares

RELATIVES = 10


@dataclass(frozen=True)
class CharacterRole:
    """A character in a word.

    Attributes:
        weight: Its rows' share of the word's vector.
        affinity: The word's mean cosine to the ten nearest other words that have the character.
    """

    character: str
    weight: float
    affinity: float


@dataclass(frozen=True)
class Composition:
    """A word and its characters.

    Attributes:
        compositionality: The mean of their affinities. It is low for a loanword, such as 沙发.
            An unseen word has none, since its vector is only its characters'.
        own_weight: The share of the vector that is no character's. All the weights add up to 1.
    """

    word: str
    compositionality: float | None
    own_weight: float
    characters: list[CharacterRole]


def character_of(unit: Part) -> str:
    """Return the start of a unit's key, such as 智, 智/b#2 or *智*."""
    return unit.key.strip("*")[:1] or "*"


def describe_composition(contents: Contents, word: str, parts: list[Part]) -> Composition:
    """Describe a folded Han word, given its parts."""
    weights = dict.fromkeys(word, 0.0)
    if not contents.rule.ngrams:  # which belong to no one character
        for part, share in unit_shares(parts).items():
            if character_of(part) in weights:
                weights[character_of(part)] += share
    direction, compounds = unit_length(add_up(parts)), contents.words.holding(word)
    roles = [
        CharacterRole(character, weight, _affinity(contents, compounds, direction, character))
        for character, weight in weights.items()
    ]
    is_known = contents.words.find(word) is not None
    mean = float(np.mean([it.affinity for it in roles])) if is_known else None
    return Composition(word, mean, 1 - sum(weights.values()), roles)


def _affinity(contents: Contents, compounds: list[int], direction: Floats, character: str) -> float:
    """Leave out names, which go by sound, and the word's own compounds, such as 沙发床."""
    relatives = np.setdiff1d(contents.words.holding(character), compounds)
    relatives, units = relatives.astype(np.int64), contents.units
    if units and (names := units.blend.names if units.blend else units.whole) is not None:
        relatives = relatives[~names[relatives]]
    if not len(relatives):
        return 0.0
    cosines = contents.rows(relatives) @ direction / contents.divisors[relatives]
    return float(np.sort(cosines)[-RELATIVES:].sum() / RELATIVES)
