"""Users' own tables of strokes and of components."""

import re
from pathlib import Path
from typing import NamedTuple

from hanvec.characters.strokes import DIGITS, SHAPES, shapes_of
from hanvec.characters.tables import COMPONENTS, MOST_PARTS, Tables, is_component
from hanvec.errors import InputError
from hanvec.text.files import Decoding, read_lines

_SEPARATORS = re.compile(r'[\s,;:"，；：、⿰-⿻]+')  # with the signs of layout, as in ⿰氵可
_HEADING = re.compile("部件|部首|偏旁|[组組构構]件|拆[分字]")  # which could pass for components
_SEVERAL_SPLITS = re.compile(r"\S \S+\t+\S+ \S")


class _Kind(NamedTuple):
    name: str
    symbols: str  # as in a regular expression's class
    advice: str


_STROKES = _Kind("strokes", DIGITS + SHAPES, "digits from 1 to 5, or shapes: '大 134'")
_COMPONENTS = _Kind("components", COMPONENTS, "characters, of one split only: '河 氵 可'")


def read_tables(strokes: Path | None, components: Path | None, decoding: Decoding) -> Tables:
    """Check the user's files, if there are any, and add them to the packaged tables."""
    return Tables(
        shapes_of(_read(strokes, _STROKES, decoding)) if strokes else "",
        _read(components, _COMPONENTS, decoding) if components else "",
    )


def _read(path: Path, kind: _Kind, decoding: Decoding) -> str:
    parts, lines = re.compile(f"[{kind.symbols}]{{1,{MOST_PARTS}}}"), []
    for number, line in enumerate(map(str.strip, read_lines(path, decoding)), 1):
        if not (fields := [it for it in _SEPARATORS.split(line.partition("#")[0]) if it]):
            continue
        if len(fields) == 3 and fields[1] == str(len(fields[2])) != "1":
            del fields[1]  # a count, as in 大 3 134
        joined = "".join(fields)
        is_word = len(fields) > 1 and len(fields[0]) > 1
        is_odd = is_word or _HEADING.search(joined) or _SEVERAL_SPLITS.search(line)
        if is_odd or not (is_component(joined[0]) and parts.fullmatch(joined[1:])):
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
