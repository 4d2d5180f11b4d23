"""A file of texts to a file of vectors."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from hanvec.errors import InputError, OutputError, UnknownWordError
from hanvec.settings import Opening, StrPath
from hanvec.storage.atomic import check_file_destination, replacing
from hanvec.text import records
from hanvec.text.files import name_of, read_lines
from hanvec.text.wordlists import list_decoding
from hanvec.vectors import Vectors
from hanvec.vectors.texts import Weighting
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
    lines = read_lines(texts, list_decoding(opening.list_encoding))
    head = list(islice(lines, 3))
    lines, start = chain(head, lines), "".join(head)
    if field or records.are_records(texts, start):
        lines = (text for _, text in records.read_field(texts, start, lines, field))
    elif strict:
        lines = _to_last_text(lines)
    try:
        rows = vectors.embed(lines, weighting, strict=strict)
    except UnknownWordError as error:
        raise InputError(f"{name_of(texts)}: {error}") from None
    if not len(rows):
        raise InputError(f"{name_of(texts)}: there is no text. Check that it is the right file.")
    with replacing(output) as staged, staged.open("wb") as file:
        np.save(file, rows)
    return len(rows)


def _to_last_text(lines: Iterator[str]) -> Iterator[str]:
    """Drop the blank lines at the end, which shift no row."""
    held = []
    for line in lines:
        held.append(line)
        if line.strip():
            yield from held
            held.clear()
