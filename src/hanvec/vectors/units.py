"""Looking up the trained rows of a model's units."""

import numpy as np

from hanvec.arrays import Floats
from hanvec.models import MODELS
from hanvec.models.model import Unit, cluster_key
from hanvec.vectors.contents import Contents, Learned


class Units:
    """A trained model's units. A unit's *prototypes* are its clusters, or else its one row."""

    def __init__(self, contents: Contents, learned: Learned) -> None:
        self.contents, self.learned, self.model = contents, learned, MODELS[contents.model]
        self.keys = learned.unit_keys
        self.rows: Floats = learned.input_rows[len(contents.words) :]

    @classmethod
    def of(cls, contents: Contents) -> "Units | None":
        """Return None for vectors that have no units."""
        learned = contents.learned
        return cls(contents, learned) if learned and contents.has_units else None

    def prototypes(self, key: str) -> list[int]:
        """Return the rows of a unit, by falling use; none if it was never trained."""
        if not self.model.clusters:
            return [] if (row := self.keys.find(key)) is None else [row]
        rows: list[int] = []
        while (row := self.keys.find(cluster_key(key, len(rows) + 1))) is not None:
            rows.append(row)
        return rows

    def nearest(self, rows: list[int], context: Floats | None) -> int:
        """Return the prototype nearest to a context, as in training, or else the first."""
        if len(rows) == 1 or context is None:
            return rows[0]
        lengths = np.linalg.norm(self.rows[rows], axis=1)
        return rows[int(np.argmax(self.rows[rows] @ context / lengths))]

    def of_word(self, index: int) -> list[Unit]:
        """Return the units that a word of the vocabulary was trained with."""
        word = self.contents.words[index]
        is_composed = self.model.composes(word) and not self.learned.whole[index]
        return self.model.units(word) if is_composed else []

    def served(self, index: int) -> list[int]:
        """Return the rows in a word's vector, one for each of its units."""
        if choices := self.learned.choices:
            return list(choices.units[choices.starts[index] : choices.starts[index + 1]].tolist())
        return [row for unit in self.of_word(index) for row in self.prototypes(unit.key)]
