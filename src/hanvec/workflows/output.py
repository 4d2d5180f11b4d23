"""The folder that a run writes: its checkpoints, resuming from one, and at last its model."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from hanvec import __version__
from hanvec.errors import DivergenceError, InputError, OptionError, OutputError
from hanvec.reporting import Reporter
from hanvec.settings import Saving, flag
from hanvec.storage.checkpoint import has_checkpoint, read_checkpoint, remove_checkpoint
from hanvec.storage.folder import check_destination, claimed, read_manifest
from hanvec.training.checkpoints import Checkpoints
from hanvec.training.team import Team
from hanvec.vectors import Vectors

Identity = dict[str, Any]  # all that decides a run's result, by the name of its option
FREE_TO_CHANGE = ("threads", "device", "memory")
_DIGEST = "sha256:"


def digest(content: object) -> str:
    """Stand for some plain data or arrays in an identity."""

    def of_array(array: np.ndarray) -> str:
        return hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()

    text = json.dumps(content, sort_keys=True, default=of_array)
    return _DIGEST + hashlib.sha256(text.encode()).hexdigest()[:16]


def first_difference(before: Mapping[str, Any], now: Mapping[str, Any], corpus: str) -> str | None:
    """Say how a run was not like this one, as far as both are known. Options come first."""
    for name in sorted(before.keys() & now.keys(), key=list(now).index):
        if name in FREE_TO_CHANGE or (old := before[name]) == (new := now[name]):
            continue
        if name == "corpus":
            return f"another corpus: the text of {corpus} differs, or was read otherwise"
        if name == "hanvec_version":
            return f"hanvec {old}, not {new}"
        if str(old).startswith(_DIGEST) or str(new).startswith(_DIGEST):
            return f"another {flag(name)}"
        if isinstance(old, bool):
            return flag(name if old else f"no_{name}")
        return f"{flag(name)} {old}, not {new}".replace("None", "left out")
    return None


class Output:
    """Only the first process of a team has the folder. The others learn what they need from it."""

    def __init__(self, folder: Path | None, saving: Saving, team: Team, reporter: Reporter) -> None:
        self._folder, self._saving, self._team = folder, saving, team
        self._reporter, self._before, self._overwrite = reporter, Identity(), saving.overwrite
        self.checkpoints = Checkpoints(folder, saving.checkpoint_every)
        if folder and not team.rank:
            self._open(folder)
        self.checkpoints.progress = team.first(self.checkpoints.progress)

    def _open(self, folder: Path) -> None:
        manifest, resume = _manifest(folder), self._saving.resume
        self.checkpoints.facts["replaces"] = manifest.get("arrays")
        if has_checkpoint(folder) and resume:
            facts, _, self.checkpoints.arrays, _ = read_checkpoint(folder)
            self._before, self.checkpoints.progress = facts["run"], facts["progress"]
            self._overwrite |= facts["replaces"] == manifest.get("arrays")
        elif has_checkpoint(folder) and not self._overwrite:
            raise OutputError(
                f"{folder} holds an unfinished run. Go on with it by adding --resume, start anew "
                "with --overwrite, or choose another name."
            )
        elif has_checkpoint(folder):
            self._reporter.say("Starting anew. To go on with the unfinished run, give --resume.")
        elif resume and not manifest:
            self._reporter.say("There is no checkpoint yet, so the run starts from its beginning.")

    def check(self, identity: Identity, corpus: str = "") -> None:
        """Refuse to resume a run that was different."""
        if difference := first_difference(self._before, identity, corpus):
            raise OptionError(
                f"{self._folder}: cannot resume, since the run began with {difference}. Repeat it "
                "as it was, or start anew with --overwrite in place of --resume."
            )

    def begin(self, identity: Identity, corpus: str) -> bool:
        """Take the whole identity. Tell whether its model is still to be made."""
        identity = {name: it for name, it in identity.items() if name not in FREE_TO_CHANGE}
        identity = json.loads(json.dumps({"hanvec_version": __version__} | identity))
        if difference := first_difference(self._team.first(identity), identity, corpus):
            raise OptionError(
                f"The first process has {difference}. Give every process the same text and options."
            )
        self.check(identity, corpus)
        self.checkpoints.facts["run"], self.run = identity, digest(identity)
        is_finished = self._folder and not self._team.rank and self._is_finished(self._folder)
        return not self._team.first(bool(is_finished))

    def _is_finished(self, folder: Path) -> bool:
        history = _manifest(folder).get("history", {})
        if self._saving.resume and history.get("run") == self.run and not self._before:
            self._reporter.say("The run has finished already.")
            return True
        if history.get("run") == self.run and self._before:
            self._overwrite = True  # it stopped between saving the model and tidying up
        elif history and self._saving.resume and not self._overwrite:
            now = self.checkpoints.facts["run"]
            settings = (history.get("continued") or [history])[-1].get("training", {})
            numbers = {name: it for name, it in settings.items() if not isinstance(it, list)}
            cause = first_difference(numbers, {n: now[n] for n in now if n not in _BY_CONTENT}, "")
            raise OutputError(
                f"{folder} holds a finished model, made with {cause or 'another corpus or files'}. "
                "Choose another name, or replace it with --overwrite."
            )
        check_destination(folder, overwrite=self._overwrite)
        return False

    def finish(self, vectors: Vectors) -> None:
        """Save the model, and only then remove the checkpoint."""
        if self._folder and not self._team.rank:
            vectors.save(self._folder, overwrite=self._overwrite)
            remove_checkpoint(self._folder)
            self._reporter.say(f"Saved the model in the folder {self._folder}")


_BY_CONTENT = ("strokes", "components", "pretrained_characters")


def _manifest(folder: Path) -> dict[str, Any]:
    with suppress(InputError):
        return read_manifest(folder)
    return {}


@contextmanager
def opened_output(
    folder: Path | None, saving: Saving, team: Team, reporter: Reporter
) -> Iterator[Output]:
    """Keep other writers out of the folder for a run."""
    if folder is None and saving.resume:
        raise OptionError("resume needs the folder of the run. Give output.")
    if folder is None or team.rank:
        yield Output(folder, saving, team, reporter)
        return
    with claimed(folder, overwrite=saving.overwrite or saving.resume):
        output = Output(folder, saving, team, reporter)
        try:
            yield output
        except DivergenceError:
            if output.checkpoints.progress:  # it could only diverge again
                remove_checkpoint(folder)
            raise
