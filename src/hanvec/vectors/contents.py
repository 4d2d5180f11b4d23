"""Everything that a model holds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hanvec.arrays import TINY, Counts, Flags, Floats, Rows, measure
from hanvec.characters.tables import Tables
from hanvec.models import MODELS
from hanvec.models.model import Model, Ngrams
from hanvec.models.prototypes import Choices
from hanvec.models.table import Codes
from hanvec.storage.checksums import Guard
from hanvec.storage.strings import StringTable
from hanvec.text.tokenizer import Tokenizer
from hanvec.vectors.blend import Blend


class UnitRows(NamedTuple):
    """The rows that words share.

    Attributes:
        keys: One for each row, unless they are n-grams.
        added: A word is its own row plus the mean of its units', rather than the mean of those two.
        whole: The words that selection kept from their characters, where that is known.
        choices: What the contexts chose among clusters, where that is known.
        codes: The n-grams that have rows. With none, a code is a row's number.
        rule: The model that composes words from these rows, if it is not the one that was trained.
        blend: What maps these rows, and the output rows, to the vectors' space.
    """

    keys: StringTable
    rows: Rows
    added: bool = False
    whole: Flags | None = None
    choices: Choices | None = None
    ngrams: Ngrams | None = None
    codes: Codes | None = None
    rule: str | None = None
    blend: Blend | None = None

    def rows_of(self, codes: Counts) -> Counts:
        """Find n-grams' rows, or -1 for those that were never trained."""
        return self.codes.find(codes) if self.codes else codes


class Learned(NamedTuple):
    """What training leaves besides the vectors and the units."""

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
    tables: Tables = field(default_factory=Tables)
    history: dict[str, Any] = field(default_factory=dict)  # the settings, corpus and losses
    guard: Guard | None = None  # for the arrays that are mapped from a folder
    path: Path | None = None  # of that folder's arrays, if these are just its contents

    @classmethod
    def of(cls, words: list[str], matrix: Rows, norms: Floats | None = None, **rest: Any) -> Self:
        """Index distinct words, and measure their vectors."""
        matrix.flags.writeable = False  # the norms would go stale
        norms = measure(matrix) if norms is None else norms
        return cls(StringTable.of(words), matrix, norms, **rest)

    @cached_property
    def rule(self) -> Model:
        """How a word is made of units."""
        model = MODELS[(self.units and self.units.rule) or self.model]
        if self.units and self.units.ngrams and model.with_ngrams:
            return model.with_ngrams(self.units.ngrams)
        return model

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
    def is_ours(self) -> bool:
        """Whether hanvec trained the vectors, and so knows how their text was folded and cut."""
        return "training" in self.history

    @property
    def counts_or_ranks(self) -> Counts:
        """The counts or, for a program that needs some, falling numbers in their place."""
        return np.arange(len(self.words), 0, -1) if self.counts is None else np.array(self.counts)

    @property
    def settings(self) -> dict[str, Any]:
        """The options of training; none for another program's vectors."""
        return dict(self.history.get("training", {}))

    def checked(self, array: np.ndarray, rows: ArrayLike | None = None) -> np.ndarray:
        """Return one of the matrices, once it, or some rows of it, are known to be undamaged."""
        if self.guard:
            self.guard.check(array, rows)
        return array

    @cached_property
    def whole_matrix(self) -> Rows:
        """The matrix, for a job that reads all of it."""
        return self.checked(self.matrix)

    def rows(self, indices: int | list[int] | Counts, of: Rows | None = None) -> Floats:
        """Copy some words' vectors, or some rows of another of the matrices."""
        return np.array(
            self.checked(self.matrix if of is None else of, indices)[indices], np.float32
        )

    def subset(self, indices: Counts) -> Self:
        """Keep some words and all the units, but not what only training needs."""

        def kept(array: Any) -> Any:
            is_prefix = len(indices) == indices[-1] + 1  # which needs no copy
            return None if array is None else array[slice(len(indices)) if is_prefix else indices]

        blend = self.units.blend if self.units else None
        units = self.units and self.units._replace(
            blend=blend and blend._replace(weights=kept(blend.weights), names=kept(blend.names)),
            whole=kept(self.units.whole),
            choices=self.units.choices and self.units.choices.of_words(indices),
        )
        matrix = kept(self.checked(self.matrix, indices))
        matrix.flags.writeable = False
        return replace(
            self,
            words=StringTable.of([self.words[index] for index in indices.tolist()]),
            matrix=matrix,
            norms=kept(self.norms),
            counts=kept(self.counts),
            units=units,
            learned=None,
            path=None,
        )
