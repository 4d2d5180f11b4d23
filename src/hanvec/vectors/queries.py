"""Users' queries and filters, checked and turned into vectors and rows."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from hanvec.arrays import Counts, Floats, unit_length
from hanvec.errors import OptionError
from hanvec.vectors.contents import Contents

Term: TypeAlias = str | np.ndarray  # a word or a vector
Terms: TypeAlias = Term | Iterable[Term]


def check_positive(what: str, number: object) -> None:
    """Refuse what is not a whole number of at least 1."""
    if not isinstance(number, int | np.integer) or number < 1:
        raise OptionError(f"{what} must be a whole number of at least 1, not {number!r}.")


def listed(terms: Terms) -> list[Term]:
    """Put a lone word or vector in a list."""
    if not isinstance(terms, Iterable):
        raise OptionError(f"{terms!r} is no word or vector. For a number of results, give topn=.")
    is_one = isinstance(terms, str) or (
        isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind in "fiu"
    )
    return [terms] if is_one else list(terms)  # type: ignore[list-item]


def direction(term: Term, look_up: Callable[[str], Floats], dim: int) -> Floats:
    """Return a word or a vector at length 1."""
    if isinstance(term, str):
        return unit_length(look_up(term))
    is_vector = isinstance(term, np.ndarray) and term.shape == (dim,) and term.dtype.kind in "fiu"
    if not (is_vector and np.isfinite(term).all()):
        raise OptionError(f"A query is a word or an array of {dim} numbers, not {term!r:.60}.")
    return unit_length(term)


def candidates(
    contents: Contents,
    index: Callable[[str], int | None],
    top: int | None,
    min_count: int | None,
    among: Iterable[str] | None,
) -> range | Counts:
    """Return the rows that pass every filter, in order."""
    rows: range | Counts = range(len(contents.words))
    if top is not None:
        check_positive("--top", top)
        rows = rows[:top]
    if among is not None:
        if isinstance(among, str):
            raise OptionError("among takes a list of words. Put the word in a list.")
        found = {row for row in map(index, among) if row is not None and row < len(rows)}
        rows = np.array(sorted(found), np.int64)
    if min_count is not None:
        check_positive("--min-count", min_count)
        if contents.counts is None:
            raise OptionError(
                "These vectors came without counts, so --min-count cannot filter them. Give "
                "--top N for the first N words, which are usually the commonest."
            )
        if isinstance(rows, range):
            passed = np.flatnonzero(contents.counts[: len(rows)] >= min_count)
            rows = rows[: len(passed)] if not len(passed) or passed[-1] < len(passed) else passed
        else:
            rows = rows[contents.counts[rows] >= min_count]
    if not len(rows):
        raise OptionError("No word of the vocabulary passes the filter. Widen it.")
    return rows
