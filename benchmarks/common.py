"""What the benchmarks share: settings, timing a process, scoring, and saving results."""

import json
import os
import platform
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

import hanvec
from hanvec.datasets import BENCHMARKS
from hanvec.settings import flag

SETTINGS = {"dim": 200, "window": 5, "negative": 5, "sample": 1e-3, "min_count": 5, "epochs": 5}
THREADS = 2
HANVEC = [sys.executable, "-m", "hanvec"]
SLOW_BLAS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")  # they would handicap gensim
RESULTS = Path(__file__).parent / "results"


class Cost(NamedTuple):
    """What one process took."""

    seconds: float
    peak_mb: int  # resident, mapped files included
    private_mb: int  # mapped files aside, where the system can tell them apart


def check_blas() -> None:
    """Refuse to time gensim in this process if OpenBLAS is pinned to slow kernels."""
    if pinned := [name for name in SLOW_BLAS if name in os.environ]:
        raise SystemExit(f"Unset {' and '.join(pinned)} first.")


def measure(command: list[Any], env: dict[str, str] | None = None) -> Cost:
    """Run a command to its end, watching its memory."""
    environment = {name: value for name, value in os.environ.items() if name not in SLOW_BLAS}
    peak = private = 0
    started = time.perf_counter()
    process = psutil.Popen(
        list(map(str, command)), env=environment | (env or {}), stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            memory = process.memory_info()
            peak = max(peak, memory.rss)
            private = max(private, memory.rss - getattr(memory, "shared", 0))
        time.sleep(0.01 if time.perf_counter() - started < 1 else 0.05)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return Cost(round(time.perf_counter() - started, 2), peak // 10**6, private // 10**6)


def flags(options: dict[str, Any]) -> list[str]:
    """Spell Python options for the command line."""
    return [f"{flag(name)}={value}" for name, value in options.items()]


def scores(vectors: hanvec.Vectors, files: list[Path] | None = None) -> dict[str, float]:
    """Return Spearman on all pairs, or accuracy on the covered questions, times 100."""
    results = {Path(it).name: vars(hanvec.evaluate(vectors, it)) for it in files or BENCHMARKS}
    return {
        name: round(100 * (each.get("spearman", each.get("accuracy")) or 0), 1)
        for name, each in results.items()
    }


def record(benchmark: str, result: dict[str, Any]) -> None:
    """Print a result, and add it to the benchmark's file at once."""
    print(json.dumps(result, ensure_ascii=False), flush=True)
    context = {"time": time.strftime("%Y-%m-%dT%H:%M:%S"), "machine": platform.platform()}
    RESULTS.mkdir(exist_ok=True)
    with (RESULTS / f"{benchmark}.jsonl").open("a", encoding="utf-8") as file:
        print(json.dumps(result | context, ensure_ascii=False), file=file)
