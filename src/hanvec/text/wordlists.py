"""The user's dictionary and word lists."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hanvec.errors import HanvecWarning, InputError
from hanvec.settings import Reading, WordList, Words
from hanvec.text.files import Decoding, read_lines
from hanvec.text.folding import narrow
from hanvec.text.segmenter import Entry
from hanvec.text.tokenizer import Tokenizer

# Spaces as jieba has them, or a spreadsheet's tabs, commas or semicolons.
_ENTRY = re.compile(
    r'"?(?P<word>[^\s,;"]+)"?'
    r'(?:[\s,;]+"?(?P<frequency>\d{1,12})(?:\.0*)?"?)?'
    r'(?:[\s,;]+"?(?P<tag>[A-Za-z]+)"?)?[\s,;]*'
)
_COMMENT = re.compile(r"#\s+\S")  # a lone # is a common stop word


class WordRules(NamedTuple):
    """What the options say about words, with every list read and folded."""

    tokenizer: Tokenizer
    keep_words: frozenset[str]
    whole_words: frozenset[str]


def read_rules(words: Words, reading: Reading) -> WordRules:
    """Read the lists that the options name."""
    advice = f"{Decoding.advice}, or --list-encoding if the corpus has a different one"
    decoding = Decoding(reading.list_encoding or reading.encoding, advice=advice)
    folding = Tokenizer(
        fold_width=words.fold_width,
        fold_case=words.fold_case,
        fold_traditional=words.fold_traditional,
        drop_punctuation=words.drop_punctuation,
    )

    def folded(source: WordList) -> frozenset[str]:
        listed = _listed_words(source, decoding) if isinstance(source, Path) else source or ()
        return frozenset(map(folding.fold, listed))

    source = words.user_dict
    lines = read_lines(source, decoding) if isinstance(source, Path) else source or ()
    entries = _entries(lines, str(source) if isinstance(source, Path) else "user_dict")
    if words.fold_width:
        entries = (entry._replace(word=narrow(entry.word)) for entry in entries)
    tokenizer = replace(folding, stop_words=folded(words.stop_words), dictionary=tuple(entries))
    return WordRules(tokenizer, folded(words.keep_words), folded(words.whole_words))


def _listed_words(path: Path, decoding: Decoding) -> Iterator[str]:
    for line in read_lines(path, decoding):
        if not _COMMENT.match(line):
            yield from line.split()


def _entries(lines: Iterable[str], name: str) -> Iterator[Entry]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line.strip(",;") or _COMMENT.match(line):
            continue
        if match := _ENTRY.fullmatch(line):
            word, frequency, tag = match.groups()
            yield Entry(word, int(frequency) if frequency else None, tag)
        elif re.match(r"[A-Za-z]\S*\s+\S", line):  # published dictionaries hold `Visual Basic 5`
            message = (
                f"{name}, line {number}: skipped {line!r:.40}, since a word cannot hold a space."
            )
            warnings.warn(message, HanvecWarning, stacklevel=2)
        else:
            problem = (
                f"{line!r:.60} is not a dictionary entry. Write one word, then optionally a "
                "count and a tag, as in '云计算 1000 n'."
            )
            raise InputError.at(name, number, problem)
