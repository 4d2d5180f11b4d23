"""word2vec's text format: a line `count dim`, then a word and its values on each line.

GloVe's has no such header, and the CWE program's has tabs. Rows are split as UTF-8 bytes, so only
ASCII whitespace separates: U+3000 and U+00A0 can be words, or parts of words.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, takewhile
from pathlib import Path

import numpy as np

from hanvec.arrays import Floats
from hanvec.corpus.threads import map_in_order
from hanvec.errors import InputError
from hanvec.formats.gather import LONGEST_WORD, BadRow, Batch, Source, check_dim
from hanvec.settings import Training
from hanvec.text.files import Decoding, open_bytes, read_blocks

BLOCK = 2**20  # bytes
LONGEST_ROW = 4 * LONGEST_WORD
MOST_THREADS = 4  # beyond these, the work that holds the GIL is the limit
_HEADER = re.compile(rb"\s*([0-9]{1,12})\s+([1-9][0-9]{0,11})\s*")
_NUMBER = re.compile(
    rb"[-+]?(?:(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?|nan|inf(?:inity)?)", re.IGNORECASE
)
_COMMAS_TO_SPACES = bytes.maketrans(b",", b" ")

Lines = tuple[Sequence[int], list[bytes]]  # their numbers, and their content


def recognises(head: bytes) -> bool:
    """Tell whether a file starts with a row, and with a header or another row that agrees."""
    first, second, *_ = (*head.removeprefix(codecs.BOM_UTF8).splitlines(), b"", b"")
    if header := _HEADER.fullmatch(first):
        return _count_values(second) == int(header[2]) == len(second.split()) - 1
    dim = _count_values(first)
    return 1 < dim == len(first.split()) - 1 and b"." in first and _count_values(second) in (0, dim)


def read(path: Path, encoding: str, labels: int = 1) -> Source:
    """Read rows that each start with `labels` fields, which are joined by a slash as the word."""
    return Source(_rows(path, encoding, labels), "line", "utf-8")


def _rows(path: Path, encoding: str, labels: int) -> Iterator[Batch | BadRow]:
    blocks = filter(lambda lines: lines[1], _line_blocks(path, encoding))
    numbers, lines = next(blocks, ([1], [b""]))
    count, dim = _shape(path, numbers[0], lines[0])
    first = (numbers, lines) if count is None else (numbers[1:], lines[1:])
    parse, found, last = partial(_parse, dim=dim, labels=labels), 0, b""
    threads = min(Training().thread_count, MOST_THREADS)
    for rows in chain.from_iterable(map_in_order(parse, chain([first], blocks), threads)):
        yield rows
        found, last = (
            (found + 1, b"")
            if isinstance(rows, BadRow)
            else (found + len(rows.numbers), rows.spellings[-1])
        )
    if count not in (None, found, found - (last == b"<unk>")):  # GloVe's count leaves that out
        is_cut = count is not None and count > found
        advice = "It may be a cut download: fetch it again" if is_cut else "Mend the header"
        problem = f"the header says {count:,} words, but the file has {found:,}. {advice}."
        raise InputError.at(path, numbers[0], problem)


def _utf8_blocks(path: Path, encoding: str) -> Iterator[bytes]:
    if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
        yield from map(str.encode, read_blocks(path, Decoding(encoding)))
        return
    with open_bytes(path) as stream:
        yield stream.read(BLOCK).removeprefix(codecs.BOM_UTF8)
        yield from iter(partial(stream.read, BLOCK), b"")


def _line_blocks(path: Path, encoding: str) -> Iterator[Lines]:
    """Yield the lines that are not blank."""
    rest, number = b"", 1
    for block in chain(_utf8_blocks(path, encoding), [b"\n"]):
        *lines, tail = block.split(b"\n" if b"\n" in block else b"\r")
        if lines:
            lines[0], rest = rest + lines[0], b""
        if len(rest := rest + tail) > LONGEST_ROW:
            problem = f"the line has over {LONGEST_ROW:,} bytes. Check that the file is whole."
            raise InputError.at(path, number, problem)
        filled = [place for place, line in enumerate(lines) if line and not line.isspace()]
        yield [number + place for place in filled], [lines[place] for place in filled]
        number += len(lines)


def _shape(path: Path, number: int, line: bytes) -> tuple[int | None, int]:
    count: int | None = None
    if header := _HEADER.fullmatch(line):
        count, dim = int(header[1]), int(header[2])
    elif not 0 < (dim := _count_values(line)) == len(line.split()) - 1:
        problem = (
            f"this is not a vector file: it starts with {_shown(line)}, where word2vec has the "
            "word count and the dimension. Check the path, or download it again."
        )
        if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            problem = "this is not UTF-8 text. If it is UTF-16, give --encoding utf-16."
        raise InputError.at(path, number, problem)
    check_dim(path, dim)
    return count, dim


def _shown(text: bytes) -> str:
    return repr(text[:160].decode(errors="replace")[:40])


def _count_values(line: bytes) -> int:
    return len(list(takewhile(_NUMBER.fullmatch, reversed(line.split()[not line[:1].isspace() :]))))


def _parse(block: Lines, dim: int, labels: int) -> list[Batch | BadRow]:
    """Parse rows all at once. Failing that, narrow them down to the odd ones."""
    numbers, lines = block
    if not lines:
        return []
    if batch := _parse_regular(numbers, lines, dim, labels):
        return [batch]
    if len(lines) == 1:
        return [_parse_odd(numbers[0], lines[0], dim, labels)]
    halves = slice(len(lines) // 2), slice(len(lines) // 2, None)
    return [rows for it in halves for rows in _parse((numbers[it], lines[it]), dim, labels)]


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
    # The word may be a space, hold one, and even end in a number, but hardly in a fraction.
    if found >= dim and all(field.isdigit() for field in fields[-found:-dim]):
        word = line.rsplit(None, dim)[0].strip() if len(fields) > dim else b" "
        with np.errstate(over="ignore"):
            return Batch([number], [word], np.array([fields[-dim:]], np.float64).astype(np.float32))
    if re.fullmatch(rb"\d+:\S+", fields[-1]):
        problem = "this is the sparse index:value format. Use the dense version of these vectors."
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
