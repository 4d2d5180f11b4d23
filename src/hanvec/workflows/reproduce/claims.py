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
        if not found["better"]:
            return "Does not hold" if found["worse"] else "Not shown"
        return "Holds" if found["better"] == len(self.gains) else "Holds in part"


def judge(findings: Findings) -> list[Claim]:
    """Test each claim that the corpus is large enough for."""
    whole, (ws240, ws296) = findings.whole, paper.SIMILARITY
    clustered = paper.CWE_L, paper.CWE_LP, paper.CWE_N

    def over(system: System, base: System, *sets: str, measure: str = "all pairs") -> list[Score]:
        return [_gain(whole, system, base, name, measure) for name in sets]

    def variants(name: str, measure: str) -> list[Score]:
        pairs = ((it, base) for it in paper.VARIANTS for base in paper.BASELINES)
        return [_gain(whole, *pair, name, measure) for pair in pairs]

    def analogy(system: System, base: System) -> Score:
        return _gain(whole, system, base, paper.ANALOGY, "3CosAdd")

    def with_characters(base: System) -> list[Score]:
        return [analogy(base._replace(model=model), base) for model in ("cwe", "cwe+p")]

    claims = [
        Claim("Each CWE model beats each baseline on wordsim-240", variants(ws240, "all pairs")),
        Claim("The same on wordsim-296, with its unseen words", variants(ws296, "all pairs")),
        Claim("The same on wordsim-296's covered pairs", variants(ws296, "shared pairs")),
        Claim(
            "Clusters beat one vector a character on wordsim-240",
            [gain for system in clustered for gain in over(system, paper.CWE, ws240)],
        ),
        *(
            Claim(f"Characters improve the analogies of {base.label}", with_characters(base))
            for base in paper.BASELINES
        ),
        Claim(
            "Skip-gram and GloVe beat CBOW on analogies",
            [analogy(system, paper.CBOW) for system in (paper.SKIPGRAM, paper.GLOVE)],
        ),
        Claim("CWE beats CBOW on small corpora (7 and 15 MB)", list(_on_small_corpora(findings))),
    ]
    return [claim for claim in claims if claim.gains]


def _on_small_corpora(findings: Findings) -> Iterator[Score]:
    for size in filter(findings.samples.__contains__, paper.SMALL):
        for name in paper.SIMILARITY:
            yield _gain(findings.samples[size], paper.CWE, paper.CBOW, name, "all pairs", size)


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
