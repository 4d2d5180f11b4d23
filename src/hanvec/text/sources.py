"""Whatever a user calls a corpus, as a stream of passages of bounded size."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from hanvec.errors import InputError, OptionError
from hanvec.settings import Reading, StrPath
from hanvec.text import records
from hanvec.text.files import (
    BLOCK,
    NOT_TEXT,
    Decoding,
    is_text,
    name_of,
    read_blocks,
    split_lines,
)
from hanvec.text.kinds import Kind, detect_kind
from hanvec.text.paths import find_files, is_path

Source: TypeAlias = StrPath | Iterable[StrPath] | Iterable[Iterable[str]]

LONGEST_TOKEN = BLOCK
_TOO_LONG = f"a token has over {LONGEST_TOKEN:,} characters. Remove it, or give --input raw."
_LONG_RUN = re.compile(r"\S{1000,}")
# Greedy, so each finds the last place of its kind where a block may end; best first.
_CUTS = [re.compile(f"(?s).*{end}") for end in (r"\n", r"\s", "[。！？；，、]")]


class Passage(NamedTuple):
    """Text whose sentences end at line ends and may go on in the next passage; or token lists."""

    content: str | list[list[str]]
    kind: Kind


class CorpusReader:
    """One pass over a corpus: paths of files and folders, strings, or lists of tokens."""

    def __init__(self, source: Source, reading: Reading) -> None:
        self._reading, self._field = reading, reading.text_field
        try:
            items: Iterator[Any] = iter(
                [source] if isinstance(source, str | os.PathLike) else source
            )
        except TypeError:
            raise OptionError(
                "The corpus must be a path, several paths, or an iterable of strings or of token "
                f"lists, not {type(source).__name__}."
            ) from None
        if hasattr(source, "columns") or isinstance(source, bytes | dict):
            raise OptionError(f"A {type(source).__name__} is no corpus. Pass its texts alone.")
        head = list(islice(items, 1))
        self._items = chain(head, items)
        self._files: list[Path] = []
        self.name = "the corpus"
        if head and (head[0] is source or is_path(head[0])):
            paths = list(self._items)
            self._files = [file for path in paths for file in find_files(path)]
            self.name = name_of(Path(paths[0])) + (" and the other paths" if paths[1:] else "")

    def __iter__(self) -> Iterator[Passage]:
        items = self._from_records(self._item_texts(), self.name, "item")
        return _merge_short(chain(*map(self._from_file, self._files), items))

    def _item_texts(self) -> records.Numbered:
        field = self._field
        for number, item in enumerate(self._items, 1):
            if isinstance(item, Mapping):
                field = field or records.usual_field(item)
                item = records.text_of(item, field, f"{self.name}, item {number}")
            elif self._field:
                raise OptionError(
                    f"text_field needs paths or dicts, but item {number} of the corpus is a "
                    f"{type(item).__name__}. For a file, pass its path."
                )
            yield number, item

    def _from_file(self, path: Path) -> Iterator[Passage]:
        reading, name = self._reading, name_of(path)
        advice = f"{Decoding.advice}; to replace a few bad bytes, give --encoding-errors replace"
        decoding = Decoding(reading.encoding, reading.encoding_errors == "replace", advice)
        rest = map(_without_boms, read_blocks(path, decoding))
        first = next(rest, "")
        blocks = chain([first], rest)
        if self._field or records.are_records(path, first):
            texts = records.read_field(path, first, split_lines(blocks, name), self._field)
            yield from self._from_records(texts, name, "line")
        else:
            yield from self._from_text(blocks, name)

    def _from_records(self, numbered: records.Numbered, name: str, unit: str) -> Iterator[Passage]:
        checked = (self._checked(item, f"{name}, {unit}", number) for number, item in numbered)
        for kind, run in groupby(checked, type):
            if kind is str:
                yield from self._from_text(_joined(run), name)
            else:
                yield from map(self._from_tokens, _batched(run))

    def _checked(self, item: Any, place: str, number: int) -> Any:
        """Return an item as a string or a list of strings."""
        try:
            item = str(item) if isinstance(item, str) else list(item)
            text = item if isinstance(item, str) else "".join(item)
        except TypeError:
            problem = f"{item!r:.60} is neither a string nor a list of strings. Leave it out."
            raise InputError(f"{place} {number}: {problem}") from None
        may_be_too_long = len(text) > LONGEST_TOKEN and self._reading.input != "raw"
        if may_be_too_long and max(map(len, item)) > LONGEST_TOKEN:
            raise InputError(f"{place} {number}: {_TOO_LONG}")
        if is_text(text):
            return item
        if self._reading.encoding_errors == "strict":
            raise InputError(
                f"{place} {number}: the text holds a NUL or half of a surrogate pair. "
                "Mend it, or give --encoding-errors replace."
            )
        if isinstance(item, str):
            return NOT_TEXT.sub("\ufffd", item)
        return [NOT_TEXT.sub("\ufffd", token) for token in item]

    def _from_tokens(self, sentences: list[list[str]]) -> Passage:
        kind = self._reading.input
        if kind == "raw":
            return Passage("".join(" ".join(tokens) + "\n" for tokens in sentences), kind)
        if kind == "auto":
            sample = " ".join(token for tokens in sentences[:50] for token in tokens[:50])
            kind = "tagged" if detect_kind(sample) == "tagged" else "segmented"
        return Passage(sentences, kind)

    def _from_text(self, blocks: Iterable[str], name: str) -> Iterator[Passage]:
        """Cut text between sentences, or failing that between tokens, and tell its kind."""
        stated = None if self._reading.input == "auto" else self._reading.input
        kind, text, line = stated, "", 1
        for block in blocks:
            if len(text) >= BLOCK // 2:
                kind = stated or detect_kind(text, kind)
                _check_tokens(text, kind, name, line)
                if end := _last_cut(text, kind):
                    yield Passage(text[:end], kind)
                    line += text.count("\n", 0, end)
                    text = text[end:]
            text += block
        if text:
            _check_tokens(text, kind := stated or detect_kind(text, kind), name, line)
            yield Passage(text + "\n", kind)


def _check_tokens(text: str, kind: Kind, name: str, first_line: int) -> None:
    """Refuse too long a token. It would cover one of a few places, so only those are tried."""
    for place in range(0, len(text) * (kind != "raw"), LONGEST_TOKEN // 2):
        run = _LONG_RUN.match(text, place)
        if run and len(text[: run.end()].rsplit(None, 1)[-1]) > LONGEST_TOKEN:
            raise InputError.at(name, first_line + text.count("\n", 0, place), _TOO_LONG)


def _last_cut(text: str, kind: Kind) -> int:
    for cut in _CUTS if kind == "raw" else _CUTS[:2]:
        if match := cut.match(text):
            return match.end()
    return len(text) if kind == "raw" else 0


def _without_boms(text: str) -> str:
    return text.replace("\ufeff", "")  # files joined by `cat` have them inside


def _batched(items: Iterable[Any]) -> Iterator[list[Any]]:
    """Group strings or lists into batches of a bounded total length."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += 1 + len(item)
        if size >= BLOCK // 2:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _joined(texts: Iterable[str]) -> Iterator[str]:
    for batch in _batched(texts):
        text = _without_boms("\n".join(batch)) + "\n"
        yield from (text[at : at + BLOCK] for at in range(0, len(text), BLOCK))


def _merge_short(passages: Iterable[Passage]) -> Iterator[Passage]:
    """Join the passages of small files, since each passage has a fixed cost."""
    for (kind, form), run in groupby(passages, lambda each: (each.kind, type(each.content))):
        if form is str:
            batches = _batched(passage.content for passage in run)
            yield from (Passage("".join(batch), kind) for batch in batches)
        else:
            yield from run
