"""Running a schedule's chunks on threads."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from typing import TypeAlias

import numpy as np

from hanvec.reporting import Meter
from hanvec.training.losses import Losses, Tally
from hanvec.training.rows import Weights
from hanvec.training.schedule import Chunk, Schedule

Worker: TypeAlias = Callable[[Chunk], Tally]  # trains a chunk, in scratch space of its own
BatchWorker: TypeAlias = Callable[[list[Chunk]], list[Tally]]


def run_chunks(
    schedule: Schedule,
    make_worker: Callable[[int], Worker],
    weights: Weights,
    meter: Meter,
    blocks: Iterable[Iterable[Chunk]] | None = None,
) -> list[float]:
    """Train every chunk, one at a time on each thread, and return each epoch's loss."""
    workers = [partial(_each, make_worker(it)) for it in range(schedule.settings.thread_count)]
    return run_batches(schedule, workers, 1, meter, blocks).finish(finite=are_finite(weights))


def _each(train: Worker, batch: list[Chunk]) -> list[Tally]:
    return list(map(train, batch))


def run_batches(
    schedule: Schedule,
    workers: Sequence[BatchWorker],
    size: int,
    meter: Meter,
    blocks: Iterable[Iterable[Chunk]] | None = None,
) -> Losses:
    """Give each worker a thread, and `size` chunks at a time.

    If the schedule comes in `blocks`, each is finished before the next is asked for.
    """
    losses, lock, stopped, done = Losses(schedule.settings), threading.Lock(), False, 0

    def take(chunks: Iterator[Chunk]) -> list[Chunk]:
        with lock:
            return [] if stopped else list(islice(chunks, size))

    def work(train: BatchWorker, chunks: Iterator[Chunk]) -> None:
        nonlocal done
        while batch := take(chunks):
            tallies = train(batch)
            with lock:
                for chunk, tally in zip(batch, tallies, strict=True):
                    done += chunk.stop - chunk.start
                    losses.add(chunk.epoch, tally)

    with ThreadPoolExecutor(len(workers)) as pool:
        try:
            for chunks in map(iter, blocks or [schedule]):
                running = {pool.submit(work, worker, chunks) for worker in workers}
                while running:
                    finished, running = wait(running, 0.1, FIRST_EXCEPTION)
                    for worker in finished:
                        worker.result()
                    share = done / (schedule.epochs * schedule.length)
                    meter.update(round(share * (meter.total or 0)), losses.recent)
        finally:
            stopped = True
    return losses


def are_finite(weights: Weights) -> bool:
    """Tell whether every value is a number."""
    # A sum is NaN or infinite if any of its terms is, and needs no second matrix.
    total = sum(rows["floats"].sum(dtype=np.float64) for rows in (weights.inputs, weights.outputs))
    return bool(np.isfinite(total))
