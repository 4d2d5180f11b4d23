"""Word analogy by 3CosAdd: is d the word nearest to b - a + c, leaving out a, b and c?"""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from hanvec.arrays import Flags
from hanvec.evaluation.files import Question
from hanvec.vectors import Vectors
from hanvec.vectors.vectors import unit_length

COSINES_IN_BATCH = 2**25  # 128 MB


@dataclass(frozen=True)
class AnalogyResult:
    """Accuracy, from 0 to 1, on the covered questions: those with all four words in the vocabulary.

    Attributes:
        accuracy: None if no question is covered.
        sections: The accuracy in each section that has covered questions.
        missing: The words outside the vocabulary.
    """

    kind: str = field(default="analogy", init=False)
    benchmark: str
    accuracy: float | None
    questions: int
    covered: int
    sections: dict[str, float]
    missing: list[str]


def score_analogies(vectors: Vectors, name: str, questions: list[Question]) -> AnalogyResult:
    """Answer the covered questions from the whole vocabulary."""
    rows = {word: vectors.index(word) for question in questions for word in question.words}
    covered = [each for each in questions if all(rows[word] is not None for word in each.words)]
    ids = np.array([[rows[word] for word in each.words] for each in covered], np.int64)
    correct = _answer(vectors, ids)
    by_section = defaultdict(list)
    for question, is_correct in zip(covered, correct, strict=True):
        by_section[question.section].append(is_correct)
    return AnalogyResult(
        benchmark=name,
        accuracy=float(correct.mean()) if covered else None,
        questions=len(questions),
        covered=len(covered),
        sections={part: float(np.mean(marks)) for part, marks in by_section.items() if part},
        missing=[word for word, row in rows.items() if row is None],
    )


def _answer(vectors: Vectors, ids: np.ndarray) -> Flags:
    correct = np.zeros(len(ids), bool)
    step = COSINES_IN_BATCH // len(vectors) + 1
    for start in range(0, len(ids), step):
        batch = ids[start : start + step]
        a, b, c = (unit_length(vectors.matrix[batch[:, column]]) for column in range(3))
        cosines = vectors.cosines(b - a + c)
        np.put_along_axis(cosines, batch[:, :3], -np.inf, axis=1)
        correct[start : start + step] = cosines.argmax(axis=1) == batch[:, 3]
    return correct
