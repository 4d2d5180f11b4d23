"""What ELMo and the transformers share: from sentences to batches, and from pieces to words."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hanvec.arrays import Counts, Floats
from hanvec.encoders.batching import Window, by_length, windows
from hanvec.reporting import Reporter
from hanvec.runtime import device_of
from hanvec.settings import StrPath
from hanvec.text.sentences import Sentence
from hanvec.text.tokenizer import Tokenizer
from hanvec.vectors.encoding import AnySentence, Encoded, Layers, as_sentences, choose_layers

PIECES_IN_BATCH = {"cpu": 1024, "cuda": 16384}  # on a CPU, more would leave the cache
FEW_PIECES = 5000  # they are encoded before progress would be of use


class Pieces(NamedTuple):
    """A sentence as a network reads it. Word i is pieces `starts[i]` up to `stops[i]`."""

    pieces: list[Any]
    starts: Counts
    stops: Counts


class NetworkEncoder(ABC):
    """An `Encoder` that runs a PyTorch network.

    Attributes:
        network: The network itself.
        rules: How text is cut into words and folded.
        history: How hanvec trained it, with its perplexity on held-out text; else empty.
    """

    is_contextual = True
    dim: int
    layer_count: int
    _default_layers: list[int]
    _window: int  # the most pieces that the network reads at once

    def __init__(self, network: nn.Module, rules: Tokenizer, history: dict[str, Any]) -> None:
        self.network, self.rules, self.history = network.eval(), rules, history

    def __repr__(self) -> str:
        name = type(self.network).__name__
        return f"<hanvec encoder: {name}, dim {self.dim}, layers 0 to {self.layer_count - 1}>"

    def split(self, text: str) -> Sentence:
        """Cut raw text into words."""
        return self.rules.split(text)

    def encode(
        self, sentences: Iterable[AnySentence], layers: Layers = None, *, quiet: bool = False
    ) -> list[Encoded]:
        """Give each word of each sentence a vector: the mean of the pieces that it overlaps.

        Args:
            sentences: Raw texts of any length, which hanvec segments, or lists of words.
            layers: A number, several or "all". By default, a transformer's last and all of ELMo's.
            quiet: Show no progress.
        """
        chosen = choose_layers(layers, self.layer_count, self._default_layers)
        cut = as_sentences(sentences, self.split)
        pieces = self._pieces([it.respelled(self.rules.fold) for it in cut]) if cut else []
        results = [np.zeros((len(chosen), len(it.spans), self.dim), np.float32) for it in cut]
        users = defaultdict[tuple[Any, ...], list[tuple[int, Window]]](list)  # repeats run once
        for number, each in enumerate(pieces):
            for window in windows(len(each.pieces), self._window):
                run = tuple(each.pieces[window.read.start : window.read.stop])
                users[run].append((number, window))
        runs, lengths = list(users), list(map(len, users))
        reporter = Reporter(quiet=quiet or sum(lengths) < FEW_PIECES)
        with torch.inference_mode(), reporter.meter("Encoding", sum(lengths)) as meter:
            for batch in by_length(lengths, PIECES_IN_BATCH[device_of(self.network).type]):
                states = self._states([runs[i] for i in batch], chosen).cpu()
                for i, state in zip(batch, states.unbind(1), strict=True):
                    for number, window in users[runs[i]]:
                        _add_to_words(results[number], pieces[number], window, state)
                meter.update(meter.done + sum(lengths[i] for i in batch))
        return [Encoded(it.text, it.spans, rows) for it, rows in zip(cut, results, strict=True)]

    def legible(self, words: list[str]) -> list[str | None]:
        """Spell each word so that the network can read it, or give None if it cannot."""
        return list(words)

    @abstractmethod
    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write a folder that `load_encoder` opens."""

    @abstractmethod
    def _pieces(self, sentences: list[Sentence]) -> list[Pieces]:
        """Cut sentences into what the network reads."""

    @abstractmethod
    def _states(self, runs: list[tuple[Any, ...]], layers: list[int]) -> Tensor:
        """Return vectors by layer, run and piece. Runs may differ in length."""


def _add_to_words(words: Floats, pieces: Pieces, window: Window, states: Tensor) -> None:
    """Add each kept piece's share to its words. A word may span windows, and a piece words."""
    kept = np.arange(window.kept.start, window.kept.stop)
    first = np.searchsorted(pieces.stops, kept[0], "right")
    last = np.searchsorted(pieces.starts, kept[-1], "right")
    starts, stops = pieces.starts[first:last, None], pieces.stops[first:last, None]
    shares = ((starts <= kept) & (kept < stops)) / np.maximum(stops - starts, 1)
    offset = window.kept.start - window.read.start
    means = states.new_tensor(shares) @ states[:, offset : offset + len(kept)]
    words[:, first:last] += means.numpy()
