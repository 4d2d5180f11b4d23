"""Writing a file so that its name never points at half of it."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hanvec.errors import OutputError

PARTIAL_PREFIX = ".hanvec-partial-"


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


def check_writable(destination: Path) -> None:
    """Fail now, and not after the work, if nothing can be made at `destination`."""
    with writing(destination):
        nearest = next(
            path for path in (destination, *destination.absolute().parents) if path.exists()
        )
        folder = nearest.parent if nearest == destination and not nearest.is_dir() else nearest
        if not folder.is_dir():
            raise OutputError(
                f"{destination}: {folder} is a file, not a folder. Choose another place."
            )
        tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def partial_file(folder: Path) -> Iterator[Path]:
    """Yield a path to write and then `commit`. If it is not committed, it is removed."""
    path = folder / f"{PARTIAL_PREFIX}{secrets.token_hex(8)}"
    try:
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


def commit(partial: Path, destination: Path) -> None:
    """Put a finished file on the disk, and then under its name."""
    with partial.open("r+b") as file:
        os.fsync(file.fileno())
    partial.replace(destination)
