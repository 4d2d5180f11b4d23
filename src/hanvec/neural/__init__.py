"""The networks that read glyphs."""

from hanvec.extras import require

require("glyph", "Reading glyphs")
