"""A folder that holds a JSON manifest and one safetensors file.

The manifest names the arrays' file, which is named after its content. So saving writes new
arrays beside the old, and then replaces the manifest in one step: whenever it stops, the folder
holds a whole model. Other files in the folder are left alone.

A network may add files of its own, which the manifest lists with their checksums. They have
fixed names, so a crash just as they are replaced leaves a model that is reported as damaged.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from safetensors import SafetensorError

from hanvec.errors import HanvecError, InputError, OutputError
from hanvec.settings import CHECKPOINT, MANIFEST, PREPARED
from hanvec.storage import companions
from hanvec.storage.atomic import (
    STAGING_PREFIX,
    check_writable,
    commit,
    flush,
    staging,
    write_file,
    writing,
)
from hanvec.storage.checksums import Guard, block_sums
from hanvec.storage.tensors import Arrays, find_tensors, map_bytes, write_tensors

FORMAT_VERSION = 4
LOCK, CARD = ".hanvec-lock", "README.md"
PATIENCE = 20  # seconds that a save waits for another
CHECKED_AT_ONCE = 2**25  # bytes; a larger matrix is checked as it is read
_ARRAYS = re.compile(r"arrays-[0-9a-f]{16}\.safetensors")
_OF_ARRAYS = re.compile(r"(arrays-[0-9a-f]{16})\..+")  # they, and files that are made from them
_SEAL = b"<!-- Saving the model again renews this card, unless it was edited. %08x -->\n"


def is_model(folder: Path) -> bool:
    """Tell whether a folder holds a model, even a damaged one."""
    with suppress(InputError):
        return bool(read_manifest(folder))
    return (folder / MANIFEST).exists() and any(map(_is_arrays, folder.iterdir()))


def has_checkpoint(folder: Path) -> bool:
    """Tell whether a model's folder holds the checkpoint of an unfinished run."""
    return os.path.isfile(folder / CHECKPOINT / MANIFEST)  # noqa: PTH113  # Path's may raise


def check_destination(
    folder: Path, files: Iterable[str] = (), kind: str = "", *, overwrite: bool
) -> None:
    """Refuse a place where saving would fail, or where it or its `files` would do harm."""
    with writing(folder):
        if has_checkpoint(folder) and (kind == PREPARED or not overwrite):
            raise OutputError(
                f"{folder} holds an unfinished run. Choose another name, or repeat its `hanvec "
                "train` command with --resume to go on, or with --overwrite to start anew."
            )
        if folder.is_dir() and is_model(folder):
            held = "a prepared corpus" if _is_prepared(folder) else "a model"
            if _is_prepared(folder) != (kind == PREPARED):
                raise OutputError(f"{folder} holds {held}, which stays. Choose another name.")
            if not overwrite:
                raise OutputError(
                    f"{folder} already holds {held}. Choose another name, or replace it with "
                    "--overwrite (in Python, overwrite=True)."
                )
        elif folder.exists() and not (folder.is_dir() and all(map(_is_leftover, folder.iterdir()))):
            raise OutputError(
                f"{folder} exists and is not a hanvec model, so it is never replaced. "
                "Choose a new or empty folder."
            )
        companions.check_free(folder, set(files) - _listed_files(folder).keys())
    check_writable(folder)


def _is_prepared(folder: Path) -> bool:
    with suppress(InputError):
        return model_in(folder) == PREPARED
    return False


@contextmanager
def claimed(
    folder: Path, kind: str = "", patience: float = 0, *, overwrite: bool
) -> Iterator[None]:
    """Check a destination, make it, and keep other writers out of it."""
    check_destination(folder, kind=kind, overwrite=overwrite)
    is_new = not folder.exists()
    with locked(folder, patience), _removed_if_unused(folder, is_new=is_new):
        check_destination(folder, kind=kind, overwrite=overwrite)  # another may have been first
        yield


@contextmanager
def locked(folder: Path, patience: float = 0) -> Iterator[None]:
    """Be a folder's only writer, after waiting some seconds at most. A thread may nest this."""
    from filelock import FileLock, Timeout

    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder.resolve() / LOCK, is_singleton=True).acquire(patience)
        except Timeout:
            raise OutputError(
                f"Another run is writing to {folder}. Wait for it, or choose another folder."
            ) from None
    with lock:
        yield


def is_litter(path: Path) -> bool:
    """Tell what a killed write, or a file browser, leaves in an otherwise empty folder."""
    return path.name.startswith((STAGING_PREFIX, LOCK, ".DS_Store"))


def _is_leftover(path: Path) -> bool:
    return is_litter(path) or _is_arrays(path) or path.name == CHECKPOINT


def _is_arrays(path: Path) -> bool:
    return _ARRAYS.fullmatch(path.name) is not None


def write_folder(
    folder: Path,
    facts: dict[str, Any],
    arrays: Arrays,
    dtypes: dict[str, np.dtype],
    card: str,
    write_files: Callable[[Path], None] | None = None,
    *,
    overwrite: bool,
) -> str:
    """Save plain data, arrays (some as other types) and a card. Return the arrays' file name.

    `write_files` is given an empty folder, and what it writes there joins the model.
    """
    kind = facts.get("model", "")
    with writing(folder), claimed(folder, kind, PATIENCE, overwrite=overwrite):
        for abandoned in folder.glob(f"{STAGING_PREFIX}*/arrays"):
            shutil.rmtree(abandoned.parent, ignore_errors=True)
        old_files = _listed_files(folder)
        with staging(folder) as stage:
            files = companions.stage(stage / "files", write_files) if write_files else {}
            check_destination(folder, files, kind, overwrite=overwrite)
            facts = facts | ({"files": files} if files else {})
            write_tensors(stage / "arrays", arrays, dtypes)
            name, sums = _flush_and_sum(stage / "arrays")
            manifest = {"format": "hanvec", "format_version": FORMAT_VERSION, "arrays": name}
            manifest |= facts | {"blocks": sums}
            manifest["checksum"] = manifest_checksum(manifest)
            text = json.dumps(manifest, ensure_ascii=False, indent=1)
            (stage / MANIFEST).write_bytes(f"{text}\n".encode())
            try:
                commit(stage / "arrays", folder / name)
            except PermissionError:  # Windows: the same content is already there, and mapped
                if not (folder / name).exists():
                    raise
            with companions.moved(stage / "files", folder, files, stage / MANIFEST):
                commit(stage / MANIFEST, folder / MANIFEST)
        companions.remove(folder, {it: old_files[it] for it in old_files.keys() - files})
        for path in folder.iterdir():
            if (match := _OF_ARRAYS.fullmatch(path.name)) and not name.startswith(match[1]):
                with suppress(OSError):  # Windows keeps a mapped file; the next save gets it
                    path.unlink()
        _renew_card(folder / CARD, f"{card}\n".encode())
    return name


def _flush_and_sum(path: Path) -> tuple[str, str]:
    """Return the name and the blocks' checksums of an arrays file, while it goes to the disk."""
    with ThreadPoolExecutor(1) as pool, path.open("rb") as file:
        flushed = pool.submit(flush, path)
        name = f"arrays-{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}.safetensors"
        sums = block_sums(map_bytes(path)).tobytes().hex()
    flushed.result()
    return name, sums


def _listed_files(folder: Path) -> dict[str, int]:
    with suppress(InputError, TypeError, ValueError):
        return dict(read_manifest(folder).get("files", {}))
    return {}


def model_in(folder: Path) -> str | None:
    """Name the kind of model in a folder, or return None if hanvec did not save it."""
    is_ours = os.path.isfile(folder / MANIFEST)  # noqa: PTH113  # Path's may raise
    return str(read_manifest(folder).get("model")) if is_ours else None


def manifest_checksum(manifest: dict[str, Any]) -> int:
    """Sum up a manifest's other keys, however its JSON is laid out."""
    others = {key: value for key, value in manifest.items() if key != "checksum"}
    return crc32(json.dumps(others, sort_keys=True).encode())


def _renew_card(path: Path, card: bytes) -> None:
    """Write the card with its checksum, unless the user has written or edited the one there."""

    def sealed(text: bytes) -> bytes:
        return text + _SEAL % crc32(text)

    old = path.read_bytes() if path.is_file() else b""
    if not path.exists() or old == sealed(old[: -len(sealed(b""))]):
        write_file(path, sealed(card))


@contextmanager
def _removed_if_unused(folder: Path, *, is_new: bool) -> Iterator[None]:
    try:
        yield
    except BaseException:
        if is_new and os.listdir(folder) == [LOCK]:  # noqa: PTH208
            shutil.rmtree(folder, ignore_errors=True)
        raise


def damaged(folder: Path, cause: str) -> InputError:
    """Report a model that cannot be trusted."""
    return InputError(f"{folder}: the model is damaged: {cause}. Copy or train it again.")


@contextmanager
def unpacking(folder: Path) -> Iterator[None]:
    """Report facts and arrays that do not make the model that they name."""
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        if isinstance(error, HanvecError):
            raise
        raise damaged(folder, f"a part is missing or wrong ({error})") from error


class Stored(NamedTuple):
    """An open folder."""

    facts: dict[str, Any]  # its manifest
    path: Path  # of its arrays' file
    arrays: Arrays  # mapped read-only
    guard: Guard | None  # formats 1 and 2 have no checksums

    def checked_arrays(self) -> Arrays:
        """Return all the arrays, known to be undamaged."""
        if self.guard:
            for array in self.arrays.values():
                self.guard.check(array)
        return self.arrays


def read_folder(folder: Path) -> Stored:
    """Open a folder, and check all of it but large matrices."""
    facts = read_manifest(folder)
    version, name = facts.get("format_version"), facts.get("arrays")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{folder}: the model has format {version}, and this hanvec reads formats up to "
            f"{FORMAT_VERSION}. Upgrade hanvec."
        )
    if version not in range(1, FORMAT_VERSION + 1) or not (
        isinstance(name, str) and _ARRAYS.fullmatch(name)
    ):
        raise damaged(folder, f"{MANIFEST} lacks its format version or its arrays' name")
    has_sums = version not in (1, 2) or "checksum" in facts
    if has_sums and facts.get("checksum") != manifest_checksum(facts):
        raise damaged(folder, f"{MANIFEST} has changed since it was saved")
    if changed := companions.first_changed(
        folder, _listed_files(folder) if "files" in facts else {}
    ):
        raise damaged(folder, f"{changed} is missing, or has changed since it was saved")
    if not (path := folder.absolute() / name).is_file():
        raise damaged(folder, f"{name} is missing")
    try:
        content = map_bytes(path)
        arrays = find_tensors(path, content)
        sums = np.frombuffer(bytes.fromhex(facts.get("blocks", "")), ">u4")
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise damaged(folder, f"{name} is cut short or unreadable ({error})") from error
    if not has_sums:
        return Stored(facts, path, arrays, None)
    guard = Guard(content, sums, partial(damaged, folder, f"{name} has changed since it was saved"))
    for array in (content[:8], *arrays.values()):  # the first block holds the header
        if array.ndim == 1 or array.nbytes <= CHECKED_AT_ONCE:
            guard.check(array)
    return Stored(facts, path, arrays, guard)


def read_manifest(folder: Path) -> dict[str, Any]:
    """Return a folder's manifest, unchecked."""
    if has_checkpoint(folder) and not (folder / MANIFEST).exists():
        raise InputError(
            f"{folder}: there is no model yet, only the checkpoint of an unfinished run. Repeat "
            "its `hanvec train` command with --resume."
        )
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
