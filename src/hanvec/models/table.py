"""A model applied to a vocabulary: every word as a weighted list of rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts, Flags, Floats
from hanvec.models.model import Model, Unit

OWN, SHARED = 0, 1  # the parts of a word: its own row, and its units'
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


def share_by_code(
    table: RowTable, codes: Counts, *, merge_private: bool
) -> tuple[RowTable, Counts]:
    """Give the units a row for each of their codes. Return the table, and the codes in order.

    The units that only one word has get the same updates for ever, so they act as one row. With
    `merge_private`, that is the word's own.
    """
    words, entries, starts = len(table.starts) - 1, table.entries, table.starts
    distinct, places = np.unique(codes, return_inverse=True)
    new_rows = np.concatenate([np.arange(words), words + places]).astype(np.int32)
    entries["row"] = new_rows[entries["row"]]
    if merge_private:
        is_kept = np.bincount(entries["row"], minlength=words + len(distinct)) > 1
        is_kept[:words] = True
        stays = is_kept[entries["row"]]
        entries["read"][starts[:-1]] += np.add.reduceat(entries["read"] * ~stays, starts[:-1])
        starts = np.concatenate([[0], np.add.reduceat(stays, starts[:-1], dtype=np.int64).cumsum()])
        entries, distinct = entries[stays], distinct[is_kept[words:]]
        entries["row"] = (is_kept.cumsum(dtype=np.int32) - 1)[entries["row"]]
    return RowTable(starts, entries), distinct


def compose_words(table: RowTable, rows: Floats) -> Floats:
    """Return every word's vector."""
    from scipy.sparse import csr_array

    parts = table.entries["read"].copy(), table.entries["row"].copy(), table.starts
    return np.asarray(csr_array(parts, shape=(len(table.starts) - 1, len(rows))) @ rows)
