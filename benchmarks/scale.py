"""Time and memory as a corpus grows: in tokens, in distinct tokens, and past 2³¹ tokens."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import HANVEC, THREADS, flags, measure, record

import hanvec

# Fixed, since their defaults follow the corpus's size.
ONE_EPOCH = {"epochs": 1, "sample": 3e-5, "lr": 0.03, "threads": THREADS}


def train(paths: list[Path], folder: Path, **options: object) -> dict[str, float]:
    """Measure the command, from the text to a saved model."""
    command = [*HANVEC, "train", *paths, "-o", folder / "model", "--overwrite", "--quiet"]
    cost = measure([*command, *flags(options)])
    facts = hanvec.load(folder / "model").info()
    return {"tokens": facts["corpus"]["tokens"], "words": facts["words"]} | cost._asdict()


def tokens(corpus: Path, folder: Path) -> None:
    """Give the corpus once and ten times, with the same vocabulary."""
    for times in (1, 10):
        found = train([corpus] * times, folder, min_count=5 * times, **ONE_EPOCH)
        record("scale", {"case": "tokens"} | found)


def distinct(_: Path, folder: Path) -> None:
    """Train on a few common words among millions that occur once."""
    for millions in (3, 30):
        with (folder / "text.txt").open("w", encoding="utf-8") as file:
            file.writelines(f"a{i % 1000} b{i % 999} 词{i}\n" for i in range(millions * 10**6))
        for memory in (128, 512):
            options = {"model": "word", "dim": 16, "epochs": 1, "input": "segmented"}
            found = train([folder / "text.txt"], folder, memory=memory, **options)
            record("scale", {"case": "distinct", "millions": millions, "memory": memory} | found)


def offsets(_: Path, folder: Path) -> None:
    """Train on two topics that first occur after a word has had over 2³¹ tokens."""
    line, lines = " ".join("a" * 250_000), 2**31 // 250_000 + 1

    def text() -> Iterator[str]:
        yield from (line for _ in range(lines))
        yield from ["猫 狗 猫 狗 兔 兔", "车 船 车 船 舟 舟"] * 20_000

    started, options = time.perf_counter(), {"model": "word", "dim": 16, "input": "segmented"}
    vectors = hanvec.train(text(), epochs=1, sample=1e-5, threads=THREADS, **options)
    found = {"expected": 250_000 * lines, "counted": int(vectors.counts[0])}
    found |= {word: list(dict(vectors.most_similar(word, topn=2))) for word in "猫车"}
    record("scale", {"case": "offsets", "seconds": round(time.perf_counter() - started)} | found)


def main() -> None:
    """Run the chosen cases."""
    cases = {it.__name__: it for it in (tokens, distinct, offsets)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cases", nargs="+", choices=cases, default=list(cases))
    arguments = parser.parse_args()
    for options in ({}, {"model": "word", "dim": 16}):  # compiles the kernels
        hanvec.train(["小猫 吃 鱼"] * 50, quiet=True, **options)
    for case in arguments.cases:
        with tempfile.TemporaryDirectory() as folder:
            cases[case](arguments.corpus, Path(folder))


if __name__ == "__main__":
    main()
