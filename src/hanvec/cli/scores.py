"""What the commands that score models print."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from hanvec.cli.output import Form, aligned, first_words, plain, print_json
from hanvec.evaluation.analogy import AnalogyResult
from hanvec.evaluation.bootstrap import Interval
from hanvec.evaluation.comparison import Score, as_table
from hanvec.evaluation.similarity import SimilarityResult
from hanvec.evaluation.tables import Table, percent, span

_POLICIES = {"compose": "unseen words composed", "zero": "cosine 0 for unseen words"}


def show_results(results: list[SimilarityResult | AnalogyResult], *, as_json: bool) -> None:
    """Print benchmark scores, times 100 as papers give them."""
    if as_json:
        return print_json([asdict(result) for result in results])
    for result in results:
        print(plain(result.benchmark))
        if isinstance(result, SimilarityResult):
            _show_similarity(result)
        else:
            _show_analogies(result)
        _show_words("missing", result.missing)
    return None


def _show_similarity(result: SimilarityResult) -> None:
    every = f"Spearman on all {result.pairs:,} pairs, {_POLICIES[result.unseen]}"
    _show_score(result.spearman, result.interval, every)
    covered = f"on the {result.covered:,} covered pairs"
    _show_score(result.spearman_covered, result.interval_covered, covered)
    _show_words("composed", result.composed)


def _show_analogies(result: AnalogyResult) -> None:
    covered = f"{result.covered:,} covered questions of {result.questions:,}"
    _show_score(result.accuracy, result.interval, f"3CosAdd accuracy on the {covered}")
    _show_score(result.accuracy_cosmul, result.interval_cosmul, "3CosMul")
    for title, part in result.sections.items():
        scores = f"{percent(part.accuracy):>5}  in {plain(title)}"
        other = f"{part.covered:,} of {part.questions:,}; 3CosMul {percent(part.accuracy_cosmul)}"
        print(f"  {scores} ({other})")


def _show_score(score: float | None, interval: Interval | None, label: str) -> None:
    print(f"  {percent(score):>5}  {label}" + (f" (95%: {span(interval)})" if interval else ""))


def _show_words(label: str, words: list[str]) -> None:
    if words:
        print(f"  {len(words):5}  {label}: {first_words(words)}")


def show_comparison(scores: list[Score], form: Form) -> None:
    """Print a comparison: for people times 100, and for programs unscaled."""
    if form == "json":
        return print_json(list(map(asdict, scores)))
    table = flat(scores) if form == "csv" else as_table(scores)
    return show_table(table, form, right=["Score", "Gain"])


def show_table(table: Table, form: Form, right: Sequence[str] = ()) -> None:
    """Print a table, in which the columns titled as in `right` hold numbers."""
    header, rows = table
    rows = [[plain(it) if isinstance(it, str) else it for it in row] for row in rows]
    if form == "table":
        print(aligned([header, *rows], [it in right for it in header]))
    else:
        print(Table(header, rows).csv() if form == "csv" else Table(header, rows).markdown())


def flat(scores: Sequence[Any]) -> Table:
    """Give each of a dataclass's figures a column, and each end of an interval."""
    header, columns = [], []
    for name in vars(scores[0]):
        values = [getattr(score, name) for score in scores]
        if name.endswith("interval"):
            header += [f"{name}_low", f"{name}_high"]
            columns += [[value and value[end] for value in values] for end in (0, 1)]
        elif not isinstance(values[0], list):
            header.append(name)
            columns.append(values)
    return Table(header, [list(row) for row in zip(*columns, strict=True)])
