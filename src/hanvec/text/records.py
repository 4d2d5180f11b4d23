"""Taking one text field from each record of JSON Lines, CSV or TSV."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from hanvec.errors import InputError
from hanvec.text.files import LONGEST_LINE

DELIMITERS = ",\t;|"
ROWS_ABOVE_HEADER = 20

Record = tuple[int, str | list[str]]  # a line number, and a text or its tokens


def json_texts(lines: Iterable[str], field: str, name: str) -> Iterator[Record]:
    """Yield `field` of each line's object. Empty lines and null values are passed over."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is nested too deeply")
            problem = f"this is not JSON ({cause}). JSON Lines has one whole object on each line."
            raise InputError.at(name, number, problem) from None
        if not isinstance(record, dict):
            problem = "this is not a JSON object. JSON Lines has one object on each line."
            raise InputError.at(name, number, problem)
        if field not in record:
            raise _no_field(name, number, field, record)
        value = record[field]
        if isinstance(value, str) or (isinstance(value, list) and set(map(type, value)) <= {str}):
            yield number, value
        elif isinstance(value, int | float):  # a spreadsheet's export of the text "666"
            yield number, str(value)
        elif value is not None:
            problem = f"{field!r} holds neither a text nor a list of tokens. Name another field."
            raise InputError.at(name, number, problem)


def table_texts(lines: Iterator[str], field: str, name: str) -> Iterator[Record]:
    """Yield `field` of each row. The header is the first line that names it."""
    head = list(islice(lines, ROWS_ABOVE_HEADER))
    if not any(head):
        return
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    skipped, delimiter, header = _find_header(head, field, name)
    column, number = header.index(field), skipped + 2
    body = (line + "\n" for line in chain(head[skipped + 1 :], lines))
    rows = csv.reader(body, delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        for row in rows:
            if len(header) == 1:
                yield number, delimiter.join(row)
            elif "".join(row[len(header) :]).strip() or (
                "".join(row).strip() and len(row) <= column
            ):
                problem = (
                    f"the row has {len(row)} cells and the header {len(header)}. Give every row "
                    f"the header's cells, and put text that holds {delimiter!r} in double quotes."
                )
                raise InputError.at(name, number, problem)
            elif len(row) > column:
                yield number, row[column]
            number = skipped + 2 + rows.line_num
    except csv.Error as error:
        problem = (
            f'a quoted cell is not closed properly ({error}). Put a cell that starts with " in '
            "double quotes, and double each quote inside it."
        )
        raise InputError.at(name, number, problem) from None


def _find_header(head: list[str], field: str, name: str) -> tuple[int, str, list[str]]:
    """Return the lines above the header, the delimiter and the header's cells."""
    readings = [
        (number, delimiter, [cell.strip() for cell in cells])
        for number, line in enumerate(head)
        for delimiter in DELIMITERS
        for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    ]
    for number, delimiter, cells in readings:
        if matches := [cell for cell in cells if cell.casefold() == field.casefold()]:
            cells[cells.index(field if field in matches else matches[0])] = field
            return number, delimiter, cells
    number, _, cells = next((each for each in readings if len(each[2]) > 1), readings[0])
    raise _no_field(name, number + 1, field, cells)


def _no_field(name: str, line: int, field: str, fields: Iterable[str]) -> InputError:
    listed = ", ".join(repr(each[:30]) for each in islice(fields, 20))
    problem = f"there is no field {field!r}. Choose one with --text-field; the fields are {listed}."
    return InputError.at(name, line, problem)
