"""Taking a run through its schedule: from any checkpoint, on threads, with other processes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np

from hanvec.reporting import Reporter
from hanvec.training.checkpoints import Checkpoints
from hanvec.training.crew import Crew
from hanvec.training.distributed.rounds import Rounds
from hanvec.training.jit import compiler
from hanvec.training.progress import Progress
from hanvec.training.run import Run
from hanvec.training.signals import Signals
from hanvec.training.team import Team

WORTH_SAVING = 60.0  # seconds of training; the steps between its end and the model can be long


@dataclass(frozen=True)
class Driver:
    """What a run needs of the job around it. A job may have several runs, each a *stage*."""

    reporter: Reporter
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    team: Team = field(default_factory=Team)
    stage: str = "words"

    @property
    def resumes(self) -> bool:
        """Whether the checkpoint is of this stage, so that earlier ones are not needed."""
        return self.checkpoints.progress.get("stage") == self.stage

    def train(self, run: Run) -> list[float]:
        """Train every chunk that is left, and return each epoch's loss."""
        progress = self._start(run)
        done = round(progress.share * run.total)
        with (
            Signals(defer=self.checkpoints.folder is not None) as signals,
            self.reporter.meter("Training", run.total, run.items, done) as meter,
            Crew(run.workers(), run.batch_size, partial(progress.watch, meter, run.mapped)) as crew,
        ):
            pauses = self._alone if self.team.size == 1 else self._together
            self.checkpoints.restart_timer()
            for _ in pauses(run, crew, progress, signals):
                self._save(run, progress, signals)
            progress.watch(meter, run.mapped)
            losses = progress.losses.finish(finite=all(map(_is_finite, run.state().values())))
            if self._agree(signals, self.checkpoints.age > WORTH_SAVING):
                self._save(run, progress, signals)
        return losses

    def _start(self, run: Run) -> Progress:
        progress, checkpoints = Progress(run.schedule), self.checkpoints
        if self.resumes:
            progress.restore(checkpoints.progress)
            if self.team.rank == 0:
                run.restore(checkpoints.arrays)
            checkpoints.arrays = {}
            self.reporter.say(f"Resuming from the checkpoint, at {progress.share:.1%}.")
        return progress

    def _alone(self, run: Run, crew: Crew, progress: Progress, signals: Signals) -> Iterator[None]:
        """Train, and yield whenever the state should be saved."""

        def is_due() -> bool:
            return bool(signals.received) or self.checkpoints.is_due

        for chunks in map(iter, run.blocks(progress.chunks)):
            for first in chunks:  # so no pause comes between a block's end and what follows it
                if is_due():
                    yield
                crew.train(chain([first], chunks), progress.add, is_due)

    def _together(
        self, run: Run, crew: Crew, progress: Progress, signals: Signals
    ) -> Iterator[None]:
        """Do the same with other processes. A signal to any of them stops them all."""
        rounds, share = Rounds(run, self.team, compiler(self.reporter)), progress.share
        for dealt in rounds.deal(progress.chunks):
            if self._agree(signals, self.checkpoints.is_due):
                rounds.merge_all()
                yield
            rounds.train(dealt, crew, progress)
        rounds.merge_all()
        if tokens := (progress.share - share) * run.total:
            sent = 2 * (self.team.size - 1) * rounds.bytes_merged / tokens  # by a ring's all-reduce
            self.reporter.say(f"Each process sent {sent:,.0f} bytes for each token that it took.")

    def _agree(self, signals: Signals, wish: bool) -> bool:
        """Tell whether any process wishes to save, or has had a signal. That is then passed on."""
        wishes = np.zeros((2, self.team.size), np.int64)
        wishes[:, self.team.rank] = signals.received, wish
        self.team.add_up(wishes)
        signals.received = signals.received or int(wishes[0].max())
        return bool(wishes.any())

    def _save(self, run: Run, progress: Progress, signals: Signals) -> None:
        stopping = self._agree(signals, False)
        facts = progress.to_json() | {"stage": self.stage}
        if not self.team.rank and self.checkpoints.save(facts, run.state()):
            advice = " To go on, repeat the command with --resume." if stopping else ""
            self.reporter.say(f"Saved a checkpoint at {progress.share:.1%}.{advice}")
        self.team.wait()  # a launcher would kill the rest when one stops
        self.checkpoints.restart_timer()
        if stopping:
            signals.obey()


def _is_finite(array: np.ndarray) -> bool:
    # A sum is NaN or infinite if any of its terms is, and needs no second matrix.
    return bool(np.isfinite(array.sum(dtype=np.float64)))
