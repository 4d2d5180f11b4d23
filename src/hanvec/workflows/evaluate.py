"""Scoring vectors on benchmarks."""

from pathlib import Path
from typing import TypeAlias

from hanvec.evaluation.analogy import AnalogyResult, score_analogies
from hanvec.evaluation.files import read_benchmark
from hanvec.evaluation.similarity import SimilarityResult, score_similarity
from hanvec.settings import StrPath, check_encoding
from hanvec.vectors import Vectors
from hanvec.workflows.load import load

Result: TypeAlias = SimilarityResult | AnalogyResult


def evaluate(vectors: Vectors | StrPath, benchmark: StrPath, *, encoding: str = "utf-8") -> Result:
    """Score vectors on a similarity or analogy file, told apart by their content.

    Args:
        vectors: Vectors, or a path that `load` takes.
        benchmark: A file of `word word score` rows, or of `a b c d` rows under `: section` lines.
        encoding: The encoding of the benchmark.
    """
    check_encoding("encoding", encoding)
    name, pairs, questions = read_benchmark(Path(benchmark), encoding)
    if not isinstance(vectors, Vectors):
        vectors = load(vectors)
    if pairs:
        return score_similarity(vectors, name, pairs)
    return score_analogies(vectors, name, questions)
