"""Telling raw text from segmented and tagged text."""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from hanvec.text.han import HAN

Kind: TypeAlias = Literal["raw", "segmented", "tagged"]

PHRASE_LENGTH = 5  # few Han tokens of segmented text are this long
CLAUSE_LENGTH = 10  # and hardly any this long
ENOUGH_TOKENS = 50
_SAMPLES, _SAMPLE_LENGTH = 16, 400

# Also THULAC's `词_n`, Stanford's `词#NN`, jieba's bare `词/` and People's Daily's `[词/n 组/n]nt`.
_TAGGED = re.compile(
    r"\[?(.+)(?:[/_#]([A-Za-z]{1,10}[0-9]?(?:-[A-Za-z]+)?)(?:\]/?[A-Za-z]+)?|/)", re.DOTALL
)
# Of Peking University and jieba, the Penn Treebank, LAC and Universal Dependencies.
_NAME_TAGS = ("nr", "ns", "nt", "nz", "per", "loc", "org", "propn")
_HAS_HAN = re.compile(f"[{HAN}]")


def split_tag(token: str) -> tuple[str, str]:
    """Split `word/TAG` at the last slash. A token with no tag is all word."""
    match = _TAGGED.fullmatch(token)
    return (match[1], match[2] or "") if match else (token, "")


@lru_cache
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
    if 2 * sum(_TAGGED.fullmatch(token) is not None for token in tokens) > len(tokens):
        return "tagged"
    return "raw" if _is_unsegmented(sample, tokens) else "segmented"


def _is_unsegmented(sample: str, all_tokens: list[str]) -> bool:
    tokens = list(filter(_HAS_HAN.search, all_tokens))
    phrases = sum(len(token) >= PHRASE_LENGTH for token in tokens)
    lines = filter(_HAS_HAN.search, sample.split("\n"))
    alone_on_a_line = sum(len(line.split()) == 1 for line in lines)
    return 3 * phrases > len(tokens) or 2 * alone_on_a_line > len(tokens) or _has_clauses(tokens)


def _has_clauses(tokens: list[str]) -> bool:
    """Find sentences among labels or segmented lines: few tokens, but much of the text."""
    if all(len(token) < CLAUSE_LENGTH for token in tokens):
        return False
    variety = [len(set(_HAS_HAN.findall(token))) for token in tokens]
    return 5 * sum(size for size in variety if size >= CLAUSE_LENGTH) > sum(variety)
