"""A sentence with the place of each word, so that any model's pieces can be lined up with them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

from hanvec.text.folding import narrow
from hanvec.text.han import HAN

_UNSPACED = f"{HAN}\u3000-\u303f\uff00-\uffef“”‘’"
_NEEDS_SPACE = re.compile(rf"[^\s{_UNSPACED}(\[][^\W{_UNSPACED}]")


@dataclass(frozen=True)
class Sentence:
    """Text, and where each word starts and stops in it."""

    text: str
    spans: list[tuple[int, int]]

    @property
    def words(self) -> list[str]:
        """The words, as they are written."""
        return [self.text[start:stop] for start, stop in self.spans]

    @classmethod
    def locate(cls, text: str, words: Iterable[str]) -> Self:
        """Find a segmenter's words in their text. Their width may have been folded."""
        narrowed, spans, stop = narrow(text), [], 0
        for word in words:
            start = narrowed.index(narrow(word), stop)
            spans.append((start, stop := start + len(word)))
        return cls(text, spans)

    @classmethod
    def join(cls, words: Iterable[str]) -> Self:
        """Write words as people would: with spaces between them, but not in Chinese."""
        pieces, spans, stop, last = [], [], 0, ""
        for word in words:
            gap = " " if _NEEDS_SPACE.match(last + word[:1]) else ""
            pieces += [gap, word]
            spans.append((start := stop + len(gap), stop := start + len(word)))
            last = word[-1:] or last
        return cls("".join(pieces), spans)

    @classmethod
    def around(
        cls, text: str, span: tuple[int, int], split: Callable[[str], "Sentence"]
    ) -> tuple[Self, int]:
        """Split text so that a span is one word, and return that word's number too."""
        start, stop = span
        before, after = split(text[:start]).spans, split(text[stop:]).spans
        return cls(text, [*before, span, *((a + stop, b + stop) for a, b in after)]), len(before)

    def respelled(self, spell: Callable[[str], str]) -> "Sentence":
        """Replace each word, and keep what stands between them."""
        pieces, spans, read, written = [], [], 0, 0
        for start, stop in self.spans:
            pieces += [gap := self.text[read:start], word := spell(self.text[start:stop])]
            spans.append((written + len(gap), written := written + len(gap) + len(word)))
            read = stop
        return Sentence("".join(pieces) + self.text[read:], spans)
