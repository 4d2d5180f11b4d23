"""What every reader's rows go through: decoding, checks, the user's selection, and storage."""

import io
import tempfile
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from hanvec.arrays import Counts, Floats, lengths_of
from hanvec.errors import HanvecWarning, InputError
from hanvec.reporting import counted
from hanvec.settings import StrPath
from hanvec.vectors.contents import Contents

LONGEST_WORD = 2**21  # bytes
LARGEST_DIM = 2**16
SHORTEST_CUT_WORD = 40  # bytes. The C programs cut long words, even inside a character.
WILD = 1e9  # a length that only misread bytes give
HOPELESS = 1000  # more bad rows than good ones, by this many


class Batch(NamedTuple):
    """Rows in the file's order, each with the number of its line or entry."""

    numbers: Sequence[int]
    spellings: list[bytes]
    matrix: Floats
    counts: Counts | None = None


class BadRow(NamedTuple):
    """A row that cannot be used, in a file that can be read on."""

    number: int
    problem: str


class FileRows(NamedTuple):
    """A file's rows. A fault of the whole file is raised as they are read."""

    rows: Iterable[Batch | BadRow]
    place: str  # what the numbers count: "line" or "entry"
    encoding: str  # of the spellings


class RowFilter(NamedTuple):
    """Which rows to keep."""

    limit: int | None = None
    words: frozenset[str] | None = None
    skip_bad_rows: bool = False


def check_dim(path: Path, dim: int) -> None:
    """Refuse a header that no vectors have."""
    if not 0 < dim <= LARGEST_DIM:
        raise InputError(f"{path}: a dimension of {dim:,} is not credible. Check the file.")


class Spool:
    """Rows that pile up in memory or, given a folder, in a nameless file there."""

    def __init__(self, folder: Path | None) -> None:
        self._file: IO[bytes] = tempfile.TemporaryFile(dir=folder) if folder else io.BytesIO()  # noqa: SIM115
        self._dim = 0

    def __enter__(self) -> "Spool":
        return self

    def __exit__(self, *_: object) -> None:
        if not isinstance(self._file, io.BytesIO):
            self._file.close()  # its map lives on

    def add(self, rows: Floats) -> None:
        """Append rows."""
        self._dim = rows.shape[1]
        self._file.write(np.ascontiguousarray(rows, np.float32).data)

    def matrix(self) -> Floats:
        """Return all the rows, of which there must be some."""
        if isinstance(self._file, io.BytesIO):
            return np.frombuffer(self._file.getbuffer(), np.float32).reshape(-1, self._dim)
        self._file.flush()
        return np.asarray(np.memmap(self._file, np.float32, "r")).reshape(-1, self._dim)


class _Tally:
    """How often something happened, and the first time."""

    def __init__(self) -> None:
        self.count, self.first = 0, ""

    def add(self, example: str) -> None:
        self.count, self.first = self.count + 1, self.first or example


class _Gatherer:
    def __init__(self, path: Path, source: FileRows, selection: RowFilter) -> None:
        self.path, self.source, self.selection = path, source, selection
        self.words: dict[str, None] = {}
        self.read = 0  # good rows, whether selected or not
        self.norm = 0.0  # of the last batch's last row
        self.bad, self.cut, self.repeated = _Tally(), _Tally(), _Tally()

    @property
    def is_done(self) -> bool:
        limit, wanted, _ = self.selection
        return self.read == limit or (wanted is not None and len(self.words) == len(wanted))

    def reject(self, row: BadRow) -> None:
        self.bad.add(f"{self.source.place} {row.number:,}: {row.problem}")
        if not self.selection.skip_bad_rows:
            advice = " To leave out such rows, give --skip-bad-rows." if self.read else ""
            raise InputError(f"{self.path}, {self.bad.first}{advice}")
        if self.bad.count > self.read + HOPELESS:
            raise self.hopeless()

    def hopeless(self) -> InputError:
        return InputError(f"{self.path}: most rows are bad, the first at {self.bad.first}")

    def choose(self, batch: Batch, norms: Floats) -> list[int]:
        """Take a batch's words, and return their places in it."""
        (limit, wanted, _), words, chosen = self.selection, self.words, []
        rows = zip(batch.numbers, batch.spellings, np.isfinite(norms).tolist(), strict=True)
        for place, (number, spelling, is_finite) in enumerate(rows):
            if (word := self.decode(number, spelling)) is None:
                self.check_in_step(number, norms[place], norms[place - 1] if place else self.norm)
                continue
            if not is_finite:
                problem = (
                    f"a value of {word!r:.40} is not a finite number. Export the vectors again."
                )
                self.reject(BadRow(number, problem))
            elif word in words:
                self.repeated.add(word)
            else:
                self.read += 1
                if wanted is None or word in wanted:
                    words[word] = None
                    chosen.append(place)
                if (limit or wanted) and self.is_done:
                    break
        self.norm = norms[-1]
        return chosen

    def check_in_step(self, number: int, *norms: float) -> None:
        """A bad word beside wild values shows that a binary file's entries have shifted."""
        if self.source.place == "entry" and not all(norm < WILD for norm in norms):
            raise InputError(
                f"{self.path}: the file is damaged near entry {number:,}, or a word there holds a "
                "space. No row can be skipped to mend that: download or export it again."
            )

    def decode(self, number: int, spelling: bytes) -> str | None:
        encoding = self.source.encoding
        try:
            if "\0" not in (word := spelling.decode(encoding)):
                return word
        except UnicodeDecodeError as error:
            if error.end == len(spelling) and error.start >= SHORTEST_CUT_WORD:
                self.cut.add(f"{self.source.place} {number:,}")
                return spelling[: error.start].decode(encoding)
        problem = (
            f"the word is not {encoding} text. If the file has another encoding, give --encoding "
            "gb18030 or big5; if not, it is damaged."
        )
        self.reject(BadRow(number, problem))
        return None

    def finish(self) -> None:
        if self.bad.count > self.read:
            raise self.hopeless()
        if not self.read:
            raise InputError(
                f"{self.path}: the file holds no vectors. Check that it is the right file."
            )
        report_unlisted(self.path, self.selection.words, self.words.__contains__)
        notes = {
            self.bad: f"skipped {counted(self.bad.count, 'bad row')}, first at {self.bad.first}",
            self.cut: f"dropped half a character at the end of {counted(self.cut.count, 'word')}, "
            f"first in {self.cut.first}.",
            self.repeated: f"dropped {counted(self.repeated.count, 'row')} of repeated words, such "
            f"as {self.repeated.first!r:.60}. The first row of each word is kept.",
        }
        for tally, note in notes.items():
            if tally.count:
                warnings.warn(f"{self.path}: {note}", HanvecWarning, stacklevel=2)


def report_unlisted(
    path: StrPath, wanted: frozenset[str] | None, has: Callable[[str], bool]
) -> None:
    """Say which of the wanted words the vectors lack. It is an error if they lack all."""
    if not (lacking := sorted(word for word in wanted or () if not has(word))):
        return
    if len(lacking) == len(wanted or ()):
        raise InputError(
            f"{path}: it has none of the listed words, such as {lacking[0]!r:.40}. Check the list."
        )
    message = f"{path} lacks {len(lacking):,} of the listed words, such as {lacking[0]!r:.40}."
    warnings.warn(message, HanvecWarning, stacklevel=2)


def gather(
    path: Path,
    source: FileRows,
    selection: RowFilter,
    scratch: Path | None = None,
    progress: Callable[[int], None] = lambda words: None,
) -> Contents:
    """Read no further than the selection needs. Memory never follows a header's claim."""
    gatherer, norms, counts = _Gatherer(path, source, selection), [], []
    with Spool(scratch) as spool:
        for batch in source.rows:
            if isinstance(batch, BadRow):
                gatherer.reject(batch)
                continue
            lengths = lengths_of(batch.matrix)
            if chosen := gatherer.choose(batch, lengths):
                kept = slice(None) if len(chosen) == len(lengths) else chosen
                spool.add(batch.matrix[kept])
                norms.append(lengths[kept])
                counts += [] if batch.counts is None else [batch.counts[kept]]
            progress(gatherer.read)
            if gatherer.is_done:
                break
        gatherer.finish()
        return Contents.of(
            list(gatherer.words),
            spool.matrix(),
            np.concatenate(norms),
            counts=np.concatenate(counts) if counts else None,
        )
