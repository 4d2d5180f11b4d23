"""A list of distinct strings that opens at once, however long it is."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from hanvec.storage.folder import Arrays

_PARTS = ("bytes", "offsets", "order")


class StringTable:
    """UTF-8 bytes end to end, the offset of each string, and their sorted order."""

    def __init__(self, content: np.ndarray, offsets: np.ndarray, order: np.ndarray) -> None:
        if len(offsets) != len(order) + 1 or offsets[-1] != len(content):
            raise ValueError("the parts of a string table disagree")
        self._content, self._offsets, self._order = content, offsets, order
        self._searches = 0

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        """Pack strings."""
        encoded = [string.encode() for string in strings]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        order = np.array(sorted(range(len(encoded)), key=encoded.__getitem__), np.int32)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets, order)

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> Self:
        """Undo `to_arrays`."""
        return cls(*(arrays[f"{name}.{part}"] for part in _PARTS))

    def to_arrays(self, name: str) -> Arrays:
        """Return the arrays to store, with keys that start with `name`."""
        parts = self._content, self._offsets, self._order
        return {f"{name}.{part}": array for part, array in zip(_PARTS, parts, strict=True)}

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: int) -> str:
        return self._bytes(index).decode(errors="replace")

    def _bytes(self, index: int) -> bytes:
        return self._content[self._offsets[index] : self._offsets[index + 1]].tobytes()

    def to_list(self) -> list[str]:
        """Unpack every string."""
        content, offsets = self._content.tobytes(), self._offsets.tolist()
        return [content[start:stop].decode(errors="replace") for start, stop in pairwise(offsets)]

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
        if self._searches * 50 > len(self):  # by now a dict would have paid for itself
            return self._indices.get(string)
        wanted = string.encode(errors="surrogatepass")
        place = bisect_left(self._order, wanted, key=self._bytes)
        found = place < len(self) and self._bytes(self._order[place]) == wanted
        return int(self._order[place]) if found else None
