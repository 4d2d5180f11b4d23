"""Scoring vectors on benchmarks: one model, or several side by side."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, TypeAlias, get_args

from hanvec.datasets import BENCHMARKS
from hanvec.errors import OptionError
from hanvec.evaluation.analogy import AnalogyResult
from hanvec.evaluation.comparison import Marks, Score, compare_marks, mark
from hanvec.evaluation.files import Benchmark, open_benchmark
from hanvec.evaluation.similarity import SimilarityResult, Unseen
from hanvec.settings import Opening, StrPath
from hanvec.settings.options import check_encoding, sort_options
from hanvec.vectors import Vectors
from hanvec.vectors.queries import check_positive
from hanvec.workflows.load import check_exists, open_source
from hanvec.workflows.names import by_name

Result: TypeAlias = SimilarityResult | AnalogyResult
Model: TypeAlias = Vectors | StrPath
Benchmarks: TypeAlias = StrPath | Iterable[StrPath]


def evaluate(
    vectors: Model,
    benchmark: StrPath,
    *,
    unseen: Unseen = "compose",
    top: int | None = None,
    benchmark_encoding: str = "utf-8",
    **options: Any,
) -> Result:
    """Score vectors on a similarity or analogy benchmark.

    Args:
        vectors: Vectors, or a path that `load` takes.
        benchmark: A name, such as "wordsim-240"; or a file of `word word score` rows, or of
            `a b c d` rows under `: section` lines.
        unseen: Compose a pair's unseen word where the model can, or give the pair cosine 0.
        top: Use only this many of the commonest words for analogies. gensim uses 300,000.
        benchmark_encoding: The encoding of a benchmark file.
        **options: As for `load`, such as the `encoding` of a vector file.
    """
    if not isinstance(benchmark, str | PathLike):
        raise OptionError(f"evaluate takes one benchmark's name or path, not {benchmark!r:.60}.")
    (opening,) = sort_options(options, Opening)
    return evaluate_all(vectors, [benchmark], unseen, top, opening, benchmark_encoding)[0]


def evaluate_all(
    vectors: Model,
    benchmarks: Benchmarks,
    unseen: Unseen,
    top: int | None,
    opening: Opening,
    benchmark_encoding: str,
) -> list[Result]:
    """Score vectors on some benchmarks, or on all the named ones."""
    opened = _open([vectors], benchmarks, unseen, top, benchmark_encoding)
    marks = _mark_all(vectors, opened, unseen, top, opening)
    return [each.result(benchmark.name) for benchmark, each in zip(opened, marks, strict=True)]


def compare(
    models: Iterable[Model] | Mapping[str, Model],
    benchmarks: Benchmarks = (),
    *,
    unseen: Unseen = "compose",
    top: int | None = None,
    benchmark_encoding: str = "utf-8",
    **options: Any,
) -> list[Score]:
    """Score models on the same items, and test each one's difference from the first.

    Args:
        models: Vectors or paths, or a dict that names them. Paths are opened one at a time.
        benchmarks: Names or files. By default, all the named benchmarks.
        unseen: As for `evaluate`.
        top: As for `evaluate`.
        benchmark_encoding: As for `evaluate`.
        **options: As for `load`, for every model.
    """
    (opening,) = sort_options(options, Opening)
    named = by_name(models)
    if len(named) < 2:
        raise OptionError("compare needs two models or more. For one, use evaluate.")
    opened = _open(named.values(), benchmarks, unseen, top, benchmark_encoding)
    marks = {name: _mark_all(model, opened, unseen, top, opening) for name, model in named.items()}
    return [
        score
        for index, benchmark in enumerate(opened)
        for score in compare_marks(benchmark.name, {name: marks[name][index] for name in named})
    ]


def _open(
    models: Iterable[Model], benchmarks: Benchmarks, unseen: Unseen, top: int | None, encoding: str
) -> list[Benchmark]:
    """Find every fault that can be found before a model is read, which may take minutes."""
    check_encoding("benchmark_encoding", encoding)
    if unseen not in get_args(Unseen):
        raise OptionError(f"--unseen must be compose or zero, not {unseen!r}.")
    if top is not None:
        check_positive("--top", top)
    for model in models:
        if not isinstance(model, Vectors):
            check_exists(model)
    listed = [benchmarks] if isinstance(benchmarks, str | PathLike) else list(benchmarks)
    return [open_benchmark(each, encoding) for each in listed or BENCHMARKS]


def _mark_all(
    model: Model, benchmarks: list[Benchmark], unseen: Unseen, top: int | None, opening: Opening
) -> list[Marks]:
    vectors = Vectors(open_source(model, opening, quiet=False))
    return [mark(vectors, benchmark, unseen, top) for benchmark in benchmarks]
