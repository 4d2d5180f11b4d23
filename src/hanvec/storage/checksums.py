"""Noticing damage in a mapped file, by reading no more of it than is about to be used."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from zlib_ng.zlib_ng import crc32  # many times as fast as the standard library's

from hanvec.arrays import in_blocks

BLOCK = 2**18  # bytes; a part of the native format


def block_sums(content: np.ndarray) -> np.ndarray:
    """Return the CRC-32 of each block of some bytes."""
    return np.array([crc32(block.data) for _, block in in_blocks(content, BLOCK)], ">u4")


class Guard:
    """Checks each block of a file once, when an array that lies in it is first read."""

    def __init__(
        self, content: np.ndarray, sums: np.ndarray, fault: Callable[[], Exception]
    ) -> None:
        if len(sums) != -(-len(content) // BLOCK):
            raise fault()
        self._content, self._sums, self._fault = content, sums, fault
        self._address = content.ctypes.data
        self._unchecked = np.ones(len(sums), bool)

    def check(self, array: np.ndarray, rows: ArrayLike | None = None) -> None:
        """Check a contiguous array, or some of its rows. One that is not in the file passes."""
        start = array.__array_interface__["data"][0] - self._address
        if not 0 <= start < len(self._content):
            return
        first, stop = start // BLOCK, -(-(start + array.nbytes) // BLOCK)
        if not self._unchecked[first:stop].any():
            return
        if rows is None:
            self._check_run(first, stop)
            return
        size = array.strides[0]  # of a row, which never exceeds a block
        starts = start + size * np.ravel(rows).astype(np.int64)
        blocks = np.concatenate([starts, starts + size - 1]) // BLOCK
        for block in set(blocks[self._unchecked[blocks]].tolist()):
            self._check_run(block, block + 1)

    def _check_run(self, first: int, stop: int) -> None:
        if (
            block_sums(self._content[first * BLOCK : stop * BLOCK]) != self._sums[first:stop]
        ).any():
            raise self._fault()
        self._unchecked[first:stop] = False
