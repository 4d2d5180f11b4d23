"""Hide known words, and compare two guesses at them: fitted characters, and one-character words."""

import argparse
from pathlib import Path

import numpy as np
from common import record

import hanvec
from hanvec.arrays import unit_length
from hanvec.text.han import is_han

HIDDEN, SEED = 2000, 7  # not the seed on which the fit's constants were chosen


def main() -> None:
    """Score each guess on the words that both can make."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="vectors with no characters")
    model = parser.parse_args().model
    whole = hanvec.load(model)
    longer = [word for word in whole.words if is_han(word) and len(word) > 1]
    hidden = np.random.default_rng(SEED).choice(longer, HIDDEN, replace=False).tolist()
    rest = hanvec.load(model, words=set(whole.words) - set(hidden), fit_characters=True)
    words = [word for word in hidden if any(character in rest for character in word)]
    truth = unit_length(np.array([whole[word] for word in words]))
    neighbours = rest.most_similar_batch(truth)
    guesses = {
        "fitted characters": [rest[word] for word in words],
        "one-character words": [np.mean([rest[c] for c in word if c in rest], 0) for word in words],
    }
    for name, rows in guesses.items():
        guess = unit_length(np.array(rows))
        pairs = zip(rest.most_similar_batch(guess), neighbours, strict=True)
        scores = {
            "cosine": np.vecdot(guess, truth).mean(),
            "identified": ((guess @ truth.T).argmax(axis=1) == np.arange(len(words))).mean(),
            "shared neighbours": np.mean([len(dict(a).keys() & dict(b)) / 10 for a, b in pairs]),
        }
        rounded = {score: round(float(value), 3) for score, value in scores.items()}
        record("unseen", {"model": model.name, "guess": name, "words": len(words)} | rounded)
    for is_fitted in (False, True):
        spearman = vars(hanvec.evaluate(whole, "COS960", fit_characters=is_fitted))["spearman"]
        record("unseen", {"model": model.name, "fitted": is_fitted, "COS960": round(spearman, 3)})


if __name__ == "__main__":
    main()
