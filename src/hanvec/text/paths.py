"""Finding the files that a user's paths stand for."""

import glob
import os
from pathlib import Path

from hanvec.errors import InputError, OptionError
from hanvec.settings import CHECKPOINT, MANIFEST
from hanvec.text.files import STDIN, format_suffix

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv")
_CLUTTER = ("Thumbs.db", "desktop.ini", "__MACOSX", "__pycache__", CHECKPOINT)

_exists = os.path.exists  # Path.exists raises on a sentence, which is too long for a name


def is_named_like_a_file(text: str) -> bool:
    """Tell whether a string ends like the name of a text file."""
    return format_suffix(Path(text)) in (".txt", *JSON_SUFFIXES, *TABLE_SUFFIXES)


def is_path(item: object) -> bool:
    """Tell a path from a sentence."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    return is_named_like_a_file(item) or (bool(item.strip("./\\ ")) and _exists(item))


def find_files(item: object) -> list[Path]:
    """List the files of a path or pattern, in a fixed order."""
    if not isinstance(item, str | os.PathLike):
        raise OptionError(
            f"The corpus mixes paths with {item!r:.60}. Pass only paths, or only text."
        )
    path = Path(item)
    if path == STDIN:
        return [path]
    # Windows' shells leave *.txt to the program.
    matches = [path] if _exists(item) else sorted(map(Path, glob.glob(os.fspath(item))))  # noqa: PTH207
    if not matches:
        may_be_text = isinstance(item, str) and not path.suffix and len(path.parts) == 1
        hint = " To train on a text itself, put it in a list." if may_be_text else ""
        raise InputError(f"{item!s:.200}: there is no such file or folder. Check the path.{hint}")
    if ours := next((it for it in matches if _exists(it / MANIFEST)), None):
        raise InputError(
            f"{ours}: this folder holds a model or a prepared corpus, not text. Only `hanvec "
            "train` takes a prepared corpus, and with no other path. A model goes after --from."
        )
    return [file for match in matches for file in _files_under(match)]


def _files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    try:
        entries = [entry for entry in sorted(path.iterdir()) if _may_hold_text(entry)]
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    return [file for entry in entries for file in _files_under(entry)]


def _may_hold_text(entry: Path) -> bool:
    is_clutter = entry.name.startswith((".", "~$")) or entry.name in _CLUTTER
    is_loop = entry.is_symlink() and entry.parent.resolve().is_relative_to(entry.resolve())
    return not (is_clutter or is_loop or _exists(entry / MANIFEST))
