"""What a model is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Unit(NamedTuple):
    """A row that words share, and its part in one word."""

    key: str
    read: float  # its share of the word's vector; the word's own row has the rest
    step: float = 1.0  # its share of the word's updates


def _no_units(word: str) -> list[Unit]:
    return []


@dataclass(frozen=True)
class Model:
    """How a word is made of units. With the defaults, a word is its own row alone.

    Attributes:
        units: The units of a word, in the vocabulary or not.
        composes: Whether a word of the vocabulary is trained with its units.
        stand_ins: For an unseen word, the keys whose mean replaces a unit that was never trained.
        spelling: Failing those too, the mean of the words that hold this text replaces it.
        clusters: Whether each unit has several rows for its context to choose among: a fixed
            number, or a number that grows.
    """

    units: Callable[[str], list[Unit]] = _no_units
    composes: Callable[[str], bool] = lambda word: False
    stand_ins: Callable[[str], list[str]] = lambda key: []
    spelling: Callable[[str], str | None] = lambda key: None
    clusters: Literal["fixed", "growing"] | None = None

    @property
    def has_units(self) -> bool:
        """Whether it looks inside words, and so can compose unseen ones."""
        return self.units is not _no_units


def cluster_key(key: str, rank: int) -> str:
    """Name one of a unit's clusters. They are ranked from 1, by falling use."""
    return f"{key}#{rank}"
