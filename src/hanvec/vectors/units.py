"""Looking up the trained rows of a model's units."""

from functools import lru_cache, partial

import numpy as np

from hanvec.arrays import Floats
from hanvec.models.model import Unit, cluster_key
from hanvec.models.table import weigh
from hanvec.vectors.contents import Contents, UnitRows

REMEMBERED = 2**14  # rows. Unseen words come by the thousand, and share their units


def _rows(contents: Contents, table: UnitRows, indices: int | list[int]) -> Floats:
    """Copy some units' rows, as they are in the vectors' space."""
    rows = contents.rows(indices, table.rows)
    return table.blend.inputs(rows) if table.blend else rows


def _mean_holding(contents: Contents, text: str) -> Floats | None:
    """Average the words that hold some text."""
    found = contents.words.holding(text)
    return contents.rows(found).mean(axis=0) if found else None


class Units:
    """A model's units. A unit's *prototypes* are its clusters, or else its one row."""

    def __init__(self, contents: Contents, table: UnitRows) -> None:
        self.contents, self.table, self.model = contents, table, contents.rule
        # Not bound methods, whose cycle would keep the model mapped after it is dropped.
        self.rows = partial(_rows, contents, table)
        self.cached_row = lru_cache(REMEMBERED)(self.rows)
        self.mean_holding = lru_cache(REMEMBERED)(partial(_mean_holding, contents))

    @classmethod
    def of(cls, contents: Contents) -> "Units | None":
        """Return None for vectors that have no units."""
        return cls(contents, contents.units) if contents.units and contents.has_units else None

    def key(self, row: int, unit: Unit) -> str:
        """Name a row that stands for a unit."""
        return unit.key if self.table.ngrams else self.table.keys[row]

    def find(self, units: list[Unit]) -> list[list[int]]:
        """Return the prototypes of each unit. An n-gram's is the row of its code."""
        if self.model.codes:
            rows = self.table.rows_of(self.model.codes([unit.key for unit in units]))
            return [[row] if row >= 0 else [] for row in rows.tolist()]
        return [self.prototypes(unit.key) for unit in units]

    def prototypes(self, key: str) -> list[int]:
        """Return the rows of a named unit, by falling use; none if it was never trained."""
        keys = self.table.keys
        if not self.model.clusters:
            return [] if (row := keys.find(key)) is None else [row]
        rows: list[int] = []
        while (row := keys.find(cluster_key(key, len(rows) + 1))) is not None:
            rows.append(row)
        return rows

    def nearest(self, rows: list[int], context: Floats | None) -> int:
        """Return the prototype nearest to a context, as in training, or else the first."""
        if len(rows) == 1 or context is None:
            return rows[0]
        prototypes = self.rows(rows)
        return rows[int(np.argmax(prototypes @ context / np.linalg.norm(prototypes, axis=1)))]

    def served(self, index: int) -> list[tuple[Unit, int]]:
        """Return the units in the vector of a word of the vocabulary, weighed, with their rows."""
        word, whole = self.contents.words[index], self.table.whole
        is_whole = whole is not None and bool(whole[index])
        _, units = weigh(self.model, word, is_whole=is_whole, concatenate=self.table.added)
        if blend := self.table.blend:
            units = [it._replace(read=it.read * float(blend.weights[index, 1])) for it in units]
        if choices := self.table.choices:
            rows = choices.units[choices.starts[index] : choices.starts[index + 1]].tolist()
            return list(zip(units, rows, strict=True))
        return [(unit, rows[0]) for unit, rows in zip(units, self.find(units), strict=True) if rows]
