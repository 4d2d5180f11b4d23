"""Merging the changes that several processes have made to their copies of the rows.

    merged = sum of the changes * min(1, gain * sum of their squares / square of their sum)

With a gain of 1 this is as Adasum: changes at right angles add up, and equal ones are averaged. But
it needs only sums, which an all-reduce gives.
"""

import numpy as np

from hanvec.arrays import Counts, Floats
from hanvec.training.jit import Caller, kernel
from hanvec.training.simd import Rows, aligned_rows, fetch_row, row, splat, total, width
from hanvec.training.team import Team

# For inputs and outputs. Averaged, the outputs learn too slowly. At 2, a row that every process has
# fully corrected would swing for ever.
GAINS = 1.0, 1.7
BYTES_AT_ONCE = 2**24
_AHEAD = 4  # rows between fetching one and using it


class Replica:
    """This process's copy of a matrix, beside what it was at each row's last merge."""

    def __init__(self, rows: Rows, gain: float, team: Team, compile_: Caller) -> None:
        team.copy_first(rows["floats"])
        self._rows, self._gain, self._team, floats = rows, gain, team, rows["floats"].shape[1]
        self._before = aligned_rows(len(rows), floats)
        self._before[:] = rows
        self._changes = aligned_rows(min(len(rows), BYTES_AT_ONCE // rows.itemsize), floats)
        nothing = rows, self._before, np.zeros(0, np.int64)
        compile_(_measure, *nothing, np.zeros(0, np.float32))
        compile_(_subtract, *nothing, self._changes)
        compile_(_apply, *nothing, self._changes, np.zeros(0, np.float32))

    def merge(self, chosen: Counts) -> int:
        """Make some rows the same in every process. Return the bytes that were added up."""
        both, squares = (self._rows, self._before), np.empty(len(chosen), np.float32)
        _measure(*both, chosen, squares)
        self._team.add_up(squares)
        changed, squares = chosen[squares != 0], self._gain * squares[squares != 0]
        for start in range(0, len(changed), len(self._changes)):
            place = slice(start, start + len(self._changes))
            _subtract(*both, changed[place], self._changes)
            self._team.add_up(self._changes["floats"][: len(changed[place])])
            _apply(*both, changed[place], self._changes, squares[place])
        return 4 * len(chosen) + len(changed) * self._rows.itemsize


@kernel
def _measure(rows: Rows, before: Rows, chosen: Counts, squares: Floats) -> None:
    for i in range(len(chosen)):
        fetch_row(rows, chosen[min(i + _AHEAD, len(chosen) - 1)])
        fetch_row(before, chosen[min(i + _AHEAD, len(chosen) - 1)])
        now, then, square = row(rows, chosen[i]), row(before, chosen[i]), splat(0)
        for k in range(width(rows)):
            square += (now[k] - then[k]) * (now[k] - then[k])
        squares[i] = total(square)


@kernel
def _subtract(rows: Rows, before: Rows, chosen: Counts, changes: Rows) -> None:
    for i in range(len(chosen)):
        for k in range(width(rows)):
            row(changes, i)[k] = row(rows, chosen[i])[k] - row(before, chosen[i])[k]


@kernel
def _apply(rows: Rows, before: Rows, chosen: Counts, sums: Rows, squares: Floats) -> None:
    for i in range(len(chosen)):
        change, then, square = row(sums, i), row(before, chosen[i]), splat(0)
        for k in range(width(rows)):
            square += change[k] * change[k]
        share = squares[i] / max(total(square), squares[i])
        for k in range(width(rows)):
            then[k] += share * change[k]
            row(rows, chosen[i])[k] = then[k]
