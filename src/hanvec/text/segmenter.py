"""Cutting raw text into words, with rjieba."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hanvec.text.folding import simplify
from hanvec.text.han import HAN

# jieba cuts at any of these, such as · and 〇, before it looks in its dictionary.
_ALWAYS_CUT = re.compile(f"〇|[^{HAN}A-Za-z0-9+#&._%-]")
# It also cuts café at é and Cyrillic at every letter, and OpenAI if the dictionary has AI.
_LETTER = "[0-9A-Za-zÀ-ÖØ-öø-ʯ\u0300-\u052f\u1e00-\u1effァ-ヺー가-힣]"
_CUT = "\0"
_CUT_IN_A_WORD = re.compile(f"{_CUT}(?<={_LETTER}{_CUT})(?={_LETTER})")


class Entry(NamedTuple):
    """A line of a user dictionary."""

    word: str
    frequency: int | None = None
    tag: str | None = None


class Segmenter:
    """Segments simplified and traditional text. Threads may share one."""

    def __init__(self, dictionary: Sequence[Entry] = ()) -> None:
        import rjieba

        # The module's own instance is shared with the rest of the process: never add to it.
        self._jieba = rjieba.Jieba()
        words = [simplify(entry.word) for entry in dictionary]
        for word, entry in zip(words, dictionary, strict=True):
            self._jieba.add_word(word, entry.frequency, entry.tag)
        # jieba keeps its own tag for a word that it already has.
        self._tags = {word: e.tag for word, e in zip(words, dictionary, strict=True) if e.tag}
        missed = set(filter(_ALWAYS_CUT.search, words))
        longest_first = sorted(missed, key=lambda word: (-len(word), word))
        self._missed = (
            re.compile(f"({'|'.join(map(re.escape, longest_first))})") if missed else None
        )

    def segment(self, text: str) -> str:
        """Put spaces between the words, and change nothing else."""
        text = text.replace(_CUT, " ")
        # jieba's dictionary is simplified, so traditional text is cut where its twin is.
        twin = simplify(text)
        if len(twin) != len(text):
            twin = "".join(_twin_character(character) for character in text)
        spaced = _CUT_IN_A_WORD.sub("", _CUT.join(self._cut(twin))).replace(_CUT, " ")
        if twin == text:
            return spaced
        result, original = _codes(spaced).copy(), _codes(text)
        result[result != ord(" ")] = original[original != ord(" ")]
        return result.tobytes().decode("utf-32-le")

    def _cut(self, text: str) -> list[str]:
        if self._missed is None:
            return self._jieba.cut(text)
        pieces = enumerate(self._missed.split(text))
        return [
            word for i, piece in pieces for word in ([piece] if i % 2 else self._jieba.cut(piece))
        ]

    def tags(self, words: list[str]) -> list[list[str]]:
        """Guess the part of speech of each Han word, or of each piece that jieba sees in it."""
        text, found = simplify("\n".join(words)), [list[str]()]
        for piece, tag in self._jieba.tag(text):
            if piece == "\n":
                found.append([])
            else:
                found[-1].append(tag)
        pairs = zip(text.split("\n"), found, strict=True)
        return [[self._tags[word]] if word in self._tags else tags for word, tags in pairs]


def _twin_character(character: str) -> str:
    twin = simplify(character)
    return twin if len(twin) == 1 else character


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)
