"""Writing text and JSON for a terminal."""

import json
import sys
from typing import Any, Literal, TypeAlias

from hanvec.vectors.vectors import Neighbours

Form: TypeAlias = Literal["table", "markdown", "csv", "json"]

WORDS_SHOWN = 10
# A word from someone's file must not be able to steer the terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))}


def plain(text: object) -> str:
    """Write control characters as escapes."""
    return str(text).translate(_CONTROLS)


def first_words(words: list[str]) -> str:
    """Write the start of a list of words."""
    return plain(" ".join(words[:WORDS_SHOWN])) + " ..." * (len(words) > WORDS_SHOWN)


def in_line(neighbours: Neighbours) -> str:
    """Write words and their cosines on one line."""
    return "  ".join(f"{word} {cosine:.2f}" for word, cosine in neighbours)


def print_json(data: Any) -> None:
    """Print JSON, escaped unless the stream is UTF-8, so that it is valid under any code page."""
    is_utf8 = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    print(json.dumps(data, ensure_ascii=not is_utf8, indent=2))


def as_results(neighbours: Neighbours) -> list[dict[str, Any]]:
    """Describe neighbours for JSON."""
    return [{"word": word, "cosine": cosine} for word, cosine in neighbours]


def aligned(rows: list[list[str]], right: list[bool]) -> str:
    """Pad each column. Rich's tables would cut long names short to fit the terminal."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, is_right: bool) -> str:
        room = " " * (width - cell_len(cell))
        return room + cell if is_right else cell + room

    return "\n".join("  ".join(map(padded, row, widths, right)).rstrip() for row in rows)
