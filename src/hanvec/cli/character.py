"""What `hanvec character` prints."""

import sys

from hanvec.cli.output import as_results, in_line, plain, print_json
from hanvec.errors import MissingExtraError
from hanvec.extras import require
from hanvec.reporting import counted
from hanvec.vectors.components import Character

GLYPH_SIZE, INK = 32, 96
_BLOCKS = " ▀▄█"  # a cell holds two pixels, which makes them about square


def show_character(found: Character, *, as_json: bool) -> None:
    """Print how a character is written, and the words near its components."""
    if as_json:
        nearest = {it: as_results(words) for it, words in found.nearest.items()}
        return print_json(vars(found) | {"nearest": nearest})
    _show_glyph(found.character)
    count = (
        counted(len(found.strokes), "stroke") + ", from its components" * found.strokes_are_built
    )
    facts = {
        "character": f"{found.character}  U+{ord(found.character):04X}",
        "strokes": found.strokes and f"{found.strokes}  {found.stroke_classes}  ({count})",
        "radical": found.radical,
        "components": " ".join(found.components),
    }
    for name, fact in facts.items():
        print(f"{name:<12}{plain(fact or 'not in the table')}")
    for component, words in found.nearest.items():
        print(plain(f"near {component}     {in_line(words)}"))
    return None


def _show_glyph(character: str) -> None:
    try:
        require("glyph", "Drawing it")
    except MissingExtraError as error:
        return print(error, file=sys.stderr)
    from hanvec.characters.glyphs import fonts_with

    (pixels,), (is_drawn,) = fonts_with()[0].draw([character], GLYPH_SIZE)
    if not is_drawn:
        return print("The packaged font has no glyph for it.", file=sys.stderr)
    cells = (pixels[::2] > INK) + 2 * (pixels[1::2] > INK)
    return print("\n".join("".join(_BLOCKS[it] for it in row).rstrip() for row in cells))
