"""A folder that holds a JSON manifest and one safetensors file.

The manifest names the arrays' file, which is named after its content. So saving writes new
arrays beside the old, and then replaces the manifest in one step: whenever it stops, the folder
holds a whole model. Other files in the folder are left alone.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from hanvec.errors import InputError, OutputError
from hanvec.settings import MANIFEST
from hanvec.storage.atomic import STAGING_PREFIX, check_writable, commit, staging, writing

FORMAT_VERSION = 2  # it only adds optional arrays to format 1
LOCK = ".hanvec-lock"
_ARRAYS = re.compile(r"arrays-[0-9a-f]{16}\.safetensors")
_DTYPES = {"F32": "<f4", "I64": "<i8", "I32": "<i4", "U8": "u1", "BOOL": "?"}

Arrays = dict[str, np.ndarray]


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


def write_folder(folder: Path, facts: dict[str, Any], arrays: Arrays, *, overwrite: bool) -> None:
    """Save plain data and arrays."""
    from filelock import FileLock

    check_destination(folder, overwrite=overwrite)
    with writing(folder), _made(folder), FileLock(folder / LOCK):
        check_destination(folder, overwrite=overwrite)  # another process may have been first
        for abandoned in folder.glob(f"{STAGING_PREFIX}*/arrays"):
            shutil.rmtree(abandoned.parent, ignore_errors=True)
        with staging(folder) as stage:
            name = _write_arrays(stage, arrays)
            manifest = {"format": "hanvec", "format_version": FORMAT_VERSION, "arrays": name}
            text = json.dumps(manifest | facts, ensure_ascii=False, indent=1)
            (stage / MANIFEST).write_bytes(f"{text}\n".encode())
            shutil.copymode(stage / MANIFEST, stage / name)  # or only its owner could read it
            try:
                commit(stage / name, folder / name)
            except PermissionError:  # Windows: the same content is already there, and mapped
                if not (folder / name).exists():
                    raise
            commit(stage / MANIFEST, folder / MANIFEST)
        for path in folder.iterdir():
            if _is_arrays(path) and path.name != name:
                with suppress(OSError):  # Windows keeps a mapped file; the next save gets it
                    path.unlink()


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


def _write_arrays(stage: Path, arrays: Arrays) -> str:
    path = stage / "arrays" / "all"  # in a folder that marks the stage as a model's
    path.parent.mkdir()
    try:
        save_file({key: np.ascontiguousarray(array) for key, array in arrays.items()}, path)
    except SafetensorError as error:
        raise OSError(str(error)) from error
    with path.open("rb") as file:
        name = f"arrays-{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}.safetensors"
    path.rename(stage / name)
    return name


def damaged(folder: Path, cause: str) -> InputError:
    """Report a model that cannot be trusted."""
    return InputError(f"{folder}: the model is damaged: {cause}. Copy or train it again.")


def read_folder(folder: Path) -> tuple[dict[str, Any], Arrays]:
    """Return the manifest, and the arrays mapped read-only."""
    manifest = _read_manifest(folder)
    version, name = manifest.get("format_version"), manifest.get("arrays")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{folder}: the model has format {version}, and this hanvec reads formats up to "
            f"{FORMAT_VERSION}. Upgrade hanvec."
        )
    if version not in range(1, FORMAT_VERSION + 1) or not (
        isinstance(name, str) and _ARRAYS.fullmatch(name)
    ):
        raise damaged(folder, f"{MANIFEST} lacks its format version or its arrays' name")
    try:
        return manifest, _map_arrays(folder / name)
    except (OSError, SafetensorError, KeyError) as error:
        raise damaged(folder, f"{name} is missing, cut short or unreadable ({error})") from error


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        raise InputError(
            f"{folder}: this folder is not a model, since it has no {MANIFEST}. "
            "Give a folder that hanvec saved, or a vector file."
        ) from None
    except (OSError, ValueError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read ({error})") from error
    if not isinstance(manifest, dict) or manifest.get("format") != "hanvec":
        raise damaged(folder, f"{MANIFEST} does not describe a model")
    return manifest


def _map_arrays(path: Path) -> Arrays:
    with safe_open(path, "numpy"):  # checks the header against the file's size
        pass
    # The library would copy each array, so they are mapped at the header's offsets.
    content = np.asarray(np.memmap(path, np.uint8, "r"))
    header_end = 8 + int(content[:8].view("<u8")[0])
    header, body = json.loads(content[8:header_end].tobytes()), content[header_end:]
    return {
        key: body[slice(*entry["data_offsets"])]
        .view(_DTYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for key, entry in header.items()
        if key != "__metadata__"
    }
