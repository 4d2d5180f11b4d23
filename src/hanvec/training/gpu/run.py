"""A run on the GPU: the CPU's tables, start and schedule, with many chunks at a time."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from hanvec.corpus import Corpus
from hanvec.models import MODELS
from hanvec.models.table import joined
from hanvec.reporting import Reporter
from hanvec.settings import Settled
from hanvec.training.driver import are_finite, run_batches
from hanvec.training.fitted import Fitted
from hanvec.training.frozen import FrozenRows
from hanvec.training.gpu.blocks import train_plans
from hanvec.training.gpu.crowding import Crowd, Shares, rate_caps
from hanvec.training.gpu.device import count_processors, find_device, memory_explained
from hanvec.training.gpu.layout import Matrices, Plans, Table, Text
from hanvec.training.gpu.plans import draw_plans
from hanvec.training.gpu.tiling import WARPS, choose_shape
from hanvec.training.levels import count_rows
from hanvec.training.losses import Tally
from hanvec.training.prediction import START_LIMIT
from hanvec.training.rows import Inputs, initial_weights, unpadded
from hanvec.training.sampling import expected_steps, make_sampler
from hanvec.training.schedule import EMPTY_CHUNK, Chunk, Schedule
from hanvec.training.window import make_window


def fit(corpus: Corpus, inputs: Inputs, settings: Settled, reporter: Reporter) -> Fitted:
    """Train a table's rows to predict the words of a corpus."""
    with memory_explained():
        run = Run(corpus, inputs, settings, find_device())
        reporter.say("Preparing the GPU's kernels. Later runs with these settings reuse them.")
        run([EMPTY_CHUNK])
    total = run.schedule.epochs * int(corpus.vocabulary.counts.sum())
    with reporter.meter("Training", total) as meter:
        losses = run_batches(run.schedule, [run], run.crowd.programs, meter)
    weights = run.weights
    for rows, trained in zip(weights[:2], run.matrices[:2], strict=True):
        torch.from_numpy(rows["floats"]).copy_(trained)
    means = losses.finish(finite=are_finite(weights))
    learned = weights.inputs[: len(corpus.vocabulary.words) + inputs.units]
    rows, outputs = unpadded(learned, settings.dim), unpadded(weights.outputs, settings.dim)
    return Fitted(inputs.table, rows, means, outputs)


class Run:
    """What a run keeps on the device, and its calls to the kernels."""

    def __init__(
        self, corpus: Corpus, inputs: Inputs, settings: Settled, device: torch.device
    ) -> None:
        counts, self._device = corpus.vocabulary.counts, device
        exponent, self._outputs = MODELS[settings.model].noise_exponent, 1 + settings.negative
        sampler = make_sampler(counts, settings.sample, exponent)
        self.schedule = Schedule.of_windows(settings, len(corpus.ids), self._outputs)
        alone = replace(settings, threads=1)  # each thread would get rows of its own
        self.weights = initial_weights(inputs, len(counts), alone, START_LIMIT)
        table = joined(inputs.levels) if inputs.levels else inputs.table
        if inputs.frozen:
            table = FrozenRows(inputs, inputs.frozen, self.weights, settings.dim).table
        window = make_window(settings, len(counts), self._outputs)
        width = self.weights.inputs["floats"].shape[1]
        self.shape = shape = choose_shape(settings, window, width, len(inputs.levels) or 1)

        steps, noise = expected_steps(counts, sampler), counts**exponent
        self.crowd = Crowd.of(self.schedule, steps.sum(), shape, count_processors(device))
        shares = Shares(steps / steps.sum(), noise / noise.sum())
        input_caps, output_caps = rate_caps(table, shares, self.crowd.programs, shape)
        sizes: np.ndarray = np.ones(len(counts), np.float32)
        if inputs.levels:
            sizes = count_rows(table, len(self.weights.inputs))
        fields = (table.entries[name].copy() for name in ("row", "read", "step"))
        rows = (it["floats"] for it in self.weights[:2])
        self.text = Text(*map(self._upload, [corpus.ids, sampler.keep, sampler.noise]))
        self.table = Table(*map(self._upload, (table.starts, sizes, *fields, input_caps)))
        self.matrices = Matrices(*map(self._upload, [*rows, output_caps]))

        room = self.schedule.room
        self._rooms = room, math.ceil(room / shape.centres) * shape.turns * shape.noise
        lines = (1, room, room, room, self._rooms[1])
        self.plans = Plans(
            *(
                torch.zeros(self.crowd.programs, it, dtype=torch.int32, device=device)
                for it in lines
            )
        )

    def _upload(self, array: np.ndarray) -> torch.Tensor:
        return torch.tensor(array, device=self._device)

    def __call__(self, batch: Sequence[Chunk]) -> list[Tally]:
        """Train some chunks side by side. Each takes the whole batch's fall of the rate."""
        grid, shape = (len(batch),), self.shape.constants()
        chunks = np.array([(it.start, it.stop, it.key) for it in batch], np.uint64).view(np.int64)
        tokens, words = len(self.text.ids), len(self.text.keep)
        ends = batch[0].rates[0], batch[-1].rates[1]
        rates = [self.crowd.warmed(it, self.schedule.settings.lr) for it in ends]
        tallies = torch.empty(len(batch), 2, dtype=torch.float32, device=self._device)
        with torch.cuda.device_of(tallies):
            sizes = tokens, words, self.schedule.margin, *self._rooms
            draw_plans[grid](self.text, self._upload(chunks), self.plans, *sizes, shape)
            arrays = self.plans, self.table, self.matrices, tallies
            train_plans[grid](
                *arrays, *rates, words, *self._rooms, shape, num_warps=WARPS, num_stages=1
            )
        return [Tally.of(loss, count, self._outputs) for loss, count in tallies.tolist()]
