"""Measure the kernel alone: its share of the core's peak, what bounds it, and a second thread."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

from common import SETTINGS, record

import hanvec
from hanvec.training import prediction
from hanvec.training.jit import kernel
from hanvec.training.simd import LANES, Rows, aligned_rows, registers, row, splat

CHAINS = 12  # enough independent sums to hide the latency of a multiply-add
CACHED_ROWS = 4


@kernel
def multiply_add(rows: Rows, rounds: int) -> None:
    """Do nothing else."""
    sums, factor, term = registers(CHAINS, splat(0)), row(rows, 0)[0], row(rows, 1)[0]
    for j in range(CHAINS):
        sums[j] = row(rows, j)[0]
    for _ in range(rounds):
        for j in range(CHAINS):
            sums[j] = sums[j] * factor + term
    for j in range(CHAINS):
        row(rows, j)[0] = sums[j]


def peak(rounds: int = 10**8) -> float:
    """Return the multiply-adds of single floats that a core does in a second."""
    rows, seconds = aligned_rows(CHAINS, LANES), []
    for _ in range(5):
        started = time.perf_counter()
        multiply_add(rows, rounds)
        seconds.append(time.perf_counter() - started)
    return rounds * CHAINS * LANES / min(seconds)


def watch(corpus: Path, options: dict[str, Any], *, cached: bool = False) -> dict[str, float]:
    """Train. Return the seconds in each kernel and from first to last, and the predictions."""
    calls: list[tuple[str, float, float, int]] = []

    def timed(function: Callable[..., Any], *arguments: Any) -> Any:
        trains = function is prediction.train_plan
        if trains and cached:
            for rows in (arguments[0].words, arguments[0].outputs):
                rows %= CACHED_ROWS
            arguments = (*arguments[:-1], (0.0, 0.0))  # so few rows would diverge
        started = time.perf_counter()
        result = function(*arguments)
        calls.append((function.__name__, started, time.perf_counter(), result[1] if trains else 0))
        return result

    with mock.patch.object(prediction, "operator", SimpleNamespace(call=timed)):
        hanvec.train(corpus, model="cwe+p", quiet=True, **SETTINGS | options)
    totals = defaultdict[str, float](float, wall=calls[-1][2] - calls[0][1])
    for name, started, ended, predictions in calls:
        totals[name] += ended - started
        totals["predictions"] += predictions
    return totals


def main() -> None:
    """Take each objective in turn."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--epochs", type=int, default=SETTINGS["epochs"])
    arguments = parser.parse_args()
    for objective in ("skipgram", "cbow"):
        options = {"objective": objective, "epochs": arguments.epochs, "threads": 1}
        one, two = (watch(arguments.corpus, options | {"threads": it}) for it in (1, 2))
        cached = watch(arguments.corpus, options | {"epochs": 1}, cached=True)
        # A pair takes three products of two rows: its score, and an update of each.
        work = one["predictions"] * (1 + SETTINGS["negative"]) * 3 * SETTINGS["dim"]
        figures = {
            "peak_gflops": 2 * (best := peak()) / 1e9,
            "one_thread": one["wall"],
            "two_threads": two["wall"],
            "speed_up": one["wall"] / two["wall"],
            "share_of_peak": work / best / one["wall"],
            "share_drawing": one["draw_plan"] / one["wall"],
            "share_if_cached": cached["train_plan"] * arguments.epochs / one["wall"],
        }
        record("kernel", {"objective": objective} | {k: round(v, 2) for k, v in figures.items()})


if __name__ == "__main__":
    main()
