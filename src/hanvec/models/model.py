"""What a model is."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from hanvec.arrays import Counts
from hanvec.settings import MIN_COUNT, Objective

# A unit takes a step for each time it occurs in a word, as in the authors' programs, but within a
# limit: 哈哈哈哈哈哈哈哈… would overshoot.
MOST_STEPS = 2


class Unit(NamedTuple):
    """A row that words share, and its part in one word."""

    key: str
    read: float  # its share of the word's vector; the word's own row has the rest
    step: float = 1.0  # its share of the word's updates


def shared_units(keys: list[str], share: float) -> list[Unit]:
    """Divide a share of a word's vector among some keys, which may repeat."""
    if len(set(keys)) == len(keys):  # the usual case, in a third of the time
        return [Unit(key, share / len(keys)) for key in keys]
    return [
        Unit(key, share * n / len(keys), min(n, MOST_STEPS)) for key, n in Counter(keys).items()
    ]


class Ngrams(NamedTuple):
    """The settings of a model of n-grams, which a saved model needs to compose words."""

    shortest: int
    longest: int
    buckets: int = 0  # that they hash to, if they do
    strokes: str = ""  # the table, for n-grams of strokes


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
        has_network: Whether a network makes some of its rows anew as it trains.
        names: Whether names are trained without their units or with less of them, if either.
        noise_exponent: Noise words are drawn by their count to this power.
        ngrams: The settings in effect, for a model of n-grams.
        with_ngrams: The same model with other settings.
        codes: Numbers some keys. N-grams are too many to keep by name, and may share a number.
        objectives: Those that can train it, the default first.
        why_no_other: The reason, if some cannot.
        own_options: Options of training that mean nothing to most models, but do to this one.
        defaults: Its own values of some options of training, given a corpus's tokens.
        min_count: The same for the minimum count.
    """

    units: Callable[[str], list[Unit]] = _no_units
    composes: Callable[[str], bool] = lambda word: False
    stand_ins: Callable[[str], list[str]] = lambda key: []
    spelling: Callable[[str], str | None] = lambda key: None
    clusters: Literal["fixed", "growing"] | None = None
    has_network: bool = False
    names: Literal["whole", "gated"] | None = None
    noise_exponent: float = 0.75
    ngrams: Ngrams | None = None
    with_ngrams: Callable[[Ngrams], "Model"] | None = None
    codes: Callable[[list[str]], Counts] | None = None
    objectives: tuple[Objective, ...] = get_args(Objective)
    why_no_other: str = ""
    own_options: tuple[str, ...] = ()
    defaults: Callable[[int], dict[str, Any]] = lambda tokens: {}
    min_count: Callable[[int], int] = lambda tokens: MIN_COUNT

    @property
    def has_units(self) -> bool:
        """Whether it looks inside words, and so can compose unseen ones."""
        return self.units is not _no_units


def cluster_key(key: str, rank: int) -> str:
    """Name one of a unit's clusters. They are ranked from 1, by falling use."""
    return f"{key}#{rank}"
