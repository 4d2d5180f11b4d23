"""A model applied to a vocabulary: every word as a weighted list of rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts, Flags, Floats
from hanvec.models.model import Model

ENTRY = np.dtype([("row", np.int32), ("read", np.float32), ("step", np.float32)], align=True)


class RowTable(NamedTuple):
    """Compressed sparse rows: word i is `entries[starts[i] : starts[i + 1]]`.

    Row i is word i's own. The units' rows follow the last word's.
    """

    starts: Counts
    entries: np.ndarray  # of ENTRY


def build_table(model: Model, words: list[str], whole: Flags) -> tuple[RowTable, list[str]]:
    """Return the table, and the keys of the units in the order of their rows."""
    rows: dict[str, int] = {}
    starts = [0]

    def entries() -> Iterator[tuple[int, float, float]]:
        for own_row, (word, is_whole) in enumerate(zip(words, whole.tolist(), strict=True)):
            units = model.units(word) if model.composes(word) and not is_whole else []
            starts.append(starts[-1] + 1 + len(units))
            yield own_row, 1 - sum(unit.read for unit in units), 1.0
            for key, read, step in units:
                yield rows.setdefault(key, len(words) + len(rows)), read, step

    packed = np.fromiter(entries(), ENTRY)
    return RowTable(np.array(starts, np.int64), packed), list(rows)


def compose_words(table: RowTable, rows: Floats) -> Floats:
    """Return every word's vector."""
    from scipy.sparse import csr_array

    parts = table.entries["read"].copy(), table.entries["row"].copy(), table.starts
    return np.asarray(csr_array(parts, shape=(len(table.starts) - 1, len(rows))) @ rows)
