"""A character's prototypes: what each stands for, and which a sentence chooses."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from hanvec.arrays import Flags, Floats
from hanvec.models.prototypes import find_dead
from hanvec.models.table import weigh
from hanvec.vectors.units import Units
from hanvec.vectors.unseen import Composed, compose


@dataclass(frozen=True, eq=False)
class Prototype:
    """One of a character's vectors.

    Attributes:
        key: The character, then any position (/s, /b, /m or /e) and any cluster (#1, #2...).
        share: Its part of the character's uses.
        dead: It is a cluster that is hardly used, or all but equal to a more used one.
        words: The commonest words whose vectors hold it.
        nearest: The words nearest to it, with their cosines.
    """

    key: str
    share: float
    dead: bool
    words: list[str]
    nearest: list[tuple[str, float]]
    vector: Floats


@dataclass(frozen=True, eq=False)
class Token:
    """A word in a sentence.

    Attributes:
        prototypes: The keys of its characters' rows there; none for a whole word.
        vector: Its vector with those rows; None if nothing is known of the word.
    """

    word: str
    prototypes: list[str]
    vector: Floats | None


def list_prototypes(units: Units, character: str, topn: int) -> list[Prototype]:
    """Describe a character's trained prototypes, leaving `nearest` empty."""
    words, choices = units.contents.words, units.learned.choices
    holders = defaultdict[int, list[int]](list)
    for word in words.holding(character):
        for row in units.served(word):
            holders[row].append(word)

    def uses(row: int) -> int:
        return int(choices.uses[row] if choices else units.learned.counts[holders[row]].sum())

    def dead(rows: list[int]) -> Flags:
        return find_dead(np.array([uses(row) for row in rows]), units.rows[rows])

    keys = [unit.key for unit in units.model.units(character)]
    keys = [each for key in keys for each in units.model.stand_ins(key) or [key]]
    groups = [units.prototypes(key) for key in keys]
    total = max(sum(uses(row) for rows in groups for row in rows), 1)
    return [
        Prototype(
            key=units.keys[row],
            share=uses(row) / total,
            dead=bool(is_dead),
            words=[words[word] for word in holders[row][:topn]],
            nearest=[],
            vector=np.array(units.rows[row]),
        )
        for rows in filter(None, groups)
        for row, is_dead in zip(rows, dead(rows), strict=True)
    ]


def in_context(units: Units, words: list[tuple[int | None, str]]) -> list[Token]:
    """Compose a sentence's words, given with their rows, from the prototypes that it chooses."""
    contents, window = units.contents, units.contents.history["training"]["window"]
    # As in training, words outside the vocabulary take up no room in a window.
    known = [index for index, _ in words if index is not None]
    tokens, before = [], 0
    for index, word in words:
        after = before + (index is not None)
        around = known[max(before - window, 0) : after + window]
        context = contents.matrix[around].sum(axis=0)
        if index is None:
            composed = compose(units, word, context)
        else:
            composed = _recompose(units, index, context)
        tokens.append(Token(word, *((composed.units, composed.vector) if composed else ([], None))))
        before = after
    return tokens


def _recompose(units: Units, index: int, context: Floats) -> Composed:
    concatenate = units.contents.history["training"].get("composition") == "concat"
    _, parts = weigh(units.of_word(index), concatenate=concatenate)
    vector, keys = np.array(units.contents.matrix[index]), []
    for unit, usual in zip(parts, units.served(index), strict=True):
        chosen = units.nearest(units.prototypes(unit.key), context)
        vector += unit.read * (units.rows[chosen] - units.rows[usual])
        keys.append(units.keys[chosen])
    return Composed(vector, keys)
