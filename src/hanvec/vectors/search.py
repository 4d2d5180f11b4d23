"""Exact nearest neighbours, for many queries at once and in bounded memory."""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts, Floats, widen
from hanvec.vectors.contents import Contents

QUERIES_IN_PASS = 1024  # over the matrix
COSINES_IN_TILE = 2**20
SAMPLE = 2**13
VALUES_IN_COPY = 2**17  # rows that must be gathered or widened stay in a core's cache


class Found(NamedTuple):
    """For each query, the rows of its neighbours and their cosines, nearest first."""

    rows: Counts
    cosines: Floats


class _Candidates(NamedTuple):
    queries: Counts
    places: Counts
    cosines: Floats


def search(contents: Contents, queries: Floats, count: int, among: range | Counts) -> Found:
    """Find the `count` rows nearest to each query of length 1. Ties go to the earlier row."""
    count = min(count, len(among))
    passes = [
        _search_pass(contents, queries[start : start + QUERIES_IN_PASS], count, among)
        for start in range(0, len(queries), QUERIES_IN_PASS)
    ]
    places, cosines = (
        np.concatenate(each).reshape(-1, count) for each in zip(*passes, strict=True)
    )
    return Found(places if isinstance(among, range) else among[places], cosines)


def _search_pass(
    contents: Contents, queries: Floats, count: int, among: range | Counts
) -> tuple[Counts, Floats]:
    """Keep a bar for each query, which few cosines pass. Only those few are ever sorted."""
    step = COSINES_IN_TILE // len(queries)
    if not isinstance(among, range) or contents.matrix.dtype != np.float32:
        step = min(step, VALUES_IN_COPY // contents.matrix.shape[1])
    step, bars, kept, waiting = max(step, count), None, [], 0
    for start in range(0, len(among), step):
        cosines = _cosines(contents, queries, among[start : start + step])
        if bars is None:  # from a sample, of which `count` pass
            sample = cosines[:, :: max(cosines.shape[1] // max(SAMPLE, 16 * count), 1)]
            bars = np.nextafter(np.partition(sample, -count)[:, -count], np.float32(-np.inf))
        passed = np.flatnonzero(cosines > bars[:, None])
        asked, places = np.divmod(passed, cosines.shape[1])
        kept.append(_Candidates(asked, start + places, cosines.ravel()[passed]))
        waiting += len(passed)
        if waiting > 2 * count * len(queries) or start + step >= len(among):
            kept, waiting = [_best(kept, count, len(queries))], 0
            bars = kept[0].cosines[count - 1 :: count]
    return kept[0].places, kept[0].cosines


def _cosines(contents: Contents, queries: Floats, rows: range | Counts) -> Floats:
    chosen = slice(rows.start, rows.stop) if isinstance(rows, range) else rows
    block, norms = widen(contents.whole_matrix[chosen]), contents.divisors[chosen]
    if len(queries) > block.shape[1]:  # divide whichever is smaller
        return np.asarray(queries @ (block / norms[:, None]).T, np.float32)
    cosines: Floats = queries @ block.T
    cosines /= norms
    return cosines


def _best(found: list[_Candidates], count: int, queries: int) -> _Candidates:
    merged = (
        found[0] if len(found) == 1 else _Candidates(*map(np.concatenate, zip(*found, strict=True)))
    )
    # Cosines lie within ±1, so one key sorts by query and then by falling cosine.
    order = np.argsort(4.0 * merged.queries - merged.cosines, kind="stable")
    firsts = np.searchsorted(merged.queries[order], np.arange(queries))
    best = order[(firsts[:, None] + np.arange(count)).ravel()]
    return _Candidates(*(each[best] for each in merged))
