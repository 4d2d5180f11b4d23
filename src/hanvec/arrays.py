"""The array types that pass between packages, and ways through a matrix larger than memory."""

import mmap
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats: TypeAlias = NDArray[np.float32]
Rows: TypeAlias = NDArray[np.floating]  # as stored: float32 or float16
Ids: TypeAlias = NDArray[np.int32]
Counts: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

TINY = np.finfo(np.float32).tiny  # so that a vector of zeros has cosine 0, not NaN
VALUES_IN_BLOCK = 2**20
_FEW_VALUES = 2**13


def widen(rows: Rows) -> Floats:
    """Return rows of finite values as float32."""
    if rows.dtype != np.float16:
        return rows.astype(np.float32, copy=False)
    # Five times as fast as NumPy's cast: put the bits in place, then mend the exponent's bias.
    bits = rows.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~0x70000000
    values = bits.view(np.float32)
    values *= 2.0**112
    return values


def lengths_of(rows: Rows) -> Floats:
    """Return the length of a vector, or of each row of a matrix."""
    with np.errstate(over="ignore", invalid="ignore"):
        if rows.size > _FEW_VALUES:
            wide = rows.astype(np.float32, copy=False)
            lengths: Floats = np.sqrt(np.vecdot(wide, wide))
            if ((lengths > 1e-15) & (lengths < 1e15)).all():  # float32 can hold such squares
                return lengths
        exact = rows.astype(np.float64)
        return np.asarray(np.sqrt(np.vecdot(exact, exact)), np.float32)


def unit_length(vectors: Rows) -> Floats:
    """Scale a vector, or each row of a matrix, to length 1."""
    return np.asarray(vectors / np.maximum(lengths_of(vectors), TINY)[..., None], np.float32)


def in_blocks(
    array: np.ndarray, values: int = VALUES_IN_BLOCK
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield an array's rows in blocks, each with its place. A mapped array stays out of memory."""
    step = max(values * len(array) // max(array.size, 1), 1)
    for start in range(0, len(array), step):
        place = slice(start, min(start + step, len(array)))
        yield place, array[place]
        if len(array) > step:
            release(array)


def release(array: np.ndarray) -> None:
    """If an array is mapped from a file, give its pages back. They return when they are read."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    mapping = array.base if isinstance(array, np.memmap) and array.mode == "r" else None
    if mapping is not None and hasattr(mmap, "MADV_DONTNEED"):
        mapping.madvise(mmap.MADV_DONTNEED)


def measure(matrix: Rows, dtype: DTypeLike = np.float32) -> Floats:
    """Return the length of each row of a large matrix, as it would be in some type."""
    lengths = np.empty(len(matrix), np.float32)
    for place, block in in_blocks(matrix):
        lengths[place] = lengths_of(block.astype(dtype, copy=False))
    return lengths
