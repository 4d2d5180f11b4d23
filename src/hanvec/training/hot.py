"""Each thread's own copy of the rows that are written most, for the length of a chunk.

Shared, those rows would pass from core to core at every step. A copy's change d goes back less most
of the part of it that other threads, whose changes sum to D, have made meanwhile:

    row += d - (1 - 1 / threads) * D * clip(d . D / D . D, 0, 1)

So changes at right angles add up, and an error that many threads corrected is not corrected many
times.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from hanvec.arrays import TINY, Counts, Ids
from hanvec.models.table import RowTable
from hanvec.training.jit import Caller, kernel
from hanvec.training.schedule import Schedule
from hanvec.training.simd import Rows, fetch_row, row, splat, total, width

USES_IN_CHUNK = 16  # what makes a row worth copying
USES_BY_THREAD = 20_000  # in a run: a copied row may learn only what one thread teaches it
# With more, copies of words' rows go so stale that analogies suffer. Only the tree's are made.
MOST_THREADS_FOR_WORDS = 4
_AHEAD = 2  # rows between fetching one and using it


class HotRows:
    """The most used rows of a matrix, which has `spare_rows` for copies from `first_copy` on."""

    def __init__(
        self, uses: np.ndarray, first_copy: int, schedule: Schedule, processes: int = 1
    ) -> None:
        """Choose the rows by their `uses` for each token of the corpus."""
        self._threads = threads = schedule.settings.thread_count
        by_thread = uses * (schedule.epochs * schedule.length / (threads * processes))
        is_hot = (uses * schedule.chunk_length >= USES_IN_CHUNK) & (by_thread >= USES_BY_THREAD)
        self._chosen = np.flatnonzero(is_hot & (threads > 1))
        self.first_copy, self.spare_rows = first_copy, self.shift(threads)
        # From each row to the first thread's copy. The last, 0, stands for all the rows after it.
        self._offsets = np.zeros(self._chosen.max(initial=-1) + 2, np.int32)
        self._offsets[self._chosen] = first_copy + np.arange(len(self._chosen)) - self._chosen
        self._lock = threading.Lock()

    def shift(self, thread: int) -> int:
        """Return the distance from the first thread's copies to another's. Each has a backup."""
        return 2 * thread * len(self._chosen)

    def redirect(self, rows: Ids, thread: int, call: Caller) -> None:
        """Point some row numbers at a thread's copies, in place."""
        if self._threads > 1:
            call(_redirect, rows, self._offsets, self.shift(thread))

    def redirected(self, table: RowTable) -> RowTable:
        """Return a table of the first thread's copies. The kernel adds each thread's shift."""
        if self.spare_rows:
            table = table._replace(entries=table.entries.copy())
            table.entries["row"] += self._offsets.take(table.entries["row"], mode="clip")
        return table

    @contextmanager
    def borrowed(self, rows: Rows, thread: int, call: Caller) -> Iterator[None]:
        """Fill a thread's copies, and afterwards give their changes back."""
        if self._threads == 1:
            yield
            return
        start, count = self.first_copy + self.shift(thread), len(self._chosen)
        copies, before = rows[start:][:count], rows[start + count :][:count]
        call(_borrow, rows, self._chosen, copies, before)
        yield
        with self._lock:
            call(_give_back, rows, self._chosen, copies, before, 1 - 1 / self._threads)


@kernel
def _redirect(rows: Ids, offsets: Ids, shift: int) -> None:
    for i in range(len(rows)):
        offset = offsets[np.uint32(min(rows[i], len(offsets) - 1))]
        rows[i] += offset + shift * (offset > 0)


@kernel
def _borrow(rows: Rows, chosen: Counts, copies: Rows, before: Rows) -> None:
    for i in range(len(chosen)):
        fetch_row(rows, chosen[min(i + _AHEAD, len(chosen) - 1)])
        for k in range(width(rows)):
            row(copies, i)[k] = row(before, i)[k] = row(rows, chosen[i])[k]


@kernel
def _give_back(rows: Rows, chosen: Counts, copies: Rows, before: Rows, share: float) -> None:
    for i in range(len(chosen)):
        fetch_row(rows, chosen[min(i + _AHEAD, len(chosen) - 1)])
        shared, own, start = row(rows, chosen[i]), row(copies, i), row(before, i)
        product, square = splat(0), splat(0)
        for k in range(width(rows)):
            product += (own[k] - start[k]) * (shared[k] - start[k])
            square += (shared[k] - start[k]) * (shared[k] - start[k])
        overlap = share * min(max(total(product) / (total(square) + TINY), 0), 1)
        for k in range(width(rows)):
            shared[k] += own[k] - start[k] - overlap * (shared[k] - start[k])
