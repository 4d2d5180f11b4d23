"""Running a schedule's chunks on threads."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Floats
from hanvec.corpus import Corpus
from hanvec.models.table import RowTable
from hanvec.reporting import Reporter
from hanvec.settings import Training
from hanvec.training.jit import prepare
from hanvec.training.losses import Losses
from hanvec.training.ring import make_ring
from hanvec.training.sampling import draw_plan, empty_plan, make_sampler
from hanvec.training.schedule import Chunk, Schedule
from hanvec.training.simd import Rows, aligned_rows
from hanvec.training.window import Weights, make_window, train_plan

MARGIN_IN_WINDOWS = 4  # subsampling stretches a window over more of the text
_ROWS_AT_ONCE = 4096


class Fitted(NamedTuple):
    """The trained rows, and each epoch's loss."""

    inputs: Floats
    outputs: Floats
    losses: list[float]


def fit(corpus: Corpus, table: RowTable, settings: Training, reporter: Reporter) -> Fitted:
    """Train a table's rows on a corpus."""
    run = _Run(corpus, table, settings)

    @cache
    def announce() -> None:
        reporter.say("Compiling the kernel for this CPU and dimension. Later runs reuse it.")

    _Worker(run).prepare(announce)
    total = run.schedule.epochs * int(corpus.vocabulary.counts.sum())
    threads = settings.thread_count
    with reporter.meter("Training", total) as meter, ThreadPoolExecutor(threads) as pool:
        try:
            running = {pool.submit(_Worker(run).work) for _ in range(threads)}
            while running:
                finished, running = wait(running, 0.1, FIRST_EXCEPTION)
                for worker in finished:
                    worker.result()
                meter.update(round(total * run.share_done), run.losses.recent)
        finally:
            run.stopped = True
    inputs, outputs = (_unpadded(rows, settings.dim) for rows in run.weights)
    # A sum is NaN or infinite if any of its terms is, and needs no second matrix.
    finite = bool(np.isfinite(inputs.sum(dtype=np.float64) + outputs.sum(dtype=np.float64)))
    return Fitted(inputs, outputs, run.losses.finish(finite=finite))


class _Run:
    """What the threads of one run share."""

    def __init__(self, corpus: Corpus, table: RowTable, settings: Training) -> None:
        self.ids, self.table, self.settings = corpus.ids, table, settings
        self.sampler = make_sampler(corpus.vocabulary.counts, settings.sample)
        self.weights = _initial_weights(table, settings)
        self.schedule = Schedule.of(settings, len(corpus.ids))
        self.window = make_window(settings, len(corpus.vocabulary.words))
        self.losses = Losses(settings)
        self.share_done = 0.0
        self.stopped = False
        self._chunks = iter(self.schedule)
        self._lock = threading.Lock()

    def take(self) -> Chunk | None:
        with self._lock:
            return None if self.stopped else next(self._chunks, None)

    def record(self, chunk: Chunk, loss: float, predictions: int) -> None:
        with self._lock:
            self.share_done += (chunk.stop - chunk.start) / (self.schedule.epochs * len(self.ids))
            self.losses.add(chunk.epoch, loss, predictions)


class _Worker:
    """One thread's scratch space, and its calls to the two kernels."""

    def __init__(self, run: _Run) -> None:
        self._run, settings = run, run.settings
        self._margin = MARGIN_IN_WINDOWS * settings.window
        self._plan = empty_plan(run.schedule.chunk_length + 2 * self._margin, settings.negative)
        self._ring = make_ring(settings.window, settings.dim, self._plan.outputs.shape[1])

    def prepare(self, announce: Callable[[], None]) -> None:
        chunk = next(iter(self._run.schedule))
        prepare(self._draw(chunk), announce)
        prepare(self._train(chunk, 0), announce)

    def work(self) -> None:
        while chunk := self._run.take():
            length = self._draw(chunk)()
            self._run.record(chunk, *self._train(chunk, length)())

    def _draw(self, chunk: Chunk) -> partial[int]:
        run, window, negative = self._run, self._run.settings.window, self._run.settings.negative
        text = run.ids, chunk.start, chunk.stop, self._margin
        return partial(draw_plan, *text, run.sampler, window, negative, chunk.key, self._plan)

    def _train(self, chunk: Chunk, length: int) -> partial[tuple[float, int]]:
        run = self._run
        state = run.table, run.weights, self._ring
        return partial(train_plan, self._plan, length, *state, run.window, chunk.rates)


def _initial_weights(table: RowTable, settings: Training) -> Weights:
    """Start as gensim does: inputs uniform within ±1/dim, and outputs zero."""
    dim, random = settings.dim, np.random.default_rng([settings.seed, 0])
    inputs = aligned_rows(int(table.entries["row"].max()) + 1, dim)
    for start in range(0, len(inputs), _ROWS_AT_ONCE):
        block = inputs["floats"][start : start + _ROWS_AT_ONCE, :dim]
        block[:] = (2 * random.random(block.shape, np.float32) - 1) / dim
    return Weights(inputs, aligned_rows(len(table.starts) - 1, dim))


def _unpadded(rows: Rows, dim: int) -> Floats:
    """Close up the padding in place, so that a table is never in memory twice."""
    padded = rows["floats"]
    tight: Floats = padded.reshape(-1)[: len(rows) * dim].reshape(len(rows), dim)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        tight[start : start + _ROWS_AT_ONCE] = padded[start : start + _ROWS_AT_ONCE, :dim].copy()
    return tight
