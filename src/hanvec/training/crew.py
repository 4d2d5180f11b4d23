"""Running chunks on threads."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from itertools import islice
from typing import Self

from hanvec.training.losses import Tally
from hanvec.training.run import Worker
from hanvec.training.schedule import Chunk


class Crew:
    """Gives each worker a thread, and `size` chunks at a time. `watch` is called meanwhile."""

    def __init__(self, workers: Sequence[Worker], size: int, watch: Callable[[], None]) -> None:
        self._workers, self._size, self._watch = workers, size, watch
        self._pool, self._lock = ThreadPoolExecutor(len(workers)), threading.Lock()
        self._dismissed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._dismissed = True
        self._pool.shutdown()

    def train(
        self,
        chunks: Iterator[Chunk],
        count: Callable[[Chunk, Tally], None],
        until: Callable[[], bool] = lambda: False,
    ) -> None:
        """Train at least one batch, and then more `until` told. Each that is taken is finished."""

        def take() -> list[Chunk]:
            with self._lock:
                return [] if self._dismissed else list(islice(chunks, self._size))

        def work(train: Worker) -> None:
            while batch := take():
                tallies = train(batch)
                with self._lock:
                    for chunk, tally in zip(batch, tallies, strict=True):
                        count(chunk, tally)
                if until():
                    break

        running = {self._pool.submit(work, worker) for worker in self._workers}
        while running:
            finished, running = wait(running, 0.1, FIRST_EXCEPTION)
            for worker in finished:
                worker.result()
            self._watch()
