"""The table of a model with millions of n-grams, made small.

N-grams that occur in the same words, equally often, are *twins*. They get the same updates for
ever, so they can be one row. An n-gram that only one word has is the twin of that word's own row.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array, eye_array, vstack

from hanvec.arrays import Counts
from hanvec.models.model import MOST_STEPS
from hanvec.models.table import ENTRY, SHARED, Codes, RowTable


class _Shared(NamedTuple):
    """The n-grams of one length that several words have."""

    codes: Counts
    signatures: np.ndarray  # equal for twins, and for others with a chance of about 1 in 2**60
    counts: csr_array  # in each word, for each code


def merged_table(batches: Iterable[tuple[Counts, Counts]], words: int) -> tuple[RowTable, Codes]:
    """Tabulate each word as the mean of its n-grams.

    Args:
        batches: The word and the code of each n-gram. Codes rise from one batch to the next.
        words: Their number.
    """
    tokens = np.random.default_rng(0).integers(2**64, size=words, dtype=np.uint64)
    none = np.zeros(0, np.int64)  # in case there is no batch
    sizes, found = np.zeros(words), [_shared(none, none, tokens)]
    for owners, codes in batches:
        sizes += np.bincount(owners, minlength=words)
        found.append(_shared(owners, codes, tokens))
    codes, signatures, counts = zip(*found, strict=True)
    _, first, rows, twins = np.unique(
        np.concatenate(signatures), return_index=True, return_inverse=True, return_counts=True
    )
    own = eye_array(words, dtype=np.int32, format="csr")
    by_word = vstack([own, vstack(counts, "csr")[first]], "csr").T.tocsr()
    starts = by_word.indptr.astype(np.int64)

    entries = np.zeros(by_word.nnz, ENTRY)
    entries["row"], entries["part"] = by_word.indices, SHARED * (by_word.indices >= words)
    entries["step"] = np.minimum(by_word.data, MOST_STEPS)
    stood_for = by_word.data * np.concatenate([np.zeros(words), twins])[by_word.indices]
    private = np.maximum(sizes, 1) - np.add.reduceat(stood_for, starts[:-1])
    stood_for[starts[:-1]] = private
    entries["read"] = stood_for / np.maximum(sizes, 1).repeat(np.diff(starts))
    return RowTable(starts, entries), Codes(np.concatenate(codes), rows.astype(np.int32))


def _shared(owners: Counts, codes: Counts, tokens: np.ndarray) -> _Shared:
    distinct, places = np.unique(codes, return_inverse=True)
    where = places.astype(np.int32), owners.astype(np.int32)
    counts = coo_array((np.ones(len(codes), np.int32), where), (len(distinct), len(tokens))).tocsr()
    kept = np.flatnonzero(np.diff(counts.indptr) > 1)
    return _Shared(distinct[kept], counts[kept].astype(np.uint64) @ tokens, counts[kept])
