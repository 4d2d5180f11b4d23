"""What a character is written with, and the words that lie near its components."""

from dataclasses import dataclass

import numpy as np

from hanvec.arrays import Floats, unit_length
from hanvec.characters.strokes import classes_of
from hanvec.characters.tables import Tables
from hanvec.models.jwe import component_key
from hanvec.vectors.contents import Contents

MOST_WORDS = 50_000  # the commonest, which give a component its direction
MOST_ROWS = 4000  # in a mean, evenly spaced


@dataclass(frozen=True)
class Character:
    """How a character is written. What the tables lack is an empty string.

    Attributes:
        strokes: Their shapes, in the order of writing.
        stroke_classes: The same as digits: 1 horizontal, 2 vertical, 3 left-falling, 4 a dot or
            right-falling, 5 turning.
        strokes_are_built: They are its components' strokes, joined, and may be out of order.
        components: A character for each.
        nearest: The words nearest to each component, with their cosines. The character itself is
            among the keys if it is a component of others. With JWE's radicals, the radical takes
            the place of the components.
    """

    character: str
    strokes: str
    stroke_classes: str
    strokes_are_built: bool
    radical: str
    components: str
    nearest: dict[str, list[tuple[str, float]]]


def describe(character: str, tables: Tables) -> Character:
    """Look a character up, leaving `nearest` empty."""
    strokes = tables.strokes.get(character, "")
    return Character(
        character=character,
        strokes=strokes,
        stroke_classes=classes_of(strokes),
        strokes_are_built=bool(strokes) and character not in tables.listed_strokes,
        radical=tables.radicals.get(character, ""),
        components=tables.components.get(character, ""),
        nearest={},
    )


def component_vectors(contents: Contents, components: str) -> dict[str, Floats]:
    """Return the vectors of those components that the vocabulary has.

    JWE has trained rows. Otherwise a component is the mean direction of the words that are written
    with it, less that of all words.
    """
    words, tables, found = contents.words.to_list(slice(MOST_WORDS)), contents.tables, {}
    characters, centre = set("".join(words)), _mean_direction(contents, list(range(len(words))))
    for component in dict.fromkeys(components):
        key = component_key(component)
        if contents.units and (row := contents.units.keys.find(key)) is not None:
            found[component] = contents.rows(row, contents.units.rows)
            continue
        holders = {it for it in characters if component in tables.components_of(it)}
        if rows := [row for row, word in enumerate(words) if not holders.isdisjoint(word)]:
            found[component] = _mean_direction(contents, rows) - centre * (len(rows) < len(words))
    return found


def _mean_direction(contents: Contents, rows: list[int]) -> Floats:
    sample = rows[:: -(-len(rows) // MOST_ROWS)]
    return np.asarray(unit_length(contents.rows(sample)).mean(axis=0))
