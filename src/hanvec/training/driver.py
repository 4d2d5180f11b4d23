"""Running a schedule's chunks on threads."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeAlias

import numpy as np

from hanvec.reporting import Meter
from hanvec.training.losses import Losses, Tally
from hanvec.training.rows import Weights
from hanvec.training.schedule import Chunk, Schedule

Worker: TypeAlias = Callable[[Chunk], Tally]  # trains a chunk, in scratch space of its own


def run_chunks(
    schedule: Schedule,
    make_worker: Callable[[int], Worker],
    weights: Weights,
    meter: Meter,
    blocks: Iterable[Iterable[Chunk]] | None = None,
) -> list[float]:
    """Train every chunk, and return each epoch's loss.

    If the schedule comes in `blocks`, each is finished before the next is asked for.
    """
    losses, lock, stopped, done = Losses(schedule.settings), threading.Lock(), False, 0

    def take(chunks: Iterator[Chunk]) -> Chunk | None:
        with lock:
            return None if stopped else next(chunks, None)

    def work(train: Worker, chunks: Iterator[Chunk]) -> None:
        nonlocal done
        while chunk := take(chunks):
            tally = train(chunk)
            with lock:
                done += chunk.stop - chunk.start
                losses.add(chunk.epoch, tally)

    workers = list(map(make_worker, range(schedule.settings.thread_count)))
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
    # A sum is NaN or infinite if any of its terms is, and needs no second matrix.
    total = sum(rows["floats"].sum(dtype=np.float64) for rows in (weights.inputs, weights.outputs))
    return losses.finish(finite=bool(np.isfinite(total)))
