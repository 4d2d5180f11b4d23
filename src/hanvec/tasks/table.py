"""A user's table of examples, and finding its columns."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from string import digits
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hanvec.errors import InputError, OptionError
from hanvec.settings import StrPath, flag
from hanvec.text import records
from hanvec.text.files import Decoding, is_text, name_of, read_lines
from hanvec.text.folding import narrow

Data: TypeAlias = StrPath | Iterable[Mapping[str, Any] | Sequence[Any]]  # or a pandas DataFrame

_Reading: TypeAlias = tuple[int, str, list[str]]  # a line, a delimiter, and the cells by it
_MISSING = (
    "",
    "NA",
    "N/A",
    "#N/A",
    "<NA>",
    "nan",
    "NaN",
    "NULL",
)  # as R, Excel and pandas write it
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\ufeff"))


class Field(NamedTuple):
    """A column that a task needs: the names that it often has, and the option that names it."""

    names: tuple[str, ...]
    option: str | None = None
    given: str | None = None

    def among(self, header: Iterable[str]) -> str | None:
        """Find the field in a header."""
        keys = {_plain(key): key for key in header}
        wanted = map(_plain, [self.given] if self.given else self.names)
        return next((keys[name] for name in wanted if name in keys), None)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, narrow(name).casefold())) or name


@dataclass(frozen=True)
class Table:
    """Records, each with its place. With no header, their keys are "1", "2" and so on."""

    name: str
    unit: str
    rows: list[tuple[int, Mapping[str, Any]]]

    def __post_init__(self) -> None:
        if not self.rows:
            raise InputError(f"{self.name}: there are no records. Check that it is the right data.")

    @property
    def keys(self) -> list[str]:
        """The columns that have something in them."""
        head = self.rows[: records.ROWS_ABOVE_HEADER]
        return list({key: 0 for _, row in head for key, it in row.items() if str(it)})

    def variety(self, key: str) -> int:
        """Measure a column by the length of its distinct values."""
        return sum(map(len, {str(row.get(key)) for _, row in self.rows}))

    def find(self, field: Field) -> str | None:
        """Return a field's key. One that the user named must exist."""
        keys = list(self.rows[0][1])
        key = field.among(keys)
        if not key and field.given:
            if field.given.isdecimal() and 1 <= int(field.given) <= len(keys):
                return keys[int(field.given) - 1]
            raise self.lacks(field)
        return key

    def lacks(self, field: Field) -> InputError:
        """Report a field that cannot be found."""
        listed = ", ".join(repr(key[:30]) for key in islice(self.rows[0][1], 20))
        way = f"Choose one with {flag(field.option)}" if field.option else "Name it in a header"
        problem = f"there is no field {field.given or field.names[0]!r}"
        return InputError(f"{self.name}: {problem}. {way}; the fields are {listed}.")

    def fault(self, number: int, problem: str) -> InputError:
        """Report a problem with one record."""
        return InputError(f"{self.name}, {self.unit} {number}: {problem}")

    def texts(self, key: str) -> list[str | list[str]]:
        """Return a column of texts or lists of words. A null is an empty text."""
        found = []
        for number, row in self.rows:
            text = records.text_of(row, key, f"{self.name}, {self.unit} {number}")
            if not is_text("".join(text)):
                raise self.fault(
                    number, "the text holds a NUL or half of a surrogate pair. Mend it."
                )
            found.append(text)
        return found

    def values(self, key: str) -> list[str]:
        """Return a column of labels or numbers, as text. Spreadsheets may save 1 as 1.0."""
        found = []
        for number, row in self.rows:
            value = row.get(key)
            text = str(value).translate(_INVISIBLE).strip()
            if value is None or isinstance(value, list | dict | np.ndarray) or text in _MISSING:
                problem = (
                    f"{key!r} needs one value, not {text!r:.30}. Give one, or remove the record."
                )
                raise self.fault(number, problem)
            whole, _, fraction = narrow(text).partition(".")
            found.append(
                whole if whole.lstrip("-").isdecimal() and not fraction.strip("0") else text
            )
        return found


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
    if not records.JSON_START.match(start):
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
    first = next((it for it in readings if sum(map(bool, it[2])) > 1), readings[0])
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
