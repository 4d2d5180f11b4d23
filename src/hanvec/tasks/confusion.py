"""What a classifier gets wrong: scores for each class, and a plot."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from hanvec.arrays import Counts
from hanvec.characters.glyphs import fonts_with

MOST_NUMBERED, MOST_NAMED = 20, 60  # classes in a plot


@dataclass(frozen=True)
class ClassScore:
    """One class on the test texts. A share of nothing is 0."""

    label: str
    texts: int
    precision: float
    recall: float
    f1: float


def count_confusions(answers: Counts, guesses: Counts, classes: int) -> Counts:
    """Count texts by true class and predicted class."""
    return np.bincount(answers * classes + guesses, minlength=classes**2).reshape(classes, classes)


def score_classes(classes: list[str], confusion: Counts) -> list[ClassScore]:
    """Score each class that some text has, or was given."""
    columns = (it.tolist() for it in (confusion.diagonal(), confusion.sum(1), confusion.sum(0)))
    return [
        ClassScore(
            label, true, hits / max(given, 1), hits / max(true, 1), 2 * hits / (true + given)
        )
        for label, hits, true, given in zip(classes, *columns, strict=True)
        if true or given
    ]


def draw(classes: list[str], confusion: Counts, title: str, file_format: str) -> bytes:
    """Shade each true class's row by where its texts went."""
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties

    count, side = len(classes), min(3 + 0.4 * len(classes), 14)
    text: dict[str, Any] = {
        "fontproperties": FontProperties(fname=fonts_with(())[0].path),
        "parse_math": False,
    }
    figure = Figure(figsize=(side + 1, side), layout="constrained")
    panel, shares = figure.subplots(), confusion / confusion.sum(axis=1, keepdims=True).clip(1)
    shading = panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(shading, shrink=0.7, label="Share of the true class")
    panel.set(xlabel="Predicted class", ylabel="True class")
    panel.set_title(title, **text)
    if count <= MOST_NAMED:
        names = [label[:24] for label in classes]
        slant: dict[str, Any] = {"rotation": 45, "ha": "right"} if max(map(len, names)) > 2 else {}
        panel.set_xticks(range(count), names, **slant, **text)
        panel.set_yticks(range(count), names, **text)
    if count <= MOST_NUMBERED:
        for row, column in np.argwhere(confusion):
            ink = "white" if shares[row, column] > 0.5 else "black"
            panel.text(
                column,
                row,
                f"{confusion[row, column]}",
                color=ink,
                ha="center",
                va="center",
                size=8,
            )
    image = io.BytesIO()
    figure.savefig(image, format=file_format, dpi=110)
    return image.getvalue()
