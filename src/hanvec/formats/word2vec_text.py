"""word2vec's text format: an optional line `count dim`, then a word and its values on each line."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hanvec.arrays import Floats
from hanvec.errors import InputError
from hanvec.text.files import Decoding, open_bytes, read_lines

VALUES_IN_BATCH = 2**19
# Only ASCII whitespace separates: U+3000 and U+00A0 can be words, or parts of words.
_BLANKS = " \t"
_GAP = re.compile(r"[ \t]+")
_HEADER = re.compile(r"[ \t]*([0-9]{1,12})[ \t]+([1-9][0-9]{0,11})[ \t]*")
_NUMBER = re.compile(
    r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|nan|inf)", re.IGNORECASE
)
_OTHER_FORMATS = {
    b"\x80": (
        "a Python pickle, perhaps gensim's, which could run code if opened. If you trust it, load "
        "it in gensim and call save_word2vec_format"
    ),
    (793712314).to_bytes(4, "little"): "a fastText model. Give its .vec file",
}

Line = tuple[int, str]


def recognises(lines: Iterator[str]) -> bool:
    """Tell whether a file starts with a header and a row that agree."""
    header, row = _HEADER.fullmatch(next(lines, "")), next(lines, "")
    return header is not None and _count_values(row) == int(header[2])


def read(path: Path, encoding: str) -> tuple[list[str], Floats]:
    """Return the words and their vectors. Memory follows the file, never its header's claim."""
    _refuse_other_formats(path)
    numbered = enumerate(read_lines(path, Decoding(encoding)), 1)
    lines: Iterator[Line] = (line for line in numbered if line[1].strip(_BLANKS))
    number, first = next(lines, (1, ""))
    if header := _HEADER.fullmatch(first):
        count, dim = int(header[1]), int(header[2])
    elif 0 < (dim := _count_values(first)) == len(_GAP.split(first.strip(_BLANKS))) - 1:
        count, lines = None, chain([(number, first)], lines)
    else:
        problem = (
            f"this is not a vector file: it starts with {first[:40]!r}, where word2vec has the "
            "word count and the dimension. Check the path, or download it again."
        )
        raise InputError.at(path, number, problem)
    words: list[str] = []
    values = bytearray()
    while batch := list(islice(lines, VALUES_IN_BATCH // dim + 1)):
        batch_words, batch_values = _parse_regular(batch, dim) or _parse_each(batch, dim, path)
        words += batch_words
        values += batch_values.tobytes()
    if count is not None and count != len(words):
        advice = (
            "It may be a cut download: fetch it again" if count > len(words) else "Mend the header"
        )
        raise InputError.at(
            path,
            number,
            f"the header says {count:,} words, but the file has {len(words):,}. {advice}.",
        )
    return words, np.frombuffer(values, np.float32).reshape(len(words), dim)


def _refuse_other_formats(path: Path) -> None:
    with open_bytes(path) as stream:
        head = stream.read(4)
    for magic, what in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise InputError(f"{path}: this is {what}.")


def _count_values(line: str) -> int:
    fields = _GAP.split(line.rstrip(_BLANKS))
    return len(list(takewhile(_NUMBER.fullmatch, reversed(fields[1:]))))


def _parse_regular(batch: list[Line], dim: int) -> tuple[list[str], Floats] | None:
    """Parse rows all at once, unless one of them is odd."""
    rows = pc.ascii_split_whitespace(pa.array([line.rstrip(_BLANKS) for _, line in batch]))
    if (np.diff(rows.offsets) != 1 + dim).any():
        return None
    words = pc.list_element(rows, 0).to_pylist()
    try:
        values = pc.list_slice(rows, 1).flatten().cast(pa.float32()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return (words, values) if all(words) and np.isfinite(values).all() else None


def _parse_each(batch: list[Line], dim: int, path: Path) -> tuple[list[str], Floats]:
    """Narrow a batch down to its odd rows, and parse those with care."""
    if len(batch) == 1:
        word, vector = _parse_row(*batch[0], dim, path)
        return [word], vector
    halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
    first, second = (_parse_regular(half, dim) or _parse_each(half, dim, path) for half in halves)
    return first[0] + second[0], np.concatenate([first[1], second[1]])


def _parse_row(number: int, line: str, dim: int, path: Path) -> tuple[str, Floats]:
    line = line.rstrip(_BLANKS)
    fields, found = _GAP.split(line), _count_values(line)
    # The word may hold a space, and even end in a number, but hardly in a fraction.
    if found >= dim and all(field.isdigit() for field in fields[-found:-dim]):
        with np.errstate(over="ignore"):
            vector = np.array(fields[-dim:], np.float64).astype(np.float32)
        if np.isfinite(vector).all():
            return line[: list(_GAP.finditer(line))[-dim].start()].lstrip(_BLANKS) or " ", vector
        problem = "a value is not a finite number. Remove the row, or export the vectors again."
    elif re.fullmatch(r"\d+:\S+", fields[-1]):
        problem = "this is the sparse index:value format. Use the dense version of these vectors."
    elif len(fields) > dim and found < dim:
        problem = f"{fields[-found - 1][:40]!r} is not a number. Mend or remove the row."
    else:
        problem = f"the row has {found} values, not {dim}. Mend it, or download the file again."
    raise InputError.at(path, number, problem)


def write(words: list[str], matrix: Floats, file: IO[bytes]) -> None:
    """Write the rows that follow the header, each value in the fewest digits that keep it exact."""
    dim = matrix.shape[1]
    step = VALUES_IN_BATCH // dim + 1
    for start in range(0, len(words), step):
        values = pa.array(matrix[start : start + step].ravel()).cast(pa.string())
        rows = pa.ListArray.from_arrays(np.arange(0, len(values) + 1, dim), values)
        lines = zip(words[start : start + step], pc.binary_join(rows, " ").to_pylist(), strict=True)
        for word, row in lines:  # one large write to a compressor would hold up Ctrl-C
            file.write(f"{word} {row}\n".encode())
