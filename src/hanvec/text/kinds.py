"""Telling raw text from segmented and tagged text."""

import re
from typing import Literal, TypeAlias

from hanvec.text.han import HAN

Kind: TypeAlias = Literal["raw", "segmented", "tagged"]

PHRASE_LENGTH = 5  # under 2% of the Han tokens of segmented news are this long
ENOUGH_TOKENS = 50
_SAMPLES, _SAMPLE_LENGTH = 16, 400

# The People's Daily corpus wraps phrases as `[中央/n 电视台/n]nt`.
_TAGGED = re.compile(
    r"\[?(.+)/([A-Za-z]{1,10}[0-9]?(?:[-_][A-Za-z]+)?)(?:\]/?[A-Za-z]+)?", re.DOTALL
)
# Of Peking University and jieba, the Penn Treebank, LTP, LAC and Universal Dependencies.
_NAME_TAGS = ("nr", "ns", "nt", "nz", "nh", "per", "loc", "org", "propn")
_HAS_HAN = re.compile(f"[{HAN}]")


def split_tag(token: str) -> tuple[str, str]:
    """Split `word/TAG` at the last slash. A token with no tag is all word."""
    match = _TAGGED.fullmatch(token)
    return (match[1], match[2]) if match else (token, "")


def is_name_tag(tag: str) -> bool:
    """Tell whether a tag marks a person, place, organisation or other proper noun."""
    return tag != "NT" and tag.lower().startswith(_NAME_TAGS)  # the Treebank's NT is a time


def detect_kind(text: str, previous: Kind | None = None) -> Kind:
    """Judge a block of text. One with too little in it is like the `previous` block of its file."""
    stride = max(len(text) // _SAMPLES, _SAMPLE_LENGTH)
    separator = "" if stride == _SAMPLE_LENGTH else "\n"
    sample = separator.join(text[at : at + _SAMPLE_LENGTH] for at in range(0, len(text), stride))
    tokens = sample.split()
    if previous and len(text) < _SAMPLE_LENGTH and len(tokens) < ENOUGH_TOKENS:
        return previous
    if 2 * sum("/" in token and bool(split_tag(token)[1]) for token in tokens) > len(tokens):
        return "tagged"
    han_tokens = [token for token in tokens if _HAS_HAN.search(token)]
    if not han_tokens:
        return "segmented"
    phrases = sum(len(token) >= PHRASE_LENGTH for token in han_tokens)
    unspaced_lines = sum(
        len(line.split()) == 1 and bool(_HAS_HAN.search(line)) for line in sample.split("\n")
    )
    return (
        "raw"
        if 3 * phrases > len(han_tokens) or 2 * unspaced_lines > len(han_tokens)
        else "segmented"
    )
