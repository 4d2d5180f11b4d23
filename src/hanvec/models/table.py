"""A model applied to a vocabulary: every word as a weighted list of rows."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hanvec.arrays import Counts, Flags, Floats, Ids
from hanvec.models.model import Model, Unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The parts of a word: its own row, its units', and rows that the kernel may only read.
OWN, SHARED, FROZEN = PARTS = 0, 1, 2
ENTRY = np.dtype(
    [("row", np.int32), ("part", np.int32), ("read", np.float32), ("step", np.float32)], align=True
)


class RowTable(NamedTuple):
    """Compressed sparse rows: word i is `entries[starts[i] : starts[i + 1]]`, its own row first.

    Row i is word i's own. The units' rows follow the last word's. A unit with clusters has a row
    for each, side by side, and its entries point at one of them.
    """

    starts: Counts
    entries: np.ndarray  # of ENTRY


class Codes(NamedTuple):
    """The n-grams that have rows."""

    rising: Counts
    rows: Ids | None = None  # the unit of each, if that is not its place in the order

    @property
    def row_count(self) -> int:
        """The number of units."""
        return len(self.rising) if self.rows is None else int(self.rows.max(initial=-1)) + 1

    def find(self, codes: Counts) -> Counts:
        """Return some n-grams' units, or -1 for those that have none."""
        first, stop = (np.searchsorted(self.rising, codes, side) for side in ("left", "right"))
        units = np.where(first < stop, first, -1)
        if self.rows is not None:
            units[first < stop] = self.rows[first[first < stop]]
        return units


def weigh(
    model: Model, word: str, *, is_whole: bool, concatenate: bool
) -> tuple[float, list[Unit]]:
    """Return the weight of a vocabulary word's own row, and its units with theirs.

    Concatenated parts are rows with zeros in each other's columns, and each has weight 1.
    """
    units = model.units(word) if model.composes(word) and not is_whole else []
    share = sum(unit.read for unit in units)
    if concatenate:
        return 1.0, [unit._replace(read=unit.read / share) for unit in units]
    return 1 - share, units


def build_table(
    model: Model, words: list[str], whole: Flags, clusters: int = 1, *, concatenate: bool = False
) -> tuple[RowTable, list[str]]:
    """Return the table, and the key of each row after the words'."""
    first_rows: dict[str, int] = {}
    starts = [0]

    def entries() -> Iterator[tuple[int, int, float, float]]:
        for own_row, (word, is_whole) in enumerate(zip(words, whole.tolist(), strict=True)):
            own_weight, units = weigh(model, word, is_whole=is_whole, concatenate=concatenate)
            starts.append(starts[-1] + 1 + len(units))
            yield own_row, OWN, own_weight, 1.0
            for key, read, step in units:
                row = first_rows.setdefault(key, len(words) + clusters * len(first_rows))
                yield row, SHARED, read, step

    packed = np.fromiter(entries(), ENTRY)
    keys = [key for key in first_rows for _ in range(clusters)]
    return RowTable(np.array(starts, np.int64), packed), keys


def end_to_end(tables: Sequence[RowTable]) -> RowTable:
    """Put tables end to end."""
    sizes = np.concatenate([np.diff(table.starts) for table in tables])
    return RowTable(np.append(0, sizes.cumsum()), np.concatenate([it.entries for it in tables]))


def as_matrix(table: RowTable, rows: int) -> "csr_array":
    """Return the read weights, with a line for each word and a column for each row."""
    from scipy.sparse import csr_array

    parts = table.entries["read"].copy(), table.entries["row"].copy(), table.starts
    return csr_array(parts, shape=(len(table.starts) - 1, rows))


def compose_words(table: RowTable, rows: Floats) -> Floats:
    """Return every word's vector."""
    return np.asarray(as_matrix(table, len(rows)) @ rows)
