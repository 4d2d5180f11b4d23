"""The rules that turn text into words. A model keeps them and applies them to its queries."""

import unicodedata
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

from hanvec.text.folding import narrow, simplify
from hanvec.text.segmenter import Entry, Segmenter
from hanvec.text.sentences import Sentence

# Unicode files these under symbols, but in Chinese text they are punctuation.
_ALSO_PUNCTUATION = "~～`｀^＾|｜<>＜＞=＝+＋─━"


@dataclass(frozen=True, kw_only=True)
class Tokenizer:
    """Folding, segmenting and dropping. The defaults change nothing, as others' vectors need."""

    fold_width: bool = False
    fold_case: bool = False
    fold_traditional: bool = False
    drop_punctuation: bool = False
    stop_words: frozenset[str] = frozenset()
    dictionary: tuple[Entry, ...] = ()

    @cached_property
    def segmenter(self) -> Segmenter:
        """The segmenter, with the user dictionary loaded."""
        return Segmenter(self.dictionary)

    def fold(self, word: str) -> str:
        """Return the form under which a word is counted and looked up."""
        if self.fold_width:
            word = narrow(word)
        if self.fold_case:
            word = word.lower()
        return simplify(word) if self.fold_traditional else word

    def keeps(self, word: str) -> bool:
        """Tell whether a folded word is neither blank, a stop word nor dropped punctuation."""
        if not word.strip() or word in self.stop_words:
            return False
        return not (self.drop_punctuation and all(map(_is_punctuation, word)))

    def segment(self, text: str) -> str:
        """Put spaces between the words of raw text."""
        # Width is folded first, or １２ would be two words. Case is not: jieba knows T恤.
        return self.segmenter.segment(narrow(text) if self.fold_width else text)

    def split(self, text: str) -> Sentence:
        """Find the words of raw text, as they are written."""
        return Sentence.locate(text, self.segment(text).split())

    def words(self, text: str) -> list[str]:
        """Turn raw text into words as training does."""
        words = self.segment(text).split()  # with their width folded
        if self.fold_case or self.fold_traditional:
            words = list(map(self.fold, words))
        return (
            list(filter(self.keeps, words)) if self.stop_words or self.drop_punctuation else words
        )

    def to_json(self) -> dict[str, Any]:
        """Describe the rules in plain data."""
        return asdict(self) | {"stop_words": sorted(self.stop_words)}

    @classmethod
    def from_json(cls, rules: dict[str, Any]) -> Self:
        """Undo `to_json`."""
        lists: dict[str, Any] = {
            "stop_words": frozenset(rules["stop_words"]),
            "dictionary": tuple(Entry(*entry) for entry in rules["dictionary"]),
        }
        return cls(**rules | lists)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "segmenter"}


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character).startswith("P") or character in _ALSO_PUNCTUATION
