"""Recognising, reading and safely writing a vector file, whatever its format."""

import re
import warnings
from pathlib import Path

import numpy as np
from xopen import xopen

from hanvec.errors import HanvecWarning, InputError, OutputError
from hanvec.formats import word2vec_binary, word2vec_text
from hanvec.reporting import counted
from hanvec.storage.atomic import check_writable, commit, staging, writing
from hanvec.text.files import COMPRESSED, Decoding, read_lines
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents

WRITERS = {"word2vec": word2vec_text.write, "word2vec-binary": word2vec_binary.write}

_SEPARATOR = re.compile(r"[ \t\n\r\v\f]")


def read_vectors(path: Path, encoding: str) -> Vectors:
    """Read word2vec text or binary, told apart by their content."""
    reader = word2vec_binary if word2vec_binary.recognises(path) else word2vec_text
    words, matrix = reader.read(path, encoding)
    if not words:
        raise InputError(f"{path}: the file holds no vectors. Check that it is the right file.")
    first_rows = dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))
    if len(first_rows) < len(words):
        example = next(word for row, word in enumerate(words) if first_rows[word] != row)
        message = (
            f"{path}: dropped {counted(len(words) - len(first_rows), 'row')} of repeated words, "
            f"such as {example!r}. The first row of each word is kept."
        )
        warnings.warn(message, HanvecWarning, stacklevel=2)
        rows = np.sort(list(first_rows.values()))
        words, matrix = [words[row] for row in rows], matrix[rows]
    return Vectors(Contents.of(words, matrix))


def check_destination(path: Path, *, overwrite: bool) -> None:
    """Refuse a place where writing would fail, or would destroy something unasked."""
    with writing(path):
        exists = path.exists()
    if exists and not _is_vector_file(path):
        raise OutputError(
            f"{path} exists and is not a word2vec file, so it is never replaced. "
            "Choose another name."
        )
    if exists and not overwrite:
        raise OutputError(
            f"{path} already holds vectors. Choose another name, or replace them with "
            "--overwrite (in Python, overwrite=True)."
        )
    check_writable(path)


def _is_vector_file(path: Path) -> bool:
    try:
        return path.is_file() and (
            word2vec_binary.recognises(path)
            or word2vec_text.recognises(read_lines(path, Decoding(replace=True)))
        )
    except InputError:
        return False


def write_vectors(vectors: Vectors, path: Path, form: str, *, overwrite: bool) -> None:
    """Write a vector file atomically, compressed if its name says so."""
    check_destination(path, overwrite=overwrite)
    if spaced := next((word for word in vectors.words if _SEPARATOR.search(word)), None):
        raise OutputError(
            f"{path}: the word {spaced!r:.60} holds whitespace, which ends a word in a word2vec "
            "file. Use --to hanvec, or join the word with _ in its source."
        )
    compression = path.suffix.lower()[1:] if path.suffix.lower() in COMPRESSED else None
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with staging(path.parent) as stage:
            with xopen(stage / "vectors", "wb", threads=0, format=compression) as file:
                file.write(f"{len(vectors)} {vectors.dim}\n".encode())
                WRITERS[form](vectors.words, vectors.matrix, file)
            commit(stage / "vectors", path)
