"""The tables of strokes, components and radicals.

A table is text: on each line a character, and then its parts, which are a character each.
"""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple, TypeAlias

from hanvec.characters.strokes import SHAPES
from hanvec.text.han import HAN

Table: TypeAlias = Mapping[str, str]

COMPONENTS = f"{HAN}\u2e80-\u2fdf{SHAPES}"  # as in a regular expression's class
MOST_PARTS = 200  # strokes or components, in one character
DEEPEST = 8  # components within components; it also ends a circle


def is_component(text: str) -> bool:
    """Tell whether some text is one Han character, a radical's form such as ⺮, or a stroke."""
    return re.fullmatch(f"[{COMPONENTS}]", text) is not None


def parse_table(text: str) -> dict[str, str]:
    """Index a table. A character's last line wins."""
    return {line[0]: line[1:] for line in text.split()}


def table_text(table: Table) -> str:
    """Write a table."""
    return "".join(f"{character}{parts}\n" for character, parts in table.items())


def join_strokes(character: str, known: Table, splits: Table) -> str:
    """Return a character's known strokes, or else its components', or else nothing."""

    @cache
    def strokes_of(part: str, depth: int) -> str:
        if part in known or depth == DEEPEST:
            return known.get(part, "")
        strokes = [strokes_of(inner, depth + 1) for inner in splits.get(part, "")]
        return "".join(strokes) if all(strokes) and sum(map(len, strokes)) <= MOST_PARTS else ""

    return strokes_of(character, 0)


class Tables(NamedTuple):
    """The packaged tables, and the lines that a user has added to them."""

    own_strokes: str = ""
    own_components: str = ""

    @property
    def listed_strokes(self) -> Table:
        """The shapes of each character's strokes, in the order of writing."""
        return _table("strokes", self.own_strokes)

    @property
    def strokes(self) -> Table:
        """The same, with the characters whose strokes can be built from their components."""
        return _all_strokes(self)

    @property
    def components(self) -> Table:
        """Each character's components, as they are written. A radical is its own."""
        return _table("components", self.own_components)

    @property
    def radicals(self) -> Table:
        """Each character's radical, in its dictionary form."""
        return _radicals()

    def components_of(self, character: str) -> str:
        """Return a character's components, or else its radical, or else nothing."""
        return self.components.get(character) or self.radicals.get(character, "")


@lru_cache(maxsize=8)
def _table(name: str, own_lines: str = "") -> Table:
    packaged = (files("hanvec") / "tables" / f"{name}.txt").read_text(encoding="utf-8")
    return parse_table(packaged + own_lines)


@lru_cache(maxsize=2)
def _all_strokes(tables: Tables) -> Table:
    known, splits = tables.listed_strokes, tables.components
    built = {it: join_strokes(it, known, splits) for it in splits if it not in known}
    return {**known, **{it: strokes for it, strokes in built.items() if strokes}}


@cache
def _radicals() -> Table:
    return {it: radical for radical, characters in _table("radicals").items() for it in characters}
