"""Is what lies below the character used? Train with it, and with each character given another's.

Besides COS960, words are judged against a reference: plain words, trained on far more text. A
word's *agreement* is the correlation, times 100, of its cosines to common words there and here.
"""

import argparse
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import numpy as np
from common import SETTINGS, THREADS, record

import hanvec
from hanvec.arrays import unit_length
from hanvec.characters.glyphs import Glyphs
from hanvec.characters.tables import Table, Tables, table_text
from hanvec.text.han import is_han

SHUFFLES = {
    "word": [],
    "cwe": [],
    "fasttext": [],
    "cw2vec": ["strokes"],
    "jwe": ["components"],
    "gwe": ["glyphs"],
    "glyce": ["glyphs"],
    "dwe": ["strokes", "glyphs"],
}
COMMON_WORDS, RARE_COUNT, SURE_COUNT = 5000, 10, 10


def shuffled(table: Table) -> Table:
    """Give each character the parts of another that has as many, so that only they are wrong."""
    characters = sorted(table, key=lambda it: len(table[it]))
    others = sorted(np.random.default_rng(0).permutation(list(table.values())).tolist(), key=len)
    return dict(zip(characters, others, strict=True))


def train(corpus: Path, model: str, shuffle: str | None) -> hanvec.Vectors:
    """Train a model, with one kind of information shuffled or none."""
    options = SETTINGS | {"model": model, "threads": THREADS, "quiet": True}
    with ExitStack() as stack:
        if shuffle == "glyphs":
            swap, true = shuffled({it: it for it in Tables().components}), Glyphs.of

            def wrong(glyphs: Glyphs, characters: list[str]) -> tuple[np.ndarray, np.ndarray]:
                return true(glyphs, [swap.get(it, it) for it in characters])

            stack.enter_context(mock.patch.object(Glyphs, "of", wrong))
        elif shuffle:
            options[shuffle] = Path(stack.enter_context(tempfile.TemporaryDirectory()), "table")
            text = table_text(shuffled(getattr(Tables(), shuffle)))
            options[shuffle].write_text(text, encoding="utf-8")
        return hanvec.train(corpus, **options)


def groups(vectors: hanvec.Vectors, reference: hanvec.Vectors) -> dict[str, list[str]]:
    """Sort the words that the reference knows well by what this corpus has of them."""
    counts = dict(zip(vectors.words, vectors.counts.tolist(), strict=True))
    seen = set("".join(counts))
    sure = list(filter(is_han, reference.words[: np.sum(reference.counts >= SURE_COUNT)]))
    return {
        "rare": [it for it in sure if counts.get(it, RARE_COUNT) < RARE_COUNT],
        "unseen": [it for it in sure if it not in counts and seen.issuperset(it)],
        "unseen characters": [it for it in sure if seen.isdisjoint(it)],
    }


def profiles(vectors: hanvec.Vectors, words: list[str], common: list[str]) -> np.ndarray:
    """Return each word's cosines, less those of the mean word: a constant guess earns nothing."""
    rows = np.zeros((len(words), vectors.dim), np.float32)
    for place, word in enumerate(words):
        with suppress(KeyError):
            rows[place] = unit_length(vectors[word])
    is_known = rows.any(axis=1)
    rows[is_known] -= rows.sum(axis=0) / max(is_known.sum(), 1)
    cosines = rows @ unit_length(np.array([vectors[it] for it in common])).T
    return unit_length(cosines - cosines.mean(axis=1, keepdims=True))


def judge(vectors: hanvec.Vectors, reference: hanvec.Vectors) -> dict[str, object]:
    """Give COS960's score, and for each group its agreement, standard error and size."""
    common = [it for it in vectors.words[:COMMON_WORDS] if it in reference]
    found: dict[str, object] = {
        "cos960": round(100 * hanvec.evaluate(vectors, "cos960").spearman, 1)
    }
    for name, words in groups(vectors, reference).items():
        sample = words[:: -(-len(words) // COMMON_WORDS)]
        each = 100 * np.vecdot(*(profiles(it, sample, common) for it in (vectors, reference)))
        found[name] = f"{each.mean():.1f} ± {each.std() / len(each) ** 0.5:.1f} of {len(each)}"
    return found


def main() -> None:
    """Score each model, with the true tables and glyphs and then with shuffled ones."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a small part of the reference's")
    parser.add_argument("reference", type=Path, help="a model")
    parser.add_argument("--models", nargs="+", choices=SHUFFLES, default=list(SHUFFLES))
    arguments = parser.parse_args()
    reference = hanvec.load(arguments.reference)
    for model in arguments.models:
        for shuffle in (None, *SHUFFLES[model]):
            found = judge(train(arguments.corpus, model, shuffle), reference)
            record("shuffles", {"model": model, "shuffled": shuffle} | found)


if __name__ == "__main__":
    main()
