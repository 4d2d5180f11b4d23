"""What a model gives an objective to train."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from hanvec.arrays import Counts, Floats
from hanvec.models.table import RowTable, end_to_end
from hanvec.storage.tensors import Arrays


class Network(Protocol):
    """What makes frozen rows, and learns from their gradient."""

    def rows(self, units: Counts) -> Floats:
        """Compute some units' rows."""

    def learn(self, gradient: Floats, epoch: int, progress: float) -> None:
        """Take a step, given the gradient of the loss for a token at the rows last computed."""

    def state(self) -> Arrays:
        """Return all that its steps change, as views where it can."""

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Restore the part of `state` that is no view."""


class Frozen(NamedTuple):
    """A second row for each unit, which the kernel reads but does not change."""

    source: Floats | Network  # the rows, or what makes them
    steps: int = 0  # that a network takes
    replaces: bool = False  # the unit's first row, to which it is otherwise added


class Inputs(NamedTuple):
    """What a model gives an objective to train."""

    table: RowTable
    units: int  # the rows after the words'
    given: Mapping[int, Floats]  # for some of those, what to add to their random start
    frozen: Frozen | None = None
    levels: tuple[RowTable, ...] = ()  # in JWE, the tables that predict together
    starts: Floats | None = None  # what to add to the random start of the words' own rows

    @property
    def all_tables(self) -> RowTable:
        """The table, or the levels' end to end."""
        return end_to_end(self.levels) if self.levels else self.table
