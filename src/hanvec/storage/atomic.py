"""Writing a file so that its name never points at half of it."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hanvec.errors import OutputError

STAGING_PREFIX = ".hanvec-partial-"


@contextmanager
def writing(destination: Path) -> Iterator[None]:
    """Report a failure of the file system as a failure to write `destination`."""
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"{destination}: cannot be written: {error.strerror or error}. "
            "Free some space, or choose another place."
        ) from error


def nearest_folder(destination: Path) -> Path:
    """Return the destination if it is a folder, or else the nearest thing above it that exists."""
    places = destination.absolute().parents
    return destination if destination.is_dir() else next(filter(Path.exists, places), destination)


def check_writable(destination: Path) -> None:
    """Fail now, and not after the work, if nothing can be made at `destination`."""
    if destination == Path("-"):
        raise OutputError("Vectors cannot go to standard output. Give a path.")
    with writing(destination):
        folder = nearest_folder(destination)
        if folder.is_file():
            raise OutputError(
                f"{destination}: {folder} is a file, not a folder. Choose another place."
            )
        with staging(folder):
            pass


def check_file_destination(destination: Path, *, overwrite: bool) -> None:
    """Refuse a file that cannot be written, or may not be replaced."""
    if destination.exists() and not overwrite:
        raise OutputError(
            f"{destination} exists. Choose another name, or replace it with --overwrite."
        )
    check_writable(destination)


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a new folder inside `folder`, for files to `commit`. Then remove it."""
    # Not tempfile's, which retries without end where Windows denies access.
    stage = folder / f"{STAGING_PREFIX}{secrets.token_hex(8)}"
    stage.mkdir()
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def commit(finished: Path, destination: Path) -> None:
    """Put a file's content on the disk, and then its new name."""
    flush(finished)
    finished.replace(destination)
    with suppress(OSError):  # Windows cannot open a folder
        flush(destination.parent, os.O_RDONLY)


@contextmanager
def replacing(destination: Path) -> Iterator[Path]:
    """Yield a path to write to, which then takes the place of `destination`."""
    with writing(destination):
        destination.parent.mkdir(parents=True, exist_ok=True)
        with staging(destination.parent) as stage:
            yield stage / "file"
            commit(stage / "file", destination)


def write_file(destination: Path, content: bytes | memoryview) -> None:
    """Write a file, and any folders above it."""
    with replacing(destination) as path:
        path.write_bytes(content)


def flush(path: Path, mode: int = os.O_RDWR) -> None:
    """Put a file's content on the disk."""
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
