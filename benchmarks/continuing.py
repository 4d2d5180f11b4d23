"""What a model gains on reviews by going on with them, and what it forgets."""

import argparse
import csv
from pathlib import Path

import numpy as np
from common import record, scores
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hanvec
from hanvec.settings import Drifting

FOLDS = 5


def read_reviews(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct reviews, and their labels."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        labels = {row["review"]: row["label"] for row in csv.DictReader(file)}
    return np.array(list(labels), object), np.array(list(labels.values()))


def probe(
    rows: np.ndarray, labels: np.ndarray, seen: np.ndarray, held_out: np.ndarray
) -> list[bool]:
    """Fit a logistic regression to some texts' mean vectors, and mark its answers for the rest."""
    regression = LogisticRegressionCV(
        Cs=[0.003, 0.01, 0.03, 0.1],
        l1_ratios=[0],
        scoring="neg_log_loss",
        cv=3,
        max_iter=1000,
        use_legacy_attributes=False,
    )
    fitted = make_pipeline(StandardScaler(), regression).fit(rows[seen], labels[seen])
    return (fitted.predict(rows[held_out]) == labels[held_out]).tolist()


def main() -> None:
    """Hold each fifth of the reviews out in turn, from the vectors' training and the probe's."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path, help="a CSV file with a label and a review")
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--drifts", nargs="+", type=float, default=[0, Drifting.drift, 2])
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    texts, labels = read_reviews(arguments.reviews)
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=arguments.seed)
    folds = list(splitter.split(texts, labels))
    for path in arguments.models:
        old = hanvec.load(path)
        rows = old.embed(texts, strict=False)
        before = np.concatenate([probe(rows, labels, *fold) for fold in folds])
        record(
            "continuing", {"model": path.name, "probe": round(100 * before.mean(), 2)} | scores(old)
        )
        for drift in arguments.drifts:
            after, similarities = [], []
            for seen, held_out in folds:
                new = hanvec.train(texts[seen], start_from=old, drift=drift, quiet=True)
                after += probe(new.embed(texts, strict=False), labels, seen, held_out)
                similarities.append(hanvec.evaluate(new, "wordsim-296").spearman)
            gains = 100 * (np.array(after, float) - before)
            found = {"model": path.name, "drift": drift, "probe": round(100 * np.mean(after), 2)}
            found["gain's 95% margin"] = round(1.96 * gains.std() / len(gains) ** 0.5, 2)
            found["wordsim-296, mean of folds"] = round(100 * np.mean(similarities), 1)
            record("continuing", found | scores(new))


if __name__ == "__main__":
    main()
