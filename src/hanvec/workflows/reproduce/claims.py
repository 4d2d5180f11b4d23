"""The paper's claims, each as comparisons of one system with another."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from hanvec.evaluation.comparison import Marks, Score, compare_marks
from hanvec.workflows.reproduce import paper
from hanvec.workflows.reproduce.findings import Findings, Measured
from hanvec.workflows.reproduce.paper import System


class Claim(NamedTuple):
    """A statement that holds if each of some differences is above 0."""

    statement: str
    gains: list[Score]

    @property
    def verdict(self) -> str:
        """Judge by the intervals: a gain that could be chance neither shows nor refutes."""
        found = Counter(gain.verdict for gain in self.gains)
        if found["worse"]:
            return "Does not hold"
        if not found["better"]:
            return "Not shown"
        return "Holds" if found["better"] == len(self.gains) else "Holds in part"


def judge(findings: Findings) -> list[Claim]:
    """Test each claim that the corpus is large enough for."""
    claims = [*_on_similarity(findings.whole), *_on_analogies(findings.whole)]
    sizes = [size for size in paper.SMALL if size in findings.samples]
    gains = [
        _gain(findings.samples[size], paper.CWE, paper.CBOW, name, "all pairs", size)
        for size in sizes
        for name in paper.SIMILARITY
    ]
    statement = f"CWE beats CBOW on {' and '.join(map(str, sizes))} MB of text"
    return [*claims, Claim(statement, gains)] if gains else claims


def _on_similarity(models: dict[System, Measured]) -> Iterator[Claim]:
    ws240, ws296 = paper.SIMILARITY
    for where, name, measure in [
        (ws240, ws240, "all pairs"),
        (ws296, ws296, "all pairs"),
        (f"{ws296}'s covered pairs", ws296, "shared pairs"),
    ]:
        for base in paper.BASELINES:
            gains = [_gain(models, system, base, name, measure) for system in paper.VARIANTS]
            yield Claim(f"Each CWE model beats {base.label} on {where}", gains)
    clustered = paper.CWE_L, paper.CWE_LP, paper.CWE_N
    gains = [_gain(models, system, paper.CWE, ws240, "all pairs") for system in clustered]
    yield Claim(f"Each model with clusters beats CWE on {ws240}", gains)


def _on_analogies(models: dict[System, Measured]) -> Iterator[Claim]:
    for base in paper.BASELINES:
        systems = (base._replace(model=model) for model in ("cwe", "cwe+p"))
        gained = [it for it in systems if paper.TABLE_3[it][0] > paper.TABLE_3[base][0]]
        gains = [_gain(models, system, base, paper.ANALOGY, "3CosAdd") for system in gained]
        names = " and ".join(system.model.upper() for system in gained)
        yield Claim(f"{base.label} answers more analogies with {names}", gains)
    for system in (paper.SKIPGRAM, paper.GLOVE):
        gain = _gain(models, system, paper.CBOW, paper.ANALOGY, "3CosAdd")
        yield Claim(f"{system.label} beats CBOW on analogies", [gain])


def _gain(
    models: dict[System, Measured],
    system: System,
    base: System,
    benchmark: str,
    measure: str,
    megabytes: int | None = None,
) -> Score:
    def marks(it: System) -> Marks:
        return models[it].answers if benchmark == paper.ANALOGY else models[it].cosines[benchmark]

    label = f"{system.label} over {base.label}" + (f", {megabytes} MB" if megabytes else "")
    scores = compare_marks(benchmark, {base.label: marks(base), label: marks(system)})
    return next(score for score in scores if (score.model, score.measure) == (label, measure))
