"""Several models on the same items, each set against the first by a paired bootstrap."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from hanvec.evaluation.analogy import METHODS, Answers, answer_questions
from hanvec.evaluation.bootstrap import UNDEFINED, Estimate, Interval
from hanvec.evaluation.files import Benchmark
from hanvec.evaluation.similarity import Cosines, Unseen, measure_pairs
from hanvec.evaluation.tables import Table, gain_cells, percent
from hanvec.vectors import Vectors

Marks: TypeAlias = Cosines | Answers
Verdict: TypeAlias = Literal["better", "worse", "unclear"]
# A bootstrap over fewer items than this is often sure of a difference that is chance.
FEWEST_ITEMS = 20


@dataclass(frozen=True)
class Score:
    """One model by one measure. The first model, and an undefined score, have no difference.

    Attributes:
        items: The pairs or questions that the measure counts, the same for every model.
        covered: The benchmark's pairs or questions that this model covers.
        difference: This score less the first model's.
        verdict: "unclear" unless the difference's 95% interval lies to one side of 0.
    """

    benchmark: str
    measure: str
    items: int
    model: str
    covered: int
    score: float | None
    interval: Interval | None
    difference: float | None
    difference_interval: Interval | None
    verdict: Verdict | None


def mark(vectors: Vectors, benchmark: Benchmark, unseen: Unseen, top: int | None) -> Marks:
    """Answer each item of a benchmark."""
    if benchmark.pairs:
        return measure_pairs(vectors, benchmark.pairs, unseen)
    return answer_questions(vectors, benchmark.questions, top)


def compare_marks(benchmark: str, marks: dict[str, Marks]) -> Iterator[Score]:
    """Score each model by each measure."""
    shared = np.logical_and.reduce([each.covered for each in marks.values()])
    by_model = {model: _measures(each, shared) for model, each in marks.items()}
    first, baseline = next(iter(by_model.items()))
    for measure, (items, base) in baseline.items():
        for model, measures in by_model.items():
            _, own = measures[measure]
            gain = UNDEFINED if model == first else own.minus(base)
            covered = int(marks[model].covered.sum())
            scores = own.score, own.interval, gain.score, gain.interval, verdict_on(gain)
            yield Score(benchmark, measure, items, model, covered, *scores)


def _measures(marks: Marks, shared: np.ndarray) -> dict[str, tuple[int, Estimate]]:
    count = int(shared.sum())
    if isinstance(marks, Answers):
        return {method: (count, marks.accuracy(method, shared)) for method in METHODS}
    return {
        "all pairs": (len(marks.pairs), marks.spearman()),
        "shared pairs": (count, marks.spearman(shared)),
    }


def verdict_on(gain: Estimate) -> Verdict | None:
    """Say on which side of 0 a difference lies."""
    if (interval := gain.interval) is None:
        return None
    if gain.items < FEWEST_ITEMS or interval[0] <= 0 <= interval[1]:
        return "unclear"
    return "better" if interval[0] > 0 else "worse"


def as_table(scores: list[Score]) -> Table:
    """Lay scores out for people: times 100, with each benchmark and measure named once."""
    rows, last = [], None
    for it in scores:
        group = [it.benchmark, f"{it.measure} ({it.items:,})"]
        figures = [
            percent(it.score),
            *gain_cells(it.difference, it.difference_interval, it.verdict),
        ]
        rows.append([*(["", ""] if group == last else group), it.model, *figures])
        last = group
    header = ["Benchmark", "Measure", "Model", "Score", "Gain", "95% interval", "Verdict"]
    return Table(header, rows)
