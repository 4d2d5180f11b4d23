"""fastText's supervised classifier on thucnews-titles, as a peer for `hanvec classify`.

Its settings are chosen on the validation titles that hanvec uses. It then trains on all the titles.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path

import fasttext
import numpy as np
from common import record

import hanvec
from hanvec.reporting import Reporter
from hanvec.settings.tasks import Classifying
from hanvec.tasks.labelled import Labelled, read_labelled

# With under ten threads, fastText gives only part of its matrix a random start.
FIXED = {"thread": 12, "bucket": 200_000, "verbose": 0}
RUNS = [{"epoch": 10, "lr": 1.0}, {"epoch": 25, "lr": 0.5}, {"epoch": 50, "lr": 0.2}]
WORD_GRAMS = [{}, {"wordNgrams": 2}, {"minn": 1, "maxn": 2}, {"minn": 1, "maxn": 3}]
CHARACTER_GRAMS = [{"wordNgrams": 2}, {"wordNgrams": 3}]


def tuned(
    data: Labelled, cut: Callable[[str], list[str]], grid: Iterable[dict], folder: Path
) -> dict:
    """Return the settings that are best on validation, and their scores."""
    parts = {"training": data.training, "validation": data.validation, "test": data.test}
    for name, part in (parts | {"all": data.training + data.validation}).items():
        lines = (f"__label__{data.labels[i]} {' '.join(cut(data.texts[i]))}\n" for i in part)
        (folder / name).write_text("".join(lines), encoding="utf-8")

    def accuracy(settings: dict, train: str, test: str) -> float:
        model = fasttext.train_supervised(str(folder / train), **FIXED | settings)
        return round(100 * model.test(str(folder / test))[1], 1)

    scored = [(accuracy(it, "training", "validation"), it) for it in grid]
    validation, best = max(scored, key=lambda it: it[0])
    shown = {name: it for name, it in best.items() if name != "pretrainedVectors"}
    return {"settings": shown, "validation": validation, "test": accuracy(best, "all", "test")}


def main() -> None:
    """Run it on words, on characters, and on words with the model's vectors."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with dev.txt and test.txt")
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    train, test = arguments.folder / "dev.txt", arguments.folder / "test.txt"
    data = read_labelled(train, None, test, Classifying(), np.random.default_rng(1), Reporter())
    vectors = hanvec.load(arguments.model)

    def words(text: str) -> list[str]:
        return vectors.split(text).words

    with tempfile.TemporaryDirectory() as scratch:
        # Every word of the titles, composed if need be, as hanvec's TextCNN has them.
        listed = list(dict.fromkeys(word for text in data.texts for word in words(text)))
        rows = zip(listed, vectors.encode([listed])[0].vectors, strict=True)
        lines = [
            f"{word} {' '.join(map('{:.4f}'.format, row))}\n" for word, row in rows if row.any()
        ]
        path = Path(scratch, "titles.vec")
        path.write_text(f"{len(lines)} {vectors.dim}\n{''.join(lines)}", encoding="utf-8")
        given = {"pretrainedVectors": str(path), "dim": vectors.dim}
        short = [{"epoch": 5, "lr": 0.1}, {"epoch": 5, "lr": 0.5}, RUNS[1]]
        cases = {
            "defaults": (words, [{}], [{}]),
            "words": (words, RUNS, WORD_GRAMS),
            "characters": (list, RUNS, CHARACTER_GRAMS),
            "pre-trained": (words, short, [given, given | WORD_GRAMS[2]]),
        }
        for case, (cut, runs, grams) in cases.items():
            grid = [run | gram for run, gram in product(runs, grams)]
            record("supervised", {"case": case} | tuned(data, cut, grid, Path(scratch)))


if __name__ == "__main__":
    main()
