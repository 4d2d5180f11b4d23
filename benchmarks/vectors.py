"""Time reading, writing and searching a model's vectors, beside gensim in the same process."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from common import check_blas, record
from gensim.models import KeyedVectors

import hanvec
from hanvec.text.han import is_han

ROUNDS, QUERIES = 3, 1000


def race(case: str, ours: Callable[[], Any], theirs: Callable[[], Any], **facts: Any) -> None:
    """Take turns, and record the medians."""
    times: list[list[float]] = [[], []]
    for _ in range(ROUNDS):
        for work, taken in zip((ours, theirs), times, strict=True):
            started = time.perf_counter()
            work()
            taken.append(time.perf_counter() - started)
    mine, peer = map(statistics.median, times)
    result = {"hanvec": round(mine, 3), "gensim": round(peer, 3), "ratio": round(peer / mine, 2)}
    record("vectors", {"case": case} | result | facts)


def recall(found: list, exact: list) -> float:
    """Return the share of the exact neighbours that were found."""
    pairs = zip(found, exact, strict=True)
    return round(statistics.mean(len(dict(a).keys() & dict(b)) / len(b) for a, b in pairs if b), 3)


def main() -> None:
    """Run each case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    model = parser.parse_args().model
    check_blas()
    with tempfile.TemporaryDirectory() as folder:
        text, binary, native, half = (Path(folder, it) for it in ("a.vec", "a.bin", "a", "half"))
        hanvec.convert(model, binary)
        hanvec.convert(model, native)
        hanvec.convert(model, half, dtype="float16")
        ours, read = hanvec.load(native), KeyedVectors.load_word2vec_format
        theirs = read(binary, binary=True)
        race(
            "write text",
            lambda: hanvec.convert(ours, text, overwrite=True),
            lambda: theirs.save_word2vec_format(f"{text}.gensim"),
        )
        race("read text", lambda: hanvec.load(text, quiet=True), lambda: read(text))
        race("read binary", lambda: hanvec.load(binary), lambda: read(binary, binary=True))

        # Not the seed of the sample that the index is tuned on.
        words = np.random.default_rng(7).choice(ours.words, QUERIES, replace=False).tolist()

        def loop(vectors: Any, **options: Any) -> Callable[[], list]:
            return lambda: [vectors.most_similar(word, **options) for word in words]

        exact = loop(theirs)()
        agreement = recall(ours.most_similar_batch(words), exact)
        race("one batch", lambda: ours.most_similar_batch(words), loop(theirs), recall=agreement)
        race("exact queries", loop(ours), loop(theirs))
        halved = hanvec.load(half)
        agreement = recall(halved.most_similar_batch(words), exact)
        race(
            "float16 batch",
            lambda: halved.most_similar_batch(words),
            loop(theirs),
            recall=agreement,
        )
        race("float16 queries", loop(halved), loop(theirs))
        started = time.perf_counter()
        ours.build_index(quiet=True)
        built = round(time.perf_counter() - started, 1)
        approximate = loop(hanvec.load(native), approximate=True)
        facts = {"recall": recall(approximate(), exact), "build": built}
        unseen = [a + b for a, b in pairwise(filter(is_han, words)) if a + b not in ours]
        both = (
            ours.most_similar_batch(unseen, approximate=it, strict=False) for it in (True, False)
        )
        facts["recall for unseen words"] = recall(*both)
        race("approximate queries", approximate, loop(theirs), **facts)


if __name__ == "__main__":
    main()
