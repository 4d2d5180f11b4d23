"""What the GPU's kernels are given: their constants, and their arrays."""

from typing import NamedTuple

import triton.language as tl
from torch import Tensor


class Shape(NamedTuple):
    """What a kernel is compiled for.

    A *block* is `tile` positions in a row. Those within `window` of its edges are context only.
    Its centres are dealt into `turns` steps, and each step draws its own noise words.
    """

    tile: int
    window: int
    turns: int
    noise: int  # the words that the centres of a step share
    negative: int  # what they weigh together, for one prediction
    width: int  # of a row, with its padding
    columns: int  # that are taken at a time
    split: int  # the first column of the units' rows, if they are concatenated
    cbow: bool
    singles: int
    gain: float
    levels: int  # the tables, which lie end to end; only JWE has several

    @property
    def centres(self) -> int:
        """The number in a block."""
        return self.tile - 2 * self.window

    @property
    def load(self) -> float:
        """The mean number of predictions in a step. A mean counts as many as its gain."""
        each = self.gain + self.singles if self.cbow else self.window + 1
        return self.centres / self.turns * each

    def constants(self) -> "Shape":
        """Mark each field as known when compiling."""
        return Shape(*map(tl.constexpr, self))


class Text(NamedTuple):
    """The corpus, and a `Sampler`'s tables for it."""

    ids: Tensor
    keep: Tensor
    noise: Tensor


class Plans(NamedTuple):
    """The random choices for some chunks, a line for each. A position is a token that was kept."""

    lengths: Tensor
    words: Tensor
    sentences: Tensor  # a number that only the positions of one sentence share
    reaches: Tensor  # of the window on each side; 0 in a chunk's margins
    noise: Tensor  # for each step in order


class Table(NamedTuple):
    """A `RowTable`, with an array for each field."""

    starts: Tensor
    sizes: Tensor  # for each word: what it counts for in a mean
    rows: Tensor
    reads: Tensor
    steps: Tensor
    caps: Tensor  # on the rate of the entry's row


class Matrices(NamedTuple):
    """What is learned."""

    inputs: Tensor
    outputs: Tensor
    caps: Tensor  # on each output's rate
