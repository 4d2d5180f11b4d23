"""The folder that a run writes: its checkpoints, resuming from one, and at last its model."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from hanvec import __version__
from hanvec.errors import InputError, OptionError, OutputError
from hanvec.reporting import Reporter
from hanvec.settings import MANIFEST, Saving
from hanvec.storage.checkpoint import read_checkpoint, remove_checkpoint
from hanvec.storage.folder import claimed, has_checkpoint, is_model, read_manifest
from hanvec.training.checkpoints import Checkpoints
from hanvec.training.team import Team
from hanvec.vectors import Vectors
from hanvec.workflows.identity import FREE_TO_CHANGE, Identity, digest, first_difference, is_digest
from hanvec.workflows.load import load


class Output:
    """Only the first process of a team has the folder. The others learn what they need from it.

    Attributes:
        run: The digest that marks a model as this run's, once the run has begun.
    """

    def __init__(
        self,
        folder: Path | None,
        start: Path | None,
        saving: Saving,
        team: Team,
        reporter: Reporter,
    ) -> None:
        self._is_in_place = team.first(
            bool(folder and start and folder.resolve() == start.resolve())
        )
        self._folder, self._saving = None if team.rank else folder, saving
        self._team, self._reporter, self.run = team, reporter, ""
        self._before, self._may_replace = Identity(), saving.overwrite
        self._model = _manifest(self._folder)
        self.checkpoints = Checkpoints(folder, saving.checkpoint_every)
        self.checkpoints.facts["replaces"] = self._model.get("arrays")
        if self._folder and not has_checkpoint(self._folder):
            remove_checkpoint(self._folder)  # any half of one
        elif self._folder and saving.resume:
            self._resume(self._folder)
        self.checkpoints.progress = team.first(self.checkpoints.progress)

    def _resume(self, folder: Path) -> None:
        facts, _, arrays, _ = read_checkpoint(folder)
        is_same_model = facts["replaces"] == self._model.get("arrays")
        if is_same_model or self._model.get("history", {}).get("run") != facts["digest"]:
            self._before, self._may_replace = facts["run"], self._may_replace or is_same_model
            self.checkpoints.progress, self.checkpoints.arrays = facts["progress"], arrays
        else:  # the run stopped between saving its model and tidying up
            remove_checkpoint(folder)

    def check(self, identity: Identity, corpus: str = "") -> None:
        """Refuse to resume a run that was different."""
        if difference := first_difference(self._before, identity, corpus):
            raise OptionError(
                f"{self._folder}: cannot resume, since the run began with {difference}. Repeat it "
                "as it was, or start anew with --overwrite in place of --resume."
            )

    def begin(self, identity: Identity, corpus: str) -> Vectors | None:
        """Take the whole identity, and return the run's model if that is there already."""
        identity = {name: it for name, it in identity.items() if name not in FREE_TO_CHANGE}
        identity = json.loads(json.dumps({"hanvec_version": __version__} | identity))
        if difference := first_difference(self._team.first(identity), identity, corpus):
            raise OptionError(
                f"The first process has {difference}. Give every process the same text and options."
            )
        self.check(identity, corpus)
        # A model that goes on in its own folder is no longer there to compare, once it has.
        self.run = digest(identity | ({"from": "itself"} if self._is_in_place else {}))
        self.checkpoints.facts |= {"run": identity, "digest": self.run}
        is_ours = self._model.get("history", {}).get("run") == self.run
        if self._team.first(self._saving.resume and is_ours and not self._before):
            self._reporter.say("The run has finished already.")
            return self._finished_model()
        if self._folder:
            self._check_replaceable(self._folder, identity)
        return None

    def _check_replaceable(self, folder: Path, identity: Identity) -> None:
        if is_model(folder) and not self._may_replace:
            history = self._model.get("history", {})
            settings = history.get("continued", [history])[-1].get("training", {})
            plain = {name: it for name, it in identity.items() if not is_digest(it)}
            cause = first_difference(settings, plain, "")
            raise OutputError(
                f"{folder} holds a finished model, made {f'with {cause}' if cause else 'otherwise'}"
                ". Choose another name, or replace it with --overwrite."
            )

    def make_way(self) -> None:
        """Remove another run's checkpoint. This comes after every check that could stop the run."""
        if self._before or not self._folder:
            return
        if has_checkpoint(self._folder):
            self._reporter.say("Starting anew, in place of the unfinished run.")
            remove_checkpoint(self._folder)
        elif self._saving.resume:
            self._reporter.say("There is no checkpoint, so the run starts from its beginning.")

    def _finished_model(self) -> Vectors:
        """Open the model. Processes that lack the folder are sent its files."""
        with tempfile.TemporaryDirectory(prefix="hanvec-", ignore_cleanup_errors=True) as copy:
            folder = self._folder or Path(copy)
            names = [MANIFEST, self._team.first(self._model.get("arrays"))]
            for path in map(folder.joinpath, names if self._team.size > 1 else []):
                content = self._team.first_bytes(path.read_bytes() if self._folder else b"")
                if not self._folder:
                    path.write_bytes(content)
            return load(folder)

    def finish(self, vectors: Vectors) -> None:
        """Save the model, and only then remove the checkpoint."""
        if self._folder:
            vectors.save(self._folder, overwrite=True)  # settled at the start, under the lock
            remove_checkpoint(self._folder)
            self._reporter.say(f"Saved the model in the folder {self._folder}")


def _manifest(folder: Path | None) -> dict[str, Any]:
    with suppress(InputError):
        return read_manifest(folder) if folder else {}
    return {}


@contextmanager
def opened_output(
    folder: Path | None, start: Path | None, saving: Saving, team: Team, reporter: Reporter
) -> Iterator[Output]:
    """Keep other writers out of the folder for a run. `start` is that of --from, if any."""
    if folder is None and saving.resume:
        raise OptionError("resume needs the folder of the run. Give output.")
    overwrite = saving.overwrite or saving.resume
    with claimed(folder, overwrite=overwrite) if folder and not team.rank else nullcontext():
        yield Output(folder, start, saving, team, reporter)
