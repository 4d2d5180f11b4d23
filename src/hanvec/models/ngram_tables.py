"""Tables in which a word is the mean of its n-grams. There are millions, so they go by number."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array, eye_array, vstack

from hanvec.arrays import Counts
from hanvec.models.model import MOST_STEPS
from hanvec.models.table import ENTRY, SHARED, Codes, RowTable

COMMON_SHARE, COMMON_COUNT = 1e-3, 1000  # of the tokens; a common unit is in more than both


class _Shared(NamedTuple):
    """The n-grams of one length that several words have."""

    codes: Counts
    signatures: np.ndarray  # equal for twins, and for others with a chance of about 1 in 2**60
    counts: csr_array  # in each word, for each code


def bucket_table(owners: Counts, codes: Counts, words: int) -> tuple[RowTable, Codes]:
    """Tabulate each word as the mean of its own row and a row for each n-gram's code."""
    distinct, counts = _count(owners, codes, words)
    sizes = 1 + np.bincount(owners, minlength=words)
    return _means(counts, np.ones(len(distinct), np.int64), sizes), Codes(distinct)


def merged_table(batches: Iterable[tuple[Counts, Counts]], words: int) -> tuple[RowTable, Codes]:
    """Tabulate each word as the mean of its n-grams, in as few rows as can be.

    N-grams that occur in the same words, equally often, are *twins*. They get the same updates for
    ever, so they can be one row. Those that only one word has are that word's own row.

    Args:
        batches: The word and the code of each n-gram. Codes rise from one batch to the next.
        words: Their number.
    """
    tokens = np.random.default_rng(0).integers(2**64, size=words, dtype=np.uint64)
    none = np.zeros(0, np.int64)  # in case there is no batch
    sizes, found = np.zeros(words, np.int64), [_shared(none, none, tokens)]
    for owners, codes in batches:
        sizes += np.bincount(owners, minlength=words)
        found.append(_shared(owners, codes, tokens))
    codes, signatures, counts = zip(*found, strict=True)
    _, first, rows, twins = np.unique(
        np.concatenate(signatures), return_index=True, return_inverse=True, return_counts=True
    )
    table = _means(vstack(counts, "csr")[first], twins, np.maximum(sizes, 1))
    return table, Codes(np.concatenate(codes), rows.astype(np.int32))


def slow_common_units(table: RowTable, counts: Counts) -> None:
    """Shorten the steps of the commonest units, as subsampling thins the commonest words.

    Some n-grams of strokes are in 40% of all tokens. At whole steps they would follow the
    topic of the last few sentences, and take up errors that the words should learn from.
    """
    rows = table.entries["row"]
    tokens = np.bincount(rows, counts.repeat(np.diff(table.starts)))
    common = max(COMMON_SHARE * counts.sum(), COMMON_COUNT)
    steps = np.sqrt(common / tokens.clip(common), dtype=np.float32)
    steps[: len(counts)] = 1
    table.entries["step"] *= steps[rows]


def _count(owners: Counts, codes: Counts, words: int) -> tuple[Counts, csr_array]:
    """Return the distinct codes, and how often each word has each."""
    distinct, places = np.unique(codes, return_inverse=True)
    where = places.astype(np.int32), owners.astype(np.int32)
    counts = coo_array((np.ones(len(codes), np.int32), where), (len(distinct), words))
    return distinct, counts.tocsr()


def _shared(owners: Counts, codes: Counts, tokens: np.ndarray) -> _Shared:
    distinct, counts = _count(owners, codes, len(tokens))
    kept = np.flatnonzero(np.diff(counts.indptr) > 1)
    return _Shared(distinct[kept], counts[kept].astype(np.uint64) @ tokens, counts[kept])


def _means(counts: csr_array, stands_for: Counts, sizes: Counts) -> RowTable:
    """A word's mean has `sizes` terms. Each unit stands for some, and the own row for the rest."""
    words = len(sizes)
    by_word = vstack([eye_array(words, dtype=np.int32, format="csr"), counts], "csr").T.tocsr()
    starts, entries = by_word.indptr.astype(np.int64), np.zeros(by_word.nnz, ENTRY)
    entries["row"], entries["part"] = by_word.indices, SHARED * (by_word.indices >= words)
    entries["step"] = np.minimum(by_word.data, MOST_STEPS)
    terms = by_word.data * np.concatenate([np.zeros(words), stands_for])[by_word.indices]
    terms[starts[:-1]] = sizes - np.add.reduceat(terms, starts[:-1])
    entries["read"] = terms / sizes.repeat(np.diff(starts))
    return RowTable(starts, entries)
