"""Score the default model beside gensim, the fasttext package, and our plain models."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

from common import SETTINGS, THREADS, check_blas, record, scores

import hanvec
from hanvec.models import MODELS

Options = dict[str, Any]


def by_gensim(corpus: Path, options: Options, scratch: Path) -> hanvec.Vectors:
    """Train gensim's skip-gram."""
    from gensim.models import Word2Vec

    rest = {name: options[name] for name in ("window", "negative", "sample", "min_count", "epochs")}
    size = {"vector_size": options["dim"], "workers": options["threads"]}
    model = Word2Vec(corpus_file=str(corpus), sg=1, **size, **rest)
    model.wv.save_word2vec_format(scratch / "gensim.bin", binary=True)
    return hanvec.load(scratch / "gensim.bin")


def by_fasttext(corpus: Path, options: Options, scratch: Path) -> hanvec.Vectors:
    """Train the fasttext package's skip-gram, with the n-grams that suit Chinese."""
    import fasttext

    names = {"window": "ws", "negative": "neg", "sample": "t", "min_count": "minCount"}
    names |= {"dim": "dim", "epochs": "epoch", "threads": "thread"}
    theirs = {name: options[ours] for ours, name in names.items()}
    model = fasttext.train_unsupervised(str(corpus), minn=1, maxn=3, verbose=0, **theirs)
    model.save_model(str(scratch / "fasttext.bin"))
    return hanvec.load(scratch / "fasttext.bin")


PEERS = {"gensim": by_gensim, "fasttext-package": by_fasttext}
SYSTEMS = ["hanvec", "word", "fasttext", *PEERS]


def main() -> None:
    """Train each system once, as skip-gram at its own rate, but for the default."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="segmented UTF-8 text, not compressed")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--same", action="store_true", help="give all the default's settings")
    parser.add_argument("--threads", type=int, default=THREADS)
    parser.add_argument("--benchmarks", nargs="+", type=Path, help="files, for the named ones")
    arguments = parser.parse_args()
    check_blas()
    corpus, options = arguments.corpus, SETTINGS | {"threads": arguments.threads}
    if arguments.same:
        with corpus.open(encoding="utf-8") as lines:
            tokens, model = sum(len(line.split()) for line in lines), MODELS["hanvec"]
        options |= model.defaults(tokens) | {"min_count": model.min_count(tokens), "lr": None}
    for system in arguments.systems:
        with tempfile.TemporaryDirectory() as scratch:
            if system in PEERS:
                vectors = PEERS[system](corpus, options, Path(scratch))
            else:
                given = {"threads": arguments.threads} if system == "hanvec" else options
                vectors = hanvec.train(corpus, quiet=True, model=system, **given)
            facts = {"corpus": corpus.name, "system": system, "same": arguments.same}
            record("peers", facts | scores(vectors, arguments.benchmarks))


if __name__ == "__main__":
    main()
