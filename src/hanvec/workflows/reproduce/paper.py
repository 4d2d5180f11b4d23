"""The set-up and the published results of Chen, Xu, Liu, Sun and Luan (IJCAI 2015)."""

from typing import Any, NamedTuple

CITATION = (
    'Chen, Xu, Liu, Sun and Luan, "Joint Learning of Character and Word Embeddings", IJCAI 2015'
)
WHOLE_WORDS = "cwe-whole-words"
SIMILARITY, ANALOGY = ("wordsim-240", "wordsim-296"), "cwe-analogy"
SECTIONS = {"Capital": "capital-common-countries", "State": "city-in-state", "Family": "family"}
MEGABYTES = (3, 7, 15, 30, 60, 120)  # Figure 4's corpora, besides the whole one
SMALL = (7, 15)  # where the paper points to a large lead
CHARACTERS = "法道"  # Table 4's

# The paper states the dimension, the window and the two losses. The rest are the defaults of the
# authors' program and, for GloVe, of Stanford's script for small corpora.
WINDOW = 5
_BOTH_LOSSES = {"hs": True, "negative": 10, "sample": 1e-3, "epochs": 5}
OBJECTIVES: dict[str, dict[str, Any]] = {
    "cbow": _BOTH_LOSSES | {"lr": 0.05},
    "skipgram": _BOTH_LOSSES | {"lr": 0.025},
    "glove": {"lr": 0.05, "x_max": 10, "epochs": 15},
}
MODELS: dict[str, dict[str, Any]] = {
    "cwe+l": {"clusters": 3},
    "cwe+lp": {"clusters": 3},
    "cwe+n": {"clusters": 3, "cluster_threshold": 1e-3},
}


class System(NamedTuple):
    """A model on an objective."""

    model: str
    objective: str = "cbow"
    clusters: int | None = None  # if not the usual number

    @property
    def label(self) -> str:
        """The paper's name for it."""
        base = {"cbow": "CBOW", "skipgram": "Skip-gram", "glove": "GloVe"}[self.objective]
        if self.model == "word":
            return base
        name = self.model.upper() if self.objective == "cbow" else f"{base} + {self.model.upper()}"
        return f"{name}, {self.clusters} clusters" if self.clusters else name


CBOW, SKIPGRAM, GLOVE = BASELINES = tuple(System("word", objective) for objective in OBJECTIVES)
CWE, CWE_P, CWE_L, CWE_LP, CWE_N = VARIANTS = tuple(map(System, ["cwe", "cwe+p", *MODELS]))

# The input parameters, for W words, C characters, dimension T, P positions and L clusters.
TABLE_1 = {
    CBOW: "W T",
    CWE: "(W + C) T",
    CWE_P: "(W + P C) T",
    CWE_L: "(W + L C) T",
    CWE_N: "(W + mean(L) C) T",
    CWE_LP: "(W + L P C) T",
}
# Spearman × 100: each set's covered pairs (233 and 280 there), then all its pairs.
TABLE_2 = {
    CBOW: (55.69, 55.85, 61.81, 55.75),
    SKIPGRAM: (56.27, 56.12, 58.79, 51.71),
    GLOVE: (47.72, 48.22, 48.22, 43.06),
    CWE: (56.90, 57.56, 64.02, 63.57),
    CWE_P: (56.34, 57.30, 62.39, 62.41),
    CWE_L: (59.00, 59.53, 64.53, 63.58),
    CWE_LP: (57.98, 58.84, 63.63, 63.01),
    CWE_N: (58.81, 59.64, 62.89, 61.08),
}
# Accuracy in %: the total, then SECTIONS.
TABLE_3 = {
    CBOW: (54.85, 51.40, 66.29, 62.92),
    CWE: (58.24, 53.32, 66.29, 70.00),
    CWE_P: (60.07, 54.36, 66.29, 73.75),
    SKIPGRAM: (69.14, 62.78, 82.29, 80.83),
    System("cwe", "skipgram"): (68.04, 63.66, 81.14, 78.75),
    System("cwe+p", "skipgram"): (72.07, 65.44, 84.00, 84.58),
    GLOVE: (67.44, 69.22, 58.05, 69.25),
    System("cwe", "glove"): (70.42, 70.01, 64.00, 76.25),
    System("cwe+p", "glove"): (72.99, 73.26, 65.71, 81.25),
}
# The first three nearest words of each prototype.
CASE_STUDY = System("cwe+l", clusters=2)
TABLE_4 = {
    CWE_P: {
        "法/b": "法政 法例 法律",
        "法/e": "懂法 法律 消法",
        "道/b": "道行 道经 道法",
        "道/e": "直道 近道 便道",
    },
    CASE_STUDY: {
        "法#1": "法律 法例 法政",
        "法#2": "道法 求法 实验法",
        "道#1": "直道 就道 便道",
        "道#2": "道行 邪道 道法",
    },
}
SYSTEMS = list(TABLE_1 | TABLE_2 | TABLE_3 | TABLE_4)
