"""A file of texts to a file of vectors."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from hanvec.errors import InputError, OptionError, OutputError, UnknownWordError
from hanvec.settings import Opening, StrPath
from hanvec.storage.atomic import check_file_destination, replacing
from hanvec.text import records
from hanvec.text.files import Decoding, name_of, read_lines
from hanvec.text.wordlists import list_decoding
from hanvec.vectors import Vectors
from hanvec.vectors.texts import Text, Weighting
from hanvec.workflows.load import open_source


def embed_file(
    model: StrPath,
    opening: Opening,
    texts: Path,
    output: Path,
    weighting: Weighting,
    *,
    field: str | None,
    strict: bool,
    overwrite: bool,
) -> int:
    """Save a row for each line or record, as a NumPy array. Return the number of rows."""
    if output.suffix != ".npy":
        raise OutputError(f"{output}: the rows are saved as a NumPy array. Give a name with .npy.")
    check_file_destination(output, overwrite=overwrite)
    vectors = Vectors(open_source(model, opening, quiet=False))
    lines = _read_texts(texts, _decoding(model, opening), field, strict=strict)
    try:
        rows = vectors.embed(lines, weighting, strict=strict)
    except (OptionError, UnknownWordError) as error:
        raise InputError(f"{name_of(texts)}: {error}") from None
    if not len(rows):
        raise InputError(f"{name_of(texts)}: there is no text. Check that it is the right file.")
    with replacing(output) as staged, staged.open("wb") as file:
        np.save(file, rows)
    return len(rows)


def _decoding(model: StrPath, opening: Opening) -> Decoding:
    """Choose the texts' encoding. A folder has none, so there --encoding can only mean theirs."""
    if Path(model).is_dir() and opening.encoding != Opening.encoding:
        return Decoding(opening.encoding)
    return list_decoding(opening.list_encoding)


def _read_texts(
    path: Path, decoding: Decoding, field: str | None, *, strict: bool
) -> Iterator[Text]:
    lines = read_lines(path, decoding)
    head = list(islice(lines, 3))
    lines, start = chain(head, lines), "".join(head)
    is_table = field or records.are_records(path, start)
    if strict:
        lines = _to_last_text(lines, records.DELIMITERS if is_table else "")
    numbered = records.read_field(path, start, lines, field) if is_table else enumerate(lines, 1)
    for number, text in numbered:
        if strict and not "".join(text).strip():
            problem = "the text is empty. Remove it, or give it zeros with --no-strict."
            raise InputError.at(name_of(path), number, problem)
        yield text


def _to_last_text(lines: Iterator[str], delimiters: str) -> Iterator[str]:
    """Drop the blank lines or rows at the end, which shift no other."""
    held = []
    for line in lines:
        held.append(line)
        if line.strip().strip(delimiters):
            yield from held
            held.clear()
