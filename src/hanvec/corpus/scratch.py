"""Temporary files, for what grows with the corpus. The system removes them however a run ends."""

import tempfile
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from hanvec.errors import OutputError


def scratch_file() -> IO[bytes]:
    """Open a nameless file. It is unbuffered, so that closing it cannot fail on a full disk."""
    return tempfile.TemporaryFile(prefix="hanvec-", buffering=0)


def append(file: IO[bytes], items: np.ndarray) -> None:
    """Write an array's bytes."""
    try:
        rest = items.view(np.uint8).data
        while rest:
            rest = rest[file.write(rest) :]
    except OSError as error:
        raise OutputError(
            f"{tempfile.gettempdir()}: cannot hold the temporary files: {error.strerror}. Set "
            "TMPDIR to a folder with 4 bytes free for each token, or 100 for GloVe."
        ) from error


def mapped(file: IO[bytes], dtype: DTypeLike) -> np.ndarray:
    """Map a file, read-only, up to the place where writing stopped."""
    length = file.tell() // np.dtype(dtype).itemsize
    return np.asarray(np.memmap(file, dtype, "r", shape=length)) if length else np.zeros(0, dtype)
