"""What an objective gives the driver."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeAlias

import numpy as np

from hanvec.arrays import in_blocks
from hanvec.storage.tensors import Arrays
from hanvec.training.losses import Tally
from hanvec.training.schedule import Chunk, Schedule

Worker: TypeAlias = Callable[[list[Chunk]], list[Tally]]  # trains in scratch space of its own


class Run:
    """Weights, and a way to train them. They and a count of chunks fix the rest of the run."""

    schedule: Schedule
    total: int  # for the progress bar,
    items = "tokens"  # which counts these
    mapped: np.ndarray = np.zeros(0)  # what it reads from a file, and need not keep in memory
    batch_size = 1  # chunks that a worker takes at once

    def workers(self) -> Sequence[Worker]:
        """Make one for each thread."""
        raise NotImplementedError

    def state(self) -> Arrays:
        """Return views of all that training changes, in a form that suits any threads or device."""
        raise NotImplementedError

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Undo `state`."""
        for name, array in self.state().items():
            for place, block in in_blocks(saved[name]):
                array[place] = block

    def blocks(self, done: int) -> Iterator[Iterable[Chunk]]:
        """Yield the chunks after the first `done`. A block is trained before the next is made."""
        yield islice(self.schedule, done, None)

    def shared_rows(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the inputs and outputs that processes merge, with each row's uses for a token."""
        raise NotImplementedError


def one_by_one(train: Callable[[Chunk], Tally]) -> Worker:
    """Make a worker that takes a batch's chunks in turn."""
    return lambda batch: list(map(train, batch))
