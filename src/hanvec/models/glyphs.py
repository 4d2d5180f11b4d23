"""GWE, DWE and Glyce. Once trained, each is CWE with a row for every character that has a glyph."""

from dataclasses import replace

from hanvec.models import cwe

_OPTIONS = ("font", "network_steps")

GLYCE = replace(
    cwe.PLAIN,
    has_network=True,
    objectives=("skipgram", "cbow"),
    why_no_other="its glyphs are trained with the windows of a text",
    own_options=_OPTIONS,
)
GWE = replace(GLYCE, has_network=False, own_options=(*_OPTIONS, "image_network"))
DWE = replace(GLYCE, own_options=(*_OPTIONS, "min_n", "max_n", "strokes", "components"))
