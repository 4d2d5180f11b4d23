"""GloVe's counts: two words of a sentence, k <= window apart, add 1/k to each other's cell.

Threads sort the pairs of blocks of text into *runs* of distinct cells, which go to disk, and then
merge the runs. Counts are whole numbers of a small unit, so that they add up the same in any
order: the memory limit and the number of threads change nothing in the result.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, NamedTuple

import numpy as np

from hanvec.arrays import Counts, Ids
from hanvec.corpus import BREAK, Corpus
from hanvec.corpus.scratch import append, mapped, scratch_file
from hanvec.corpus.threads import map_in_order
from hanvec.reporting import Meter, Reporter
from hanvec.settings import Counting, Settled
from hanvec.training.jit import compiler, kernel

CELL = np.dtype([("word", np.int32), ("context", np.int32), ("count", np.float32)])

_TALLY = np.dtype([("pair", np.int64), ("units", np.int64)])
_ONE = 720_720 * 16  # units in a count of 1; exact for every distance up to 16
_BYTES_TO_SORT, _BYTES_TO_MERGE = 24, 80  # for each pair or tally, at the peak
_BYTES_IN_TASK = 2**23, 2**28  # fewer threads rather than less; more would hold up Ctrl-C
_RUNS_IN_MERGE = 32


class _Run(NamedTuple):
    """Tallies in order of pair, as a range of a file."""

    file: IO[bytes]
    start: int
    stop: int


@contextmanager
def count_cells(corpus: Corpus, settings: Settled, reporter: Reporter) -> Iterator[np.ndarray]:
    """Yield the cells, mapped from a temporary file.

    A word's cells are together, but words and their contexts are in an order drawn from the seed.
    """
    words = len(corpus.vocabulary.words)
    order = np.random.default_rng([settings.seed, 0, 1]).permutation(words).astype(np.int32)
    least, most = _BYTES_IN_TASK
    limit = Counting(memory=settings.memory).bytes
    threads = min(settings.thread_count, max(limit // least - 2, 1))
    task_bytes = min(limit // (threads + 2), most)  # one task waits, and one is being written
    merge = partial(_merge, tallies=task_bytes // _BYTES_TO_MERGE, threads=threads)

    with scratch_file() as cells:
        with ExitStack() as files:
            file = files.enter_context(scratch_file())
            compiler(reporter)(_list_pairs, corpus.ids, 0, 0, order, 1, np.zeros(0, np.int64))
            compiler(reporter)(_tally_pairs, np.zeros(0, np.int64), 1, np.zeros(0, _TALLY))
            with reporter.meter("Counting", len(corpus.ids)) as meter:
                blocks = _count_blocks(corpus.ids, order, settings, task_bytes, threads, meter)
                runs = [_write_run(file, [tallies]) for tallies in blocks]
            while len(runs) > _RUNS_IN_MERGE:
                old, file = file, files.enter_context(scratch_file())
                groups = (runs[i : i + _RUNS_IN_MERGE] for i in range(0, len(runs), _RUNS_IN_MERGE))
                runs = [_write_run(file, merge(group)) for group in groups]
                old.close()
            for tallies in merge(runs):
                append(cells, _as_cells(tallies, order))
        yield mapped(cells, CELL)


def _count_blocks(
    ids: Ids, order: Ids, settings: Settled, task_bytes: int, threads: int, meter: Meter
) -> Iterator[np.ndarray]:
    ranks, window = np.argsort(order).astype(np.int32), settings.window
    step = max(task_bytes // (_BYTES_TO_SORT * 2 * window), 1)

    def count(start: int) -> np.ndarray:
        stop = min(start + step, len(ids))
        pairs = np.empty((stop - start) * 2 * window, np.int64)
        pairs = pairs[: _list_pairs(ids, start, stop, ranks, window, pairs)]
        pairs.sort()
        tallies = np.empty(len(pairs), _TALLY)
        return tallies[: _tally_pairs(pairs, window, tallies)]

    for done, tallies in enumerate(map_in_order(count, range(0, len(ids), step), threads), 1):
        meter.update(min(done * step, len(ids)))
        yield tallies


@kernel
def _list_pairs(ids: Ids, start: int, stop: int, ranks: Ids, window: int, pairs: Counts) -> int:
    """List the pairs that start in a range, both ways round, each with its distance."""
    length, words = 0, len(ranks)
    for place in range(start, stop):
        for gap in range(min(window, len(ids) - 1 - place) if ids[place] != BREAK else 0):
            if ids[place + 1 + gap] == BREAK:
                break
            first, second = ranks[ids[place]], ranks[ids[place + 1 + gap]]
            pairs[length] = (first * words + second) * window + gap
            pairs[length + 1] = (second * words + first) * window + gap
            length += 2
    return length


@kernel
def _tally_pairs(pairs: Counts, window: int, tallies: np.ndarray) -> int:
    """Add up sorted pairs."""
    length = 0
    for listed in pairs:
        pair, gap = divmod(listed, window)
        if not length or tallies[length - 1].pair != pair:
            tallies[length].pair, tallies[length].units = pair, 0
            length += 1
        tallies[length - 1].units += _ONE // (1 + gap)
    return length


def _write_run(file: IO[bytes], batches: Iterable[np.ndarray]) -> _Run:
    start = file.tell()
    for tallies in batches:
        append(file, tallies)
    return _Run(file, start, file.tell())


def _merge(runs: list[_Run], tallies: int, threads: int) -> Iterator[np.ndarray]:
    """Yield the sum of some runs, in order, reading `tallies` at a time."""
    return map_in_order(_add_up, _read_abreast(runs, tallies), threads)


def _read_abreast(runs: list[_Run], tallies: int) -> Iterator[np.ndarray]:
    """Yield all that the runs hold for one range of pairs after another."""
    while runs := [run for run in runs if run.start < run.stop]:
        heads = []
        for file, start, stop in runs:
            file.seek(start)
            size = min(tallies // len(runs) * _TALLY.itemsize, stop - start)
            heads.append(np.frombuffer(file.read(size), _TALLY))
        last = min(head["pair"][-1] for head in heads)
        heads = [head[: np.searchsorted(head["pair"], last, "right")] for head in heads]
        runs = [
            run._replace(start=run.start + head.nbytes)
            for run, head in zip(runs, heads, strict=True)
        ]
        yield np.concatenate(heads)


def _add_up(tallies: np.ndarray) -> np.ndarray:
    order = np.argsort(tallies["pair"], kind="stable")  # a merge sort, which finds the runs
    pairs = tallies["pair"][order]
    firsts = np.flatnonzero(np.append(True, pairs[1:] != pairs[:-1]))
    totals = np.empty(len(firsts), _TALLY)
    totals["pair"] = pairs[firsts]
    totals["units"] = np.add.reduceat(tallies["units"][order], firsts)
    return totals


def _as_cells(tallies: np.ndarray, order: Ids) -> np.ndarray:
    cells = np.empty(len(tallies), CELL)
    words, contexts = np.divmod(tallies["pair"], len(order))
    cells["word"], cells["context"] = order[words], order[contexts]
    cells["count"] = tallies["units"] / _ONE
    return cells
