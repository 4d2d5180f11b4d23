"""Making the variants of a word one word."""

import re
from functools import cache
from typing import Any

_WIDE = re.compile("[\uff01-\uff5e\u3000]")
_NARROW = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)} | {"\u3000": " "}


def narrow(text: str) -> str:
    """Turn full-width ASCII into ASCII. NFKC would also change ①, ㎡ and much else."""
    return _WIDE.sub(lambda wide: _NARROW[wide[0]], text)


def simplify(text: str) -> str:
    """Turn traditional characters into simplified ones."""
    return str(_simplifier().convert(text))


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")
