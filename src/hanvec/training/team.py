"""The processes that train one model."""

import json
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

    def first_bytes(self, content: bytes) -> bytes:
        """Return the bytes that the first process gives."""
        size = np.array([len(content)])
        self.copy_first(size)
        shared = np.resize(np.frombuffer(content, np.uint8), size)
        self.copy_first(shared)
        return shared.tobytes()

    def first(self, facts: Any) -> Any:
        """Return the plain data that the first process gives."""
        return json.loads(self.first_bytes(json.dumps(facts).encode()))

    def wait(self) -> None:
        """Return once every process has come this far."""
        self.add_up(np.zeros(1))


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
