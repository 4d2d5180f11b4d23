"""Reading a benchmark: word pairs with scores, or analogy questions."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hanvec.datasets import BENCHMARKS, fetch, name_in
from hanvec.errors import InputError
from hanvec.evaluation.rows import Row, number, read_rows, without_headings
from hanvec.settings import StrPath
from hanvec.text.files import STDIN

_INDEX_COLUMN = re.compile(r"|id|idx|index|no\.?|序号|编号", re.IGNORECASE)
# What a header may call the score, best first.
_SCORE_COLUMNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(mean|average|avg)\b|平均|均[分值]",
        r"^sim|score|gold|[得评]分|分数|相[似关]度",
    )
]


class Pair(NamedTuple):
    """Two words, and how similar people judged them to be."""

    first: str
    second: str
    score: float


class Question(NamedTuple):
    """a is to b as c is to d."""

    section: str
    words: tuple[str, ...]


class Benchmark(NamedTuple):
    """A file's items, all of one kind."""

    name: str
    pairs: list[Pair]
    questions: list[Question]


def open_benchmark(given: StrPath, encoding: str = "utf-8") -> Benchmark:
    """Read a named benchmark, or the user's file."""
    if name := name_in(BENCHMARKS, given):
        _, pairs, questions = _read_benchmark(fetch(dataset := BENCHMARKS[name]), "utf-8")
        return Benchmark(name, [pair for pair in pairs if dataset.without not in pair], questions)
    if (path := Path(given)) != STDIN and not path.exists():
        raise InputError(
            f"{given}: there is no such file or benchmark. Check the path, or give one of "
            f"{', '.join(BENCHMARKS)}."
        )
    return _read_benchmark(path, encoding)


def _read_benchmark(path: Path, encoding: str) -> Benchmark:
    if rows := read_rows(path, encoding):
        # Four cells under a section's heading are a question, even if they are numbers.
        maybe_pairs = (row for row in rows if not (row.section and len(row.cells) == 4))
        scored = sum(any(number(cell) is not None for cell in row.cells) for row in maybe_pairs)
        of_pairs = 3 * scored >= len(rows)
        header, rows = without_headings(rows, of_pairs=of_pairs)
    if not rows:
        raise InputError(
            f"{path}: this is no benchmark. Each line should hold two words and a score, or the "
            "four words of an analogy."
        )
    if of_pairs:
        return Benchmark(path.name, list(_pairs(header, rows, path)), [])
    return Benchmark(path.name, [], list(_questions(rows, path)))


def _pairs(header: list[str], rows: list[Row], path: Path) -> Iterator[Pair]:
    columns = _columns(header, rows[0].cells)
    for row in rows:
        first, second, cell = (row.cells[i] if i < len(row.cells) else "" for i in columns)
        if not (first and second) or (score := number(cell)) is None:
            raise _bad_row(path, row, "two words and then a score, or a header that names them")
        yield Pair(first, second, score)


def _columns(header: list[str], cells: list[str]) -> list[int]:
    """Find the two words and the score. They come first, unless a header says otherwise."""
    if len(header) == len(cells) - 1 and cells[0].isdigit():  # R and pandas name no row numbers
        header = ["", *header]
    named = [i for i, name in enumerate(header) if not _INDEX_COLUMN.fullmatch(name)]
    if len(header) != len(cells) or len(named) < 3:
        return [0, 1, 2]
    numeric = [i for i in named if number(cells[i]) is not None]
    scores = (i for pattern in _SCORE_COLUMNS for i in numeric if pattern.search(header[i]))
    score = next(scores, named[2])
    return [*[i for i in named if i != score][:2], score]


def _questions(rows: list[Row], path: Path) -> Iterator[Question]:
    for row in rows:
        if len(row.cells) != 4 or not all(row.cells):
            raise _bad_row(path, row, "four words")
        yield Question(row.section, tuple(row.cells))


def _bad_row(path: Path, row: Row, expected: str) -> InputError:
    problem = f"expected {expected}, not {row.cells!s:.80}. Mend the line, or start it with #."
    return InputError.at(path, row.line, problem)
