"""Score each model at the speed benchmark's settings, as a mean over seeds."""

import argparse
import statistics
import tempfile
from pathlib import Path

from common import SETTINGS, THREADS, record

import hanvec

# Under their published names; docs/benchmarks.md says where each is from.
FILES = {
    "wordsim-240": "240.txt",
    "wordsim-296": "297.txt",
    "COS960": "COS960_all.txt",
    "cwe-analogy": "analogy.txt",
    "CA8-morphological": "morphological.txt",
    "CA8-semantic": "semantic.txt",
}
AUTHORS_LIST = "non-composition.txt"
CASES = {
    "word-skipgram": {"model": "word", "objective": "skipgram"},
    "word-skipgram-0.025": {"model": "word", "objective": "skipgram", "lr": 0.025},
    "word-cbow": {"model": "word", "objective": "cbow"},
    "cwe+p-skipgram": {"model": "cwe+p", "objective": "skipgram"},
    "cwe+p-cbow": {"model": "cwe+p", "objective": "cbow"},
    "cwe+p-cbow-list": {
        "model": "cwe+p",
        "objective": "cbow",
        "whole_words": AUTHORS_LIST,
        "detect_names": False,
    },
    "cwe+p-cbow-none": {"model": "cwe+p", "objective": "cbow", "detect_names": False},
}


def scores(vectors: hanvec.Vectors, files: dict[str, Path]) -> dict[str, float]:
    """Return Spearman on all pairs, or accuracy on the covered questions, times 100."""
    results = {name: vars(hanvec.evaluate(vectors, path)) for name, path in files.items()}
    return {
        name: round(100 * each.get("spearman", each.get("accuracy")), 1)
        for name, each in results.items()
    }


def main() -> None:
    """Train and score the chosen cases."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("data", type=Path, help="the folder of the benchmark files")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    arguments = parser.parse_args()
    files = {name: arguments.data / file for name, file in FILES.items()}
    with tempfile.TemporaryDirectory() as folder:
        # wordsim-296 is the published file less its one pair with a word that is not Chinese.
        lines = files["wordsim-296"].read_bytes().splitlines(keepends=True)
        files["wordsim-296"] = Path(folder, "296.txt")
        files["wordsim-296"].write_bytes(b"".join(line for line in lines if b"OPEC" not in line))
        for case in arguments.cases:
            options = SETTINGS | CASES[case] | {"threads": THREADS}
            if "whole_words" in options:
                options["whole_words"] = arguments.data / AUTHORS_LIST
            runs = []
            for seed in arguments.seeds:
                runs.append(
                    scores(hanvec.train(arguments.corpus, quiet=True, seed=seed, **options), files)
                )
                record("quality", {"case": case, "seed": seed} | runs[-1])
            means = {name: round(statistics.mean(run[name] for run in runs), 1) for name in files}
            record("quality", {"case": case, "mean_of": len(runs)} | means)


if __name__ == "__main__":
    main()
