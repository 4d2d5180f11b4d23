"""The interface of all encoders: sentences in, a vector for each word out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

import numpy as np

from hanvec.arrays import Floats
from hanvec.errors import OptionError
from hanvec.reporting import Reporter
from hanvec.settings import StrPath
from hanvec.text.files import is_text
from hanvec.text.sentences import Sentence

AnySentence: TypeAlias = str | Sequence[str] | Sentence  # raw, a list of words, or cut already
Layers: TypeAlias = int | Literal["all"] | Iterable[int | Literal["all"]] | None

WORDS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Encoded(Sentence):
    """A sentence's `words`, their `spans` in its `text`, and their vectors.

    Attributes:
        layers: Indexed by chosen layer, word and dimension. A word of which the encoder can make
            nothing has zeros.
    """

    layers: Floats

    @property
    def vectors(self) -> Floats:
        """A row for each word: the mean of the chosen layers."""
        return np.asarray(self.layers[0] if len(self.layers) == 1 else self.layers.mean(axis=0))


@runtime_checkable
class Encoder(Protocol):
    """Static `Vectors`, ELMo, or a transformer."""

    @property
    def dim(self) -> int:
        """The length of a vector."""

    @property
    def layer_count(self) -> int:
        """The number of layers. Layer 0 is the input's."""

    @property
    def is_contextual(self) -> bool:
        """Whether a word's vector depends on its sentence."""

    def split(self, text: str) -> Sentence:
        """Cut raw text into words."""

    def encode(
        self, sentences: Iterable[AnySentence], layers: Layers = None, *, quiet: bool = False
    ) -> list[Encoded]:
        """Give each word of each sentence a vector."""

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write a folder that `load_encoder` opens."""


def as_sentences(
    sentences: Iterable[AnySentence], split: Callable[[str], Sentence]
) -> list[Sentence]:
    """Cut raw text, and join lists of words."""

    def converted(number: int, it: AnySentence) -> Sentence:
        if isinstance(it, Sentence):
            return it
        text = checked_text(number, it)
        return split(text) if isinstance(text, str) else Sentence.join(text)

    return [converted(*numbered) for numbered in enumerate(listed_sentences(sentences), 1)]


def checked_text(number: int, item: object) -> str | list[str]:
    """Return an item of a list of texts, if it is raw text or words."""
    if isinstance(item, str) and is_text(item):
        return item
    if (
        isinstance(item, list | tuple)
        and all(isinstance(word, str) for word in item)
        and is_text("".join(item))
    ):
        return list(item)
    raise OptionError(
        f"Text {number} is {item!r:.60}. Give a string or a list of words, with no NUL and no half "
        "of a surrogate pair."
    )


def listed_sentences(sentences: Iterable[AnySentence]) -> list[AnySentence]:
    """Put sentences in a list."""
    check_iterates_sentences(sentences)
    return list(sentences)


def check_iterates_sentences(sentences: object) -> None:
    """Refuse what would be iterated as something other than its sentences."""
    if isinstance(sentences, str | Sentence | Mapping) or hasattr(sentences, "columns"):
        raise OptionError(
            f"Give a list of texts, not a {type(sentences).__name__}. Put a single one in a "
            "list, and of a table give one column."
        )


def choose_layers(layers: Layers, count: int, default: Iterable[int]) -> list[int]:
    """Return layers' numbers from 0. Negative ones count from the end."""
    given = default if layers is None else layers
    listed: list[Any] = (
        list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    )
    if listed == ["all"]:
        return list(range(count))
    if listed and all(isinstance(it, Integral) and -count <= int(it) < count for it in listed):
        return [int(it) % count for it in listed]
    raise OptionError(
        f"--layers must be numbers from 0 to {count - 1} for this model, or from -1 down for the "
        f"last ones, not {layers!r}."
    )


def encode_each(
    encoder: Encoder, sentences: Sequence[Sentence], layers: Layers, reporter: Reporter
) -> Iterator[tuple[int, Encoded]]:
    """Yield sentences' numbers and vectors, longest first, and hold few of them in memory."""
    order = sorted(
        range(len(sentences)), key=lambda i: (-len(sentences[i].text), sentences[i].text)
    )
    sizes = np.cumsum([len(sentences[i].spans) for i in order], dtype=np.int64)
    edges = np.flatnonzero(np.diff(sizes // WORDS_AT_ONCE)) + 1
    with reporter.meter("Encoding", len(order), "sentences") as meter:
        for chunk in np.split(np.array(order, np.int64), edges):
            numbers = chunk.tolist()
            encoded = encoder.encode([sentences[i] for i in numbers], layers, quiet=True)
            yield from zip(numbers, encoded, strict=True)
            meter.update(meter.done + len(numbers))
