"""The chunks of a run, in order. They depend only on the settings and the corpus's length."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from hanvec.settings import Settled

LONGEST_CHUNK = 2**15  # about 10 ms at the default settings
WORK_IN_CHUNK = 2**30  # multiply-adds, roughly, so that Ctrl-C is prompt at any settings
FEWEST_CHUNKS = 64  # in an epoch, so that a small corpus is shuffled and shared out too
CHUNKS_IN_BLOCK, SHORT_CHUNK = 32, 256  # so that threads end a block together, if it is long
MARGIN_IN_WINDOWS = 4  # subsampling stretches a window over more of the text
LAST_RATE = 1e-4  # as a share of the first


class Chunk(NamedTuple):
    """A range of the corpus in one epoch."""

    epoch: int
    start: int
    stop: int
    key: np.uint64  # of the epoch's random choices
    rates: tuple[float, float]  # at its start and its end


EMPTY_CHUNK = Chunk(0, 0, 0, np.uint64(0), (0.0, 0.0))  # to compile kernels with


@dataclass(frozen=True)
class Schedule:
    """Epochs of shuffled chunks, under a learning rate that falls in a straight line."""

    settings: Settled
    epochs: int
    length: int  # of the corpus, in tokens or in GloVe's cells
    chunk_length: int

    @classmethod
    def of(cls, settings: Settled, tokens: int, length: int, work: int) -> Self:
        """Divide a corpus's `length` items, which take `work` multiply-adds each.

        The number of threads plays no part.
        """
        wanted = min(max(length // FEWEST_CHUNKS, 1024), LONGEST_CHUNK, WORK_IN_CHUNK // work)
        return cls(settings, settings.epochs_for(tokens), length, max(wanted, 1))

    @classmethod
    def of_windows(cls, settings: Settled, tokens: int, outputs: float) -> Self:
        """Divide a corpus for skip-gram or CBOW, given the mean outputs of a step."""
        work = settings.dim * (settings.window + 1) * max(round(outputs), 1)
        return cls.of(settings, tokens, tokens, work)

    @property
    def chunks_in_epoch(self) -> int:
        """Their number, with the short last one."""
        return -(-self.length // self.chunk_length)

    @property
    def margin(self) -> int:
        """The tokens past each edge of a chunk that serve as context."""
        return MARGIN_IN_WINDOWS * self.settings.window

    @property
    def room(self) -> int:
        """The most tokens that a chunk reads."""
        return self.chunk_length + 2 * self.margin

    def for_blocks(self, count: int) -> Self:
        """Shorten the chunks, so that they can make up some blocks."""
        block = self.epochs * self.length // count
        wanted = max(block // CHUNKS_IN_BLOCK, min(block, SHORT_CHUNK), 1)
        return replace(self, chunk_length=min(self.chunk_length, wanted))

    def blocks(self, count: int) -> Iterator[list[Chunk]]:
        """Deal the chunks into some blocks, in order."""
        chunks, total = iter(self), self.epochs * self.chunks_in_epoch
        count = min(count, total)
        for block in range(count):
            yield list(islice(chunks, (block + 1) * total // count - block * total // count))

    def __iter__(self) -> Iterator[Chunk]:
        done = 0
        for epoch in range(self.epochs):
            random = np.random.default_rng([self.settings.seed, 1 + epoch])
            key = random.integers(2**64, dtype=np.uint64)
            for start in random.permutation(range(0, self.length, self.chunk_length)).tolist():
                stop = min(start + self.chunk_length, self.length)
                rates = self._rate(done), self._rate(done + stop - start)
                yield Chunk(epoch, start, stop, key, rates)
                done += stop - start

    def _rate(self, done: int) -> float:
        left = 1 - done / (self.epochs * self.length)
        return self.settings.lr * max(left, LAST_RATE)
