"""Time `hanvec train` beside gensim: whole processes, from a segmented corpus to a saved model."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from common import HANVEC, SETTINGS, THREADS, flags, measure, record

# corpus_file is gensim's fastest path. The rates are word2vec's.
GENSIM = """
from gensim.models import Word2Vec
Word2Vec(
    corpus_file={corpus!r}, sg={sg}, alpha=0.025 if {sg} else 0.05, workers={threads},
    vector_size={dim}, window={window}, negative={negative}, sample={sample},
    min_count={min_count}, epochs={epochs},
).wv.save({output!r})
"""


def compare(corpus: Path, objective: str, options: dict[str, float], scratch: Path) -> None:
    """Run hanvec on both sides of gensim, so that a drift in the machine's speed hits both."""
    ours = [*HANVEC, "train", corpus, "-q", "-o", scratch / "model", "--overwrite"]
    ours += flags(options | {"model": "cwe+p", "objective": objective})
    peer = {
        "corpus": str(corpus),
        "sg": int(objective == "skipgram"),
        "output": str(scratch / "kv"),
    }
    commands = {"hanvec": ours, "gensim": [sys.executable, "-c", GENSIM.format(**options, **peer)]}
    case = {"corpus": corpus.name, "objective": objective, "epochs": options["epochs"]}
    seconds: dict[str, list[float]] = {"hanvec": [], "gensim": []}
    for system in ("hanvec", "gensim", "hanvec"):
        cost = measure(commands[system])
        seconds[system].append(cost.seconds)
        record("speed", case | {"system": system} | cost._asdict())
    ratio = seconds["gensim"][0] / statistics.mean(seconds["hanvec"])
    record("speed", case | {"times_gensim": round(ratio, 2)})


def main() -> None:
    """Compare the two objectives."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="segmented UTF-8 text, not compressed")
    parser.add_argument("--objective", nargs="+", default=["cbow", "skipgram"])
    parser.add_argument("--epochs", type=int, default=SETTINGS["epochs"])
    arguments = parser.parse_args()
    options = SETTINGS | {"epochs": arguments.epochs, "threads": THREADS}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "warm.txt").write_text("a b\n" * 100, encoding="utf-8")
        measure(
            [*HANVEC, "train", scratch / "warm.txt", "-q", "-o", scratch / "model", *flags(options)]
        )
        for objective in arguments.objective:
            compare(arguments.corpus, objective, options, scratch)


if __name__ == "__main__":
    main()
