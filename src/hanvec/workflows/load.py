"""Opening a model, whatever its format and wherever it is."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.errors import InputError, OptionError
from hanvec.reporting import Reporter
from hanvec.settings import Opening, StrPath
from hanvec.settings.options import sort_options
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents
from hanvec.vectors.native import open_contents
from hanvec.workflows.hub import download, hub_name

SLOW_FILE = 2**28  # bytes; a smaller file is read before progress would be of use


def check_exists(path: StrPath) -> None:
    """Refuse what is neither a folder, a file nor a name on the Hub."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"A model is a path or hanvec's Vectors, not a {type(path).__name__}.")
    if not (os.path.isdir(path) or os.path.isfile(path) or hub_name(path)):  # noqa: PTH112, PTH113  # Path's may raise
        exists = os.path.exists(path)  # noqa: PTH110
        cause = "it is not a regular file" if exists else "there is no such file or folder"
        raise InputError(f"{path}: {cause}. Give a model's folder or a vector file.")


def load(path: StrPath, *, quiet: bool = False, **options: Any) -> Vectors:
    """Open a native folder, mapped into memory, or read another program's file.

    Args:
        path: A folder; a word2vec, GloVe, CWE or fastText file, compressed or not; or a string
            that names a model on the Hugging Face Hub, as "owner/name" or "hf://owner/name".
        quiet: Show no progress while a large file is read.
        **options: `limit`, `words`, `encoding`, `skip_bad_rows`, `fit_characters` and the other
            fields of `hanvec.settings.Opening`.
    """
    (opening,) = sort_options(options, Opening)
    return Vectors(open_source(path, opening, quiet=quiet))


def open_source(
    source: Vectors | StrPath, opening: Opening, *, quiet: bool, scratch: Path | None = None
) -> Contents:
    """Apply the options to a model. Given a scratch folder, keep a file's rows out of memory."""
    if isinstance(source, Vectors):
        name: StrPath = "The model"
        contents = _select(source, name, opening.limit, _wanted_words(opening))
    else:
        check_exists(name := source)
        wanted = _wanted_words(opening)
        path = download(on_hub, Reporter(quiet=quiet)) if (on_hub := hub_name(name)) else Path(name)
        if path.is_dir():
            contents = _select(Vectors(open_contents(path)), name, opening.limit, wanted)
        else:
            contents = _read(path, opening, wanted, scratch, quiet)
    return _add_units(contents, name, opening)


def _wanted_words(opening: Opening) -> frozenset[str] | None:
    if opening.words is None:
        return None
    from hanvec.text.wordlists import read_words

    if not (wanted := frozenset(read_words(opening.words, opening.list_encoding))):
        raise OptionError("--words lists no word. List some, or leave it out to keep all.")
    return wanted


def _read(
    path: Path, opening: Opening, wanted: frozenset[str] | None, scratch: Path | None, quiet: bool
) -> Contents:
    from hanvec.formats.gather import RowFilter
    from hanvec.formats.reading import check_characters, read_file

    if opening.characters:
        check_characters(opening.characters, opening.encoding)
    selection = RowFilter(opening.limit, wanted, opening.skip_bad_rows)
    reporter = Reporter(quiet=quiet or path.stat().st_size < SLOW_FILE)
    with reporter.meter("Reading", items="words") as meter:
        return read_file(path, opening.encoding, selection, scratch, meter.update)


def _select(
    vectors: Vectors, name: StrPath, limit: int | None, wanted: frozenset[str] | None
) -> Contents:
    count = min(limit or len(vectors), len(vectors))
    if wanted is None:
        return (
            vectors.contents if count == len(vectors) else vectors.contents.subset(np.arange(count))
        )
    from hanvec.formats.gather import report_unlisted

    indices = ((word, vectors.index(word)) for word in wanted)
    rows = {word: row for word, row in indices if row is not None and row < count}
    report_unlisted(name, wanted, rows.__contains__)
    return vectors.contents.subset(np.unique(list(rows.values())))


def _add_units(contents: Contents, name: StrPath, opening: Opening) -> Contents:
    if (opening.characters or opening.fit_characters) and contents.has_units:
        raise OptionError(
            f"{name} already composes unseen words. Leave out --characters and --fit-characters."
        )
    if opening.characters:
        from hanvec.formats.reading import add_characters

        return add_characters(
            contents, opening.characters, opening.encoding, skip_bad_rows=opening.skip_bad_rows
        )
    if opening.fit_characters:
        from hanvec.workflows.fit_characters import fit_characters

        return fit_characters(contents, name)
    return contents
