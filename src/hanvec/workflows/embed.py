"""A file of texts to a file of vectors."""

from pathlib import Path

import numpy as np

from hanvec.errors import InputError, OutputError, UnknownWordError
from hanvec.settings import Opening, StrPath
from hanvec.storage.atomic import check_writable, replacing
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
    strict: bool,
    overwrite: bool,
) -> int:
    """Save a row for each line of raw text, as a NumPy array. Return the number of rows."""
    if output.suffix != ".npy":
        raise OutputError(f"{output}: the rows are saved as a NumPy array. Give a name with .npy.")
    if output.exists() and not overwrite:
        raise OutputError(f"{output} exists. Choose another name, or replace it with --overwrite.")
    check_writable(output)
    vectors = Vectors(open_source(model, opening, quiet=False))
    lines = read_lines(texts, list_decoding(opening.list_encoding))
    try:
        rows = vectors.embed(lines, weighting, strict=strict)
    except UnknownWordError as error:
        raise InputError(f"{name_of(texts)}: {error}") from None
    with replacing(output) as staged, staged.open("wb") as file:
        np.save(file, rows)
    return len(rows)
