"""cw2vec (Cao et al. 2018): a word is the mean of the n-grams of its strokes, in five classes.

The paper sums them, and has no marks. A sum of hundreds of rows needs a far smaller step, and
without marks 人 and 十 have no n-gram.
"""

from functools import cache

import numpy as np

from hanvec.models.model import Model, Ngrams, Unit, shared_units
from hanvec.text.han import is_han
from hanvec.text.strokes import packaged_strokes, stroke_table

NAME = "cw2vec"
_OCTAL = str.maketrans("<>", "67")  # so that an n-gram of up to 21 symbols is an int64


def model(ngrams: Ngrams) -> Model:
    """Return the model for some lengths and a table of strokes, by default the packaged one."""
    table = cache(lambda: stroke_table(ngrams.strokes or packaged_strokes()))

    def units(word: str) -> list[Unit]:
        if not (strokes := "".join(table().get(character, "") for character in word)):
            return []
        marked, lengths = f"<{strokes}>", range(ngrams.shortest, ngrams.longest + 1)
        return shared_units(
            [marked[i : i + n] for n in lengths for i in range(len(marked) - n + 1)], 1
        )

    return Model(
        units=units,
        composes=is_han,
        ngrams=ngrams,
        with_ngrams=model,
        codes=lambda keys: np.array([int(key.translate(_OCTAL), 8) for key in keys], np.int64),
        merges_private=True,
    )


DEFAULT = model(Ngrams(3, 12))
