"""Cutting long sequences into windows, and grouping sequences of like length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Window(NamedTuple):
    """The part of a sequence that a network reads, and the part whose vectors are kept."""

    read: range
    kept: range


def windows(length: int, size: int) -> Iterator[Window]:
    """Cover a sequence. What is kept has a quarter of a window on each side, or the text's end."""
    margin, done = size // 4, 0
    while done < length:
        start = max(min(done - margin, length - size), 0)
        stop = min(start + size, length)
        kept = range(done, done := stop if stop == length else stop - margin)
        yield Window(range(start, stop), kept)


def by_length(lengths: Sequence[int], room: int) -> Iterator[list[int]]:
    """Group sequences' numbers, longest first, so that each batch fits in `room` when padded."""
    order, start = sorted(range(len(lengths)), key=lambda number: -lengths[number]), 0
    while start < len(order):
        count = max(room // max(lengths[order[start]], 1), 1)
        yield order[start : (start := start + count)]
