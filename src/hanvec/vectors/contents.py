"""Everything that a model holds, and its place in the native folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from hanvec.arrays import Counts, Flags, Floats
from hanvec.errors import InputError
from hanvec.models import MODELS
from hanvec.storage.folder import Arrays, damaged, read_folder, write_folder
from hanvec.storage.strings import StringTable
from hanvec.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class Learned:
    """What training leaves besides the word vectors."""

    counts: Counts
    whole: Flags  # the words that selection kept from their characters
    unit_keys: StringTable
    input_rows: Floats  # each word's own row, then each unit's
    output_rows: Floats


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

    def save(self, folder: Path, *, overwrite: bool) -> None:
        """Write the native folder."""
        arrays: Arrays = {"matrix": self.matrix, "norms": self.norms} | self.words.to_arrays(
            "words"
        )
        if learned := self.learned:
            arrays |= {"counts": learned.counts, "whole": learned.whole}
            arrays |= {"input_rows": learned.input_rows, "output_rows": learned.output_rows}
            arrays |= learned.unit_keys.to_arrays("unit_keys")
        facts = {"model": self.model, "history": self.history, "text": self.tokenizer.to_json()}
        write_folder(folder, facts, arrays, overwrite=overwrite)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Map the native folder into memory."""
        facts, arrays = read_folder(folder)
        try:
            learned = None
            if "input_rows" in arrays:
                keys = StringTable.from_arrays(arrays, "unit_keys")
                rows = arrays["input_rows"], arrays["output_rows"]
                learned = Learned(arrays["counts"], arrays["whole"], keys, *rows)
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
        if learned := self.learned:
            agree &= len(learned.counts) == len(learned.whole) == len(learned.output_rows) == count
            agree &= learned.input_rows.shape == (count + len(learned.unit_keys), dim)
        if not agree:
            raise ValueError("the arrays' sizes disagree")
