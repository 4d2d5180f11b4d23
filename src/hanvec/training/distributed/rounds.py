"""Sharing a schedule among processes.

The chunks are dealt out in *rounds*. After each, some rows are merged: a common row every time, and
a rarer one every 2, 4, 8… rounds, so that each is used about equally often between its merges.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from hanvec.training.crew import Crew
from hanvec.training.distributed.merging import GAINS, Replica
from hanvec.training.jit import Caller
from hanvec.training.losses import Tally
from hanvec.training.progress import Progress
from hanvec.training.run import Run
from hanvec.training.schedule import Chunk
from hanvec.training.team import Team

CHUNKS_BY_THREAD, FEWEST_ROUNDS = 16, 256  # in a round, unless a run would then have too few
USES_BETWEEN_MERGES = 256  # in one process
FEWEST_MERGES = 16  # of the rarest row, in a run


class Rounds:
    """One process's part in a run."""

    def __init__(self, run: Run, team: Team, compile_: Caller) -> None:
        self._schedule, self._team, self._round, self.bytes_merged = run.schedule, team, 0, 0
        chunks = run.schedule.epochs * run.schedule.chunks_in_epoch
        threads = np.zeros(team.size, np.int64)
        threads[team.rank] = run.schedule.settings.thread_count
        team.add_up(threads)
        each = np.clip(chunks // (FEWEST_ROUNDS * threads.sum()), 1, CHUNKS_BY_THREAD)
        self._owners = np.tile(np.arange(team.size).repeat(threads), each)
        tokens = len(self._owners) * run.schedule.chunk_length / team.size
        longest = max(chunks / len(self._owners) / FEWEST_MERGES, 1)
        self._replicas = []
        for (rows, uses), gain in zip(run.shared_rows(), GAINS, strict=True):
            with np.errstate(divide="ignore"):
                periods = np.clip(USES_BETWEEN_MERGES / (uses * tokens), 1, longest)
            levels = np.log2(periods).astype(np.int64)
            team.copy_first(levels)  # another machine may round otherwise
            due = [np.flatnonzero(levels <= it) for it in range(levels.max() + 1)]
            self._replicas.append((Replica(rows, gain, team, compile_), due))

    def deal(self, done: int) -> Iterator[list[Chunk]]:
        """Yield the rounds that follow the first `done` chunks."""
        chunks = islice(self._schedule, done, None)
        while dealt := list(islice(chunks, len(self._owners))):
            yield dealt

    def train(self, dealt: list[Chunk], crew: Crew, progress: Progress) -> None:
        """Train this process's share of a round, count everyone's, and merge what is due."""
        places = {chunk: place for place, chunk in enumerate(dealt)}
        tallies = np.zeros((len(dealt), len(Tally._fields)))
        own = (it for it in dealt if self._owners[places[it]] == self._team.rank)
        crew.train(own, lambda chunk, tally: tallies.__setitem__(places[chunk], tally))
        self._team.add_up(tallies)
        for chunk, tally in zip(dealt, tallies.tolist(), strict=True):
            progress.add(chunk, Tally(*tally))
        self._round += 1
        self._merge((self._round & -self._round).bit_length() - 1)

    def merge_all(self) -> None:
        """Make the copies equal."""
        self._round = 0
        self._merge(max(len(due) for _, due in self._replicas))

    def _merge(self, level: int) -> None:
        for replica, due in self._replicas:
            self.bytes_merged += replica.merge(due[min(level, len(due) - 1)])
