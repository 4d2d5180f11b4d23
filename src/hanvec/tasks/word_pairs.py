"""Pairs of sentences that share a word, in the same sense or not."""

import os
from pathlib import Path
from typing import NamedTuple

from hanvec.errors import InputError
from hanvec.tasks.reading import Data, read_table
from hanvec.tasks.table import Field, Table
from hanvec.text.han import is_han

SENTENCES = [Field((f"sentence{n}", f"text{n}", f"context{n}", f"句子{n}")) for n in (1, 2)]
WORD = Field(("word", "lemma", "target", "词", "词语"))
LABEL = Field(("label", "tag", "same", "gold", "标签"))
_ID = Field(("id",))
_ANSWERS = dict.fromkeys(["t", "true", "1", "yes", "y", "same", "是", "相同"], True)
_ANSWERS |= dict.fromkeys(["f", "false", "0", "no", "n", "different", "否", "不同"], False)


class Use(NamedTuple):
    """A word in a sentence."""

    text: str
    span: tuple[int, int]

    @property
    def word(self) -> str:
        """The word, as it is written."""
        return self.text[slice(*self.span)]


class Pair(NamedTuple):
    """Two uses of a word."""

    first: Use
    second: Use
    is_same: bool


def read_pairs(data: Data, encoding: str) -> tuple[str, list[Pair]]:
    """Return the data's name and its pairs."""
    table = read_table(data, [*SENTENCES, WORD, LABEL], encoding)
    uses = _uses(table, 1), _uses(table, 2)
    return table.name, list(map(Pair, *uses, _labels(table, data, encoding)))


def _needed(table: Table, field: Field) -> str:
    if key := table.find(field):
        return key
    raise table.lacks(field)


def _uses(table: Table, side: int) -> list[Use]:
    texts = ["".join(it) for it in table.texts(_needed(table, SENTENCES[side - 1]))]
    numbers, word_key = [number for number, _ in table.rows], table.find(WORD)
    start, end = Field((f"start{side}",)), Field((f"end{side}",))
    if not table.find(start):
        words = table.values(_needed(table, WORD))
        return [_found(table, side, *it) for it in zip(numbers, texts, words, strict=True)]
    places = zip(*(table.values(_needed(table, it)) for it in (start, end)), strict=True)
    words = table.values(word_key) if word_key else [""] * len(texts)
    return [_placed(table, side, *it) for it in zip(numbers, texts, words, places, strict=True)]


def _found(table: Table, side: int, number: int, text: str, word: str) -> Use:
    if (count := text.count(word)) != 1:
        raise table.fault(
            number,
            f"sentence {side} has {word!r:.40} {count} times. Give the word's place in the fields "
            "start1, end1, start2 and end2, or remove the pair.",
        )
    return Use(text, (start := text.index(word), start + len(word)))


def _placed(
    table: Table, side: int, number: int, text: str, word: str, place: tuple[str, str]
) -> Use:
    start, end = (int(it) if it.isdecimal() and len(it) < 12 else -1 for it in place)
    use = Use(text, (start, end))
    # A lemma need not be written as it is in the sentence, unless it is Chinese.
    is_shifted = is_han(word) and word in text and word not in use.word
    if not (0 <= start < end <= len(text) and use.word.strip()) or is_shifted:
        raise table.fault(
            number,
            f"start{side} and end{side}, {place[0]:.20} and {place[1]:.20}, do not mark the word. "
            "Count characters from 0, and end after the word's last.",
        )
    return use


def _labels(table: Table, data: Data, encoding: str) -> list[bool]:
    """Take the table's own labels or, as MCL-WiC has them, those in a .gold file beside it."""
    gold = Path(data).with_suffix(".gold") if isinstance(data, str | os.PathLike) else None
    if table.find(LABEL) or not (gold and gold.is_file()):
        return _answers(table)
    answers = read_table(gold, [_ID, LABEL], encoding)
    by_id = dict(zip(answers.values(_needed(answers, _ID)), _answers(answers), strict=True))
    ids = table.values(_needed(table, _ID))
    if missing := next((it for it in ids if it not in by_id), None):
        raise InputError(
            f"{gold}: there is no label for {missing!r:.60}. Check that the files match."
        )
    return [by_id[it] for it in ids]


def _answers(table: Table) -> list[bool]:
    labels = table.values(_needed(table, LABEL))
    for (number, _), label in zip(table.rows, labels, strict=True):
        if label.casefold() not in _ANSWERS:
            raise table.fault(number, f"the label is {label!r:.40}. Give T or F, or 1 or 0.")
    return [_ANSWERS[it.casefold()] for it in labels]
