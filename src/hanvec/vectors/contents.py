"""Everything that a model holds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from hanvec.arrays import TINY, Counts, Flags, Floats, Rows, lengths_of, measure
from hanvec.models import MODELS
from hanvec.models.fasttext import Ngrams
from hanvec.models.model import Model
from hanvec.models.prototypes import Choices
from hanvec.storage.folder import Stored, damaged
from hanvec.storage.strings import StringTable
from hanvec.text.tokenizer import Tokenizer


class UnitRows(NamedTuple):
    """The rows that words share.

    Attributes:
        keys: One for each row, unless `ngrams` hashes the keys to rows.
        added: A word is its own row plus the mean of its units', rather than the mean of those two.
        whole: The words that selection kept from their characters, where that is known.
        choices: What the contexts chose among clusters, where that is known.
    """

    keys: StringTable
    rows: Rows
    added: bool = False
    whole: Flags | None = None
    choices: Choices | None = None
    ngrams: Ngrams | None = None


class Learned(NamedTuple):
    """What training leaves that no query needs."""

    own_rows: Rows  # for each word
    output_rows: Rows | None  # for each word; hierarchical softmax alone has none
    node_rows: Rows | None  # for each inner node of its tree
    biases: Floats | None  # GloVe's


@dataclass(frozen=True)
class Contents:
    """Words and their vectors. For a word2vec file, the rest keeps its default."""

    words: StringTable
    matrix: Rows
    norms: Floats
    counts: Counts | None = None
    model: str = "word"
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    units: UnitRows | None = None
    learned: Learned | None = None
    history: dict[str, Any] = field(default_factory=dict)  # the settings, corpus and losses
    stored: Stored | None = None  # the folder that all of this is mapped from

    @classmethod
    def of(cls, words: list[str], matrix: Rows, norms: Floats | None = None, **rest: Any) -> Self:
        """Index distinct words, and measure their vectors."""
        matrix.flags.writeable = False  # the norms would go stale
        norms = measure(matrix) if norms is None else norms
        return cls(StringTable.of(words), matrix, norms, **rest)

    @cached_property
    def rule(self) -> Model:
        """How a word is made of units."""
        ngrams = self.units.ngrams if self.units else None
        return ngrams.model() if ngrams else MODELS[self.model]

    @cached_property
    def divisors(self) -> Floats:
        """The norms, but never 0."""
        return np.maximum(self.norms, TINY)

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name in self.__dataclass_fields__
        }

    @property
    def has_units(self) -> bool:
        """Whether the vectors come with rows for parts of words."""
        return self.units is not None and self.rule.has_units

    @property
    def settings(self) -> dict[str, Any]:
        """The options of training; none for another program's vectors."""
        return dict(self.history.get("training", {}))

    def rows(self, indices: int | list[int] | Counts) -> Floats:
        """Copy some words' vectors. Their lengths show damage, with no need to read the rest."""
        rows, norms = np.array(self.matrix[indices], np.float32), self.norms[indices]
        if self.stored and not (abs(lengths_of(rows) - norms) <= 1e-4 * norms).all():
            raise damaged(self.stored.folder, "a vector has changed since it was saved")
        return rows

    def verify(self, *arrays: str) -> None:
        """Check stored arrays, or all of them, before they are used in full."""
        if self.stored:
            self.stored.verify(*arrays)

    def subset(self, indices: Counts) -> Self:
        """Keep some words and all the units, but not what only training needs."""
        self.verify("matrix", "unit_rows")

        def kept(array: Any) -> Any:
            is_prefix = len(indices) == indices[-1] + 1  # which needs no copy
            return None if array is None else array[slice(len(indices)) if is_prefix else indices]

        units = self.units and self.units._replace(
            whole=kept(self.units.whole),
            choices=self.units.choices and self.units.choices.of_words(indices),
        )
        matrix = kept(self.matrix)
        matrix.flags.writeable = False
        return replace(
            self,
            words=StringTable.of([self.words[index] for index in indices.tolist()]),
            matrix=matrix,
            norms=kept(self.norms),
            counts=kept(self.counts),
            units=units,
            learned=None,
            stored=None,
        )
