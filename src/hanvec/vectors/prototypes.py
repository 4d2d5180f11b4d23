"""A character's prototypes: what each stands for, and which a sentence chooses."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from hanvec.arrays import Flags, Floats
from hanvec.models.prototypes import find_dead
from hanvec.settings import Settled
from hanvec.vectors.parts import add_up, compose
from hanvec.vectors.units import Units


@dataclass(frozen=True, eq=False)
class Prototype:
    """One of a character's vectors.

    Attributes:
        key: The character, then any position (/s, /b, /m or /e) and any cluster (#1, #2...).
        share: Its part of the character's uses or, for vectors with no counts, of its words.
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
    words, counts, choices = units.contents.words, units.contents.counts, units.table.choices
    holders = defaultdict[int, list[int]](list)
    for word in words.holding(character):
        for _, row in units.served(word):
            holders[row].append(word)

    def uses(row: int) -> int:
        if choices:
            return int(choices.uses[row])
        return len(holders[row]) if counts is None else int(counts[holders[row]].sum())

    def dead(rows: list[int]) -> Flags:
        if not choices:  # only training knows which clusters were used
            return np.zeros(len(rows), bool)
        return find_dead(choices.uses[rows], units.rows(rows))

    keys = [unit.key for unit in units.model.units(character)]
    keys = [each for key in keys for each in units.model.stand_ins(key) or [key]]
    groups = [units.prototypes(key) for key in keys]
    total = max(sum(uses(row) for rows in groups for row in rows), 1)
    return [
        Prototype(
            key=units.table.keys[row],
            share=uses(row) / total,
            dead=bool(is_dead),
            words=[words[word] for word in holders[row][:topn]],
            nearest=[],
            vector=units.rows(row),
        )
        for rows in filter(None, groups)
        for row, is_dead in zip(rows, dead(rows), strict=True)
    ]


def in_context(units: Units, words: list[tuple[int | None, str]]) -> list[Token]:
    """Compose a sentence's words, given with their rows, from the prototypes that it chooses."""
    contents = units.contents
    window = contents.settings.get("window", Settled.window)
    # As in training, words outside the vocabulary take up no room in a window.
    known = [index for index, _ in words if index is not None]
    tokens, before = [], 0
    for index, word in words:
        after = before + (index is not None)
        around = known[max(before - window, 0) : after + window]
        context = contents.rows(around).sum(axis=0)
        if index is None:
            parts = compose(units, word, context)
            tokens.append(Token(word, [it.key for it in parts], add_up(parts) if parts else None))
        else:
            tokens.append(Token(word, *_recompose(units, index, context)))
        before = after
    return tokens


def rows_of_tokens(tokens: list[Token], dim: int) -> Floats:
    """Stack the tokens' vectors, with zeros for a token that has none."""
    rows = [np.zeros(dim) if it.vector is None else it.vector for it in tokens]
    return np.array(rows, np.float32).reshape(-1, dim)


def _recompose(units: Units, index: int, context: Floats) -> tuple[list[str], Floats]:
    vector, keys = units.contents.rows(index), []
    for unit, usual in units.served(index):
        chosen = units.nearest(units.prototypes(unit.key), context)
        vector += unit.read * (units.rows(chosen) - units.rows(usual))
        keys.append(units.table.keys[chosen])
    return keys, vector
