"""A benchmark file as rows of cells, and the title and header above them."""

import csv
import math
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from hanvec.text.files import Decoding, read_lines
from hanvec.text.folding import narrow

LONGEST_ROW = 10_000  # characters that are looked at
_DELIMITERS = "\t;,，；"
_COMMENT = re.compile(r"\s#.*")
# What a column may be called: a word, but none that stands for a missing number.
_NAME = re.compile(
    r"(?!(n\.?/?a\.?|nan|null|none|inf|infinity|无|缺失?)$)[^\W\d_].*", re.IGNORECASE
)
_HOLDS_NUMBER = re.compile(r"(?<![A-Za-z_\d])\d")
_WORD_COLUMN = re.compile(
    r"(word|term|w|单?词[语汇]?)[ _]?[1-4a-d一二三四]|[a-d]|answer|答案", re.IGNORECASE
)


class Row(NamedTuple):
    """A line that is neither blank, a comment nor a section's heading."""

    line: int
    section: str
    delimiter: str
    cells: list[str]


def read_rows(path: Path, encoding: str) -> list[Row]:
    """Split each line by tabs, semicolons, commas or spaces."""
    rows, section = [], ""
    decoding = Decoding(encoding, advice="give --benchmark-encoding gb18030, big5 or utf-16")
    for line_number, line in enumerate(read_lines(path, decoding), 1):
        if (line := line[:LONGEST_ROW].strip()).startswith((":", "：")):
            section = line.strip(":： \t,;")
        elif not line.startswith("#"):
            delimiter, cells = _split(_COMMENT.sub("", line))
            if len(cells) < 3:  # the # may be a word
                delimiter, cells = _split(line)
            rows += [Row(line_number, section, delimiter, cells)] if cells else []
    return rows


def _split(line: str) -> tuple[str, list[str]]:
    """Take the first delimiter that gives enough cells, and drop empty ones at the end."""
    for delimiter in _DELIMITERS + " " * line.startswith('"'):
        split = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        if len(cells := [cell.strip() for cell in split]) >= 3:
            if delimiter == "\t" and not cells[1]:  # tabs that line the columns up
                cells = list(filter(None, cells))
            while cells and not cells[-1]:
                cells.pop()
            return delimiter, cells
    return next((each for each in _DELIMITERS if each in line), " "), line.split()


def number(cell: str) -> float | None:
    """Read a finite number. A comma left in a cell is a decimal comma."""
    try:
        value = float(narrow(cell).replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def without_headings(rows: list[Row], *, of_pairs: bool) -> tuple[list[str], list[Row]]:
    """Return any header's cells, and the rows below it. What may be a bad row stays a row."""
    usual = Counter(row.delimiter for row in reversed(rows)).most_common(1)[0][0]
    header: list[str] = []
    for at, row in enumerate(rows):
        is_apart = len(row.cells) == 1 or row.delimiter != usual
        judge = _heads_pairs if of_pairs else _heads_questions
        if row.section or not judge(row.cells, rows[at + 1 :][:100], is_apart):
            return header, rows[at:]
        if len(header) == len(row.cells) and usual != " " and not _names_words(row.cells):
            return header, rows[at:]  # a second header has to say that it is one
        header = header if is_apart else row.cells
    return header, []


def _names_words(cells: list[str]) -> bool:
    return sum(bool(_WORD_COLUMN.fullmatch(cell)) for cell in cells) >= 2


def _heads_pairs(cells: list[str], below: list[Row], is_apart: bool) -> bool:
    if cells == list(map(str, range(len(cells)))):  # pandas's default header
        return True
    if len(cells) < 3 or (score := number(cells[2])) is None:
        has_names = len(cells) > 2 and all(map(_NAME.fullmatch, filter(None, cells[2:])))
        if len(cells) > 2 and _HOLDS_NUMBER.search(cells[2]):  # "about 9.5", unless "rater 1"
            has_names &= _names_words(cells)
        return is_apart or (has_names and number(cells[0]) is None)
    # A title may end in a year or a size.
    scores = [abs(number(row.cells[2]) or 0) for row in below if len(row.cells) > 2]
    return len(scores) > 1 and score >= 100 and score > 20 * max(scores)


def _heads_questions(cells: list[str], below: list[Row], is_apart: bool) -> bool:
    is_foreign = all(map(str.isascii, cells)) and not any(row.cells[0].isascii() for row in below)
    if len(cells) != 4:
        return is_apart or (bool(below) and (is_foreign or bool(below[0].section)))
    return all(map(_WORD_COLUMN.fullmatch, cells)) or (bool(below) and is_foreign)
