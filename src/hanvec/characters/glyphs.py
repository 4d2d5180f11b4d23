"""Glyphs: characters drawn by fonts, as white ink on black. It needs the `glyph` extra."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pylopdf_fonts_zh_cn as packaged
from PIL import Image, ImageDraw, ImageFont

from hanvec.arrays import Flags
from hanvec.errors import InputError, OptionError
from hanvec.settings import StrPath
from hanvec.text.han import is_han

MOST_FONTS = 8  # each takes GWE 100 MB
MOST_ALIKE = 16  # a picture that more characters share is a font's sign for "missing"
EM = 12 / 13  # of the canvas
BASELINE = 0.38  # below the middle of a Han character, in ems
_NO_CHARACTER = "\U0010ffff"


class Glyphs(NamedTuple):
    """The Han characters that some fonts draw."""

    code_points: np.ndarray  # rising
    values: np.ndarray  # for each: its pixels in each font, or features of those
    drawn: Flags  # for each, by each font. Where a font does not, the first that does stands in

    @property
    def characters(self) -> list[str]:
        """The characters, in order."""
        return list(map(chr, self.code_points.tolist()))

    def of(self, characters: list[str]) -> tuple[np.ndarray, Flags]:
        """Return some characters' values, and `drawn` for them. With no glyph, they are zeros."""
        wanted = np.array(list(map(ord, characters)), np.int64)
        places = np.searchsorted(self.code_points, wanted).clip(max=len(self.code_points) - 1)
        values, drawn = self.values[places], self.drawn[places]
        missing = self.code_points[places] != wanted
        values[missing], drawn[missing] = 0, False
        return values, drawn


class Font:
    """A font file. Of a collection, the first font."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)

    @cached_property
    def digest(self) -> str:
        """Tells it from every other font."""
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @property
    def name(self) -> str:
        """Its family and style."""
        return " ".join(filter(None, self._face(12).getname()))

    def mapped(self) -> list[str]:
        """List the Han characters that it claims to have."""
        from fontTools.ttLib import TTFont

        try:
            with TTFont(self.path, fontNumber=0, lazy=True) as font:
                self._face(12)
                characters = list(filter(is_han, map(chr, font.getBestCmap() or ())))
        except Exception as error:  # fontTools raises many kinds
            raise self._unreadable(error) from error
        if not characters:
            raise self.no_glyphs()
        return characters

    def draw(self, characters: list[str], size: int) -> tuple[np.ndarray, Flags]:
        """Return each character's pixels, and whether they are a glyph: neither empty nor a box."""
        face, canvas = self._face(size * EM), Image.new("L", (size, size))
        pen, origin = ImageDraw.Draw(canvas), (size // 2, round(size * (0.5 + EM * BASELINE)))

        def picture(character: str) -> bytes:
            canvas.paste(0, (0, 0, size, size))
            pen.text(origin, character, 255, face, "ms")
            return canvas.tobytes()

        try:
            box, *pictures = map(picture, [_NO_CHARACTER, *characters])
        except OSError as error:
            raise self._unreadable(error) from error
        alike = Counter(pictures)
        blanks = {bytes(size * size), box, *(it for it in alike if alike[it] > MOST_ALIKE)}
        pixels = np.frombuffer(b"".join(pictures), np.uint8).reshape(-1, size, size)
        return pixels, np.array([it not in blanks for it in pictures], bool)

    def no_glyphs(self) -> InputError:
        """Report that it is of no use."""
        return InputError(f"{self.path}: this font draws no Han character. Give a Chinese font.")

    def _face(self, size: float) -> ImageFont.FreeTypeFont:
        return ImageFont.FreeTypeFont(self.path, size, layout_engine=ImageFont.Layout.BASIC)

    def _unreadable(self, error: Exception) -> InputError:
        cause = getattr(error, "strerror", None) or error
        return InputError(
            f"{self.path}: it cannot be read as a font ({cause}). Give a whole .ttf, .otf or .ttc "
            "file."
        )


def fonts_with(paths: Iterable[StrPath] = ()) -> list[Font]:
    """Return the packaged fonts and then the user's, which are checked, each once."""
    own = list(map(Font, paths))
    if len(own) > MOST_FONTS:
        raise OptionError(f"--font takes at most {MOST_FONTS} fonts, not {len(own)}. Drop some.")
    for font in own:
        font.mapped()
    fonts = [Font(packaged.sans_path()), Font(packaged.serif_path()), *own]
    return list({font.digest: font for font in fonts}.values()) if own else fonts


def draw_all(fonts: list[Font], size: int) -> Glyphs:
    """Draw every Han character that any of the fonts has."""
    mapped = [font.mapped() for font in fonts]
    code_points = np.unique([ord(it) for characters in mapped for it in characters])
    pixels = np.zeros((len(code_points), len(fonts), size, size), np.uint8)
    drawn = np.zeros(pixels.shape[:2], bool)
    for channel, (font, characters) in enumerate(zip(fonts, mapped, strict=True)):
        places = np.searchsorted(code_points, list(map(ord, characters)))
        pixels[places, channel], drawn[places, channel] = font.draw(characters, size)
        if not drawn[:, channel].any():
            raise font.no_glyphs()
    places, channels = np.nonzero(~drawn)
    pixels[places, channels] = pixels[places, drawn.argmax(axis=1)[places]]
    kept = slice(None) if drawn.any(axis=1).all() else drawn.any(axis=1)  # a slice copies nothing
    return Glyphs(code_points[kept], pixels[kept], drawn[kept])
