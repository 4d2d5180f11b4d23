"""A user's table of examples, and finding its columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from hanvec.errors import InputError
from hanvec.settings.options import flag
from hanvec.text import records
from hanvec.text.files import is_text
from hanvec.text.folding import narrow

# As R, Excel and pandas write a missing value.
_MISSING = ("", "NA", "N/A", "#N/A", "<NA>", "nan", "NaN", "NULL")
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
