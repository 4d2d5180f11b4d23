"""Everything that a model holds, and its place in the native folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from hanvec.arrays import Counts, Flags, Floats
from hanvec.errors import InputError
from hanvec.models import MODELS
from hanvec.models.prototypes import Choices
from hanvec.storage.folder import Arrays, damaged, read_folder, write_folder
from hanvec.storage.strings import StringTable
from hanvec.text.tokenizer import Tokenizer

_ALWAYS = ("counts", "whole", "input_rows")
_OPTIONAL = ("output_rows", "node_rows", "biases")


@dataclass(frozen=True)
class Learned:
    """What training leaves besides the word vectors."""

    counts: Counts
    whole: Flags  # the words that selection kept from their characters
    unit_keys: StringTable
    input_rows: Floats  # each word's own row, then each unit's
    output_rows: Floats | None  # for each word; hierarchical softmax alone has none
    node_rows: Floats | None  # for each inner node of its tree
    biases: Floats | None  # GloVe's
    choices: Choices | None  # of clusters

    def to_arrays(self) -> Arrays:
        """Return the arrays to store."""
        named = {name: getattr(self, name) for name in (*_ALWAYS, *_OPTIONAL)}
        if self.choices:
            named |= {f"choices.{name}": part for name, part in self.choices._asdict().items()}
        present = {name: array for name, array in named.items() if array is not None}
        return present | self.unit_keys.to_arrays("unit_keys")

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """Undo `to_arrays`."""
        choices = None
        if "choices.uses" in arrays:
            choices = Choices(*(arrays[f"choices.{name}"] for name in Choices._fields))
        parts: dict[str, Any] = {name: arrays[name] for name in _ALWAYS}
        parts |= {name: arrays.get(name) for name in _OPTIONAL}
        return cls(unit_keys=StringTable.from_arrays(arrays, "unit_keys"), choices=choices, **parts)

    def fits(self, words: int, dim: int) -> bool:
        """Tell whether the arrays' sizes are those for a matrix of this shape."""
        units = len(self.unit_keys)
        shapes = [
            (self.counts, (words,)),
            (self.whole, (words,)),
            (self.input_rows, (words + units, dim)),
            (self.output_rows, (words, dim)),
            (self.node_rows, (words - 1, dim)),
            (self.biases, (words, 2)),
        ]
        if choices := self.choices:
            shapes += [(choices.uses, (units,)), (choices.starts, (words + 1,))]
        return all(array is None or array.shape == shape for array, shape in shapes)


@dataclass(frozen=True)
class Contents:
    """Words and their vectors. For another program's vectors, the rest keeps its default."""

    words: StringTable
    matrix: Floats
    norms: Floats
    model: str = "word"
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    learned: Learned | None = None
    history: dict[str, Any] = field(default_factory=dict)  # the settings, corpus and losses

    @classmethod
    def of(cls, words: list[str], matrix: Floats, **rest: Any) -> Self:
        """Index distinct words, and measure their vectors."""
        norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64)).astype(np.float32)
        matrix.flags.writeable = False  # the norms would go stale
        return cls(StringTable.of(words), matrix, norms, **rest)

    @property
    def has_units(self) -> bool:
        """Whether the vectors come with rows for parts of words."""
        return self.learned is not None and MODELS[self.model].has_units

    def save(self, folder: Path, *, overwrite: bool) -> None:
        """Write the native folder."""
        arrays: Arrays = {"matrix": self.matrix, "norms": self.norms} | self.words.to_arrays(
            "words"
        )
        if self.learned:
            arrays |= self.learned.to_arrays()
        facts = {"model": self.model, "history": self.history, "text": self.tokenizer.to_json()}
        write_folder(folder, facts, arrays, overwrite=overwrite)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Map the native folder into memory."""
        facts, arrays = read_folder(folder)
        try:
            learned = Learned.from_arrays(arrays) if "input_rows" in arrays else None
            words = StringTable.from_arrays(arrays, "words")
            tokenizer = Tokenizer.from_json(facts["text"])
            model, history = str(facts["model"]), dict(facts["history"])
            contents = cls(
                words, arrays["matrix"], arrays["norms"], model, tokenizer, learned, history
            )
            contents._check_shapes()
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(folder, f"a part is missing or wrong ({error})") from error
        if model not in MODELS:
            raise InputError(
                f"{folder}: this hanvec does not know the model {model!r}. Upgrade it."
            )
        return contents

    def _check_shapes(self) -> None:
        count, dim = self.matrix.shape
        agree = len(self.words) == len(self.norms) == count
        if not agree or (self.learned and not self.learned.fits(count, dim)):
            raise ValueError("the arrays' sizes disagree")
