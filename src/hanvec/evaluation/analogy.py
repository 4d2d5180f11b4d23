"""Word analogy: of all words t but a, b and c, does d alone score best?

3CosAdd    cos(t, b) + cos(t, c) - cos(t, a)
3CosMul    s(t, b) * s(t, c) / (s(t, a) + EPSILON)        s = (1 + cos) / 2
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts, Flags, Floats, Rows, unit_length
from hanvec.evaluation.bootstrap import Estimate, Interval, estimate
from hanvec.evaluation.files import Question
from hanvec.evaluation.lookup import row_of
from hanvec.vectors import Vectors

EPSILON = 1e-6  # gensim's
QUESTIONS_IN_PASS = 4096  # over the vocabulary
QUESTIONS_IN_TILE, CANDIDATES_IN_TILE = 64, 1024  # what fits a core's cache

# In terms of s, which ranks 3CosAdd's candidates as the cosine does.
METHODS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "3CosAdd": lambda a, b, c: b + c - a,
    "3CosMul": lambda a, b, c: b * c / (a + EPSILON),
}


@dataclass(frozen=True)
class Section:
    """The accuracies under one heading; None if none of its questions is covered."""

    accuracy: float | None
    accuracy_cosmul: float | None
    questions: int
    covered: int


@dataclass(frozen=True)
class AnalogyResult:
    """Accuracy, from 0 to 1, on the covered questions: those with all four words in the vocabulary.

    Attributes:
        accuracy: By 3CosAdd. None if no question is covered.
        interval: Its 95% bootstrap interval.
        accuracy_cosmul: By 3CosMul.
        missing: The words outside the vocabulary.
    """

    kind: str = field(default="analogy", init=False)
    benchmark: str
    accuracy: float | None
    interval: Interval | None
    accuracy_cosmul: float | None
    interval_cosmul: Interval | None
    questions: int
    covered: int
    sections: dict[str, Section]
    missing: list[str]


class Answers(NamedTuple):
    """One model's answers to a list of questions."""

    questions: list[Question]
    correct: dict[str, Flags]  # by method
    covered: Flags
    missing: list[str]

    def accuracy(self, method: str, chosen: Flags) -> Estimate:
        """Score some questions.

        Benchmarks ask for one pair c : d after many pairs a : b, and those questions mostly stand
        or fall together. So the bootstrap draws them together.
        """
        numbers: dict[tuple[str, ...], int] = {}
        asked = (self.questions[index].words[2:] for index in np.flatnonzero(chosen))
        groups = np.array([numbers.setdefault(pair, len(numbers)) for pair in asked], np.int64)
        right, sizes = np.bincount(groups, self.correct[method][chosen]), np.bincount(groups)
        return estimate(lambda drawn: right[drawn].sum(1) / sizes[drawn].sum(1), len(sizes))

    def result(self, name: str) -> AnalogyResult:
        """Score the covered questions, in all and by section."""
        add, mul = (self.accuracy(method, self.covered) for method in METHODS)
        members: dict[str, list[int]] = {}
        for index, question in enumerate(self.questions):
            members.setdefault(question.section, []).append(index)
        return AnalogyResult(
            benchmark=name,
            accuracy=add.score,
            interval=add.interval,
            accuracy_cosmul=mul.score,
            interval_cosmul=mul.interval,
            questions=len(self.questions),
            covered=int(self.covered.sum()),
            sections={title: self._section(rows) for title, rows in members.items() if title},
            missing=self.missing,
        )

    def _section(self, rows: list[int]) -> Section:
        covered = int(self.covered[rows].sum())
        add, mul = (
            int(c[rows].sum()) / covered if covered else None for c in self.correct.values()
        )
        return Section(add, mul, len(rows), covered)


def answer_questions(vectors: Vectors, questions: list[Question], top: int | None) -> Answers:
    """Answer the covered questions, with the vocabulary cut to its `top` words."""
    matrix = vectors.contents.whole_matrix[:top]
    rows = {word: row_of(vectors, word) for question in questions for word in question.words}
    known = {word: row for word, row in rows.items() if row is not None and row < len(matrix)}
    ids = np.array([[known.get(word, -1) for word in each.words] for each in questions])
    covered = ids.min(axis=1) >= 0
    distinct, places = np.unique(ids[covered], axis=0, return_inverse=True)
    right = np.zeros((len(METHODS), len(distinct)), bool)
    for start in range(0, len(distinct), QUESTIONS_IN_PASS):
        batch = slice(start, start + QUESTIONS_IN_PASS)
        right[:, batch] = _unbeaten(matrix, distinct[batch])
    correct = np.zeros((len(METHODS), len(questions)), bool)
    correct[:, covered] = right[:, places.ravel()]
    missing = [word for word in rows if word not in known]
    return Answers(questions, dict(zip(METHODS, correct, strict=True)), covered, missing)


def _unbeaten(matrix: Rows, ids: Counts) -> Flags:
    """Tell by each method whether no candidate scores as well as d.

    Questions share few words, so only those are multiplied with the candidates. A question drops
    out as soon as it is lost.
    """
    rows, words = np.unique(ids, return_inverse=True)
    words, units = words.reshape(ids.shape), unit_length(matrix[rows])
    with_d = [_shifted(np.vecdot(units[words[:, k]], units[words[:, 3]])) for k in range(3)]
    bars = [method(*with_d) for method in METHODS.values()]
    unbeaten = np.tile((ids[:, :3] != ids[:, 3:]).all(axis=1), (len(METHODS), 1))
    for first in range(0, len(matrix), CANDIDATES_IN_TILE):
        if not len(live := np.flatnonzero(unbeaten.any(axis=0))):
            break
        needed, abc = np.unique(words[live, :3], return_inverse=True)
        s = _shifted(units[needed] @ unit_length(matrix[first : first + CANDIDATES_IN_TILE]).T)
        for start in range(0, len(live), QUESTIONS_IN_TILE):
            tile = slice(start, start + QUESTIONS_IN_TILE)
            asked, (a, b, c) = live[tile], s[abc.reshape(-1, 3)[tile].T]
            own = ids[asked] - first  # a question's own words are no rivals
            question, word = np.nonzero((own >= 0) & (own < s.shape[1]))
            for method, bar, standing in zip(METHODS.values(), bars, unbeaten, strict=True):
                scores = method(a, b, c)
                scores[question, own[question, word]] = -np.inf
                standing[asked] &= scores.max(axis=1) < bar[asked]
    return unbeaten


def _shifted(cosines: Floats) -> Floats:
    cosines += 1
    cosines /= 2
    return cosines
