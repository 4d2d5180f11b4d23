"""The options of making and using encoders."""

from dataclasses import dataclass
from typing import Annotated, Literal

from hanvec.settings import COUNTS, MIN_COUNT, RATES, Epochs
from hanvec.settings.options import Between, Options

MINUTES = 18  # with reading and scoring, a run on 30M tokens then takes under 20


@dataclass(frozen=True, kw_only=True)
class Pretraining(Options):
    """The size of a language model, and how long it trains.

    Attributes:
        model: elmo reads words by their spelling. gpt and bert read Han characters one by one.
        minutes: Stop training after this long. By default 18, or no limit if --epochs is given.
        epochs: Stop after this many passes over the corpus. By default 4, and for bert 30.
        dim: The length of a vector, a multiple of 32. By default 384 for elmo, and else 192.
        depth: The number of layers above the input. By default 2 for elmo, and else 3.
        vocabulary: The most tokens to predict. By default 30,000 for elmo, and else 6,000.
        lr: The highest learning rate. By default 0.003 for elmo, 0.002 for gpt, 0.001 for bert.
    """

    model: Literal["elmo", "gpt", "bert"] = "elmo"
    minutes: Annotated[float | None, Between(0.001, 10**6)] = None
    epochs: Epochs = None
    dim: Annotated[int | None, Between(32, 4096)] = None
    depth: Annotated[int | None, Between(1, 48)] = None
    vocabulary: Annotated[int | None, Between(10, 10**6)] = None
    lr: Annotated[float | None, RATES] = None


@dataclass(frozen=True, kw_only=True)
class Distilling(Options):
    """Which words get vectors, and from how many contexts.

    Attributes:
        min_count: Leave out words that occur fewer times than this.
        limit: Keep only the commonest words, this many.
        min_contexts: Encode passages until every word has this many contexts, or all that it has.
            The time grows with it.
        max_contexts: Average no more than this many for a word.
    """

    min_count: Annotated[int, COUNTS] = MIN_COUNT
    limit: Annotated[int | None, COUNTS] = None
    min_contexts: Annotated[int, Between(1, 1000)] = 2
    max_contexts: Annotated[int, Between(1, 10**6)] = 100


@dataclass(frozen=True, kw_only=True)
class Clustering(Options):
    """How a word's occurrences become senses.

    Attributes:
        senses: The number of senses. By default, the one from 1 to 6 that fits best.
        occurrences: Cluster a random sample of this many.
    """

    senses: Annotated[int | None, Between(1, 100)] = None
    occurrences: Annotated[int, Between(1, 10_000)] = 300
