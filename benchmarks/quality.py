"""Score models as a mean over seeds: the default as it comes, and others at the shared settings."""

import argparse
import statistics
from pathlib import Path

from common import SETTINGS, THREADS, record, scores

import hanvec
from hanvec.datasets import BENCHMARKS

CASES = {
    "default": {},
    "word-skipgram": {"model": "word", "objective": "skipgram"},
    "word-skipgram-0.025": {"model": "word", "objective": "skipgram", "lr": 0.025},
    "word-cbow": {"model": "word", "objective": "cbow"},
    "cwe+p-skipgram": {"model": "cwe+p", "objective": "skipgram"},
    "cwe+p-cbow": {"model": "cwe+p", "objective": "cbow"},
    "cwe+p-cbow-list": {
        "model": "cwe+p",
        "objective": "cbow",
        "whole_words": "cwe-whole-words",
        "detect_names": False,
    },
    "cwe+p-cbow-none": {"model": "cwe+p", "objective": "cbow", "detect_names": False},
}


def main() -> None:
    """Train and score the chosen cases."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    arguments = parser.parse_args()
    for case in arguments.cases:
        options = (SETTINGS | CASES[case] if CASES[case] else {}) | {"threads": THREADS}
        runs = []
        for seed in arguments.seeds:
            runs.append(scores(hanvec.train(arguments.corpus, quiet=True, seed=seed, **options)))
            record("quality", {"case": case, "seed": seed} | runs[-1])
        means = {name: round(statistics.mean(run[name] for run in runs), 1) for name in BENCHMARKS}
        record("quality", {"case": case, "mean_of": len(runs)} | means)


if __name__ == "__main__":
    main()
