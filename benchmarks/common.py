"""What the benchmarks share: settings, timing a process, scoring, and saving results."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

import hanvec
from hanvec.datasets import BENCHMARKS
from hanvec.settings.options import flag

SETTINGS = {"dim": 200, "window": 5, "negative": 5, "sample": 1e-3, "min_count": 5, "epochs": 5}
THREADS = 2
HANVEC = [sys.executable, "-m", "hanvec"]
SLOW_BLAS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")  # they would handicap gensim
HANDICAPS = (*SLOW_BLAS, "PYTHONDONTWRITEBYTECODE")  # and this an editable install
RESULTS = Path(__file__).parent / "results"

# corpus_file is gensim's fastest path, so text in other forms is written to a file first.
# The rates are word2vec's.
_GENSIM = """
from gensim.models.word2vec import LineSentence, Word2Vec
corpus, source, sg = {corpus!r}, {source!r}, int({objective!r} == "skipgram")
if source in ("raw", "tagged"):
    if source == "raw":
        import jieba
        jieba.setLogLevel("ERROR")
    with open(corpus, encoding="utf-8") as lines:
        with open(corpus := {output!r} + ".txt", "w", encoding="utf-8") as file:
            for line in lines:
                if source == "raw":
                    print(" ".join(jieba.cut(line.strip())), file=file)
                else:
                    print(" ".join([it.rpartition("/")[0] for it in line.split()]), file=file)
text = dict(sentences=LineSentence(corpus)) if source == "iterator" else dict(corpus_file=corpus)
Word2Vec(
    **text, sg=sg, alpha=0.025 if sg else 0.05, workers={threads}, hs=int({hs}),
    vector_size={dim}, window={window}, negative={negative}, sample={sample},
    min_count={min_count}, epochs={epochs},
).wv.save({output!r})
"""


class Cost(NamedTuple):
    """What one process took."""

    seconds: float
    peak_mb: int  # resident, mapped files included
    private_mb: int  # mapped files aside, where the system can tell them apart


def check_blas() -> None:
    """Refuse to time gensim in this process if OpenBLAS is pinned to slow kernels."""
    if pinned := [name for name in SLOW_BLAS if name in os.environ]:
        raise SystemExit(f"Unset {' and '.join(pinned)} first.")


def gensim_command(
    corpus: Path, output: Path, options: dict[str, Any], source: str = "file"
) -> list[str]:
    """Train gensim on a segmented "file", an "iterator" over one, or "raw" or "tagged" text."""
    places = {"corpus": str(corpus), "output": str(output), "source": source}
    return [sys.executable, "-c", _GENSIM.format(**{"hs": False} | options, **places)]


def measure(command: list[Any], env: dict[str, str] | None = None) -> Cost:
    """Run a command to its end, watching its memory."""
    environment = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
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
        time.sleep(0.01 if time.perf_counter() - started < 5 else 0.05)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return Cost(round(time.perf_counter() - started, 2), peak // 10**6, private // 10**6)


def head(path: Path, tokens: int) -> Iterator[list[str]]:
    """Yield the words of a file's lines, until there are so many."""
    with path.open(encoding="utf-8") as lines:
        for words in map(str.split, lines):
            yield words
            if (tokens := tokens - len(words)) <= 0:
                return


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
