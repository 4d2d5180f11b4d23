"""Do strokes help? Train cw2vec with the true table, and with each character given another's."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import SETTINGS, THREADS, record, scores

import hanvec
from hanvec.text.strokes import packaged_strokes, stroke_table


def main() -> None:
    """Score both models. COS960 holds rare and unseen words."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus, table = parser.parse_args().corpus, stroke_table(packaged_strokes())
    # Among characters with as many strokes, so that only the strokes themselves are wrong.
    characters = sorted(table, key=lambda it: len(table[it]))
    random = np.random.default_rng(0)
    others = sorted(random.permutation(list(table.values())).tolist(), key=len)
    with tempfile.TemporaryDirectory() as folder:
        shuffled = Path(folder, "shuffled.txt")
        lines = (f"{it} {strokes}\n" for it, strokes in zip(characters, others, strict=True))
        shuffled.write_text("".join(lines), encoding="utf-8")
        for name, strokes in (("true", None), ("shuffled", shuffled)):
            options = SETTINGS | {"model": "cw2vec", "strokes": strokes, "threads": THREADS}
            vectors = hanvec.train(corpus, quiet=True, **options)
            unseen = vars(hanvec.evaluate(vectors, "cos960"))
            facts = {
                "strokes": name,
                "COS960 pairs with an unseen word": unseen["pairs"] - unseen["covered"],
            }
            record("strokes", facts | scores(vectors))


if __name__ == "__main__":
    main()
