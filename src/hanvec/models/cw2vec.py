"""cw2vec (Cao et al. 2018): a word is the mean of the n-grams of its strokes, in five classes.

The paper sums them, and has no marks. A sum of hundreds of rows needs a far smaller step, and
without marks 人 and 十 have no n-gram.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from hanvec.arrays import Counts
from hanvec.characters.strokes import classes_of
from hanvec.characters.tables import Table, Tables, parse_table, table_text
from hanvec.models.model import Model, Ngrams, Unit, shared_units
from hanvec.text.han import is_han

LENGTHS = 3, 12
# With the marks as digits, an n-gram of up to 21 symbols is an int64 in octal: its code.
_TO_OCTAL, _FROM_OCTAL = str.maketrans("<>", "67"), str.maketrans("67", "<>")


def stroke_classes(tables: Tables) -> str:
    """Write the table that a model keeps."""
    return classes_of(table_text(tables.strokes))


def coded_ngrams(words: list[str], table: Table, ngrams: Ngrams) -> Iterator[tuple[Counts, Counts]]:
    """Yield, for each length, the word and the code of every n-gram."""
    strokes = ("".join(table.get(character, "") for character in word) for word in words)
    marked = [it and f"<{it}>".translate(_TO_OCTAL) for it in strokes]
    digits = np.frombuffer("".join(marked).encode(), np.uint8) - ord("0")
    owners = np.arange(len(words)).repeat([len(it) for it in marked])
    codes = np.zeros(len(digits) + 1, np.int64)
    for n in range(1, min(ngrams.longest, len(digits)) + 1):
        codes = 8 * codes[:-1] + digits[n - 1 :]
        if n >= ngrams.shortest:
            in_one_word = np.flatnonzero(owners[: len(codes)] == owners[n - 1 :])
            yield owners[in_one_word], codes[in_one_word]


def model(ngrams: Ngrams) -> Model:
    """Return the model for some lengths and a table of strokes, by default the packaged one."""
    table = cache(lambda: parse_table(ngrams.strokes or stroke_classes(Tables())))

    def units(word: str) -> list[Unit]:
        codes = [it for _, found in coded_ngrams([word], table(), ngrams) for it in found.tolist()]
        return shared_units([f"{code:o}".translate(_FROM_OCTAL) for code in codes], 1)

    return Model(
        units=units,
        composes=is_han,
        ngrams=ngrams,
        with_ngrams=model,
        codes=lambda keys: np.array([int(key.translate(_TO_OCTAL), 8) for key in keys], np.int64),
        own_options=("min_n", "max_n", "strokes", "components", "serve"),
    )


DEFAULT = model(Ngrams(*LENGTHS))
