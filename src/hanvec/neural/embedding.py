"""Glyce as a layer of the user's own network."""

from collections.abc import Iterable, Mapping
from os import PathLike

import torch
from torch import Tensor, nn

from hanvec.characters.glyphs import fonts_with
from hanvec.errors import OptionError
from hanvec.neural.glyce import GROUPS, SIZE, Tianzige
from hanvec.neural.running import drawn
from hanvec.reporting import Reporter
from hanvec.settings import StrPath

_NARROWEST = 4 * GROUPS


class GlyceEmbedding(nn.Module):
    """Like `nn.Embedding`, but each word's row is followed by what its characters look like.

    That is the maximum of their Tianzige features, or zeros for a word with no Han glyph.

    Args:
        words: The words or characters, in the order of their ids, or a dict of ids.
        embedding: The length of a new row for each word, or a layer such as `Vectors.to_torch`
            returns. Give 0 for the glyphs alone.
        glyph_dim: The number of features, a multiple of 64.
        fonts: Font files, besides the two that come with the `glyph` extra.
        dropout: The chance of dropping a feature, in training.

    Attributes:
        embedding_dim: The length of an output.
    """

    def __init__(
        self,
        words: Iterable[str] | Mapping[str, int],
        embedding: int | nn.Embedding = 128,
        glyph_dim: int = 256,
        *,
        fonts: StrPath | Iterable[StrPath] = (),
        dropout: float = 0.3,
    ) -> None:
        super().__init__()
        ids = list(words.items() if isinstance(words, Mapping) else _numbered(words))
        count = max((number for _, number in ids), default=-1) + 1
        if glyph_dim <= 0 or glyph_dim % _NARROWEST:
            raise OptionError(f"glyph_dim must be a multiple of {_NARROWEST}, not {glyph_dim}.")
        if isinstance(embedding, int):
            embedding = nn.Embedding(count, embedding)
        if not isinstance(embedding, nn.Embedding):
            raise OptionError("embedding must be a number or a layer, such as to_torch returns.")
        if not 0 < count <= embedding.num_embeddings:
            raise OptionError(
                f"There are {count:,} words' ids, and {embedding.num_embeddings:,} rows in the "
                "embedding. Give some words, and make the embedding from the same."
            )
        paths = [fonts] if isinstance(fonts, str | PathLike) else fonts
        glyphs = drawn(fonts_with(paths), SIZE, Reporter(quiet=True))
        characters = sorted({it for word, _ in ids for it in word} & set(glyphs.characters))
        pixels, _ = glyphs.of(characters)

        # Buffers, so that they move to a device and are saved with the weights.
        spellings = _spellings(ids, characters, embedding.num_embeddings)
        self.register_buffer("spellings", spellings)
        self.register_buffer("pixels", torch.from_numpy(pixels))
        self.embedding, self.dropout = embedding, nn.Dropout(dropout)
        self.tianzige = Tianzige(pixels.shape[1], len(characters), glyph_dim)
        self.embedding_dim = embedding.embedding_dim + glyph_dim

    def forward(self, ids: Tensor) -> Tensor:
        """Return a vector for each id. The CNN runs once for each distinct character."""
        rows, (words, places) = self.embedding(ids), ids.unique(return_inverse=True)
        characters, spellings = self.spellings[words].unique(return_inverse=True)
        features = self.tianzige(self.pixels[characters[characters >= 0]])
        # Features are never negative, so zeros in the place of -1 change no maximum.
        padded = nn.functional.pad(features, (0, 0, len(characters) - len(features), 0))
        return torch.cat([rows, self.dropout(padded[spellings].amax(dim=1)[places])], dim=-1)

    def auxiliary_loss(self, ids: Tensor) -> Tensor:
        """Return the cross-entropy of naming the ids' characters from their glyphs.

        Add it to the task's loss, with a weight such as `0.1 * 0.8**epoch`.
        """
        characters = self.spellings[ids].unique().long()
        characters = characters[characters >= 0]
        return self.tianzige.classification_loss(self.tianzige(self.pixels[characters]), characters)


def _numbered(words: Iterable[str]) -> Iterable[tuple[str, int]]:
    return ((word, number) for number, word in enumerate(words))


def _spellings(ids: list[tuple[str, int]], characters: list[str], count: int) -> Tensor:
    """List the numbers of each word's distinct characters, padded with -1."""
    numbers, found = dict(_numbered(characters)), [list[int]()] * count
    for word, number in ids:
        found[number] = [numbers[it] for it in dict.fromkeys(word) if it in numbers]
    longest = max(1, *map(len, found))
    return torch.tensor([it + [-1] * (longest - len(it)) for it in found], dtype=torch.int32)
