"""Time the analogy evaluator beside gensim's, in one process and on the same vectors."""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from common import check_blas, record

import hanvec
from hanvec.datasets import BENCHMARKS, fetch


def timed(job: Callable[[], Any], runs: int = 3) -> tuple[float, Any]:
    """Return a job's median time, and its result."""
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), result


def main() -> None:
    """Hanvec computes both methods and their intervals, and gensim 3CosAdd alone."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("benchmarks", nargs="*", default=["cwe-analogy"])
    arguments = parser.parse_args()
    check_blas()
    vectors = hanvec.load(arguments.model)
    peer = vectors.to_gensim()
    for name in arguments.benchmarks:
        ours, result = timed(partial(hanvec.evaluate, vectors, name))
        path = fetch(BENCHMARKS[name])
        theirs, (accuracy, _) = timed(partial(peer.evaluate_word_analogies, path, len(vectors)))
        case = {"benchmark": name, "words": len(vectors), "times_gensim": round(theirs / ours, 1)}
        seconds = {"hanvec_seconds": round(ours, 3), "gensim_seconds": round(theirs, 3)}
        record("analogies", case | seconds | {"hanvec": result.accuracy, "gensim": accuracy})


if __name__ == "__main__":
    main()
