"""Arrays that are slow to make, kept between runs. Losing them costs only time."""

import hashlib
import os
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from hanvec import __version__
from hanvec.datasets import cache_folder
from hanvec.errors import OutputError
from hanvec.storage.atomic import replacing

FOLDER_VARIABLE = "HANVEC_CACHE"


def cached(
    name: str, recipe: object, make: Callable[[], Sequence[np.ndarray]]
) -> Sequence[np.ndarray]:
    """Return what `make` returned when it was last called for the same name and recipe."""
    key = hashlib.sha256(repr((__version__, recipe)).encode()).hexdigest()[:16]
    path = Path(os.environ.get(FOLDER_VARIABLE) or cache_folder(), f"{name}-{key}.npz").expanduser()
    damage = OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile
    with suppress(*damage), path.open("rb") as file:
        return list(np.load(file).values())  # the archive has checksums, and no pickle is read
    arrays = make()
    with suppress(OutputError), replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, *arrays)
    return arrays
