"""fastText's `.bin`: settings, a dictionary, input rows for words and buckets, and output rows."""

import codecs
import re
import struct
import warnings
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from hanvec.arrays import VALUES_IN_BLOCK, Counts, Floats
from hanvec.errors import HanvecWarning, InputError
from hanvec.formats.gather import LONGEST_WORD, Batch, FileRows, Spool, check_dim
from hanvec.models.fasttext import buckets_of, ngrams_of
from hanvec.models.model import Ngrams
from hanvec.reporting import counted
from hanvec.storage.strings import StringTable
from hanvec.text.files import open_bytes
from hanvec.vectors.contents import UnitRows

MAGIC = (793712314).to_bytes(4, "little")
LONGEST_NGRAM = 100
_SUPERVISED = 3
_SETTINGS = struct.Struct("<4s 13i d 3i 2q")
MATRIX = struct.Struct("<?2q")  # whether it is quantised; rows; columns
_ENTRY = re.compile(rb"([^\0]*+)\0(.{8}).|(.+)", re.DOTALL)  # the word and its count, or the rest


class Header(NamedTuple):
    """The fields before the dictionary, in the file's order."""

    magic: bytes
    version: int
    dim: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int  # 1 hierarchical softmax, 2 negative sampling
    model: int  # 1 CBOW, 2 skip-gram, 3 supervised
    buckets: int
    shortest: int
    longest: int
    rate_interval: int
    sample: float
    entries: int  # words, then labels
    words: int
    labels: int
    tokens: int
    pruned: int  # -1 unless it is quantised

    def pack(self) -> bytes:
        """Return the header's bytes."""
        return _SETTINGS.pack(*self)


class _Layout(NamedTuple):
    dim: int
    ngrams: Ngrams | None
    spellings: list[bytes]
    counts: Counts
    first_row: int  # its offset


class _File:
    """Reads of a given size, which fail if the file ends."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self.path, self.stream = path, stream

    def damaged(self, fault: str) -> InputError:
        return InputError(
            f"{self.path}: the fastText model {fault}. If it was downloaded, download it again."
        )

    def take(self, size: int, part: str) -> bytes:
        if len(content := self.stream.read(size)) < size:
            raise self.damaged(f"ends inside its {part}")
        return content

    def rows(self, count: int, dim: int) -> Iterator[Floats]:
        step = VALUES_IN_BLOCK // dim
        for start in range(0, count, step):
            content = self.take(4 * dim * min(step, count - start), "input rows")
            yield np.frombuffer(content, "<f4").reshape(-1, dim)

    def matrix_shape(self, part: str) -> tuple[bool, int, int]:
        return MATRIX.unpack(self.take(MATRIX.size, part))


def read(path: Path, encoding: str, scratch: Path | None) -> tuple[FileRows, UnitRows | None]:
    """Return the words, composed as fastText serves them, and the rows of the n-grams, if any."""
    with open_bytes(path) as stream, Spool(scratch) as spool:
        file = _File(path, stream)
        layout, buckets = _read_layout(file)
        dim, units = layout.dim, None
        stream.seek(layout.first_row + 4 * dim * len(layout.spellings))
        for rows in file.rows(buckets, dim):
            if layout.ngrams:
                if not np.isfinite(rows).all():
                    raise file.damaged("has an n-gram with a value that is not a finite number")
                spool.add(rows)
        _, outputs, columns = file.matrix_shape("input rows")
        if not (0 < outputs < 2**31 and columns == dim):
            raise file.damaged("is damaged before its output rows")
        stream.seek(stream.tell() + 4 * dim * outputs - 1)
        file.take(1, "output rows")
        stream.read(1)  # a compressed file's checksum comes last
        if layout.ngrams:
            units = UnitRows(StringTable.of([]), spool.matrix(), ngrams=layout.ngrams)
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    shown = _mended(path, layout.spellings) if is_utf8 else layout.spellings
    # In another encoding, the n-grams of an unseen word would hash to the wrong rows.
    return FileRows(
        _words(path, layout, shown, units), "entry", encoding
    ), units if is_utf8 else None


def _read_layout(file: _File) -> tuple[_Layout, int]:
    header = Header(*_SETTINGS.unpack(file.take(_SETTINGS.size, "settings")))
    version, dim, buckets, words = header.version, header.dim, header.buckets, header.words
    shortest, longest = header.shortest, header.longest
    if version not in (11, 12):
        raise InputError(
            f"{file.path}: hanvec reads fastText's formats 11 and 12, not {version}. "
            "Give its .vec file."
        )
    check_dim(file.path, dim)
    if not (0 <= words <= header.entries and buckets >= 0 and longest <= LONGEST_NGRAM):
        raise file.damaged("has damaged settings")
    spellings, counts, size = _read_dictionary(file, header.entries)
    file.stream.seek(_SETTINGS.size + size)
    is_quantised, rows, columns = file.matrix_shape("input rows")
    if header.pruned >= 0 or is_quantised:
        raise InputError(
            f"{file.path}: this fastText model is quantised, as a .ftz is, or damaged. "
            "Give the .bin or .vec file."
        )
    if (rows, columns) != (words + buckets, dim):
        raise file.damaged("has input rows that do not match its settings")
    has_ngrams = (
        buckets and longest >= max(shortest, 1) and (version, header.model) != (11, _SUPERVISED)
    )
    ngrams = Ngrams(shortest, longest, buckets) if has_ngrams else None
    return _Layout(dim, ngrams, spellings[:words], counts[:words], file.stream.tell()), buckets


def _read_dictionary(file: _File, entries: int) -> tuple[list[bytes], Counts, int]:
    """Return the words and labels, their counts, and the size of it all."""
    spellings: list[bytes] = []
    counts, rest = bytearray(), b""
    while len(spellings) < entries:
        if not (block := file.stream.read(2**18)) or len(rest) > LONGEST_WORD:
            raise file.damaged("ends, or is damaged, inside its dictionary")
        found = _ENTRY.findall(rest + block)
        rest = found.pop()[2] if found[-1][2] else b""
        for spelling, count, _ in found[: entries - len(spellings)]:
            if not spelling or count[-1]:  # so that a wrong number of entries shows at once
                raise file.damaged(f"is damaged at entry {len(spellings) + 1:,} of its dictionary")
            spellings.append(spelling)
            counts += count
    return spellings, np.frombuffer(counts, "<i8"), sum(map(len, spellings)) + 10 * entries


def _mended(path: Path, spellings: list[bytes]) -> list[bytes]:
    """FastText takes any bytes for a word. Escape the odd bad one; many mean another encoding."""
    mended = [each.decode(errors="backslashreplace").encode() for each in spellings]
    changed = [new for old, new in zip(spellings, mended, strict=True) if old != new]
    if not 0 < len(changed) <= len(spellings) / 100:
        return spellings
    message = (
        f"{path}: escaped the bytes that are not UTF-8 in {counted(len(changed), 'word')}, "
        f"such as {changed[0].decode()!r:.60}."
    )
    warnings.warn(message, HanvecWarning, stacklevel=2)
    return mended


def _words(
    path: Path, layout: _Layout, shown: list[bytes], units: UnitRows | None
) -> Iterator[Batch]:
    with open_bytes(path) as stream:
        stream.seek(layout.first_row)
        start = 0
        for rows in _File(path, stream).rows(len(shown), layout.dim):
            place = slice(start, start := start + len(rows))
            if units and units.ngrams:
                sums, sizes = sum_ngrams(layout.spellings[place], units, units.ngrams)
                rows = (rows + sums) / (1 + sizes)
            yield Batch(
                range(place.start + 1, place.stop + 1), shown[place], rows, layout.counts[place]
            )


def sum_ngrams(spellings: list[bytes], units: UnitRows, ngrams: Ngrams) -> tuple[Floats, Floats]:
    """Return the sum of each word's n-grams' rows, and a column with the number of n-grams."""
    from scipy.sparse import csr_array

    listed = [ngrams_of(spelling, ngrams) for spelling in spellings]
    sizes = np.array(list(map(len, listed)))
    buckets = buckets_of(list(chain.from_iterable(listed)), ngrams)
    used, columns = np.unique(buckets, return_inverse=True)
    parts = np.ones(len(columns), np.float32), columns, np.concatenate([[0], sizes.cumsum()])
    sums = csr_array(parts, (len(listed), len(used))) @ bucket_rows(units, used)
    return sums, sizes[:, None].astype(np.float32)


def bucket_rows(units: UnitRows, buckets: Counts) -> Floats:
    """Copy some buckets' rows, with zeros for those that no n-gram of the vocabulary has."""
    places = units.rows_of(buckets)
    rows = np.zeros((len(places), units.rows.shape[1]), np.float32)
    rows[places >= 0] = units.rows[places[places >= 0]]
    return rows
