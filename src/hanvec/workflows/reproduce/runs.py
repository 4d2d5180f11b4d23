"""The models of a reproduction, each trained once and kept in its folder."""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hanvec.errors import OutputError
from hanvec.reporting import Reporter
from hanvec.settings import Experiment
from hanvec.storage.atomic import write_file, writing
from hanvec.storage.folder import is_litter, is_model
from hanvec.vectors import Vectors
from hanvec.workflows.identity import first_difference
from hanvec.workflows.load import load
from hanvec.workflows.reproduce import paper
from hanvec.workflows.reproduce.paper import System
from hanvec.workflows.reproduce.samples import Samples
from hanvec.workflows.train import train

RECORD = "reproduction.json"  # the corpus's digest, the settings and each model's time
_WARM_UP = [["人", "人民"]] * 10


class Run(NamedTuple):
    """A finished model."""

    vectors: Vectors
    seconds: float | None


@dataclass
class Runs:
    """A folder of models that share a corpus and settings."""

    folder: Path
    samples: Samples
    experiment: Experiment
    reporter: Reporter

    def __post_init__(self) -> None:
        made_by = asdict(self.experiment) | {"corpus": self.samples.digest()}
        del made_by["threads"]
        # It is first saved with a model, so a run that made none binds the folder to nothing.
        self._record = read_record(self.folder) or {"made_by": made_by, "seconds": {}}
        if cause := first_difference(self._record["made_by"], made_by, "this run"):
            raise OutputError(
                f"{self.folder} holds models made with {cause}. "
                "Run it as before, or choose another folder."
            )

    def of(self, system: System, megabytes: int | None = None) -> Run:
        """Return a system, trained on a sample or on the whole corpus."""
        options = paper.MODELS.get(system.model, {}) | {"model": system.model}
        name = f"{system.model}-{system.objective}"
        if system.clusters:
            name, options = f"{name}-{system.clusters}", options | {"clusters": system.clusters}
        if system.model != "word":
            characters = self._finish("characters", megabytes, "cbow", {"model": "word"})
            options |= {"pretrained_characters": characters, "whole_words": paper.WHOLE_WORDS}
        path = self._finish(name, megabytes, system.objective, options)
        return Run(load(path), self._record["seconds"].get(path.name))

    def _finish(
        self, name: str, megabytes: int | None, objective: str, options: dict[str, Any]
    ) -> Path:
        """Train a model unless it is there, and return its folder."""
        path = self.folder / "models" / (f"{name}-{megabytes}mb" if megabytes else name)
        if path.is_dir() and is_model(path):
            self.reporter.say_once(f"{path.name} is finished.")
            return path
        chosen = {key: value for key, value in asdict(self.experiment).items() if value is not None}
        options = options | paper.OBJECTIVES[objective] | {"objective": objective} | chosen
        # The authors' list alone says which words are whole.
        options |= {"window": paper.WINDOW, "input": "segmented", "detect_names": False}
        self.reporter.say(f"\nTraining {path.name}.")
        warm_up: dict[str, Any] = {
            "pretrained_characters": None,
            "whole_words": None,
            "min_count": 1,
        }
        train(_WARM_UP, quiet=True, **options | warm_up)  # so that no time includes compiling
        with self._text(megabytes, spelled=name == "characters") as text:
            started = time.perf_counter()
            vectors = train(text, quiet=self.reporter.quiet, **options)
        self._record["seconds"][path.name] = round(time.perf_counter() - started, 1)
        write_file(self.folder / RECORD, json.dumps(self._record, indent=1).encode())
        vectors.save(path)
        self.reporter.say_once(f"{path.name} is finished.")
        return path

    @contextmanager
    def _text(self, megabytes: int | None, *, spelled: bool) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="hanvec-") as folder:
            path = Path(folder, "sample.txt")
            with writing(path), path.open("w", encoding="utf-8") as file:
                file.writelines(self.samples.text(megabytes, spelled=spelled))
            yield path


def read_record(folder: Path) -> dict[str, Any] | None:
    """Return the record of an earlier reproduction, or None for a new or empty folder."""
    with writing(folder):
        if not folder.exists() or (folder.is_dir() and all(map(is_litter, folder.iterdir()))):
            return None
    try:
        record = json.loads((folder / RECORD).read_bytes())
        return {part: dict(record[part]) for part in ("made_by", "seconds")}
    except (OSError, ValueError, KeyError, TypeError):
        raise OutputError(
            f"{folder} exists and has no readable {RECORD}, so nothing in it is replaced. Choose "
            "a new or empty folder."
        ) from None
