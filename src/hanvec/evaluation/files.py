"""Reading a benchmark: word pairs with scores, or analogy questions."""

import csv
import math
import re
from pathlib import Path
from typing import NamedTuple

from hanvec.datasets import BENCHMARKS, fetch, name_in
from hanvec.errors import InputError
from hanvec.settings import StrPath
from hanvec.text.files import STDIN, Decoding, read_lines
from hanvec.text.folding import narrow

# Only a line that reads like a title or header is passed over: anything else may be a bad row.
_HEADING = re.compile(
    r"word|term|score|sim|human|analog|词|分|相似|相关|类比|^(a b|w_?1)\b", re.IGNORECASE
)
_ANALOGY_HEADER = re.compile(r"a b c d|(word|w|词)_?[1a] .*", re.IGNORECASE)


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


class _Row(NamedTuple):
    line: int
    section: str
    cells: list[str]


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
    """Read `word word score` or `a b c d` rows, split by tabs, commas, semicolons or spaces."""
    rows = _read_rows(path, encoding)
    numeric = (any(_score(cell) is not None for cell in row.cells) for row in rows)
    of_pairs = not any(row.section for row in rows) and 3 * sum(numeric) >= len(rows)
    pairs, questions = list[Pair](), list[Question]()
    for row in rows:
        text, is_first = " ".join(row.cells), not (pairs or questions or row.section)
        if (
            of_pairs
            and len(row.cells) > 2
            and all(row.cells[:2])
            and (score := _score(row.cells[2])) is not None
        ):
            pairs.append(Pair(row.cells[0], row.cells[1], score))
        elif not of_pairs and len(row.cells) == 4 and all(row.cells):
            if not (is_first and _ANALOGY_HEADER.fullmatch(text)):
                questions.append(Question(row.section, tuple(row.cells)))
        elif not (is_first and (len(row.cells) == 1 or _HEADING.search(text))):
            form = "two words and then a score" if of_pairs else "four words"
            problem = f"expected {form}, not {text!r:.80}. Mend it, or start it with #."
            raise InputError.at(path, row.line, problem)
    if not (pairs or questions):
        raise InputError(
            f"{path}: this is no benchmark. Each line should hold two words and a score, or the "
            "four words of an analogy."
        )
    return Benchmark(path.name, pairs, questions)


def _read_rows(path: Path, encoding: str) -> list[_Row]:
    rows, section = [], ""
    decoding = Decoding(encoding, advice="give --benchmark-encoding gb18030, big5 or utf-16")
    for number, line in enumerate(map(str.strip, read_lines(path, decoding)), 1):
        if line.startswith(":"):
            section = line.strip(": \t,;")
        elif not line.startswith("#") and (cells := _cells(line)):
            rows.append(_Row(number, section, cells))
    return rows


def _cells(line: str) -> list[str]:
    """Split a line by the first delimiter that gives enough cells; drop empty ones at its end."""
    for delimiter in "\t;,":
        cells = [
            cell.strip() for cell in next(csv.reader([line[:10_000]], delimiter=delimiter), [])
        ]
        if len(cells) >= 3:
            while cells and not cells[-1]:
                cells.pop()
            return cells
    return line.split()


def _score(cell: str) -> float | None:
    try:
        score = float(narrow(cell).replace(",", "."))  # a comma left in a cell is a decimal comma
    except ValueError:
        return None
    return score if math.isfinite(score) else None
