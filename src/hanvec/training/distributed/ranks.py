"""The processes of a job, on torch.distributed. Only numbers and JSON pass between them."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import Any

import numpy as np
import torch
from torch import distributed

from hanvec.errors import OptionError, PeerError
from hanvec.training.team import Team

# A process that dies closes its connections, which the others notice at once. So this only has to
# outlast the slowest machine's reading of the corpus.
PATIENCE = timedelta(hours=2)


class Ranks(Team):
    """A group of processes that talk through Gloo."""

    def __init__(self, group: Any) -> None:
        self._group, self.rank, self.size = group, group.rank(), group.size()
        self.neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", "1"))

    def add_up(self, array: np.ndarray) -> None:
        """Replace a contiguous array with the sum of every process's."""
        with _explained():
            distributed.all_reduce(torch.from_numpy(array), group=self._group)

    def copy_first(self, array: np.ndarray) -> None:
        """Replace a contiguous array with the first process's."""
        with _explained():
            distributed.broadcast(torch.from_numpy(array), 0, group=self._group)


@contextmanager
def meeting() -> Iterator[Ranks]:
    """Form a group of every process. One that the program has formed is left as it is."""
    with ExitStack() as cleanup:
        if distributed.is_initialized():
            group = distributed.new_group(backend="gloo", timeout=PATIENCE)
        else:
            try:
                with _explained():
                    distributed.init_process_group("gloo", timeout=PATIENCE)
            except ValueError as error:
                raise OptionError(
                    f"{error}. Start the processes with torchrun or, to train alone, unset RANK."
                ) from error
            group = distributed.group.WORLD
        cleanup.callback(distributed.destroy_process_group, group)
        yield Ranks(group)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise PeerError(
            "Another process of this job has stopped, or cannot be reached. Its messages may say "
            "why. If training had begun, --resume goes on from the last checkpoint."
        ) from error
