"""Running a schedule's chunks on threads."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeAlias

import numpy as np

from hanvec.reporting import Meter
from hanvec.training.losses import Losses, Tally
from hanvec.training.rows import Weights
from hanvec.training.schedule import Chunk, Schedule

Worker: TypeAlias = Callable[[Chunk], Tally]  # trains a chunk, in scratch space of its own


def run_chunks(
    schedule: Schedule, make_worker: Callable[[int], Worker], weights: Weights, meter: Meter
) -> list[float]:
    """Train every chunk, and return each epoch's loss."""
    chunks, losses = iter(schedule), Losses(schedule.settings)
    lock, stopped, done = threading.Lock(), False, 0

    def take() -> Chunk | None:
        with lock:
            return None if stopped else next(chunks, None)

    def work(train: Worker) -> None:
        nonlocal done
        while chunk := take():
            tally = train(chunk)
            with lock:
                done += chunk.stop - chunk.start
                losses.add(chunk.epoch, tally)

    threads = schedule.settings.thread_count
    with ThreadPoolExecutor(threads) as pool:
        try:
            running = {pool.submit(work, make_worker(thread)) for thread in range(threads)}
            while running:
                finished, running = wait(running, 0.1, FIRST_EXCEPTION)
                for worker in finished:
                    worker.result()
                share = done / (schedule.epochs * schedule.length)
                meter.update(round(share * (meter.total or 0)), losses.recent)
        finally:
            stopped = True
    # A sum is NaN or infinite if any of its terms is, and needs no second matrix.
    total = sum(rows["floats"].sum(dtype=np.float64) for rows in weights)
    return losses.finish(finite=bool(np.isfinite(total)))
