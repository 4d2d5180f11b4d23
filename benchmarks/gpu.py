"""Train on the GPU: the tokens in a second of training, the time of the whole call, and scores."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from common import SETTINGS, record, scores

import hanvec
from hanvec.reporting import Meter, Reporter

CASES = {
    "default": {},
    **{
        f"{model}-{objective}": SETTINGS | {"model": model, "objective": objective}
        for model, objective in [
            ("cwe+p", "skipgram"),
            ("cwe+p", "cbow"),
            ("word", "skipgram"),
            ("fasttext", "skipgram"),
            ("cw2vec", "skipgram"),
            ("jwe", "cbow"),
        ]
    },
}


def timed(corpus: Path, **options: Any) -> dict[str, float]:
    """Train once. Tokens are counted before subsampling, as in the progress bar."""
    figures, meter_of = {}, Reporter.meter

    @contextmanager
    def meter(reporter: Reporter, label: str, *rest: Any) -> Iterator[Meter]:
        started = time.perf_counter()
        with meter_of(reporter, label, *rest) as it:
            yield it
        if label == "Training":
            figures["million_tokens_a_second"] = it.done / (time.perf_counter() - started) / 1e6

    with patch.object(Reporter, "meter", meter):
        started = time.perf_counter()
        vectors = hanvec.train(corpus, quiet=True, **options)
        figures["seconds"] = time.perf_counter() - started
    return {name: round(it, 1) for name, it in figures.items()} | scores(vectors)


def main() -> None:
    """Run the chosen cases."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    arguments = parser.parse_args()
    for case in arguments.cases:
        for seed in arguments.seeds:
            figures = timed(arguments.corpus, device="cuda", seed=seed, **CASES[case])
            facts = {"gpu": torch.cuda.get_device_name(), "case": case, "seed": seed}
            record("gpu", facts | figures)


if __name__ == "__main__":
    main()
