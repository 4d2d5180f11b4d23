"""Whatever a user calls a corpus, as a stream of passages of bounded size."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from hanvec.errors import InputError, OptionError
from hanvec.settings import Reading, StrPath
from hanvec.text import records
from hanvec.text.files import (
    BLOCK,
    NOT_TEXT,
    STDIN,
    Decoding,
    format_suffix,
    is_text,
    name_of,
    read_blocks,
    split_lines,
)
from hanvec.text.kinds import Kind, detect_kind

Source: TypeAlias = StrPath | Iterable[StrPath] | Iterable[Iterable[str]]

LONGEST_TOKEN = BLOCK
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".csv", ".tsv")
_CLUTTER = ("Thumbs.db", "desktop.ini", "__MACOSX", "__pycache__")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
# Greedy, so each finds the last place of its kind where a block may end; best first.
_CUTS = [re.compile(f"(?s).*{end}") for end in (r"\n", r"\s", "[。！？；，、]")]


class Passage(NamedTuple):
    """Text whose sentences end at line ends and may go on in the next passage; or token lists."""

    content: str | list[list[str]]
    kind: Kind


class CorpusReader:
    """One pass over a corpus: paths of files and folders, strings, or lists of tokens."""

    def __init__(self, source: Source, reading: Reading) -> None:
        self._reading = reading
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
        head = [item for _, item in zip(range(1), items, strict=False)]
        self._items = chain(head, items)
        self._files: list[Path] = []
        self.name = "the corpus"
        if head and (head[0] is source or _is_path(head[0])):
            paths = [_existing(item) for item in self._items]
            self._files = [file for path in paths for file in _files_under(path)]
            self.name = name_of(paths[0]) + (" and the other paths" if len(paths) > 1 else "")

    def __iter__(self) -> Iterator[Passage]:
        numbered = self._from_records(enumerate(self._items, 1), self.name, "item")
        return _merge_short(chain(*map(self._from_file, self._files), numbered))

    def _from_file(self, path: Path) -> Iterator[Passage]:
        reading, name, suffix = self._reading, name_of(path), format_suffix(path)
        advice = f"{Decoding.advice}; to replace a few bad bytes, give --encoding-errors replace"
        rest = read_blocks(
            path, Decoding(reading.encoding, reading.encoding_errors == "replace", advice)
        )
        first = next(rest, "")
        blocks = chain([first], rest)
        is_json = suffix in _JSON_SUFFIXES or _JSON_START.match(first)
        if is_json or reading.text_field is not None or suffix in _TABLE_SUFFIXES:
            texts = records.json_texts if is_json else records.table_texts
            field = "text" if reading.text_field is None else reading.text_field
            yield from self._from_records(
                texts(split_lines(blocks, name), field, name), name, "line"
            )
        else:
            yield from self._from_text(blocks, name)

    def _from_records(
        self, numbered: Iterable[tuple[int, Any]], name: str, unit: str
    ) -> Iterator[Passage]:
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
                end = _last_cut(text, kind)
                if end:
                    yield Passage(text[:end], kind)
                    line += text.count("\n", 0, end)
                    text = text[end:]
                elif len(text) > LONGEST_TOKEN:
                    problem = f"a token has over {LONGEST_TOKEN:,} characters"
                    raise InputError.at(name, line, f"{problem}. Remove it, or give --input raw.")
            text += block
        if text:
            yield Passage(text + "\n", stated or detect_kind(text, kind))


def _last_cut(text: str, kind: Kind) -> int:
    for cut in _CUTS if kind == "raw" else _CUTS[:2]:
        if match := cut.match(text):
            return match.end()
    return len(text) if kind == "raw" else 0


def _is_path(item: object) -> bool:
    """Tell a list of paths from a list of sentences, by its first item."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    named_like_one = format_suffix(Path(item)) in (".txt", *_JSON_SUFFIXES, *_TABLE_SUFFIXES)
    return named_like_one or (bool(item.strip("./\\ ")) and os.path.exists(item))  # noqa: PTH110


def _existing(item: Any) -> Path:
    if not isinstance(item, str | os.PathLike):
        raise OptionError(
            f"The corpus mixes paths with {item!r:.60}. Pass only paths, or only text."
        )
    if Path(item) != STDIN and not os.path.exists(item):  # noqa: PTH110  # Path.exists raises on long names
        hint = (
            " To train on a text itself, put it in a list."
            if len(Path(item).parts) == 1 and not Path(item).suffix and isinstance(item, str)
            else ""
        )
        raise InputError(f"{item!s:.200}: there is no such file or folder. Check the path.{hint}")
    return Path(item)


def _files_under(path: Path) -> list[Path]:
    """List a folder's files at every depth, in a fixed order, without hidden ones."""
    if path == STDIN or not path.is_dir():
        return [path]
    try:
        entries = sorted(path.iterdir())
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    return [
        file
        for entry in entries
        if not entry.name.startswith((".", "~$")) and entry.name not in _CLUTTER
        if not (entry.is_symlink() and path.resolve().is_relative_to(entry.resolve()))
        for file in _files_under(entry)
    ]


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
        text = "\n".join(batch).replace("\ufeff", "") + "\n"
        yield from (text[at : at + BLOCK] for at in range(0, len(text), BLOCK))


def _merge_short(passages: Iterable[Passage]) -> Iterator[Passage]:
    """Join the passages of small files, since each passage has a fixed cost."""
    for (kind, form), run in groupby(passages, lambda each: (each.kind, type(each.content))):
        if form is str:
            batches = _batched(passage.content for passage in run)
            yield from (Passage("".join(batch), kind) for batch in batches)
        else:
            yield from run
