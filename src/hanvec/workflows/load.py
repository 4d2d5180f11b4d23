"""Opening a model, whatever its format."""

from pathlib import Path

from hanvec.settings import StrPath, check_encoding
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents


def load(path: StrPath, *, encoding: str = "utf-8") -> Vectors:
    """Open a native folder, mapped into memory, or read a word2vec text or binary file.

    Args:
        path: The folder or file. A file may be compressed.
        encoding: The encoding of a vector file's words.
    """
    check_encoding("encoding", encoding)
    if Path(path).is_dir():
        return Vectors(Contents.open(Path(path)))
    from hanvec.formats.files import read_vectors

    return read_vectors(Path(path), encoding)
