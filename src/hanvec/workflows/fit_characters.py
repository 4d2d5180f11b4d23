"""Character rows for vectors that have none, so that they can compose unseen words.

A word's direction is predicted as the mean, over its characters, of

    common + own[character] + shift[character, position]

with a ridge penalty on `own` and `shift`. Those sums are composed by the rule of cwe+p.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack, kron
from scipy.sparse.linalg import LinearOperator, cg

from hanvec.arrays import Floats, in_blocks, unit_length
from hanvec.errors import InputError
from hanvec.models import MODELS
from hanvec.models.cwe import POSITIONS, position_key
from hanvec.models.table import SHARED, build_table
from hanvec.settings import StrPath
from hanvec.storage.strings import StringTable
from hanvec.text.han import is_han
from hanvec.vectors.contents import Contents, UnitRows

MODEL = "cwe+p"
OWN_PENALTY, SHIFT_PENALTY = 0.1, 1.0  # ten times more or less changes little
# A regression shrinks toward the common direction, where the same few words are near to everything.
STRETCH = 1.5
WORDS_IN_TABLE = 2**16


def fit_characters(contents: Contents, source: StrPath) -> Contents:
    """Add fitted units. The words' vectors stay as they are."""
    shares, characters = _shares(contents)
    is_fitted = np.diff(shares.indptr) > 0
    if not is_fitted.any():
        raise InputError(
            f"{source}: none of its words is written in Han characters, so there are none to fit. "
            "Leave out --fit-characters."
        )
    dim = contents.matrix.shape[1]
    sums, common = np.zeros((shares.shape[1], dim), np.float32), np.zeros(dim, np.float32)
    for place, block in in_blocks(contents.whole_matrix):
        directions, part = unit_length(block), shares[place]
        used = np.unique(part.indices)
        sums[used] += part[:, used].T @ directions
        common += is_fitted[place] @ directions / np.float32(is_fitted.sum())
    sums -= np.outer(shares.sum(axis=0), common)
    rows = common + STRETCH * _ridge(shares, sums, len(characters))
    rows *= np.median(contents.norms[is_fitted])
    keys = [position_key(character, place) for character in characters for place in POSITIONS]
    units = UnitRows(StringTable.of(keys), rows.astype(np.float32), added=True, rule=MODEL)
    history = contents.history | {"characters_fitted_to": int(is_fitted.sum())}
    return replace(contents, units=units, learned=None, history=history, path=None)


def fit_any_characters(contents: Contents) -> Contents:
    """Do the same if any word is Han."""
    has_han = any(map(is_han, contents.words.to_list()))
    return fit_characters(contents, "The model") if has_han else contents


def _shares(contents: Contents) -> tuple[csr_array, list[str]]:
    """Return each word's share of each position of each character. A row of zeros has none."""
    characters: dict[str, int] = {}
    sizes, columns, values = [], [], []
    for start in range(0, len(contents.words), WORDS_IN_TABLE):
        place = slice(start, start + WORDS_IN_TABLE)
        words, is_zero = contents.words.to_list(place), contents.norms[place] == 0
        table, keys = build_table(MODELS[MODEL], words, is_zero, concatenate=True)
        numbers = [characters.setdefault(key[0], len(characters)) for key in keys]
        column = len(POSITIONS) * np.array(numbers, np.int32) + [
            POSITIONS.index(key[-1]) for key in keys
        ]
        entries = table.entries[table.entries["part"] == SHARED]
        sizes.append(np.diff(table.starts) - 1)
        columns.append(column[entries["row"] - len(words)].astype(np.int32))
        values.append(entries["read"].copy())
    parts = np.concatenate(values), np.concatenate(columns), np.concatenate([[0], *sizes]).cumsum()
    return csr_array(parts, (len(contents.words), len(POSITIONS) * len(characters))), list(
        characters
    )


def _ridge(shares: csr_array, sums: Floats, characters: int) -> Floats:
    """Solve the normal equations by conjugate gradients, for every dimension at once."""
    units = shares.shape[1]
    own = kron(eye_array(characters), np.ones((len(POSITIONS), 1)))
    to_units = hstack([own, eye_array(units)], "csr", np.float32)  # from the unknowns
    products, target = (shares.T @ shares).tocsr(), to_units.T @ sums
    penalties = np.repeat(np.array([OWN_PENALTY, SHIFT_PENALTY], "f4"), [characters, units])[
        :, None
    ]
    diagonal = (to_units.T @ products @ to_units).diagonal()[:, None] + penalties

    def operator(function: Callable[[Floats], Floats]) -> LinearOperator:
        shape = (target.size, target.size)
        return LinearOperator(
            shape, lambda x: function(x.reshape(target.shape)).ravel(), dtype=np.float32
        )

    system = operator(lambda x: to_units.T @ (products @ (to_units @ x)) + penalties * x)
    solution, _ = cg(
        system, target.ravel(), rtol=1e-4, maxiter=500, M=operator(lambda x: x / diagonal)
    )
    return np.asarray(to_units @ solution.reshape(target.shape), np.float32)
