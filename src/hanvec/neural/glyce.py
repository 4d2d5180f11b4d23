"""Glyce (Meng et al. 2019): the Tianzige CNN, and the loss that makes it tell characters apart."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hanvec.arrays import Flags
from hanvec.neural.running import CharacterNetwork, in_batches

SIZE, GROUPS = 13, 16
WIDTH = 128  # the paper has 1,024
RATE = 1e-3
SIDE_WEIGHT, SIDE_DECAY = 0.1, 0.8  # of the classification loss, which fades with each epoch
CLASSIFIED = 512  # characters in a step


class Tianzige(nn.Module):
    """Pools a glyph to a grid of two by two (田字格). Each font is a channel."""

    def __init__(self, fonts: int, characters: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(fonts, width, 5),
            nn.MaxPool2d(5, stride=4),
            nn.ReLU(),  # the same as before the pooling, and less work
            nn.Conv2d(width, width // 4, 1, groups=GROUPS // 2),
            nn.Conv2d(width // 4, width, 2, groups=GROUPS),
            nn.ReLU(),
            nn.Flatten(),
        )
        self.classifier = nn.Linear(width, max(characters, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        """Return the features of some glyphs."""
        return in_batches(self.layers, pixels)

    def classification_loss(self, features: Tensor, characters: Tensor) -> Tensor:
        """Return the mean cross-entropy of naming each glyph's character; 0 if there are none."""
        total = functional.cross_entropy(self.classifier(features), characters, reduction="sum")
        return total / max(len(characters), 1)


class GlyphRows(CharacterNetwork):
    """The part of a character's row that its glyph gives. With no glyph, it is zeros."""

    def __init__(self, pixels: np.ndarray, has_glyph: Flags, trained: int, dim: int) -> None:
        super().__init__()
        self._pixels, self._has_glyph = torch.from_numpy(pixels), torch.from_numpy(has_glyph)
        self.tianzige = Tianzige(pixels.shape[1], trained, WIDTH)
        self.projection = nn.Linear(WIDTH, dim, bias=False)
        nn.init.zeros_(self.projection.weight)

    def rates(self) -> dict[nn.Module, float]:
        """Return Adam's first rate."""
        return {self: RATE}

    def forward(self, characters: Tensor) -> Tensor:
        """Return some characters' rows."""
        features = self.tianzige(self._pixels[characters]) * self._has_glyph[characters, None]
        self._features, self._characters = features, characters
        return self.projection(features)

    def side_loss(self, epoch: int) -> Tensor:
        """Classify a sample of the last glyphs."""
        features, characters = self._features, self._characters
        sample = torch.randperm(len(characters))[:CLASSIFIED]
        sample = sample[self._has_glyph[characters[sample]]]
        loss = self.tianzige.classification_loss(features[sample], characters[sample])
        return SIDE_WEIGHT * SIDE_DECAY**epoch * loss
