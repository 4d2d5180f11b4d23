"""A list of distinct strings that opens at once, however long it is."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from hanvec.storage.tensors import Arrays

_PARTS = ("bytes", "offsets", "order")


class StringTable:
    """UTF-8 bytes end to end, the offset of each string, and their sorted order."""

    def __init__(
        self, content: np.ndarray, offsets: np.ndarray, order: np.ndarray | None = None
    ) -> None:
        if offsets[-1] != len(content) or (order is not None and len(offsets) != len(order) + 1):
            raise ValueError("the parts of a string table disagree")
        self._content, self._offsets, self._order = content, offsets, order
        self._searches = 0

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        """Pack strings. They are sorted only to be stored."""
        sizes = np.fromiter(map(len, map(str.encode, strings)), np.int64, len(strings))
        content = np.frombuffer("".join(strings).encode(), np.uint8)
        return cls(content, np.concatenate([[0], sizes.cumsum()]))

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> Self:
        """Undo `to_arrays`."""
        return cls(*(arrays[f"{name}.{part}"] for part in _PARTS))

    def to_arrays(self, name: str) -> Arrays:
        """Return the arrays to store, with keys that start with `name`."""
        parts = self._content, self._offsets, self._sort() if self._order is None else self._order
        return {f"{name}.{part}": array for part, array in zip(_PARTS, parts, strict=True)}

    def _sort(self) -> np.ndarray:
        import pyarrow as pa
        import pyarrow.compute as pc

        buffers = [None, pa.py_buffer(self._offsets), pa.py_buffer(self._content)]
        strings = pa.Array.from_buffers(pa.large_binary(), len(self), buffers)
        return np.asarray(pc.sort_indices(strings), np.int32)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self._bytes(index).decode(errors="replace")

    def _bytes(self, index: int) -> bytes:
        return self._content[self._offsets.item(index) : self._offsets.item(index + 1)].tobytes()

    def to_list(self, place: slice = slice(None)) -> list[str]:
        """Unpack every string, or a run of them."""
        first, last, _ = place.indices(len(self))
        offsets = self._offsets[first : last + 1]
        content, edges = self._content[offsets[0] : offsets[-1]].tobytes(), offsets - offsets[0]
        return [content[a:b].decode(errors="replace") for a, b in pairwise(edges.tolist())]

    def holding(self, text: str) -> list[int]:
        """Return the indices of the strings that contain some text."""
        matches = re.finditer(re.escape(text.encode()), self._content.data)
        starts, stops = np.array([match.span() for match in matches], np.int64).reshape(-1, 2).T
        indices = np.searchsorted(self._offsets, starts, "right") - 1
        return sorted(set(indices[stops <= self._offsets[indices + 1]].tolist()))

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {string: index for index, string in enumerate(self.to_list())}

    def find(self, string: str) -> int | None:
        """Return a string's index, or None."""
        self._searches += 1
        if self._order is None or self._searches * 50 > len(self):  # a dict pays for itself
            return self._indices.get(string)
        wanted = string.encode(errors="surrogatepass")
        place = bisect_left(self._order, wanted, key=self._bytes)
        found = place < len(self) and self._bytes(self._order[place]) == wanted
        return int(self._order[place]) if found else None
