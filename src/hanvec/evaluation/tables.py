"""Tables of scores as text. Names from users' files stay text in every form."""

import csv
import io
import re
from typing import Any, NamedTuple

from hanvec.evaluation.bootstrap import Interval

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")

_NUMBER = re.compile(r"[-+][0-9]+(\.[0-9]+)?")  # such as the label -1


class Table(NamedTuple):
    """Cells under a header."""

    header: list[str]
    rows: list[list[Any]]

    def markdown(self) -> str:
        """Write a GitHub table."""
        header, *rows = (" | ".join(map(_escaped, row)) for row in (self.header, *self.rows))
        lines = [f"| {header} |", "|---" * len(self.header) + "|", *(f"| {row} |" for row in rows)]
        return "\n".join(lines)

    def csv(self) -> str:
        """Write CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerows(map(_defused, row) for row in (self.header, *self.rows))
        return text.getvalue().removesuffix("\n")


def _escaped(cell: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(cell).split()))


def _defused(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(str(cell)) else cell


def percent(share: float | None, sign: str = "") -> str:
    """Write a score times 100, as papers give it."""
    return "n/a" if share is None else f"{100 * share:{sign}.1f}"


def gain_cells(
    difference: float | None, interval: Interval | None, verdict: str | None
) -> list[str]:
    """Write a score's lead over the first. That one has no verdict, and blank cells."""
    return [percent(difference, "+") if verdict else "", span(interval, "+"), verdict or ""]


def span(interval: Interval | None, sign: str = "") -> str:
    """Write an interval times 100."""
    return " to ".join(percent(end, sign) for end in interval or ())
