"""A folder that holds a JSON manifest and one safetensors file.

The manifest names the arrays' file, which is named after its content. So saving writes new
arrays beside the old, and then replaces the manifest in one step: whenever it stops, the folder
holds a whole model. Other files in the folder are left alone.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from safetensors import SafetensorError

from hanvec.errors import InputError, OutputError
from hanvec.settings import MANIFEST
from hanvec.storage.atomic import (
    STAGING_PREFIX,
    check_writable,
    commit,
    staging,
    write_file,
    writing,
)
from hanvec.storage.tensors import Arrays, checksum, map_tensors, write_tensors

FORMAT_VERSION = 3
LOCK, CARD = ".hanvec-lock", "README.md"
CHECKED_AT_ONCE = 2**25  # bytes; a larger matrix is checked when it is first read in full
_ARRAYS = re.compile(r"arrays-[0-9a-f]{16}\.safetensors")
_OF_ARRAYS = re.compile(r"(arrays-[0-9a-f]{16})\.(?:safetensors|index-[0-9a-f]{8}\.faiss)")
_SEAL = b"<!-- Saving the model again renews this card, unless it was edited. %08x -->\n"


def is_model(folder: Path) -> bool:
    """Tell whether a folder holds a model, even a damaged one."""
    with suppress(InputError):
        return bool(_read_manifest(folder))
    return (folder / MANIFEST).exists() and any(map(_is_arrays, folder.iterdir()))


def check_destination(folder: Path, *, overwrite: bool) -> None:
    """Refuse a place where saving would fail, or would destroy something unasked."""
    with writing(folder):
        if folder.is_dir() and is_model(folder):
            if not overwrite:
                raise OutputError(
                    f"{folder} already holds a model. Choose another name, or replace it with "
                    "--overwrite (in Python, overwrite=True)."
                )
        elif folder.exists() and not (folder.is_dir() and all(map(_is_leftover, folder.iterdir()))):
            raise OutputError(
                f"{folder} exists and is not a hanvec model, so it is never replaced. "
                "Choose a new or empty folder."
            )
    check_writable(folder)


def is_litter(path: Path) -> bool:
    """Tell what a killed write, or a file browser, leaves in an otherwise empty folder."""
    return path.name.startswith((STAGING_PREFIX, LOCK, ".DS_Store"))


def _is_leftover(path: Path) -> bool:
    return is_litter(path) or _is_arrays(path)


def _is_arrays(path: Path) -> bool:
    return _ARRAYS.fullmatch(path.name) is not None


def write_folder(
    folder: Path,
    facts: dict[str, Any],
    arrays: Arrays,
    dtypes: dict[str, np.dtype],
    card: str,
    *,
    overwrite: bool,
) -> str:
    """Save plain data, arrays (some as other types) and a card. Return the arrays' file name."""
    from filelock import FileLock

    check_destination(folder, overwrite=overwrite)
    with writing(folder), _made(folder), FileLock(folder / LOCK):
        check_destination(folder, overwrite=overwrite)  # another process may have been first
        for abandoned in folder.glob(f"{STAGING_PREFIX}*/arrays"):
            shutil.rmtree(abandoned.parent, ignore_errors=True)
        with staging(folder) as stage:
            digest = write_tensors(stage / "arrays", arrays, dtypes)
            name = f"arrays-{digest.sha256[:16]}.safetensors"
            manifest = {"format": "hanvec", "format_version": FORMAT_VERSION, "arrays": name}
            manifest |= {"checksums": digest.checksums} | facts
            text = json.dumps(manifest, ensure_ascii=False, indent=1)
            (stage / MANIFEST).write_bytes(f"{text}\n".encode())
            try:
                commit(stage / "arrays", folder / name)
            except PermissionError:  # Windows: the same content is already there, and mapped
                if not (folder / name).exists():
                    raise
            commit(stage / MANIFEST, folder / MANIFEST)
        for path in folder.iterdir():
            if (match := _OF_ARRAYS.fullmatch(path.name)) and not name.startswith(match[1]):
                with suppress(OSError):  # Windows keeps a mapped file; the next save gets it
                    path.unlink()
        _renew_card(folder / CARD, f"{card}\n".encode())
    return name


def _renew_card(path: Path, card: bytes) -> None:
    """Write the card with its checksum, unless the user has written or edited the one there."""

    def sealed(text: bytes) -> bytes:
        return text + _SEAL % crc32(text)

    old = path.read_bytes() if path.is_file() else b""
    if not path.exists() or old == sealed(old[: -len(sealed(b""))]):
        write_file(path, sealed(card))


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """Make a folder if there is none, and remove it again if nothing comes of it."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        if is_new and [path.name for path in folder.iterdir()] in ([], [LOCK]):
            shutil.rmtree(folder, ignore_errors=True)
        raise


def damaged(folder: Path, cause: str) -> InputError:
    """Report a model that cannot be trusted."""
    return InputError(f"{folder}: the model is damaged: {cause}. Copy or train it again.")


class Stored:
    """An open folder: its manifest's `facts`, and its `arrays` mapped read-only from `path`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.facts = folder, _read_manifest(folder)
        version, name = self.facts.get("format_version"), self.facts.get("arrays")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"{folder}: the model has format {version}, and this hanvec reads formats up to "
                f"{FORMAT_VERSION}. Upgrade hanvec."
            )
        if version not in range(1, FORMAT_VERSION + 1) or not (
            isinstance(name, str) and _ARRAYS.fullmatch(name)
        ):
            raise damaged(folder, f"{MANIFEST} lacks its format version or its arrays' name")
        self.path = folder.absolute() / name
        if not self.path.is_file():
            raise damaged(folder, f"{name} is missing")
        try:
            self.arrays = map_tensors(self.path)
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise damaged(folder, f"{name} is cut short or unreadable ({error})") from error
        checksums = (
            self.facts.get("checksums") if version not in (1, 2) else dict.fromkeys(self.arrays)
        )
        if not (isinstance(checksums, dict) and checksums.keys() == self.arrays.keys()):
            raise damaged(folder, f"{name} does not hold the arrays that {MANIFEST} lists")
        self._unchecked: dict[str, int | None] = checksums
        for key, array in self.arrays.items():
            if array.ndim == 1 or array.nbytes <= CHECKED_AT_ONCE:
                self.verify(key)

    def verify(self, *keys: str) -> None:
        """Compare some arrays, or all, with their checksums, once. Formats 1 and 2 have none."""
        for key in keys or self.arrays:
            if (expected := self._unchecked.get(key)) is not None:
                if checksum(self.arrays[key]) != expected:
                    raise damaged(self.folder, f"its array {key!r} has changed since it was saved")
                self._unchecked.pop(key, None)


def _read_manifest(folder: Path) -> dict[str, Any]:
    if not os.path.isfile(folder / MANIFEST):  # noqa: PTH113  # Path's may raise
        raise InputError(
            f"{folder}: this folder is not a model, since it has no {MANIFEST}. "
            "Give a folder that hanvec saved, or a vector file."
        )
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, RecursionError, ValueError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read ({error})") from error
    if not isinstance(manifest, dict) or manifest.get("format") != "hanvec":
        raise damaged(folder, f"{MANIFEST} does not describe a model")
    return manifest
