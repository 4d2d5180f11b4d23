"""Tables of strokes: 1 horizontal, 2 vertical, 3 left-falling, 4 dot or right-falling, 5 turning.

A table is text: on each line a character, and then a digit for each of its strokes.
"""

import re
from importlib.resources import files
from pathlib import Path

from hanvec.errors import InputError
from hanvec.text.files import Decoding, read_lines
from hanvec.text.han import HAN

MOST_STROKES = 200
_LINE = re.compile(rf'"?([{HAN}])"?[\s,;:]*"?([1-5](?:[ 1-5]*[1-5])?)"?[\s,;]*')


def packaged_strokes() -> str:
    """Return the table that comes with hanvec."""
    return (files("hanvec") / "tables" / "strokes.txt").read_text(encoding="utf-8")


def stroke_table(text: str) -> dict[str, str]:
    """Index a table. A character's last line wins."""
    return {line[0]: line[1:] for line in text.split()}


def read_strokes(path: Path, decoding: Decoding) -> str:
    """Check a user's table, and return it in the plain form."""
    lines = []
    for number, line in enumerate(map(str.strip, read_lines(path, decoding)), 1):
        if not line.strip(",;") or line.startswith("#"):
            continue
        match = _LINE.fullmatch(line)
        if not match or len(strokes := match[2].replace(" ", "")) > MOST_STROKES:
            problem = (
                f"{line!r:.60} is not a Han character and its strokes. Write up to {MOST_STROKES} "
                "digits from 1 to 5, as in '大 134'."
            )
            raise InputError.at(path, number, problem)
        lines.append(f"{match[1]}{strokes}\n")
    if not lines:
        raise InputError(f"{path}: it lists no character. Check the file, or leave out --strokes.")
    return "".join(lines)
