"""Reading a table, whatever its format, and telling its header."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from string import digits
from typing import Any, TypeAlias

from hanvec.errors import InputError, OptionError
from hanvec.settings import StrPath
from hanvec.tasks.table import Field, Table
from hanvec.text import records
from hanvec.text.files import Decoding, format_suffix, name_of, read_lines
from hanvec.text.paths import JSON_SUFFIXES

Data: TypeAlias = StrPath | Iterable[Mapping[str, Any] | Sequence[Any]]  # or a pandas DataFrame
_Reading: TypeAlias = tuple[int, str, list[str]]  # a line, a delimiter, and the cells by it


def read_table(data: Data, fields: Sequence[Field], encoding: str) -> Table:
    """Read CSV, TSV, JSON Lines, a JSON array or Python's records. The fields tell a header."""
    if isinstance(data, str | os.PathLike):
        path = Path(data)
        return parse_table(name_of(path), read_lines(path, Decoding(encoding)), fields)
    return _from_items("the data", data, fields)


def _from_items(name: str, items: Any, fields: Sequence[Field]) -> Table:
    items = items.to_dict("records") if hasattr(items, "columns") else items
    if isinstance(items, Mapping) or not isinstance(items, Iterable):
        raise OptionError(f"Give a file's path or a list of records, not a {type(items).__name__}.")
    rows: list[tuple[int, Mapping[str, Any]]] = []
    for number, item in enumerate(items, 1):
        item = item._asdict() if hasattr(item, "_asdict") else item
        if not isinstance(item, Mapping | tuple | list):
            problem = f"{item!r:.60} has no fields. Give a dict or a tuple."
            raise InputError(f"{name}, record {number}: {problem}")
        # A tuple has the fields in their order, unless they are given as numbers.
        is_plain = len(item) == len(fields) and not any(it.given for it in fields)
        keys = [it.names[0] for it in fields] if is_plain else range(1, len(item) + 1)
        pairs = item.items() if isinstance(item, Mapping) else zip(keys, item, strict=True)
        rows.append((number, {str(key): value for key, value in pairs}))
    return Table(name, "record", rows)


def parse_table(name: str, rest: Iterator[str], fields: Sequence[Field]) -> Table:
    """Tell the format of a file's lines, and read them."""
    head = list(islice(rest, records.ROWS_ABOVE_HEADER))
    lines, start = chain(head, rest), "\n".join(head)
    if not (format_suffix(Path(name)) in JSON_SUFFIXES or records.JSON_START.match(start)):
        return Table(name, "line", list(_cells(head, lines, fields, name)))
    if not start.lstrip().startswith("["):
        table = Table(name, "line", list(records.json_records(lines, name)))
        if all(isinstance(it, dict) for it in table.rows[0][1].values()):
            raise table.fault(1, 'these are columns. Save records: in pandas, orient="records".')
        return table
    try:
        return _from_items(name, json.loads("\n".join(lines), strict=False), fields)
    except json.JSONDecodeError as error:
        raise InputError.at(
            name, error.lineno, f"this is not JSON ({error.msg}). Mend it."
        ) from None


def _cells(
    head: list[str], lines: Iterator[str], fields: Sequence[Field], name: str
) -> records.Numbered:
    readings = [it for it in records.possible_rows(head) if any(it[2])]
    if not readings:
        return
    first = next((it for it in readings if records.is_full_row(it[2])), readings[0])
    header = next((it for it in readings if _is_header(it, first, readings, fields)), None)
    above, delimiter, cells = header or (0, *first[1:])
    keys = [
        it if header and it.strip(digits) else str(number) for number, it in enumerate(cells, 1)
    ]
    repeated = [it for it in keys if keys.count(it) > 1]
    if twice := next(filter(None, (it.among(repeated) for it in fields)), None):
        raise InputError.at(name, above, f"two columns are named {twice!r}. Rename one.")
    body = islice(enumerate(lines, 1), above, None)
    needed = max(number for number, it in enumerate(cells, 1) if it)
    for number, row in records.table_rows(body, delimiter, len(keys), needed, name):
        if "".join(row).strip() and not (header and list(map(str.strip, row)) == cells):
            yield number, dict(zip(keys, row, strict=False))


def _is_header(
    reading: _Reading, first: _Reading, readings: list[_Reading], fields: Sequence[Field]
) -> bool:
    line, delimiter, cells = reading
    names = [it.among(cells) for it in fields if not (it.given or "").isdecimal()]
    if len(found := list(filter(None, names))) >= min(2, len(fields)):
        return True
    if reading not in (first, readings[0]):
        return False
    if cells[1:] and list(filter(None, cells)) in (["0", "1"], ["0", "1", "2"]):  # pandas's default
        return True
    # One name could be chance: a label, which then recurs below.
    below = (row for number, used, row in readings if number > line and used == delimiter)
    return bool(found) and not any(found[0] in row for row in below)
