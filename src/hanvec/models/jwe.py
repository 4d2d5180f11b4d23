"""JWE (Yu et al. 2017): words, characters and components each predict a word from its neighbours.

They share only the outputs, so a word's vector is its own row alone.
"""

from collections import Counter
from collections.abc import Callable

import numpy as np

from hanvec.arrays import Flags
from hanvec.models.model import Model, Unit
from hanvec.models.table import SHARED, RowTable, build_table
from hanvec.text.han import is_han

MODEL = Model(
    composes=is_han,
    objectives=("cbow",),
    why_no_other="it predicts from the means of a context's words, characters and components",
    own_options=("components", "radicals"),
)


def level(
    spell: Callable[[str], str], words: list[str], whole: Flags, first_row: int
) -> tuple[RowTable, list[str]]:
    """Tabulate each word as the sum of what it is spelled with. Return the rows' keys too."""

    def units(word: str) -> list[Unit]:
        return [Unit(key, count, count) for key, count in Counter(spell(word)).items()]

    table, keys = build_table(Model(units=units, composes=is_han), words, whole)
    entries = table.entries[table.entries["part"] == SHARED]
    entries["row"] += first_row - len(words)
    return RowTable(table.starts - np.arange(len(words) + 1), entries), keys


def component_key(component: str) -> str:
    """Name a component's row, which is not that of the same sign as a character."""
    return f"{component}/component"
