"""Which characters are Han."""

import re

# 〇; Extension A; the unified block; compatibility ideographs; planes 2 and 3, which Unicode
# reserves for ideographs, so later extensions are covered.
HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"

_HAN_RUN = re.compile(f"[{HAN}]+")


def is_han(word: str) -> bool:
    """Tell whether every character is a CJK ideograph."""
    return _HAN_RUN.fullmatch(word) is not None
