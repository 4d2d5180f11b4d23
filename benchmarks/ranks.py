"""Speed, traffic and scores of one model trained by 1, 2 and 4 one-thread processes."""

import argparse
import io
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext, redirect_stderr
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import record, scores

import hanvec
from hanvec.training.team import Team


def train(corpus: Path, ranks: int, *options: str) -> dict[str, float]:
    """Time the whole command, and read its report."""
    launcher = ["-m", "torch.distributed.run", f"--nproc-per-node={ranks}"] * (ranks > 1)
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *launcher, "-m", "hanvec", "train", corpus, "-o", folder]
        started = time.perf_counter()
        said = subprocess.run(
            [*command, "--threads=1", *options],
            env={"GLOO_SOCKET_IFNAME": "lo"} | dict(os.environ),
            capture_output=True,
            text=True,
            check=True,
        ).stderr.replace(",", "")
        found = {"seconds": round(time.perf_counter() - started, 1)}
        found["tokens/s in training"] = int(re.findall(r"Training 100% +(\d+)", said)[-1])
        found["bytes/token"] = sum(map(int, re.findall(r"sent (\d+) bytes", said)))
        return found | scores(hanvec.load(folder))


class Imagined(Team):
    """The first of 32 processes of 16 threads. The others take no time, and change every row."""

    size = 32

    def add_up(self, array: np.ndarray) -> None:
        """Fill in the others' threads, or their changes' lengths."""
        if array.shape == (self.size,) and array.dtype == np.int64:
            array[:] = 16
        elif array.ndim == 1 and array.dtype == np.float32:
            array += 1


def project(corpus: Path, model: str, epochs: int) -> None:
    """Count the most that one of 32 machines would send."""
    with (
        patch("hanvec.workflows.train.joined", lambda **_: nullcontext(Imagined())),
        redirect_stderr(io.StringIO()) as said,
    ):
        hanvec.train(corpus, model=model, epochs=epochs, dim=200)
    sent = re.findall(r"sent ([\d,]+) bytes", said.getvalue())[0].replace(",", "")
    record(
        "ranks", {"model": model, "ranks": "32, projected", "epochs": epochs, "bytes/token": sent}
    )


def main() -> None:
    """Run each model with each number of processes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--models", nargs="+", default=["hanvec", "cwe+p"])
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2, 4])
    parser.add_argument("--project", type=int, metavar="EPOCHS", help="for 32 machines, instead")
    arguments = parser.parse_args()
    if arguments.project:
        for model in arguments.models:
            project(arguments.corpus, model, arguments.project)
        return
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as tiny:
        print("小猫 吃 鱼\n" * 50, file=tiny, flush=True)
        train(Path(tiny.name), 2)  # compiles the kernels
    for model in arguments.models:
        for ranks in arguments.ranks:
            found = train(arguments.corpus, ranks, f"--model={model}")
            record("ranks", {"model": model, "ranks": ranks} | found)


if __name__ == "__main__":
    main()
