"""The checkpoint of an unfinished run: a native folder inside the one that its model will have."""

import shutil
from pathlib import Path
from typing import Any

from hanvec.errors import InputError
from hanvec.settings import CHECKPOINT, MANIFEST
from hanvec.storage.folder import Stored, read_folder, write_folder
from hanvec.storage.tensors import Arrays

_CARD = """\
# An unfinished run

Repeat its `hanvec train` command with `--resume`. Deleting this folder gives the run up."""


def write_checkpoint(output: Path, facts: dict[str, Any], arrays: Arrays) -> None:
    """Replace the checkpoint. Whenever this stops, the old one or the new one is whole."""
    facts = {"model": "checkpoint"} | facts
    write_folder(output / CHECKPOINT, facts, arrays, {}, _CARD, overwrite=True)


def read_checkpoint(output: Path) -> Stored:
    """Open the checkpoint, and check all of it."""
    try:
        stored = read_folder(output / CHECKPOINT)
        stored.checked_arrays()
    except InputError as error:
        raise InputError(f"{error} To start anew, give --overwrite without --resume.") from error
    return stored


def remove_checkpoint(output: Path) -> None:
    """Remove any checkpoint, its manifest first, so that no half of one is ever found."""
    (output / CHECKPOINT / MANIFEST).unlink(missing_ok=True)
    shutil.rmtree(output / CHECKPOINT, ignore_errors=True)
