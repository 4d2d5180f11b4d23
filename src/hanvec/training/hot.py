"""A thread's own copy of the rows that nearly every step writes: the top of the tree.

Shared, they would pass from core to core at each step, and two threads could be slower than one.
Such rows settle within a chunk, so the threads' changes are averaged: their sum would overshoot.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from hanvec.arrays import Floats
from hanvec.training.huffman import Paths

USES_IN_CHUNK = 64  # what makes a node hot


def count_hot_nodes(paths: Paths, steps: np.ndarray) -> int:
    """Count the hot nodes, given each word's steps in a chunk. They are the tree's first rows."""
    uses = np.bincount(paths.turns >> 1, steps.repeat(np.diff(paths.starts)))
    return int(np.count_nonzero(uses >= USES_IN_CHUNK))


@contextmanager
def borrowed(shared: Floats, own: Floats, threads: int) -> Iterator[None]:
    """Copy rows for a chunk, and then give back this thread's share of their change."""
    before = shared.copy()
    own[:] = before
    yield
    own -= before
    own /= threads
    shared += own
