"""Everything that a reproduction measures."""

from typing import Any, NamedTuple

from hanvec.errors import UnknownWordError
from hanvec.evaluation.analogy import Answers, answer_questions
from hanvec.evaluation.files import Benchmark
from hanvec.evaluation.similarity import Cosines, measure_pairs
from hanvec.vectors import Vectors
from hanvec.vectors.prototypes import Prototype
from hanvec.workflows.reproduce import paper
from hanvec.workflows.reproduce.paper import System
from hanvec.workflows.reproduce.runs import Run, Runs

NEAREST_WORDS = 6


class Measured(NamedTuple):
    """What is kept of a model, so that only one is open at a time."""

    info: dict[str, Any]
    parameters: int  # in the input rows
    seconds: float | None
    cosines: dict[str, Cosines]  # by benchmark
    answers: Answers
    prototypes: dict[str, Prototype]  # of the paper's characters, by key


class Findings(NamedTuple):
    """The models on the whole corpus, and CBOW and CWE on each sample."""

    megabytes: float
    whole: dict[System, Measured]
    samples: dict[int, dict[System, Measured]]


def gather(runs: Runs, benchmarks: dict[str, Benchmark]) -> Findings:
    """Train what is missing, and measure every model."""
    size = runs.samples.megabytes
    whole = {system: _measure(runs.of(system), benchmarks) for system in paper.SYSTEMS}
    samples = {
        part: {it: _measure(runs.of(it, part), benchmarks) for it in (paper.CBOW, paper.CWE)}
        for part in paper.MEGABYTES
        if part < size
    }
    return Findings(size, whole, samples)


def _measure(run: Run, benchmarks: dict[str, Benchmark]) -> Measured:
    vectors, facts = run.vectors, run.vectors.info()
    return Measured(
        facts,
        (len(vectors) + facts.get("units", 0)) * vectors.dim,
        run.seconds,
        {it: measure_pairs(vectors, benchmarks[it].pairs, "compose") for it in paper.SIMILARITY},
        answer_questions(vectors, benchmarks[paper.ANALOGY].questions, None),
        {it.key: it for each in paper.CHARACTERS for it in _prototypes(vectors, each)},
    )


def _prototypes(vectors: Vectors, character: str) -> list[Prototype]:
    try:
        return vectors.prototypes(character, NEAREST_WORDS) if vectors.contents.has_units else []
    except UnknownWordError:
        return []
