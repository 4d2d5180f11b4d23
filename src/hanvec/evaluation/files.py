"""Reading a benchmark: word pairs with scores, or analogy questions."""

import csv
import math
from pathlib import Path
from typing import NamedTuple

from hanvec.errors import InputError
from hanvec.text.files import Decoding, read_lines

ROWS_ABOVE_DATA = 3  # a title and a header, say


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


def read_benchmark(path: Path, encoding: str) -> Benchmark:
    """Read `word word score` or `a b c d` rows, split by tabs, commas, semicolons or spaces."""
    rows: list[tuple[int, str, list[str]]] = []
    section = ""
    for number, line in enumerate(map(str.strip, read_lines(path, Decoding(encoding))), 1):
        if line.startswith(":"):
            section = line.strip(": \t,;")
        elif not line.startswith("#") and (cells := _cells(line)):
            rows.append((number, section, cells))
    pairs = [_as_pair(cells) for _, _, cells in rows]
    questions = [
        Question(part, tuple(cells)) if len(cells) == 4 else None for _, part, cells in rows
    ]
    of_pairs = not section and 2 * sum(map(bool, pairs)) >= sum(map(bool, questions))
    valid = list(map(bool, pairs if of_pairs else questions))
    if True not in valid:
        raise InputError(
            f"{path}: this is no benchmark. Each line should hold two words and a score, or the "
            "four words of an analogy."
        )
    start = min(valid.index(True), ROWS_ABOVE_DATA)
    for (number, _, cells), is_valid in zip(rows[start:], valid[start:], strict=True):
        if not is_valid:
            form = "two words and a score" if of_pairs else "four words"
            problem = f"expected {form}, not {' '.join(cells)!r:.80}. Mend it, or start it with #."
            raise InputError.at(path, number, problem)
    if of_pairs:
        return Benchmark(path.name, list(filter(None, pairs)), [])
    return Benchmark(path.name, [], list(filter(None, questions)))


def _cells(line: str) -> list[str]:
    """Split a line by the first delimiter that gives enough cells."""
    for delimiter in "\t;,":
        cells = [
            cell.strip() for cell in next(csv.reader([line[:10_000]], delimiter=delimiter), [])
        ]
        if len(cells) >= 3:
            return [cell for cell in cells if cell]
    return line.split()


def _as_pair(cells: list[str]) -> Pair | None:
    try:
        score = float(cells[2].replace(",", "."))  # a comma left in a cell is a decimal comma
    except (IndexError, ValueError):
        return None
    return Pair(cells[0], cells[1], score) if math.isfinite(score) else None
