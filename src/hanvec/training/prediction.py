"""A run of skip-gram or CBOW, by negative sampling, hierarchical softmax or both."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import numpy as np

from hanvec.corpus import Corpus
from hanvec.models import MODELS
from hanvec.settings import Settled
from hanvec.storage.tensors import Arrays
from hanvec.training import clusters
from hanvec.training.driver import Driver
from hanvec.training.fitted import Fitted
from hanvec.training.frozen import FrozenRows
from hanvec.training.hot import MOST_THREADS_FOR_WORDS, HotRows
from hanvec.training.huffman import huffman_paths, no_paths
from hanvec.training.inputs import Inputs
from hanvec.training.jit import Caller, compiler
from hanvec.training.levels import Level, rows_per_word, train_levels
from hanvec.training.losses import Tally
from hanvec.training.ring import make_ring
from hanvec.training.rows import count_input_rows, initial_weights, input_uses, unpadded
from hanvec.training.run import Run, Worker, one_by_one
from hanvec.training.sampling import (
    NO_PASSING,
    draw_plan,
    empty_plan,
    expected_steps,
    make_sampler,
    most_outputs,
    noise_shares,
)
from hanvec.training.schedule import EMPTY_CHUNK, Chunk, Schedule
from hanvec.training.window import make_window, train_plan

START_LIMIT = 1.0  # gensim's; word2vec's is half of it
# With more rows for a token, outputs take little of the time. So their short cuts, which cost
# them some analogies, are not taken: noise words are not passed on, and threads have no copies.
MANY_ROWS = 32


def fit(corpus: Corpus, inputs: Inputs, settings: Settled, driver: Driver) -> Fitted:
    """Train a table's rows to predict the words of a corpus."""
    run = _Run(corpus, inputs, settings, driver.team.size)
    _Worker(run, 0, compiler(driver.reporter))(EMPTY_CHUNK)
    losses = driver.train(run)
    all_outputs = unpadded(run.weights.outputs[: run.output_count], settings.dim)
    outputs, nodes = np.split(all_outputs, [run.first_node])
    return Fitted(
        run.clusters.most_chosen if run.clusters else inputs.table,
        unpadded(run.weights.inputs[: run.learned_rows], settings.dim),
        losses,
        outputs if settings.negative else None,
        nodes if settings.hs else None,
        uses=run.clusters.row_uses[len(run.table.starts) - 1 :] if run.clusters else None,
    )


class _Run(Run):
    """What the threads of one run share."""

    def __init__(
        self, corpus: Corpus, inputs: Inputs, settings: Settled, processes: int = 1
    ) -> None:
        counts, negative = corpus.vocabulary.counts, settings.negative
        self.ids, self.table, self.settings = corpus.ids, inputs.table, settings
        model = MODELS[settings.model]
        self.mapped = corpus.ids
        self._counts, self.learned_rows = counts, len(counts) + inputs.units
        self.sampler = make_sampler(counts, settings.sample, model.noise_exponent)
        self.first_node = len(counts) if negative else 0
        self.paths = (
            huffman_paths(counts, self.first_node) if settings.hs else no_paths(len(counts))
        )
        steps = expected_steps(counts, self.sampler)
        self._has_many_rows = np.average(np.diff(self.table.starts), weights=steps) > MANY_ROWS
        if self._has_many_rows:
            self.sampler = self.sampler._replace(lag=NO_PASSING)
        depth = np.average(np.diff(self.paths.starts), weights=steps)
        self.mean_outputs = (negative and 1 + negative) + float(depth)
        self.most_outputs = most_outputs(negative, self.paths)
        self.window = make_window(settings, len(counts), self.mean_outputs)
        self.schedule = Schedule.of_windows(settings, len(self.ids), self.mean_outputs)
        if inputs.frozen and inputs.frozen.steps:
            self.schedule = self.schedule.for_blocks(inputs.frozen.steps)
        self.total = self.schedule.epochs * int(counts.sum())
        self.output_count = self.first_node + (len(counts) - 1) * settings.hs
        self._uses = self._count_uses(inputs, steps / len(self.ids))
        input_count = count_input_rows(inputs, settings)
        self.hot_inputs, self.hot_outputs = (
            HotRows(uses, count, self.schedule, processes)
            for uses, count in zip(
                self._copyable_uses(), (input_count, self.output_count), strict=True
            )
        )
        outputs, spare = self.output_count + self.hot_outputs.spare_rows, self.hot_inputs.spare_rows
        self.weights = initial_weights(inputs, outputs, settings, START_LIMIT, spare)
        self.clusters = None
        if kind := model.clusters:
            self.clusters = clusters.make_clusters(inputs, settings, growing=kind == "growing")
        self.levels = [
            (self.hot_inputs.redirected(it), rows_per_word(it, input_count)) for it in inputs.levels
        ]
        self.frozen: FrozenRows | None = None
        if inputs.frozen:
            self.frozen = FrozenRows(inputs, inputs.frozen, self.weights, settings)
            self.table = self.frozen.table
        self.table = self.hot_inputs.redirected(self.table)

    def _count_uses(self, inputs: Inputs, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Count each input's and each output's uses, given each word's steps."""
        outputs = self.paths.uses(steps, self.output_count)
        if negative := self.settings.negative:
            noise = noise_shares(self._counts, MODELS[self.settings.model].noise_exponent)
            outputs[: len(steps)] = steps + negative * steps.sum() * noise
        return input_uses(inputs.all_tables, steps), outputs

    def _copyable_uses(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the uses, with 0 for the rows that threads must share."""
        inputs, outputs = (uses.copy() for uses in self._uses)
        if self.settings.thread_count > MOST_THREADS_FOR_WORDS:
            inputs[:] = outputs[: self.first_node] = 0
        if MODELS[self.settings.model].clusters:  # their rows are chosen anew for each chunk
            inputs[:] = 0
        if self._has_many_rows:
            outputs[: self.first_node] = 0
        return inputs, outputs

    def workers(self) -> list[Worker]:
        threads = range(self.settings.thread_count)
        return [one_by_one(_Worker(self, it, operator.call)) for it in threads]

    def state(self) -> Arrays:
        state = self.weights.state(self.learned_rows, self.output_count, self.settings.dim)
        for part in (self.clusters, self.frozen):
            state |= part.state() if part else {}
        return state

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        super().restore(saved)
        if self.frozen:
            self.frozen.restore(saved)

    def blocks(self, done: int) -> Iterator[Iterable[Chunk]]:
        if self.frozen and self.frozen.network:
            return self.frozen.blocks(self.frozen.network, self.schedule, self.ids, done)
        return super().blocks(done)

    def shared_rows(self) -> list[tuple[np.ndarray, np.ndarray]]:
        inputs, outputs = self._uses
        return [
            (
                self.weights.inputs[: self.learned_rows],
                np.pad(inputs, (0, self.learned_rows - len(inputs))),
            ),
            (self.weights.outputs[: self.output_count], outputs),
        ]


class _Worker:
    """One thread's scratch space, and its calls to the kernels."""

    def __init__(self, run: _Run, thread: int, call: Caller = operator.call) -> None:
        self._run, self._call, settings = run, call, run.settings
        self._plan = empty_plan(run.schedule.room, run.most_outputs)
        new_ring = partial(make_ring, settings.window, settings.dim, run.most_outputs)
        self._ring = new_ring()
        self._levels = tuple(Level(*level, new_ring()) for level in run.levels)
        shift = run.frozen.shift(thread) if run.frozen else 0
        self._weights = run.weights._replace(
            frozen_shift=shift,
            first_copy=run.hot_inputs.first_copy,
            copy_shift=run.hot_inputs.shift(thread),
        )
        self._context = clusters.make_context(settings.window, settings.dim)
        self._thread = thread

    def __call__(self, chunk: Chunk) -> Tally:
        run, call, plan, table = self._run, self._call, self._plan, self._run.table
        text = run.ids, chunk.start, chunk.stop, run.schedule.margin
        rules = run.sampler, run.settings.window, run.settings.negative, run.paths
        length = call(draw_plan, *text, *rules, chunk.key, plan)
        if run.clusters:
            table = clusters.empty_choices(table, plan.words[:length])
            is_early = chunk.rates[0] > (1 - clusters.RESTARTING) * run.settings.lr
            state = run.clusters._replace(restarting=is_early), run.weights, self._context
            call(clusters.choose_prototypes, plan, *state, table)
            plan = plan._replace(words=np.arange(length, dtype=np.int32))
        train, inputs = (train_levels, self._levels) if self._levels else (train_plan, table)
        run.hot_outputs.redirect(plan.outputs[: plan.starts[length]], self._thread, call)
        with (
            run.hot_inputs.borrowed(run.weights.inputs, self._thread, call),
            run.hot_outputs.borrowed(run.weights.outputs, self._thread, call),
        ):
            loss, predictions = call(
                train, plan, length, inputs, self._weights, self._ring, run.window, chunk.rates
            )
        return Tally.of(loss, predictions, run.mean_outputs)
