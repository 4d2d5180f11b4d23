"""When a run's state is saved, and with what."""

import math
import time
import warnings
from pathlib import Path
from typing import Any

from hanvec.errors import HanvecWarning, OutputError
from hanvec.storage.checkpoint import write_checkpoint
from hanvec.storage.tensors import Arrays


class Checkpoints:
    """The checkpoints of one job. With no folder, none is kept.

    Attributes:
        facts: What each says about the job, besides its progress.
        progress: That of the one to resume from, if any. It names its stage.
        arrays: Its state, until that is restored.
    """

    def __init__(self, folder: Path | None = None, every: float = math.inf) -> None:
        self.folder, self._every = folder, every if folder else math.inf
        self.facts: dict[str, Any] = {}
        self.progress: dict[str, Any] = {}
        self.arrays: Arrays = {}
        self.restart_timer()

    def restart_timer(self) -> None:
        """Count from now."""
        self._since = time.monotonic()

    @property
    def age(self) -> float:
        """The seconds of training that are not saved."""
        return time.monotonic() - self._since

    @property
    def is_due(self) -> bool:
        """Whether the timer has run out."""
        return self.age >= self._every

    def save(self, progress: dict[str, Any], state: Arrays) -> bool:
        """Try to save. A full disk need not end the run: there may be room by the time it ends."""
        try:
            if self.folder:
                write_checkpoint(self.folder, self.facts | {"progress": progress}, state)
            return bool(self.folder)
        except OutputError as error:
            message = f"No checkpoint was saved, but any earlier one is whole. {error}"
            warnings.warn(message, HanvecWarning, stacklevel=2)
            return False
