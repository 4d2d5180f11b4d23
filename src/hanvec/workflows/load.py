"""Opening a model, whatever its format."""

import os
from pathlib import Path

from hanvec.errors import InputError, OptionError
from hanvec.settings import StrPath, check_encoding
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents


def check_exists(path: StrPath) -> None:
    """Refuse what is neither a folder nor a file."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"A model is a path or hanvec's Vectors, not a {type(path).__name__}.")
    if not (os.path.isdir(path) or os.path.isfile(path)):  # noqa: PTH112, PTH113  # Path's may raise
        exists = os.path.exists(path)  # noqa: PTH110
        cause = "it is not a regular file" if exists else "there is no such file or folder"
        raise InputError(f"{path}: {cause}. Give a model's folder or a vector file.")


def load(path: StrPath, *, encoding: str = "utf-8") -> Vectors:
    """Open a native folder, mapped into memory, or read a word2vec text or binary file.

    Args:
        path: The folder or file. A file may be compressed.
        encoding: The encoding of a vector file's words.
    """
    check_encoding("encoding", encoding)
    check_exists(path)
    if Path(path).is_dir():
        return Vectors(Contents.open(Path(path)))
    from hanvec.formats.files import read_vectors

    return read_vectors(Path(path), encoding)
