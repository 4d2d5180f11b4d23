"""The place of a model's contents in the native folder."""

from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from hanvec.arrays import Floats, Rows, in_blocks, measure
from hanvec.characters.tables import Tables
from hanvec.errors import InputError, OptionError, OutputError
from hanvec.models import MODELS
from hanvec.models.model import Ngrams
from hanvec.models.prototypes import Choices
from hanvec.models.table import Codes
from hanvec.settings import PREPARED
from hanvec.storage.folder import Stored, read_folder, unpacking, write_folder
from hanvec.storage.strings import StringTable
from hanvec.storage.tensors import Arrays
from hanvec.text.tokenizer import Tokenizer
from hanvec.vectors.blend import Blend
from hanvec.vectors.contents import Contents, Learned, UnitRows

Precision: TypeAlias = Literal["float32", "float16"]

_MATRICES = ("matrix", "unit_rows", "own_rows", "output_rows", "node_rows")
_AN_ENCODER = (
    "an encoder. Make vectors of it with `hanvec distill`, or open it with `hanvec.load_encoder`"
)
_OTHER_FOLDERS = {
    PREPARED: "a prepared corpus. Give it to `hanvec train`",
    "checkpoint": "the checkpoint of an unfinished run. Repeat its command with --resume",
    "elmo": _AN_ENCODER,
    "transformer": _AN_ENCODER,
    "classifier": "a classifier. Use it with `hanvec predict`, or `hanvec.load_classifier`",
}


def precision_name(dtype: object) -> Precision | None:
    """Name a type, which may be NumPy's. Refuse one in which no model is stored."""
    names: tuple[Precision, ...] = get_args(Precision)
    for name in names:
        if dtype in (name, np.dtype(name).type):
            return name
    if dtype is not None:
        raise OptionError(f"--dtype must be float32 or float16, not {dtype!r}.")
    return None


def save_contents(
    contents: Contents, folder: Path, dtype: Precision | None, card: str, *, overwrite: bool
) -> str:
    """Write the native folder, and return the name of its arrays' file."""
    arrays, units = checked_arrays(contents), contents.units
    matrices = [name for name in _MATRICES if name in arrays]
    if dtype == "float16":
        arrays["norms"] = _norms_in_float16(contents, [arrays[it] for it in matrices], folder)
    facts = {"model": contents.model, "history": contents.history}
    if units:
        ngrams = units.ngrams and units.ngrams._asdict()
        facts["units"] = {"rule": units.rule, "added": units.added, "ngrams": ngrams}
    if any(contents.tables):
        facts["tables"] = contents.tables._asdict()
    facts["text"] = contents.tokenizer.to_json()
    dtypes = dict.fromkeys(matrices, np.dtype(dtype or contents.matrix.dtype))
    return write_folder(folder, facts, arrays, dtypes, card, overwrite=overwrite)


def _norms_in_float16(contents: Contents, matrices: list[Rows], folder: Path) -> Floats:
    """Measure the rounded vectors. Refuse if any value would overflow, or any vector fade."""
    with np.errstate(over="ignore"):
        norms = measure(contents.matrix, np.float16)
    largest = max(abs(block).max() for matrix in matrices for _, block in in_blocks(matrix))
    if (
        largest > np.finfo(np.float16).max
        or (abs(norms - contents.norms) > contents.norms / 100).any()
    ):
        raise OutputError(
            f"{folder}: some values are too large or too small for float16. Keep float32."
        )
    return norms


def checked_arrays(contents: Contents) -> Arrays:
    """Return every array by its stored name, and known to be undamaged."""
    named: dict[str, Any] = {
        name: getattr(contents, name) for name in ("matrix", "norms", "counts")
    }
    named |= contents.words.to_arrays("words")
    if units := contents.units:
        named |= {"unit_rows": units.rows, "whole": units.whole} | units.keys.to_arrays("unit_keys")
        if units.codes:
            named |= {"unit_codes": units.codes.rising, "code_rows": units.codes.rows}
        for group, parts in (("choices", units.choices), ("blend", units.blend)):
            if parts:
                named |= {f"{group}.{name}": part for name, part in parts._asdict().items()}
    if contents.learned:
        named |= contents.learned._asdict()
    return {name: contents.checked(it) for name, it in named.items() if it is not None}


def open_contents(folder: Path) -> Contents:
    """Map the native folder into memory."""
    stored = read_folder(folder)
    if (model := str(stored.facts.get("model"))) in _OTHER_FOLDERS:
        raise InputError(f"{folder} is not a model of word vectors, but {_OTHER_FOLDERS[model]}.")
    if model not in MODELS:
        raise InputError(f"{folder}: this hanvec does not know the model {model!r}. Upgrade it.")
    with unpacking(folder):
        contents = _from_arrays(*_in_newest_format(stored.facts, stored.arrays), stored)
        _check_shapes(contents)
    return contents


def _in_newest_format(facts: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    if "input_rows" in arrays:  # formats 1 and 2 keep the words' rows and the units' together
        own, shared = np.split(arrays["input_rows"], [len(arrays["matrix"])])
        added = facts["history"]["training"].get("composition") == "concat"
        facts = facts | {"units": {"added": added, "ngrams": None}}
        arrays = arrays | {"own_rows": own, "unit_rows": shared}
    return facts, arrays


def _from_arrays(facts: dict[str, Any], arrays: Arrays, stored: Stored) -> Contents:
    units = learned = choices = codes = blend = None
    if "unit_codes" in arrays:
        codes = Codes(arrays["unit_codes"], arrays.get("code_rows"))
    if "choices.uses" in arrays:
        choices = Choices(*(arrays[f"choices.{name}"] for name in Choices._fields))
    if "blend.weights" in arrays:
        blend = Blend._make(arrays[f"blend.{name}"] for name in Blend._fields)
    if "unit_rows" in arrays:
        about = facts["units"]
        units = UnitRows(
            keys=StringTable.from_arrays(arrays, "unit_keys"),
            rows=arrays["unit_rows"],
            added=bool(about["added"]),
            whole=arrays.get("whole"),
            choices=choices,
            ngrams=about["ngrams"] and Ngrams(**about["ngrams"]),
            codes=codes,
            rule=about.get("rule"),
            blend=blend,
        )
    if "own_rows" in arrays:
        learned = Learned._make(map(arrays.get, Learned._fields))
    return Contents(
        words=StringTable.from_arrays(arrays, "words"),
        matrix=arrays["matrix"],
        norms=arrays["norms"],
        counts=arrays.get("counts"),
        model=str(facts["model"]),
        tokenizer=Tokenizer.from_json(facts["text"]),
        units=units,
        learned=learned,
        tables=Tables(**{name: str(text) for name, text in facts.get("tables", {}).items()}),
        history=dict(facts["history"]),
        guard=stored.guard,
        path=stored.path,
    )


def _check_shapes(contents: Contents) -> None:
    words, (_, dim) = len(contents.words), contents.matrix.shape
    shapes: list[tuple[np.ndarray | None, tuple[int, ...]]] = [
        (contents.matrix, (words, dim)),
        (contents.norms, (words,)),
        (contents.counts, (words,)),
    ]
    if units := contents.units:
        count = units.ngrams.buckets if units.ngrams else len(units.keys)
        if units.codes:
            count = units.codes.row_count
            shapes.append((units.codes.rows, units.codes.rising.shape))
        shapes += [(units.rows, (count, dim)), (units.whole, (words,))]
        if units.choices:
            shapes += [(units.choices.uses, (count,)), (units.choices.starts, (words + 1,))]
        if units.blend:
            shapes += zip(units.blend, [(2, dim), (dim, dim), (words, 3), (words,)], strict=True)
    if contents.learned:
        expected = (words, dim), (words, dim), (words - 1, dim), (words, 2)
        shapes += zip(contents.learned, expected, strict=True)
    if any(array is not None and array.shape != shape for array, shape in shapes):
        raise ValueError("the arrays' sizes disagree")
    if units and bool(contents.rule.ngrams) != bool(units.ngrams):
        raise ValueError("the model and its n-grams disagree")
    if contents.matrix.dtype.kind != "f":
        raise ValueError("the vectors are not floats")
