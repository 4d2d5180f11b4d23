"""Time how long training takes to stop after Ctrl-C."""

import argparse
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from common import HANVEC, THREADS, measure, record


def interrupt(command: list[object], delay: float) -> float:
    """Return how long a command takes to stop after Ctrl-C."""
    process = subprocess.Popen(list(map(str, command)))
    time.sleep(delay)
    process.send_signal(signal.SIGINT)
    started = time.perf_counter()
    process.wait()
    return round(time.perf_counter() - started, 2)


def main() -> None:
    """Interrupt a run at several moments."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="segmented UTF-8 text")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        train = [*HANVEC, "train", arguments.corpus, "-q", "-o", Path(folder, "model")]
        train += ["--overwrite", f"--threads={THREADS}", "--model=cwe+p"]
        measure([*train, "--epochs=1"])  # compiles the kernel
        for delay in (0.2, 2, 4, 6, 12):  # importing, reading, choosing words, training
            record(
                "startup", {"case": f"Ctrl-C after {delay} s", "seconds": interrupt(train, delay)}
            )


if __name__ == "__main__":
    main()
