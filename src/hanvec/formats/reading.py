"""Telling a vector file's format by its content, and reading it."""

import re
import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hanvec.errors import InputError
from hanvec.formats import cwe_characters, fasttext_binary, word2vec_binary, word2vec_text
from hanvec.formats.gather import RowFilter, gather
from hanvec.models import fasttext
from hanvec.settings import MANIFEST
from hanvec.text.files import open_bytes
from hanvec.vectors.contents import Contents

HEAD = 2**16  # bytes
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_UNPICKLE = (
    'python -c "import sys, gensim; m = gensim.utils.SaveLoad.load(sys.argv[1]); '
    "getattr(m, 'wv', m).save_word2vec_format(sys.argv[2])\""
)


def read_head(path: Path) -> bytes:
    """Return enough of a file to tell its format."""
    with open_bytes(path) as stream:
        return stream.read(HEAD)


def read_file(
    path: Path,
    encoding: str,
    selection: RowFilter,
    scratch: Path | None,
    progress: Callable[[int], None],
) -> Contents:
    """Read the selected rows into memory or, given a scratch folder, into a mapped file there."""
    head, units = read_head(path), None
    _refuse_other_formats(path, head)
    if head.startswith(fasttext_binary.MAGIC):
        source, units = fasttext_binary.read(path, encoding, scratch)
    elif cwe_characters.recognises(head.decode(encoding, "replace")):
        source = cwe_characters.read(path, encoding)
    elif word2vec_binary.recognises(head):
        source = word2vec_binary.read(path, encoding)
    else:
        source = word2vec_text.read(path, encoding)
    contents = gather(path, source, selection, scratch, progress)
    return replace(contents, model=fasttext.NAME, units=units) if units else contents


def add_characters(words: Contents, path: Path, encoding: str, *, skip_bad_rows: bool) -> Contents:
    """Join the CWE program's character file to the vectors of its word file."""
    check_characters(path, encoding)
    source = cwe_characters.read(path, encoding)
    return cwe_characters.attach(
        words, gather(path, source, RowFilter(skip_bad_rows=skip_bad_rows)), path
    )


def check_characters(path: Path, encoding: str) -> None:
    """Refuse what is not a character file."""
    if not cwe_characters.recognises(read_head(path).decode(encoding, "replace")):
        raise InputError(
            f"{path}: this is not the CWE program's character file in {encoding}, whose rows hold "
            "a character, a tag and values. Give its -output-char file, or use "
            "--fit-characters."
        )


def _refuse_other_formats(path: Path, head: bytes) -> None:
    if _PICKLE.match(head):
        paths = shlex.join([str(path), f"{path}.vec"])
        raise InputError(
            f"{path}: this is a Python pickle, perhaps gensim's, which could run code if opened. "
            f"If you trust it, convert it with:\n{_UNPICKLE} {paths}"
        )
    if head.startswith(b"\x93NUMPY"):
        raise InputError(
            f"{path}: this is a NumPy array, which has no words. Give a word2vec file."
        )
    if path.name.endswith((MANIFEST, ".safetensors")) and (path.parent / MANIFEST).exists():
        raise InputError(f"{path}: this is a part of a model. Give its folder.")
