"""DWE's two channels (Tao et al. 2019).

row[character] = LeNet(its glyph) * the sum of the rows of its strokes' n-grams
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from hanvec.arrays import Flags
from hanvec.characters.tables import Table
from hanvec.neural.running import CharacterNetwork, in_batches

SIZE, LENGTHS = 28, (3, 6)
GLYPH_RATE, NGRAM_RATE = 1e-3, 3e-3


def stroke_ngrams(
    trained: list[str], unseen: list[str], strokes: Table, lengths: tuple[int, int]
) -> csr_array:
    """List each character's n-grams of shapes, among those that the trained characters have.

    A character that has none, for lack of strokes, is an n-gram of its own.
    """

    def ngrams_of(character: str) -> list[str]:
        marked = f"<{strokes[character]}>" if character in strokes else ""
        sizes = range(lengths[0], lengths[1] + 1)
        return [marked[i : i + n] for n in sizes for i in range(len(marked) - n + 1)] or [character]

    numbers: dict[str, int] = {}
    bags = [[numbers.setdefault(it, len(numbers)) for it in ngrams_of(each)] for each in trained]
    bags += [[numbers[it] for it in ngrams_of(each) if it in numbers] for each in unseen]
    columns, starts = [it for bag in bags for it in bag], np.cumsum([0, *map(len, bags)])
    return csr_array((np.ones(len(columns), np.float32), columns, starts))


class DualChannel(CharacterNetwork):
    """Where a character has no glyph, its strokes stand alone."""

    def __init__(self, pixels: np.ndarray, has_glyph: Flags, ngrams: csr_array, dim: int) -> None:
        super().__init__()
        self._pixels, self._has_glyph = torch.from_numpy(pixels), torch.from_numpy(has_glyph)
        self._bags = ngrams  # with an entry for each time that a character has an n-gram
        self.ngrams = nn.EmbeddingBag(ngrams.shape[1], dim, mode="sum", include_last_offset=True)
        self.lenet = nn.Sequential(
            *(nn.Conv2d(pixels.shape[1], 8, 5), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Conv2d(8, 16, 5), nn.MaxPool2d(2), nn.ReLU(), nn.Flatten()),
            *(nn.Linear(16 * 4 * 4, 120), nn.ReLU(), nn.Linear(120, dim)),
        )
        # The product of two small factors would hardly train, so the glyph's starts at 1.
        for parameter in (self.ngrams.weight, *self.lenet[-1].parameters()):
            nn.init.zeros_(parameter)

    def rates(self) -> dict[nn.Module, float]:
        """Return Adam's first rate for each channel."""
        return {self.lenet: GLYPH_RATE, self.ngrams: NGRAM_RATE}

    def forward(self, characters: Tensor) -> Tensor:
        """Return some characters' rows."""
        bags = self._bags[characters.numpy()]
        strokes = self.ngrams(torch.from_numpy(bags.indices), torch.from_numpy(bags.indptr))
        glyph = in_batches(self.lenet, self._pixels[characters])
        self._features = glyph * self._has_glyph[characters, None]
        return (1 + self._features) * strokes
