"""The paper's tables, as Markdown, with what was measured beside what was published."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from hanvec.evaluation.tables import Table, percent
from hanvec.workflows.reproduce import paper
from hanvec.workflows.reproduce.claims import Claim
from hanvec.workflows.reproduce.findings import Findings, Measured

FIGURE = "figure4.png"

_PAGE = """\
# The CWE paper, reproduced

{citation}.

The corpus has {tokens:,} tokens, {megabytes:,.0f} MB and {words:,} words; the paper's has 31M \
tokens of People's Daily, 180 MB and 105k words. Scores are times 100, from one run of each model, \
with the paper's in brackets.

## Claims

Each claim is some differences between two systems. A difference is better or worse if its 95% \
paired-bootstrap interval lies to one side of 0, and unclear otherwise. A claim holds if all \
are better, holds in part if the rest are unclear, and does not hold if one is worse.

{claims}

## Table 1: parameters and times

W words, C characters, dimension T, P positions and L clusters. The counts are of the input rows \
that were trained. Times are from the text to the vectors, without the characters' pre-training.

{table1}

## Table 2: word similarity

{table2}

## Table 3: analogies

By 3CosAdd, on the {covered:,} covered questions.

{table3}

## Table 4: each prototype's nearest words

From CWE+P (/b begins a word and /e ends one), and CWE+L with 2 clusters. Clusters have no natural \
order, so #1 here need not answer to the paper's first.

{table4}

## Figure 4: similarity against the corpus's size

![Spearman's correlation on all pairs, against megabytes of text]({figure})

{sizes}
"""


def write_report(findings: Findings, claims: list[Claim]) -> str:
    """Return the whole page."""
    baseline = findings.whole[paper.CBOW]
    tables = {
        "claims": claims_table(claims),
        "table1": _costs(findings),
        "table2": _similarity(findings),
        "table3": _analogies(findings),
        "table4": _prototypes(findings),
        "sizes": _sizes(findings),
    }
    return _PAGE.format(
        citation=paper.CITATION,
        tokens=baseline.info["corpus"]["tokens"],
        megabytes=findings.megabytes,
        words=baseline.info["words"],
        covered=baseline.answers.covered.sum(),
        figure=FIGURE,
        **{name: table.markdown() for name, table in tables.items()},
    )


def as_data(findings: Findings, claims: list[Claim]) -> dict[str, Any]:
    """Return every figure, with its interval, as plain data."""

    def scores(model: Measured) -> dict[str, Any]:
        results = [marks.result(name) for name, marks in model.cosines.items()]
        every = [*map(asdict, results), asdict(model.answers.result(paper.ANALOGY))]
        costs = {"parameters": model.parameters, "seconds": model.seconds}
        return {"info": model.info, "results": every} | costs

    return {
        "claims": [
            {"claim": it.statement, "verdict": it.verdict, "gains": list(map(asdict, it.gains))}
            for it in claims
        ],
        "systems": {system.label: scores(model) for system, model in findings.whole.items()},
        "samples": {
            f"{size} MB": {system.label: scores(model) for system, model in models.items()}
            for size, models in findings.samples.items()
        },
    }


def claims_table(claims: list[Claim]) -> Table:
    """Give each claim's verdict, and the differences behind it."""
    rows = []
    for claim in claims:
        found = Counter(gain.verdict or "unclear" for gain in claim.gains)
        gains = sorted(gain.difference for gain in claim.gains if gain.difference is not None)
        counts = (found[verdict] for verdict in ("better", "unclear", "worse"))
        spread = " to ".join(percent(gain, "+") for gain in gains[:1] + gains[1:][-1:])
        rows.append([claim.statement, claim.verdict, *counts, spread])
    return Table(["The paper's claim", "Here", "Better", "Unclear", "Worse", "Gains"], rows)


def _beside(ours: Iterable[float | None], published: Iterable[float]) -> list[str]:
    return [f"{percent(a)} ({b:.2f})" for a, b in zip(ours, published, strict=True)]


def _costs(findings: Findings) -> Table:
    rows, base = [], findings.whole[paper.CBOW].seconds
    characters = max(findings.whole[paper.CWE].info["units"], 1)
    for system, formula in paper.TABLE_1.items():
        model = findings.whole[system]
        times = ["n/a", "n/a"]
        if model.seconds and base:
            times = [f"{model.seconds:,.1f} s", f"{model.seconds / base:.2f}"]
        rows_each = f"{model.info['units'] / characters:.2f}"
        threads = model.info["training"]["threads"]
        rows.append([system.label, formula, f"{model.parameters:,}", rows_each, threads, *times])
    return Table(
        [
            "Model",
            "The paper's formula",
            "Parameters",
            "Rows a character",
            "Threads",
            "Time",
            "Times CBOW's",
        ],
        rows,
    )


def _similarity(findings: Findings) -> Table:
    header, rows = ["Model"], []
    for name, marks in findings.whole[paper.CBOW].cosines.items():
        header += [f"{name}: {marks.covered.sum()} covered pairs", f"All {len(marks.pairs)}"]
    for system, published in paper.TABLE_2.items():
        sets = findings.whole[system].cosines.values()
        ours = (it.spearman(chosen).score for it in sets for chosen in (it.covered, slice(None)))
        rows.append([system.label, *_beside(ours, published)])
    return Table(header, rows)


def _analogies(findings: Findings) -> Table:
    rows = []
    for system, published in paper.TABLE_3.items():
        result = findings.whole[system].answers.result(paper.ANALOGY)
        parts = (result.sections[title].accuracy for title in paper.SECTIONS.values())
        rows.append([system.label, *_beside([result.accuracy, *parts], published)])
    return Table(["Model", "Total", *paper.SECTIONS], rows)


def _prototypes(findings: Findings) -> Table:
    rows = []
    for system, published in paper.TABLE_4.items():
        for key, words in published.items():
            found = findings.whole[system].prototypes.get(key)
            nearest = " ".join(word for word, _ in found.nearest) if found else "not trained"
            rows.append([key, nearest, words])
    return Table(["Prototype", "Here", "In the paper"], rows)


def curves(findings: Findings) -> dict[tuple[str, str], dict[float, float | None]]:
    """Return the score at each size, for each system and benchmark of Figure 4."""
    by_size = findings.samples | {findings.megabytes: findings.whole}
    return {
        (system.label, name): {
            size: models[system].cosines[name].spearman().score for size, models in by_size.items()
        }
        for name in paper.SIMILARITY
        for system in (paper.CBOW, paper.CWE)
    }


def _sizes(findings: Findings) -> Table:
    lines = curves(findings)
    header = ["MB", *(f"{size:.3g}" for size in next(iter(lines.values())))]
    rows = [[" on ".join(line), *map(percent, scores.values())] for line, scores in lines.items()]
    return Table(header, rows)
