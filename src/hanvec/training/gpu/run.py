"""A run on the GPU: the CPU's tables, start and schedule, with many chunks at a time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch

from hanvec.corpus import Corpus
from hanvec.models import MODELS
from hanvec.settings import Settled
from hanvec.storage.tensors import Arrays
from hanvec.training.driver import Driver
from hanvec.training.fitted import Fitted
from hanvec.training.frozen import FrozenRows
from hanvec.training.gpu.blocks import train_plans
from hanvec.training.gpu.crowding import Crowd, Shares, rate_caps
from hanvec.training.gpu.device import count_processors, find_device, memory_explained
from hanvec.training.gpu.layout import Matrices, Plans, Table, Text
from hanvec.training.gpu.plans import draw_plans
from hanvec.training.gpu.tiling import WARPS, choose_shape
from hanvec.training.inputs import Inputs
from hanvec.training.levels import rows_per_word
from hanvec.training.losses import Tally
from hanvec.training.prediction import START_LIMIT
from hanvec.training.rows import initial_weights, unpadded
from hanvec.training.run import Run, Worker
from hanvec.training.sampling import expected_steps, make_sampler, noise_shares
from hanvec.training.schedule import EMPTY_CHUNK, Chunk, Schedule
from hanvec.training.window import make_window


def fit(corpus: Corpus, inputs: Inputs, settings: Settled, driver: Driver) -> Fitted:
    """Train a table's rows to predict the words of a corpus."""
    with memory_explained():
        run = GpuRun(corpus, inputs, settings, find_device())
        driver.reporter.say(
            "Preparing the GPU's kernels. Later runs with these settings reuse them."
        )
        run([EMPTY_CHUNK])
    losses = driver.train(run)
    run.download()
    rows = unpadded(run.weights.inputs[: run.learned_rows], settings.dim)
    return Fitted(inputs.table, rows, losses, unpadded(run.weights.outputs, settings.dim))


class GpuRun(Run):
    """What a run keeps on the device, and its calls to the kernels."""

    def __init__(
        self, corpus: Corpus, inputs: Inputs, settings: Settled, device: torch.device
    ) -> None:
        counts, self._device = corpus.vocabulary.counts, device
        exponent, self._outputs = MODELS[settings.model].noise_exponent, 1 + settings.negative
        sampler = make_sampler(counts, settings.sample, exponent)
        self.schedule = Schedule.of_windows(settings, len(corpus.ids), self._outputs)
        self.total = self.schedule.epochs * int(counts.sum())
        self.learned_rows = len(counts) + inputs.units
        alone = replace(settings, threads=1)  # each thread would get rows of its own
        self.weights = initial_weights(inputs, len(counts), alone, START_LIMIT)
        self._frozen = inputs.frozen and FrozenRows(inputs, inputs.frozen, self.weights, alone)
        table = self._frozen.table if self._frozen else inputs.all_tables
        window = make_window(settings, len(counts), self._outputs)
        width = self.weights.inputs["floats"].shape[1]
        self.shape = shape = choose_shape(settings, window, width, len(inputs.levels) or 1)

        steps, noise = expected_steps(counts, sampler), noise_shares(counts, exponent)
        self.crowd = Crowd.of(self.schedule, steps.sum(), shape, count_processors(device))
        self.batch_size = self.crowd.programs
        shares = Shares(steps / steps.sum(), noise)
        input_caps, output_caps = rate_caps(table, shares, self.crowd.programs, shape)
        sizes: np.ndarray = np.ones(len(counts), np.float32)
        if inputs.levels:
            sizes = rows_per_word(table, len(self.weights.inputs))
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

    def download(self) -> None:
        """Copy the rows from the device to `weights`."""
        for rows, trained in zip(self.weights[:2], self.matrices[:2], strict=True):
            torch.from_numpy(rows["floats"]).copy_(trained)

    def workers(self) -> list[Worker]:
        """Launch from one thread."""
        return [self]

    def state(self) -> Arrays:
        """Return the same arrays as the CPU's run, so that either can resume the other's."""
        self.download()
        dim = self.schedule.settings.dim
        state = self.weights.state(self.learned_rows, len(self.weights.outputs), dim)
        return state | (self._frozen.state() if self._frozen else {})

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Undo `state`."""
        super().restore(saved)
        for rows, trained in zip(self.weights[:2], self.matrices[:2], strict=True):
            trained.copy_(torch.from_numpy(rows["floats"]))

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
