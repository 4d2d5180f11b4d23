"""A task network's first layer: the vectors under test, frozen or tuned.

Tuning adds a learned offset, made as in CWE: a row for the word, and the mean of its characters'.
A word that is new at test time keeps its own vector, and any encoder will do.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from hanvec.characters.glyphs import fonts_with
from hanvec.encoders.mix import LayerMix
from hanvec.neural.embedding import GlyceEmbedding
from hanvec.neural.glyce import SIDE_DECAY, SIDE_WEIGHT, Tianzige
from hanvec.runtime import device_of
from hanvec.tasks.features import Features
from hanvec.text.han import is_han

Variant: TypeAlias = Literal["random", "frozen", "fine-tuned", "two-channel", "glyce"]

RANDOM_DIM, RANDOM_SPREAD, GLYPH_DIM = 200, 0.1, 64
SPREAD = 0.5  # of the vectors' values, once scaled
FORGETTING = 0.1  # the chance that a word loses its own row in a step, as if it were new
MOST_CHARACTERS = 4  # of a word
_SAMPLE = 20_000  # words


def _character_keys(word: str) -> list[str]:
    """Name a word's characters apart from the words of one character."""
    return [f"{it} character" for it in word if is_han(it)][:MOST_CHARACTERS]


class WordInput(nn.Module):
    """The weights. `Reader` applies them to some texts.

    Attributes:
        dim: The length of an output.
    """

    def __init__(self, variant: Variant, vocabulary: list[str], layers: int, dim: int) -> None:
        super().__init__()
        self.variant, self.shape = variant, (layers, dim)
        self.vocabulary = {word: row for row, word in enumerate(vocabulary, 1)}
        self.register_buffer("centre", torch.zeros(layers, dim))
        self.register_buffer("scale", torch.ones(layers, 1))
        self.mix, self.dim = LayerMix(layers), dim or RANDOM_DIM
        start = torch.zeros(len(vocabulary) + 1, self.dim)
        if variant == "random":
            start[1:].normal_(std=RANDOM_SPREAD)
        self.offsets = nn.Embedding.from_pretrained(start, variant == "frozen", 0, sparse=True)
        if variant == "glyce":
            self.glyph_layers = Tianzige(len(fonts_with(())), 1, GLYPH_DIM).layers
        self.dim += {"two-channel": self.dim, "glyce": GLYPH_DIM}.get(variant, 0)

    @classmethod
    def fitted_to(cls, variant: Variant, features: Features, training: list[int]) -> "WordInput":
        """Take the vocabulary, and the vectors' centre and scale, from some texts."""
        words = [] if variant == "frozen" else features.vocabulary(training)
        vocabulary = [*words, *sorted({it for word in words for it in _character_keys(word)})]
        made = cls(variant, vocabulary, *features.table.shape[1:])
        if variant != "random":
            rows = np.concatenate([features.rows[it] for it in training])
            sample = torch.tensor(features.table[rows[:: len(rows) // _SAMPLE + 1]])
            made.centre = sample.mean(dim=0)
            spread = (sample - made.centre).square().mean(dim=(0, 2)).sqrt()[:, None]
            made.scale = torch.where(spread > 0, SPREAD / spread, 1)
        return made


class Reader(nn.Module):
    """Turns texts' numbers into their words' vectors."""

    def __init__(self, weights: WordInput, features: Features) -> None:
        super().__init__()
        self.weights, self._features = weights, features
        self.register_buffer("offset_rows", torch.tensor(features.numbered(weights.vocabulary, 0)))
        spelled = np.zeros((len(features.words), MOST_CHARACTERS), np.int64)
        for rows, word in zip(spelled, features.words, strict=True):
            keys = _character_keys(word)
            rows[: len(keys)] = [weights.vocabulary.get(it, 0) for it in keys]
        self.register_buffer("character_rows", torch.from_numpy(spelled))
        if weights.variant == "glyce":  # made anew for these texts, so new words have glyphs too
            self.glyphs = GlyceEmbedding(features.words, 0, GLYPH_DIM, dropout=0)
            self.glyphs.tianzige.layers = weights.glyph_layers
        self.to(device_of(weights))

    def _ids(self, texts: Sequence[int]) -> Tensor:
        ids = np.concatenate([self._features.ids[it] for it in texts])
        return torch.tensor(ids, device=device_of(self))

    def forward(self, texts: Sequence[int]) -> tuple[Tensor, Tensor]:
        """Return the vectors of the texts' words, end to end, and each text's length."""
        features, weights, ids = self._features, self.weights, self._ids(texts)
        rows = self.offset_rows[ids]
        if self.training:
            rows = rows * (torch.rand(len(rows), device=rows.device) >= FORGETTING)
        characters = self.character_rows[ids]  # row 0 is zeros
        counts = characters.count_nonzero(dim=1).clamp(1)[:, None]
        vectors = weights.offsets(rows) + weights.offsets(characters).sum(dim=1) / counts
        if weights.variant != "random":
            given = features.table[np.concatenate([features.rows[it] for it in texts])]
            scaled = (vectors.new_tensor(given) - weights.centre) * weights.scale
            frozen = weights.mix(scaled.transpose(0, 1))
            vectors = frozen + vectors
            if weights.variant == "two-channel":
                vectors = torch.cat([vectors, frozen], dim=1)
            elif weights.variant == "glyce" and len(ids):
                vectors = torch.cat([vectors, self.glyphs(ids)], dim=1)
        lengths = [len(features.ids[it]) for it in texts]
        return vectors.reshape(-1, weights.dim), ids.new_tensor(lengths)

    def side_loss(self, texts: Sequence[int], epoch: int) -> Tensor | float:
        """Return Glyce's loss for naming glyphs, which fades. A few texts are sample enough."""
        if self.weights.variant != "glyce":
            return 0.0
        return SIDE_WEIGHT * SIDE_DECAY**epoch * self.glyphs.auxiliary_loss(self._ids(texts[:5]))
