"""word2vec's text format: a line `count dim`, then a word and its values on each line.

GloVe's has no such header, and the CWE program's has tabs. Rows are split as UTF-8 bytes, so only
ASCII whitespace separates: U+3000 and U+00A0 can be words, or parts of words.
"""

import codecs
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Floats
from hanvec.corpus.threads import map_in_order
from hanvec.errors import HanvecWarning, InputError
from hanvec.formats.gather import LONGEST_WORD, BadRow, Batch, FileRows, check_dim
from hanvec.settings import usable_cpus
from hanvec.text.files import Decoding, open_bytes, read_blocks

BLOCK = 2**20  # bytes
LONGEST_ROW = 4 * LONGEST_WORD
MANY = 8  # values; with fewer, a line may well be something else
MOST_THREADS = 4  # beyond these, the work that holds the GIL is the limit
_HEADER = re.compile(rb"\s*([0-9]{1,12})\s+([1-9][0-9]{0,11})\s*")
_NUMBER = re.compile(
    rb"[-+]?(?:(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?|nan|inf(?:inity)?)", re.IGNORECASE
)
_COMMAS_TO_SPACES = bytes.maketrans(b",", b" ")
_ENDS_IN_NUMBER = re.compile(rb"[ \t][0-9]+$")
_MEASURED = re.compile(rb"\s*-?[0-9]\.[0-9]{4}")  # a value, rather than a number from a text
_FRACTION = re.compile(rb"[-+]?[0-9]*\.[0-9]")


class Lines(NamedTuple):
    """Some lines that are not blank, and their numbers."""

    numbers: Sequence[int]
    lines: list[bytes]
    is_ended: bool = True  # if not, it is the file's last line alone

    def part(self, place: slice) -> "Lines":
        """Take a run of the lines."""
        return Lines(self.numbers[place], self.lines[place], self.is_ended)


def recognises(head: bytes) -> bool:
    """Tell whether a file starts with a row, and with a header or another row that agrees."""
    first, second, *_ = (*head.removeprefix(codecs.BOM_UTF8).splitlines(), b"", b"")
    if header := _HEADER.fullmatch(first):
        return _count_values(second) == int(header[2]) == len(second.split()) - 1
    dim = _count_values(first)
    return 1 < dim == len(first.split()) - 1 and b"." in first and _count_values(second) in (0, dim)


def read(path: Path, encoding: str, labels: int = 1) -> FileRows:
    """Read rows that each start with `labels` fields, which are joined by a slash as the word."""
    return FileRows(_rows(path, encoding, labels), "line", "utf-8")


def _rows(path: Path, encoding: str, labels: int) -> Iterator[Batch | BadRow]:
    blocks: Iterator[Lines] = (it for it in _line_blocks(path, encoding) if it.lines)
    if not (first := next(blocks, None)):
        return
    count, dim = _shape(path, first.numbers[0], first.lines[0])
    blocks = chain([first.part(slice(count is not None, None))], blocks)

    def parse(block: Lines) -> tuple[Lines, list[Batch | BadRow]]:
        return block, _parse(block, dim, labels)

    found, last, has_guessed = 0, b"", False
    for block, rows in map_in_order(parse, blocks, min(usable_cpus(), MOST_THREADS)):
        if rows and not block.is_ended:
            _check_unended(path, block, rows[0], dim)
        has_guessed = has_guessed or any(_warn_of_guess(path, row) for row in rows)
        yield from rows
        found, last = found + len(block.lines), (block.lines or [last])[-1]
    if count not in (None, found, found - last.startswith(b"<unk> ")):  # GloVe leaves that out
        is_cut = count is not None and count > found
        advice = "It may be a cut download: fetch it again" if is_cut else "Mend the header"
        problem = f"the header says {count:,} words, but the file has {found:,}. {advice}."
        raise InputError.at(path, first.numbers[0], problem)


def _warn_of_guess(path: Path, row: Batch | BadRow) -> bool:
    if isinstance(row, BadRow) or not _ENDS_IN_NUMBER.search(row.spellings[0]):
        return False
    message = (
        f"{path}, line {row.numbers[0]:,}: took {_shown(row.spellings[0])} for a word, and any "
        "like it. If its number is a value, the row has too many."
    )
    warnings.warn(message, HanvecWarning, stacklevel=2)
    return True


def _check_unended(path: Path, block: Lines, row: Batch | BadRow, dim: int) -> None:
    """Programs end their last line, so this file was cut or else saved by hand."""
    (number,), (line,), _ = block
    *others, decimals = (len(field.partition(b".")[2]) for field in line.split()[-dim:])
    is_short = line.endswith(b".") or (dim >= MANY and decimals < min(others, default=0))
    if isinstance(row, BadRow) or is_short:
        problem = (
            "the file ends inside this row. It may be a cut download: fetch it again. If it is "
            "whole, mend the row and end it with a line break."
        )
        raise InputError.at(path, number, problem)
    message = f"{path}: its last line has no line break. If it was downloaded, it may be cut."
    warnings.warn(message, HanvecWarning, stacklevel=2)


def _utf8_blocks(path: Path, encoding: str) -> Iterator[bytes]:
    if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
        yield from map(str.encode, read_blocks(path, Decoding(encoding)))
        return
    with open_bytes(path) as stream:
        yield stream.read(BLOCK).removeprefix(codecs.BOM_UTF8)
        yield from iter(partial(stream.read, BLOCK), b"")


def _line_blocks(path: Path, encoding: str) -> Iterator[Lines]:
    rest, number = b"", 1
    for block in _utf8_blocks(path, encoding):
        *lines, tail = block.split(b"\n" if b"\n" in block else b"\r")
        if lines:
            lines[0], rest = rest + lines[0], b""
        if len(rest := rest + tail) > LONGEST_ROW:
            problem = f"the line has over {LONGEST_ROW:,} bytes. Check that the file is whole."
            raise InputError.at(path, number, problem)
        filled = [place for place, line in enumerate(lines) if line and not line.isspace()]
        yield Lines([number + place for place in filled], [lines[place] for place in filled])
        number += len(lines)
    if rest.strip():
        yield Lines([number], [rest], is_ended=rest.endswith(b"\r"))


def _shape(path: Path, number: int, line: bytes) -> tuple[int | None, int]:
    count: int | None = None
    if header := _HEADER.fullmatch(line):
        count, dim = int(header[1]), int(header[2])
    elif (dim := _count_values(line)) < MANY and not 0 < dim == len(line.split()) - 1:
        problem = (
            f"this is not a vector file: it starts with {_shown(line)}, where word2vec has the "
            "word count and the dimension. Check the path, or download it again. To make vectors "
            "of a text, use `hanvec train`."
        )
        if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            problem = "this is not UTF-8 text. If it is UTF-16, give --encoding utf-16."
        raise InputError.at(path, number, problem)
    elif _MEASURED.match(line):
        problem = "the row has values but no word. Start each row with its word."
        raise InputError.at(path, number, problem)
    check_dim(path, dim)
    return count, dim


def _shown(text: bytes) -> str:
    return repr(text[:160].decode(errors="replace")[:40])


def _count_values(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.split()[not line[:1].isspace() :]))))


def _parse(block: Lines, dim: int, labels: int) -> list[Batch | BadRow]:
    """Parse rows all at once. Failing that, narrow them down to the odd ones."""
    numbers, lines, _ = block
    if not lines:
        return []
    if batch := _parse_regular(numbers, lines, dim, labels):
        return [batch]
    if len(lines) == 1:
        return [_parse_odd(numbers[0], lines[0], dim, labels)]
    halves = slice(len(lines) // 2), slice(len(lines) // 2, None)
    return [rows for it in halves for rows in _parse(block.part(it), dim, labels)]


def _parse_regular(
    numbers: Sequence[int], lines: list[bytes], dim: int, labels: int
) -> Batch | None:
    import pyarrow as pa
    import pyarrow.compute as pc

    fields = [line.split(None, labels) for line in lines]
    texts = pa.array([each.pop().rstrip() for each in fields], pa.binary()).view(pa.string())
    values = pc.ascii_split_whitespace(texts)
    if (np.diff(values.offsets) != dim).any() or not all(len(it) == labels for it in fields):
        return None
    try:
        matrix = values.values.cast(pa.float32()).to_numpy().reshape(-1, dim)
    except pa.ArrowInvalid:
        return None
    return Batch(numbers, list(map(b"/".join, fields)), matrix)


def _parse_odd(number: int, line: bytes, dim: int, labels: int) -> Batch | BadRow:
    fields, found = line.split(), _count_values(line)
    is_two_rows = sum(map(bool, map(_FRACTION.match, fields[1:-dim]))) >= min(dim, 2)
    # The word may be a space or hold one. It may end in a whole number, if no value looks so.
    spare = fields[-found:-dim]
    is_word = not spare or (
        all(map(bytes.isdigit, spare)) and all(b"." in it for it in fields[-dim:])
    )
    if found >= dim and is_word and not is_two_rows:
        word = line.rsplit(None, dim)[0].strip() if len(fields) > dim else b" "
        with np.errstate(over="ignore"):
            return Batch([number], [word], np.array([fields[-dim:]], np.float64).astype(np.float32))
    if re.fullmatch(rb"\d+:\S+", fields[-1]):
        problem = "this is the sparse index:value format. Use the dense version of these vectors."
    elif is_two_rows and found < len(fields) - labels:
        problem = "two rows have run together. Mend them, or download the file again."
    elif len(fields) >= labels + dim and found < dim:
        problem = f"{_shown(fields[-found - 1])} is not a number. Mend the row."
    else:
        problem = f"the row has {found} values, not {dim}. Mend it, or download the file again."
    return BadRow(number, problem)


def encode(words: list[str], matrix: Floats) -> bytes:
    """Write rows, each value in the fewest digits that keep it exact."""
    import orjson  # it prints floats in half of PyArrow's time, and a tenth of NumPy's

    dump = partial(orjson.dumps, option=orjson.OPT_SERIALIZE_NUMPY)
    return b"".join(
        b"%b %b\n" % (word.encode(), dump(vector)[1:-1].translate(_COMMAS_TO_SPACES))
        for word, vector in zip(words, np.ascontiguousarray(matrix), strict=True)
    )
