"""What scores do not show: a model's neighbours, its loanwords, and a linear probe on its texts."""

import argparse
from pathlib import Path

import numpy as np
from common import record
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hanvec
from hanvec.arrays import unit_length
from hanvec.text.han import is_han

WORDS = (
    "马虎 沙发 东西 黄牛 老虎 咖啡 小心 银行 开心 电脑 医生 足球 学习 美丽 火车站 "
    "北京 苹果 经济 春节 手机 矛盾 风格 打算 大方 天才 生意 白菜 地震 律师 温柔"
)
CONTROLS = 10  # for each loanword
SAMPLE, LEAST_COUNT, NEAR = 1000, 30, 0.05


def stray_neighbours(vectors: hanvec.Vectors, reference: hanvec.Vectors) -> dict[str, float]:
    """How many neighbours share a character, but are not in the reference's nearest twentieth?"""
    counts = dict(zip(reference.words, reference.counts, strict=True))
    words = [it for it, n in counts.items() if n >= LEAST_COUNT and len(it) == 2 and is_han(it)]
    words = np.random.default_rng(0).choice(words, SAMPLE, replace=False).tolist()
    rows, strays = unit_length(reference.matrix), []
    rows = unit_length(rows - rows.mean(axis=0))  # or all rare words would be near
    for word, near in zip(words, vectors.most_similar_batch(words), strict=True):
        cosines = rows @ rows[reference.index(word)]
        is_far = cosines < np.quantile(cosines, 1 - NEAR)
        strays += [is_far[reference.index(it)] and bool(set(word) & set(it)) for it, _ in near]
    return {"stray_neighbours": round(100 * float(np.mean(strays)), 1)}


def loanword_auc(vectors: hanvec.Vectors, cedict: Path) -> dict[str, float]:
    """How often is a loanword less compositional than a word of its length and nearly its rank?"""
    lines = cedict.read_text(encoding="utf-8").splitlines()
    loans = {line.split()[1] for line in lines if not line.startswith("#")}
    han = {rank: it for rank, it in enumerate(vectors.words) if len(it) > 1 and is_han(it)}
    others = np.array([rank for rank, it in han.items() if it not in loans])
    lengths, wins = np.array([len(han[rank]) for rank in others]), []
    for rank in (rank for rank, it in han.items() if it in loans):
        alike = others[lengths == len(han[rank])]
        controls = alike[np.argsort(abs(alike - rank))[:CONTROLS]]
        own, *rest = (vectors.composition(han[it]).compositionality for it in (rank, *controls))
        wins.append(np.mean(np.sign(np.array(rest) - own) + 1) / 2)
    return {"loanwords": len(wins), "auc": round(float(np.mean(wins)), 3)}


def probe(vectors: hanvec.Vectors, folder: Path) -> dict[str, float]:
    """Fit a logistic regression to the mean vectors of dev.txt's titles, and score test.txt's."""

    def examples(name: str) -> tuple[np.ndarray, tuple[str, ...]]:
        lines = (folder / name).read_text(encoding="utf-8").splitlines()
        titles, labels = zip(*(line.rsplit("\t", 1) for line in lines), strict=True)
        return vectors.embed(titles, strict=False), labels

    classifier = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=1000))
    accuracy = classifier.fit(*examples("dev.txt")).score(*examples("test.txt"))
    return {"probe": round(100 * accuracy, 1)}


def main() -> None:
    """Judge each model."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--loanwords", type=Path, required=True, help="lines of CC-CEDICT")
    parser.add_argument("--titles", type=Path, required=True, help="THUCNews titles' folder")
    arguments = parser.parse_args()
    for path in arguments.models:
        vectors, shared = hanvec.load(path), []
        words = [word for word in WORDS.split() if word in vectors]
        for word, near in zip(words, vectors.most_similar_batch(words), strict=True):
            print(word, "|", *dict(near))
            shared += [not set(word).isdisjoint(other) for other, _ in near]
        found = {"model": path.name, "sharing_a_character": round(100 * float(np.mean(shared)))}
        found |= loanword_auc(vectors, arguments.loanwords) | probe(vectors, arguments.titles)
        record("meaning", found)


if __name__ == "__main__":
    main()
