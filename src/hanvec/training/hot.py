"""A thread's own copy of the rows that nearly every step writes: the top of the tree.

Shared, they would pass from core to core at each step, and two threads could be slower than one.
Each thread corrects the same errors, so their changes are averaged: the sum would overshoot.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from hanvec.arrays import Floats
from hanvec.training.huffman import Paths
from hanvec.training.schedule import Schedule

USES_IN_CHUNK = 64  # what makes a node hot
USES_BY_THREAD = 10_000  # in a run: an averaged node learns only as much as one thread teaches it


def count_hot_nodes(paths: Paths, steps: np.ndarray, schedule: Schedule) -> int:
    """Count the hot nodes, given each word's steps in an epoch. They are the tree's first rows."""
    threads = schedule.settings.thread_count
    uses = paths.uses(steps)
    is_hot = uses * schedule.chunk_length / schedule.length >= USES_IN_CHUNK
    is_hot &= uses * schedule.epochs / threads >= USES_BY_THREAD
    return int(is_hot.sum()) if threads > 1 else 0


@contextmanager
def borrowed(shared: Floats, own: Floats, threads: int) -> Iterator[None]:
    """Copy rows for a chunk, and then give back this thread's share of their change."""
    before = shared.copy()
    own[:] = before
    yield
    own -= before
    own /= threads
    shared += own
