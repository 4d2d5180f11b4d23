"""Character vectors to start from: read from a file, or trained first on the same corpus."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hanvec.arrays import Floats, Rows, unit_length
from hanvec.corpus import Corpus
from hanvec.corpus.respell import respelled
from hanvec.errors import InputError
from hanvec.models import MODELS
from hanvec.models.table import build_table
from hanvec.settings import Settled
from hanvec.text.han import is_han
from hanvec.text.tokenizer import Tokenizer
from hanvec.training.driver import Driver
from hanvec.training.inputs import Inputs
from hanvec.training.objectives import fit
from hanvec.workflows.load import load

Characters = dict[str, Floats]  # at length 1, as in the CWE authors' program


def spell(word: str) -> list[str]:
    """Split a word that has characters. Any other, such as a number, stays one token."""
    return list(word) if is_han(word) else [word]


def read_characters(
    path: str, settings: Settled, tokenizer: Tokenizer, encoding: str, *, quiet: bool
) -> Characters:
    """Take the one-character words of a model or a vector file."""
    vectors = load(Path(path), encoding=encoding, quiet=quiet)
    dim = settings.dim - settings.first_unit_column
    if vectors.dim != dim:
        wanted = vectors.dim * (2 if settings.composition == "concat" else 1)
        raise InputError(
            f"{path}: its vectors have {vectors.dim} values, where the characters need {dim}. "
            f"Give --dim {wanted}, or other vectors."
        )
    if characters := _characters_of(vectors.words, vectors.contents.whole_matrix, tokenizer):
        return characters
    raise InputError(
        f"{path}: none of its words is a single Han character. Give vectors of characters, or "
        "--pretrained-characters corpus."
    )


def train_characters(corpus: Corpus, settings: Settled, driver: Driver) -> Characters:
    """Train each character as a word, with the same objective and settings."""
    dim = settings.dim - settings.first_unit_column
    plain = replace(settings, model="word", dim=dim, composition="add")
    with respelled(corpus, spell) as spelled:
        driver.reporter.say(f"Pre-training characters, on {spelled.tokens:,} tokens.")
        words = spelled.vocabulary.words
        table, _ = build_table(MODELS[plain.model], words, np.zeros(len(words), bool))
        fitted = fit(spelled, Inputs(table, 0, {}), plain, replace(driver, stage="characters"))
    return _characters_of(words, fitted.served(), Tokenizer())


def _characters_of(words: list[str], matrix: Rows, tokenizer: Tokenizer) -> Characters:
    found: Characters = {}
    for word, vector in zip(words, matrix, strict=True):
        if len(word) == 1 and is_han(word) and vector.any():
            folded = tokenizer.fold(word)
            if folded == word or folded not in found:
                found[folded] = unit_length(vector)
    return found
