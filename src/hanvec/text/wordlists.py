"""The user's dictionary and word lists."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hanvec import datasets
from hanvec.errors import HanvecWarning, InputError
from hanvec.settings import Reading, Words
from hanvec.settings.options import WordList
from hanvec.text.files import Decoding, read_lines
from hanvec.text.folding import narrow
from hanvec.text.han import HAN
from hanvec.text.paths import is_named_like_a_file
from hanvec.text.segmenter import Entry
from hanvec.text.tokenizer import Tokenizer

# Spaces as jieba has them, or a spreadsheet's tabs, commas or semicolons.
_ENTRY = re.compile(
    r'"?(?P<word>[^\s,;"]+?)"?'
    r'(?:[\s,;，]+"?(?P<frequency>\d{1,12})(?:\.0*)?"?)?'
    r'(?:[\s,;，]+"?(?P<tag>[A-Za-z]+)"?)?[\s,;]*'
)
# Beside a Han character a comma or quote separates words. Elsewhere it may be one, or in 1,000.
_SEPARATOR = re.compile(rf'\s+|(?<=[{HAN}])[",;，、]+|[",;，、]+(?=[{HAN}])')
_COMMENT = re.compile(r"#\s+\S")  # a lone # is a common stop word


class WordRules(NamedTuple):
    """What the options say about words, with every list read and folded."""

    tokenizer: Tokenizer
    keep_words: frozenset[str]
    whole_words: frozenset[str]
    known_words: Sequence[str] = ()  # of a model that goes on; they are kept, too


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

    def folded(sources: WordList) -> frozenset[str]:
        listed = (word for each in sources for word in _listed_words(each, decoding))
        return frozenset(map(folding.fold, listed))

    entries = (entry for each in words.user_dict for entry in _entries(each, decoding))
    if words.fold_width:
        entries = (entry._replace(word=narrow(entry.word)) for entry in entries)
    tokenizer = replace(folding, stop_words=folded(words.stop_words), dictionary=tuple(entries))
    return WordRules(tokenizer, folded(words.keep_words), folded(words.whole_words))


def read_words(sources: WordList, encoding: str) -> list[str]:
    """List words in their order: each string itself, and the words in each path's file."""
    decoding = list_decoding(encoding)
    listed = ([it] if isinstance(it, str) else _listed_words(it, decoding) for it in sources)
    return [word for words in listed for word in words]


def list_decoding(encoding: str) -> Decoding:
    """Say how a file that comes with a model's command is decoded."""
    return Decoding(encoding, advice="give --list-encoding gb18030, big5 or utf-16")


def _is_file(source: Path | str) -> bool:
    return isinstance(source, Path) or is_named_like_a_file(source)


def _lines_of(path: Path, decoding: Decoding) -> list[str]:
    lines = list(read_lines(path, decoding))
    if not any(map(str.strip, lines)):
        warnings.warn(f"{path} is empty, so it lists no word.", HanvecWarning, stacklevel=2)
    return lines


def _listed_words(source: Path | str, decoding: Decoding) -> Iterator[str]:
    if name := datasets.name_in(datasets.WORD_LISTS, source):
        source, decoding = datasets.fetch(datasets.WORD_LISTS[name]), Decoding()
    if not _is_file(source):
        yield str(source).strip()
        return
    for line in map(str.strip, _lines_of(Path(source), decoding)):
        entry = _ENTRY.fullmatch(line)
        if entry and entry["frequency"] and not entry["word"].isdigit():
            yield entry["word"]
        elif not _COMMENT.match(line):
            yield from filter(None, _SEPARATOR.split(line))


def _entries(source: Path | str, decoding: Decoding) -> Iterator[Entry]:
    name, lines = "user_dict", [str(source)]
    if _is_file(source):
        name, lines = str(source), _lines_of(Path(source), decoding)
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
