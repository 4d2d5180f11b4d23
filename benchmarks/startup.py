"""Time the first compile and small runs, and watch memory as the corpus grows."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import HANVEC, THREADS, measure, record


def interrupt(command: list[object], delay: float, env: dict[str, str]) -> float:
    """Return how long a command takes to stop after Ctrl-C."""
    process = subprocess.Popen(list(map(str, command)), env=os.environ | env)
    time.sleep(delay)
    process.send_signal(signal.SIGINT)
    started = time.perf_counter()
    process.wait()
    return round(time.perf_counter() - started, 2)


def main() -> None:
    """Measure each case once."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="segmented UTF-8 text")
    parser.add_argument("raw", type=Path, help="unsegmented UTF-8 text")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, model = Path(folder), Path(folder, "model")
        train = [*HANVEC, "train", "-q", "-o", model, "--overwrite", f"--threads={THREADS}"]
        train += ["--model=cwe+p"]
        (scratch / "tiny.txt").write_text("小猫 喜欢 吃 鱼\n" * 250, encoding="utf-8")
        cache = {"NUMBA_CACHE_DIR": str(scratch / "cache")}
        options = f"model='cwe+p', quiet=True, threads={THREADS}"
        python = f"import hanvec; hanvec.train({str(arguments.raw)!r}, {options})"
        cases = {
            "1,000 tokens, empty cache": [*train, scratch / "tiny.txt"],
            "1,000 tokens, warm cache": [*train, scratch / "tiny.txt"],
            "raw text, command line": [*train, arguments.raw],
            "raw text, Python": [sys.executable, "-c", python],
            "one epoch of the corpus": [*train, arguments.corpus, "--epochs=1"],
        }
        for case, command in cases.items():
            record("startup", {"case": case} | measure(command, cache)._asdict())
        if os.name != "nt":
            for delay in (0.2, 2, 4, 6, 12):  # importing, reading, choosing words, training
                seconds = interrupt([*train, arguments.corpus], delay, cache)
                record("startup", {"case": f"Ctrl-C after {delay} s", "seconds": seconds})


if __name__ == "__main__":
    main()
