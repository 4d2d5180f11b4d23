"""Users' own tables of strokes and of components."""

import re
from pathlib import Path
from typing import NamedTuple

from hanvec.characters.strokes import DIGITS, SHAPES, shapes_of
from hanvec.characters.tables import MOST_PARTS, Tables
from hanvec.errors import InputError
from hanvec.text.files import Decoding, read_lines
from hanvec.text.han import HAN

_SEPARATORS = re.compile(r'[\s,;:"，；：、]+')
_RADICAL_FORMS = "\u2e80-\u2fdf"  # such as ⺮


class _Kind(NamedTuple):
    name: str
    symbols: str  # as in a regular expression's class
    advice: str


_STROKES = _Kind(
    "strokes", DIGITS + SHAPES, "digits from 1 to 5 or shapes: '大 134' or '大 ㇐㇒㇏'"
)
_COMPONENTS = _Kind("components", HAN + _RADICAL_FORMS + SHAPES, "characters: '河 氵 可'")


def read_tables(strokes: Path | None, components: Path | None, decoding: Decoding) -> Tables:
    """Check the user's files, if there are any, and add them to the packaged tables."""
    return Tables(
        shapes_of(_read(strokes, _STROKES, decoding)) if strokes else "",
        _read(components, _COMPONENTS, decoding) if components else "",
    )


def _read(path: Path, kind: _Kind, decoding: Decoding) -> str:
    character = re.compile(f"[{HAN}{_RADICAL_FORMS}]")
    parts = re.compile(f"[{kind.symbols}]{{1,{MOST_PARTS}}}")
    lines = []
    for number, line in enumerate(map(str.strip, read_lines(path, decoding)), 1):
        fields = [field for field in _SEPARATORS.split(line) if field]
        if not fields or fields[0].startswith("#"):
            continue
        joined = "".join(fields)
        is_word = len(fields) > 1 and len(fields[0]) > 1
        if is_word or not (character.match(joined) and parts.fullmatch(joined[1:])):
            problem = (
                f"{line!r:.60} is not a Han character and its {kind.name}. Start a heading or a "
                f"comment with #. After the character, write up to {MOST_PARTS} {kind.advice}."
            )
            raise InputError.at(path, number, problem)
        lines.append(f"{joined}\n")
    if not lines:
        raise InputError(
            f"{path}: it lists no character. Check the file, or leave out --{kind.name}."
        )
    return "".join(lines)
