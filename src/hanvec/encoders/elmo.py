"""ELMo (Peters et al. 2018): a character CNN and highway layers, under LSTMs that run both ways."""

from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from hanvec.encoders.network import NetworkEncoder, Pieces
from hanvec.runtime import device_of, set_weights, weights_of
from hanvec.settings import StrPath
from hanvec.storage.folder import Stored, write_folder
from hanvec.text.sentences import Sentence
from hanvec.text.tokenizer import Tokenizer
from hanvec.vectors.card import network_card

MODEL = "elmo"  # in the manifest
EDGE = ""  # the word at each end of a sentence
WIDTHS, HIGHWAYS, LONGEST_WORD = (1, 2, 3, 4), 2, 50
_PADDING, _UNKNOWN, _START, _END, _FIRST_CHARACTER = range(5)


class Highway(nn.Module):
    """y = g·x + (1 - g)·relu(Wx), with a gate g that starts open."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.linear = nn.Linear(dim, 2 * dim)
        nn.init.ones_(self.linear.bias[dim:])

    def forward(self, rows: Tensor) -> Tensor:
        """Return y."""
        changed, gate = self.linear(rows).chunk(2, dim=-1)
        return torch.lerp(changed.relu(), rows, gate.sigmoid())


class CharacterCNN(nn.Module):
    """Gives any word a vector from its spelling."""

    def __init__(self, characters: str, dim: int) -> None:
        super().__init__()
        self._numbers = {it: number for number, it in enumerate(characters, _FIRST_CHARACTER)}
        self.embedding = nn.Embedding(_FIRST_CHARACTER + len(characters), dim // 2, _PADDING)
        self.filters = nn.ModuleList(nn.Linear(width * (dim // 2), dim // 2) for width in WIDTHS)
        features = len(WIDTHS) * (dim // 2)
        highways = (Highway(features) for _ in range(HIGHWAYS))
        self.top = nn.Sequential(*highways, nn.Linear(features, dim), nn.LayerNorm(dim))

    def _spell(self, word: str) -> list[int]:
        numbers = [_START, *(self._numbers.get(it, _UNKNOWN) for it in word[:LONGEST_WORD]), _END]
        return numbers + [_PADDING] * (WIDTHS[-1] - len(numbers))

    def forward(self, words: list[str]) -> Tensor:
        """Return a row for each word. They lie end to end, or padding would be most work."""
        spellings, device = list(map(self._spell, words)), device_of(self)
        lengths = torch.tensor(list(map(len, spellings)), device=device)
        rows = self.embedding(torch.tensor(list(chain(*spellings)), device=device))
        word = torch.repeat_interleave(lengths)
        left = lengths.cumsum(0)[word] - torch.arange(len(word), device=device)
        features = []
        for width, linear in zip(WIDTHS, self.filters, strict=True):
            starts = torch.nonzero(left >= width)
            grams = functional.embedding(starts + torch.arange(width, device=device), rows)
            maps = linear(grams.flatten(1))
            best = maps.new_zeros(len(words), maps.shape[1])  # so the maximum includes a ReLU
            features.append(best.scatter_reduce(0, word[starts].expand_as(maps), maps, "amax"))
        return self.top(torch.cat(features, dim=1))


class Elmo(nn.Module):
    """The layers that give vectors. Half of `dim` reads forward, and half backward."""

    def __init__(self, characters: str, dim: int, depth: int) -> None:
        super().__init__()
        self.shape = {"characters": characters, "dim": dim, "depth": depth}
        self.words = CharacterCNN(characters, dim // 2)
        self.forward_stack, self.backward_stack = (
            nn.ModuleList(nn.LSTM(dim // 2, dim // 2, batch_first=True) for _ in range(depth))
            for _ in range(2)
        )

    def forward(self, words: list[str], ids: Tensor, lengths: Tensor) -> list[Tensor]:
        """Return each layer's states for padded sentences, given as numbers into `words`."""
        rows = functional.embedding(ids, self.words(words))
        places, ends = torch.arange(ids.shape[1], device=ids.device), lengths[:, None]
        mirror = torch.where(places < ends, ends - 1 - places, places)[..., None].expand_as(rows)
        ahead = _run(self.forward_stack, rows)
        behind = [it.gather(1, mirror) for it in _run(self.backward_stack, rows.gather(1, mirror))]
        return [
            torch.cat(pair, dim=-1) for pair in zip([rows, *ahead], [rows, *behind], strict=True)
        ]


def _run(stack: nn.ModuleList, rows: Tensor) -> list[Tensor]:
    states = [stack[0](rows)[0]]
    for lstm in stack[1:]:
        states.append(states[-1] + lstm(states[-1])[0])
    return states


class ElmoEncoder(NetworkEncoder):
    """ELMo's layers: each word's spelling, and then each LSTM's two directions."""

    _window = 256

    def __init__(self, network: Elmo, rules: Tokenizer, history: dict[str, Any]) -> None:
        super().__init__(network, rules, history)
        self.dim, self.layer_count = 2 * network.forward_stack[0].hidden_size, 1
        self.layer_count += len(network.forward_stack)
        self._default_layers = list(range(self.layer_count))

    @classmethod
    def of(cls, stored: Stored, device: torch.device) -> Self:
        """Undo `save`."""
        facts = stored.facts
        with torch.random.fork_rng([]):
            network = Elmo(**facts["network"])
        set_weights(network, stored.checked_arrays())
        return cls(network.to(device), Tokenizer.from_json(facts["text"]), facts["history"])

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write a folder that `load_encoder` opens."""
        facts = {"model": MODEL, "history": self.history, "network": self.network.shape}
        facts["text"] = self.rules.to_json()
        card = network_card("ELMo", "load_encoder", self.history)
        write_folder(Path(folder), facts, weights_of(self.network), {}, card, overwrite=overwrite)

    def _pieces(self, sentences: list[Sentence]) -> list[Pieces]:
        places = (np.arange(len(it.spans)) for it in sentences)
        return [Pieces(it.words, at, at + 1) for it, at in zip(sentences, places, strict=True)]

    def _states(self, runs: list[tuple[str, ...]], layers: list[int]) -> Tensor:
        numbers, device = {EDGE: 0}, device_of(self.network)
        rows = [[0, *(numbers.setdefault(it, len(numbers)) for it in run), 0] for run in runs]
        ids = pad_sequence(list(map(torch.tensor, rows)), batch_first=True).to(device)
        states = self.network(list(numbers), ids, ids.new_tensor(list(map(len, rows))))
        return torch.stack([states[layer][:, 1:] for layer in layers])
