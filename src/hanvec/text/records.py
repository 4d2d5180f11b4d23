"""The records of JSON Lines, CSV or TSV, and one text field of each."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.errors import InputError
from hanvec.text.files import LONGEST_LINE, format_suffix, name_of
from hanvec.text.paths import JSON_SUFFIXES, TABLE_SUFFIXES

DELIMITERS = ",\t;|"
ROWS_ABOVE_HEADER = 20
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
# What a field of running text is often called. A title would leave out the rest of its record.
TEXT_NAMES = (
    "text",
    "sentence",
    "review",
    "content",
    "comment",
    "文本",
    "句子",
    "评论",
    "内容",
    "正文",
)

Numbered = Iterator[tuple[int, Any]]  # each item with the number of its line


def are_records(path: Path, start: str) -> bool:
    """Tell JSON Lines, CSV and TSV from plain text, by a file's name and how it starts."""
    return format_suffix(path) in TABLE_SUFFIXES or _is_json(path, start)


def _is_json(path: Path, start: str) -> bool:
    return format_suffix(path) in JSON_SUFFIXES or bool(JSON_START.match(start))


def read_field(path: Path, start: str, lines: Iterator[str], field: str | None) -> Numbered:
    """Yield one field of each record of a file."""
    return (_json_texts if _is_json(path, start) else _table_texts)(lines, field, name_of(path))


def usual_field(fields: Iterable[Any]) -> str:
    """Choose `text`, unless one field alone has another usual name."""
    usual = list({it for it in fields if str(it).casefold() in TEXT_NAMES})
    return usual[0] if len(usual) == 1 else TEXT_NAMES[0]


def text_of(record: Mapping[Any, Any], field: str, place: str) -> str | list[str]:
    """Return a record's text or tokens. A null is an empty text."""
    if field not in record:
        raise InputError(f"{place}: {_no_field(field, record)}.")
    value = record[field]
    if isinstance(value, str) or (isinstance(value, list) and set(map(type, value)) <= {str}):
        return value
    if isinstance(value, np.ndarray):  # as Parquet's lists are read
        return text_of({field: value.tolist()}, field, place)
    if value is None or value != value:  # pandas has NaN for null
        return ""
    if isinstance(value, int | float):  # a spreadsheet's export of the text "666"
        return str(value)
    raise InputError(
        f"{place}: {field!r} holds neither a text nor a list of tokens. Name another field."
    )


def _json_texts(lines: Iterable[str], field: str | None, name: str) -> Numbered:
    """Yield `field` of the object on each line. By default the first object names it."""
    for number, record in json_records(lines, name):
        field = field or usual_field(record)
        yield number, text_of(record, field, f"{name}, line {number}")


def json_records(lines: Iterable[str], name: str) -> Numbered:
    """Yield the object on each line."""
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line:
            continue
        if line.startswith("["):
            problem = "this is a JSON array. Put one object on each line, as `jq -c '.[]'` does."
            raise InputError.at(name, number, problem)
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            problem = "this is not a whole JSON object. JSON Lines has one on each line."
            raise InputError.at(name, number, problem)
        yield number, record


def _table_texts(lines: Iterator[str], field: str | None, name: str) -> Numbered:
    """Yield one column. `field` is its name in the header, or its number if there is no header."""
    head = list(islice(lines, ROWS_ABOVE_HEADER))
    if not any(head):
        return
    start, delimiter, width, column = _find_column(head, field, name)
    body = enumerate(chain(head[start:], lines), start + 1)
    for number, row in table_rows(body, delimiter, width, column + 1, name):
        yield number, row[column]


def table_rows(lines: Numbered, delimiter: str, width: int, needed: int, name: str) -> Numbered:
    """Yield the cells of each row, which must have from `needed` to `width`."""
    for number, row in _rows(lines, delimiter, width, name):
        if width == 1:
            yield number, [delimiter.join(row)]
        elif len(row) >= needed and not "".join(row[width:]).strip():
            yield number, row
        elif "".join(row).strip():
            problem = (
                f"the row has {len(row)} cells and the table {width}. Give every row the same "
                f"cells, and put text that holds {delimiter!r} in double quotes."
            )
            raise InputError.at(name, number, problem)


def _rows(lines: Numbered, delimiter: str, width: int, name: str) -> Numbered:
    ahead = pairwise(chain(lines, [(0, delimiter * (width - 1))]))
    for (number, line), (_, following) in ahead:
        if '"' not in line:
            yield number, line.split(delimiter)
        elif delimiter == "\t" and line.count("\t") == following.count("\t") == width - 1 > 0:
            # A whole row, before another. Most TSV quotes nothing, so a stray " is just text.
            yield number, [_unquoted(cell) for cell in line.split("\t")]
        else:
            record = (each + "\n" for each in chain([line], (each for (_, each), _ in ahead)))
            yield number, _quoted_row(record, delimiter, name, number)


def _quoted_row(lines: Iterator[str], delimiter: str, name: str, number: int) -> list[str]:
    """Parse one row, taking as many lines as its quoted cells span."""
    first = next(lines)
    is_spaced = bool(re.search(f'(?:^|[{delimiter}]) +"', first))  # else a cell keeps its spaces
    rows = csv.reader(
        chain([first], lines), delimiter=delimiter, strict=True, skipinitialspace=is_spaced
    )
    try:
        return next(rows)
    except csv.Error as error:
        problem = (
            f"a quoted cell is not closed properly ({error}). Put a cell that starts "
            'with " in double quotes, and double each quote inside it.'
        )
        raise InputError.at(name, number, problem) from None


def _unquoted(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def possible_rows(head: list[str]) -> list[tuple[int, str, list[str]]]:
    """Split a table's first lines by each delimiter, into (line, delimiter, cells)."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    return [
        (number, delimiter, [cell.strip() for cell in cells])
        for number, line in enumerate(head, 1)
        for delimiter in sorted(DELIMITERS, key=lambda each: each != "\t" or each not in line)
        for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    ]


def _find_column(head: list[str], field: str | None, name: str) -> tuple[int, str, int, int]:
    """Return the lines above the data, the delimiter, the table's width and the field's column."""
    readings = possible_rows(head)
    number, delimiter, first = next((each for each in readings if len(each[2]) > 1), readings[0])
    field = field or usual_field(_top_cells(readings))
    if field.isdecimal() and 1 <= int(field) <= len(first):
        return 0, delimiter, len(first), int(field) - 1
    for spelling in (str, str.casefold):
        for line, delimiter, cells in readings:
            if spelling(field) in (names := list(map(spelling, cells))):
                return line, delimiter, len(cells), names.index(spelling(field))
    advice = "If there is no header, give the column's number, from 1."
    raise InputError.at(name, number, f"{_no_field(field, first)}. {advice}")


def _top_cells(readings: list[tuple[int, str, list[str]]]) -> Iterator[str]:
    """Yield the cells down to the first full row."""
    for _, _, cells in readings:
        yield from cells
        if is_full_row(cells):
            return


def is_full_row(cells: list[str]) -> bool:
    """Tell a row of a table from a title, which fills one cell."""
    return sum(map(bool, cells)) > 1


def _no_field(field: str, fields: Iterable[Any]) -> str:
    listed = ", ".join(repr(str(each)[:30]) for each in islice(fields, 20))
    return f"there is no field {field!r}. Choose one with --text-field; the fields are {listed}"
