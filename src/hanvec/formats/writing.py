"""Writing a vector file safely, whatever its format."""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import compress
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

import numpy as np
from xopen import xopen

from hanvec.arrays import Flags, Floats, in_blocks, widen
from hanvec.errors import HanvecWarning, InputError, OutputError
from hanvec.formats import fasttext_binary, fasttext_export, word2vec_binary, word2vec_text
from hanvec.formats.reading import read_head
from hanvec.reporting import counted
from hanvec.settings import FileFormat
from hanvec.storage.atomic import check_writable, replacing, writing
from hanvec.text.files import COMPRESSED
from hanvec.vectors.contents import Contents

VALUES_IN_WRITE = 2**16  # a larger write to a compressor would hold up Ctrl-C

Progress: TypeAlias = Callable[[int], None]


def _rows(
    encode: Callable[[list[str], Floats], bytes],
    contents: Contents,
    is_kept: Flags,
    progress: Progress,
    *,
    has_header: bool = True,
) -> Iterator[bytes]:
    if has_header:
        yield b"%d %d\n" % (is_kept.sum(), contents.matrix.shape[1])
    for place, block in in_blocks(contents.whole_matrix, VALUES_IN_WRITE):
        words = list(compress(contents.words.to_list(place), is_kept[place]))
        yield encode(words, widen(block[is_kept[place]]))
        progress(place.stop)


WRITERS: dict[FileFormat, Callable[[Contents, Flags, Progress], Iterator[bytes]]] = {
    "word2vec": partial(_rows, word2vec_text.encode),
    "word2vec-binary": partial(_rows, word2vec_binary.encode),
    "glove": partial(_rows, word2vec_text.encode, has_header=False),
    "fasttext": fasttext_export.chunks,
}


def check_destination(path: Path, *, overwrite: bool) -> None:
    """Refuse a place where writing would fail, or would destroy something unasked."""
    with writing(path):
        exists = path.exists()
    if exists and not _is_vector_file(path):
        raise OutputError(
            f"{path} exists and is not a vector file, so it is never replaced. Choose another name."
        )
    if exists and not overwrite:
        raise OutputError(
            f"{path} already holds vectors. Choose another name, or replace them with "
            "--overwrite (in Python, overwrite=True)."
        )
    check_writable(path)


def _is_vector_file(path: Path) -> bool:
    try:
        head = read_head(path) if path.is_file() else b""
    except InputError:
        return False
    is_fasttext = head.startswith(fasttext_binary.MAGIC)
    return is_fasttext or word2vec_binary.recognises(head) or word2vec_text.recognises(head)


def write_vectors(
    contents: Contents,
    path: Path,
    form: FileFormat,
    progress: Progress,
    *,
    overwrite: bool,
    skip_bad_rows: bool,
) -> None:
    """Write a vector file atomically, compressed if its name says so."""
    check_destination(path, overwrite=overwrite)
    is_kept = _writable(contents, path, skip_bad_rows)
    if form == "glove" and contents.words[int(is_kept.argmax())].startswith("\ufeff"):
        raise OutputError(
            f"{path}: the first word starts with U+FEFF, which would be read as a BOM. "
            "Use --to word2vec."
        )
    with replacing(path) as staged, _create(staged, path.suffix.lower()) as file:
        file.writelines(WRITERS[form](contents, is_kept, progress))


def _create(path: Path, suffix: str) -> BinaryIO:
    if suffix != ".zst":
        compression = suffix[1:] if suffix in COMPRESSED else None
        return xopen(path, "wb", threads=0, format=compression)
    # xopen would leave out Zstandard's checksum, and damage would then go unnoticed.
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    return cast(
        BinaryIO, zstd.open(path, "wb", options={zstd.CompressionParameter.checksum_flag: 1})
    )


def _writable(contents: Contents, path: Path, skip_bad_rows: bool) -> Flags:
    """Mark the words with no ASCII whitespace. Other programs would misread the rest."""
    is_kept = np.ones(len(contents.words), bool)
    is_kept[[row for blank in " \t\n\r\v\f" for row in contents.words.holding(blank)]] = False
    if not is_kept.all():
        first = f"{contents.words[int(is_kept.argmin())]!r:.60}"
        if not (skip_bad_rows and is_kept.any()):
            raise OutputError(
                f"{path}: the word {first} holds whitespace, which ends a word in this format. "
                "Use --to hanvec, or leave out such words with --skip-bad-rows."
            )
        words = counted(int((~is_kept).sum()), "word")
        message = f"{path}: left out {words} with whitespace, such as {first}."
        warnings.warn(message, HanvecWarning, stacklevel=2)
    return is_kept
