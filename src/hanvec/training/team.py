"""The processes that train one model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from hanvec.extras import require


class Team:
    """A process on its own. `distributed.ranks.Ranks` does the same things for several."""

    rank, size = 0, 1
    neighbours = 1  # the processes on this machine, with this one

    def add_up(self, array: np.ndarray) -> None:
        """Replace a contiguous array with the sum of every process's."""

    def copy_first(self, array: np.ndarray) -> None:
        """Replace a contiguous array with the first process's."""

    def first(self, facts: Any) -> Any:
        """Return the plain data that the first process gives."""
        return facts


def is_launched() -> bool:
    """Tell whether torchrun, or its like, started this process as one of several."""
    return "RANK" in os.environ and os.environ.get("WORLD_SIZE", "1") != "1"


@contextmanager
def joined(*, distributed: bool) -> Iterator[Team]:
    """Meet the other processes, if there are to be any."""
    if not distributed:
        yield Team()
        return
    require("torch", "Training on several processes")
    from hanvec.training.distributed.ranks import meeting

    with meeting() as ranks:
        yield ranks
