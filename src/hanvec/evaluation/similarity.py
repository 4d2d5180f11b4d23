"""Word similarity: how well cosines rank pairs as people do."""

from dataclasses import dataclass, field

import numpy as np

from hanvec.errors import UnknownWordError
from hanvec.evaluation.files import Pair
from hanvec.vectors import Vectors


@dataclass(frozen=True)
class SimilarityResult:
    """Spearman correlations, from -1 to 1; None where too few pairs differ to define one.

    Attributes:
        spearman: On all pairs. Unseen words are composed; failing that, the pair's cosine is 0.
        spearman_covered: On the covered pairs, whose words are both in the vocabulary.
        composed: The unseen words that were composed.
        missing: The unseen words that could not be.
    """

    kind: str = field(default="similarity", init=False)
    benchmark: str
    spearman: float | None
    spearman_covered: float | None
    pairs: int
    covered: int
    composed: list[str]
    missing: list[str]


def score_similarity(vectors: Vectors, name: str, pairs: list[Pair]) -> SimilarityResult:
    """Correlate the pairs' cosines with their scores."""
    composed: list[str] = []
    missing: dict[str, None] = {}
    for word in dict.fromkeys(word for pair in pairs for word in pair[:2]):
        try:
            composed += [word] if vectors.composed_from(word) else []
        except UnknownWordError:
            missing[word] = None
    scores = np.array([pair.score for pair in pairs])
    cosines = np.array(
        [0.0 if a in missing or b in missing else vectors.similarity(a, b) for a, b, _ in pairs]
    )
    covered = np.array([a in vectors and b in vectors for a, b, _ in pairs])
    return SimilarityResult(
        benchmark=name,
        spearman=_spearman(cosines, scores),
        spearman_covered=_spearman(cosines[covered], scores[covered]),
        pairs=len(pairs),
        covered=int(covered.sum()),
        composed=composed,
        missing=list(missing),
    )


def _spearman(first: np.ndarray, second: np.ndarray) -> float | None:
    from scipy.stats import spearmanr

    if min(len(np.unique(first)), len(np.unique(second))) < 2:
        return None
    return float(spearmanr(first, second).statistic)
