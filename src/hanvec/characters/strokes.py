"""Strokes. Their shapes are the characters of Unicode's block "CJK Strokes"."""

# The five classes: horizontal, vertical, left-falling, dot or right-falling, and turning.
DIGITS, PLAIN_SHAPES = "12345", "㇐㇑㇒㇔㇕"
SHAPES = "".join(map(chr, range(0x31C0, 0x31E4)))

# By convention a rising stroke is horizontal, and a vertical with a hook to the left is vertical.
_STRAIGHT = {"1": "㇐㇀", "2": "㇑㇚", "3": "㇒㇓㇢", "4": "㇔㇏㇝"}
_CLASSES = dict.fromkeys(map(ord, SHAPES), "5") | {
    ord(shape): digit for digit, shapes in _STRAIGHT.items() for shape in shapes
}
_SHAPES = str.maketrans(DIGITS, PLAIN_SHAPES)


def classes_of(shapes: str) -> str:
    """Write each stroke as the digit of its class."""
    return shapes.translate(_CLASSES)


def shapes_of(strokes: str) -> str:
    """Replace each digit with the plainest shape of its class."""
    return strokes.translate(_SHAPES)
