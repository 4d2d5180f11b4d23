"""Time `hanvec train` beside its peers: whole processes, from text to a saved model."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from common import HANVEC, SETTINGS, THREADS, flags, gensim_command, measure, record, scores
from gensim.models import KeyedVectors

import hanvec
from hanvec.models import MODELS

# These two are spared the saving of their 2M buckets.
NGRAM_PEERS = {
    "fasttext package": """
import fasttext
fasttext.train_unsupervised(
    {corpus!r}, "skipgram", lr=0.05, thread={threads}, dim={dim}, ws={window}, neg={negative},
    t={sample}, minCount={min_count}, epoch={epochs}, minn={min_n}, maxn={max_n}, verbose=0,
)
""",
    "gensim FastText": """
from gensim.models import FastText
FastText(
    corpus_file={corpus!r}, sg=1, alpha=0.05, workers={threads}, vector_size={dim}, window={window},
    negative={negative}, sample={sample}, min_count={min_count}, epochs={epochs}, min_n={min_n},
    max_n={max_n},
)
""",
}
Options = dict[str, Any]
# For each run of the peers: its options, and how each run of hanvec beside it differs. A run
# that names no model takes none of them.
CASES: dict[str, tuple[Options, list[Options]]] = {
    "cbow": ({"objective": "cbow"}, [{"model": "cwe+p"}]),
    "skipgram": ({"objective": "skipgram"}, [{"model": "cwe+p"}, {}]),
    "clusters": ({"objective": "cbow"}, [{"model": "cwe+l"}]),
    "glove": ({"objective": "skipgram"}, [{"model": "word", "objective": "glove"}]),
    "raw": ({"objective": "skipgram"}, [{"model": "cwe+p"}]),
    "models": (
        {"objective": "skipgram"},
        [
            *({"model": name, "objective": it.objectives[0]} for name, it in MODELS.items()),
            {"model": "cw2vec", "serve": "outputs"},
        ],
    ),
    "ngrams-1-3": ({"objective": "skipgram", "min_n": 1, "max_n": 3}, [{"model": "fasttext"}]),
    "ngrams-3-6": ({"objective": "skipgram", "min_n": 3, "max_n": 6}, [{"model": "fasttext"}]),
    **{
        f"{objective}-{name}": (
            {"objective": objective, "hs": True, "negative": negative},
            [{"model": "word"}],
        )
        for name, negative in (("hs", 0), ("hs-and-negative", SETTINGS["negative"]))
        for objective in ("cbow", "skipgram")
    },
}
GLOVE_EPOCHS = 3  # for each of gensim's


def saved_vectors(system: str, scratch: Path) -> hanvec.Vectors:
    """Open what a run left."""
    if system != "gensim":
        return hanvec.load(scratch / "model")
    KeyedVectors.load(str(scratch / "kv")).save_word2vec_format(scratch / "kv.bin", binary=True)
    return hanvec.load(scratch / "kv.bin")


def compare(case: str, arguments: argparse.Namespace, scratch: Path) -> None:
    """Run hanvec on both sides of its peers, so that a drift in the machine's speed hits both."""
    corpus, epochs, score = arguments.corpus, arguments.epochs, arguments.score
    shared, variants = CASES[case]
    options = SETTINGS | {"epochs": epochs, "threads": THREADS, "hs": False} | shared
    if case == "raw":
        corpus = scratch / "raw.txt"
        with (
            arguments.corpus.open(encoding="utf-8") as lines,
            corpus.open("w", encoding="utf-8") as file,
        ):
            file.writelines(line.replace(" ", "") for line in lines)
    source = "raw" if case == "raw" else "file"
    commands = {"gensim": gensim_command(corpus, scratch / "kv", options, source)}
    if "min_n" in shared:
        commands = {
            name: [sys.executable, "-c", script.format(**options, corpus=str(corpus))]
            for name, script in NGRAM_PEERS.items()
            if name not in arguments.without
        }
    peers, warm = list(commands), scratch / "warm.txt"
    warm.write_text("人 人民\n" * 100, encoding="utf-8")
    for variant in variants:
        passes = epochs * (GLOVE_EPOCHS if variant.get("objective") == "glove" else 1)
        train = [*HANVEC, "train", "-q", "-o", scratch / "model", "--overwrite"]
        train += flags(options | variant | {"epochs": passes} if variant else {"threads": THREADS})
        measure([*train, warm])
        commands[" ".join(variant.values()) or "default"] = [*train, corpus]
    ours = [system for system in commands if system not in peers]
    facts = {"corpus": corpus.name, "case": case, "epochs": epochs}
    seconds: dict[str, list[float]] = {system: [] for system in commands}
    for system in (*ours, *peers, *(() if arguments.once else ours)):
        cost = measure(commands[system])
        seconds[system].append(cost.seconds)
        quality = (
            scores(saved_vectors(system, scratch)) if score and system not in NGRAM_PEERS else {}
        )
        own = {"epochs": "its own"} if system == "default" else {}
        record("speed", facts | own | {"system": system} | cost._asdict() | quality)
    for system in ours:
        ratio = min(seconds[peer][0] for peer in peers) / statistics.mean(seconds[system])
        record("speed", facts | {"system": system, "times_peer": round(ratio, 2)})


def main() -> None:
    """Run the chosen cases."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="segmented UTF-8 text, not compressed")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--epochs", type=int, default=SETTINGS["epochs"])
    parser.add_argument("--score", action="store_true", help="also evaluate each run's vectors")
    parser.add_argument("--without", nargs=1, choices=NGRAM_PEERS, default=[], help="a slow peer")
    parser.add_argument("--once", action="store_true", help="run hanvec only before its peers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for case in arguments.cases:
            compare(case, arguments, Path(folder))


if __name__ == "__main__":
    main()
