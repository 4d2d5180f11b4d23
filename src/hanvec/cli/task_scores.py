"""What the tasks print."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from hanvec.arrays import Floats
from hanvec.cli.output import Form, plain, print_json
from hanvec.cli.scores import flat, show_table
from hanvec.evaluation.tables import Table, gain_cells, percent
from hanvec.tasks.scores import TaskScore

if TYPE_CHECKING:
    from hanvec.workflows.classify import Classification

_MEANS = {"Precision": "precision", "Recall": "recall", "F1": "f1"}


def show_scores(scores: Sequence[TaskScore], measure: str, form: Form, **more: str) -> None:
    """Print one table. `more` gives the titles and fields of further columns."""
    if form == "json":
        return print_json(list(map(asdict, scores)))
    if form == "csv":
        return show_table(flat(scores), form)
    figures = {"Validation": "validation", measure: "test"} | more
    rows = [
        [
            it.model or "(none)",
            it.method,
            *(percent(getattr(it, name)) for name in figures.values()),
            *gain_cells(it.difference, it.difference_interval, it.verdict),
        ]
        for it in scores
    ]
    header = ["Model", "Method", *figures, "Gain", "95% interval", "Verdict"]
    return show_table(Table(header, rows), form, right=[*figures, "Gain"])


def show_classification(result: "Classification", form: Form) -> None:
    """Print the comparison and, for people, the best classifier's scores for each class."""
    show_scores(result.scores, "Accuracy", form, **_MEANS)
    if form in ("table", "markdown"):
        best = result.best
        print(
            f"\nBest on validation: {plain(f'{best.model} {best.method}'.strip())}\n"
            if form == "table"
            else ""
        )
        rows = [
            [it.label, f"{it.texts:,}", *(percent(getattr(it, name)) for name in _MEANS.values())]
            for it in best.classes
        ]
        show_table(Table(["Class", "Texts", *_MEANS], rows), form, right=["Texts", *_MEANS])


def show_predictions(
    texts: dict[int, str | list[str]], classes: list[str], chances: Floats, form: Form
) -> None:
    """Print each text's line, its likeliest class, that class's chance, and the text."""
    header, shown = (
        ["line", "label", "probability", "text"],
        (it if isinstance(it, str) else " ".join(it) for it in texts.values()),
    )
    rows: list[list[Any]] = [
        [line, classes[it.argmax()], round(float(it.max()), 4), text]
        for line, it, text in zip(texts, chances, shown, strict=True)
    ]
    if form == "json":
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    elif form == "table":  # not padded: one long text would pad all the others
        for row in rows:
            print("\t".join(map(plain, row)))
    else:
        show_table(Table(header, rows), form)
