"""Running a network on glyphs: in batches, and against the kernel's gradient."""

import torch
from torch import Tensor, nn

from hanvec.arrays import Counts, Floats
from hanvec.characters.glyphs import Font, Glyphs, draw_all
from hanvec.reporting import Reporter
from hanvec.storage.cache import cached

BATCH = 256  # glyphs whose activations fit in the cache
ROUND_TO = 64  # PyTorch keeps memory for each size of batch that it meets, so there are few


def drawn(fonts: list[Font], size: int, reporter: Reporter) -> Glyphs:
    """Return the pixels of every glyph."""

    def draw() -> Glyphs:
        reporter.say("Drawing the glyphs. Later runs reuse them.")
        return draw_all(fonts, size)

    return Glyphs._make(cached("pixels", (size, [it.digest for it in fonts]), draw))


def images(pixels: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """Turn bytes into values from 0 to 1, in the layout that is fastest on a CPU."""
    return pixels.to(dtype, memory_format=torch.channels_last) / 255


def in_batches(network: nn.Module, pixels: Tensor) -> Tensor:
    """Run a network on any number of glyphs."""
    dtype = next(network.parameters()).dtype
    padded = torch.cat([pixels, pixels.new_zeros(-len(pixels) % ROUND_TO, *pixels.shape[1:])])
    return torch.cat([network(images(it, dtype)) for it in padded.split(BATCH)])[: len(pixels)]


class CharacterNetwork(nn.Module):
    """Maps characters' numbers to their rows, and learns from a gradient that it is given."""

    def __init__(self) -> None:
        super().__init__()
        self._last: list[Tensor] = []
        self._optimizer: torch.optim.Optimizer | None = None

    @property
    def last_features(self) -> Floats:
        """The CNN's outputs in the last call, which `forward` keeps in `_features`."""
        features: Floats = self._features.detach().numpy()
        return features

    def rates(self) -> dict[nn.Module, float]:
        """Return Adam's first rate for each part."""
        raise NotImplementedError

    def side_loss(self, epoch: int) -> Tensor | float:
        """Return any loss of its own, for the characters that it last computed."""
        return 0.0

    def rows(self, units: Counts) -> Floats:
        """Compute some characters' rows, and keep what `learn` needs."""
        self._last = [self(torch.from_numpy(units))]
        rows: Floats = self._last[0].detach().numpy()
        return rows

    def learn(self, gradient: Floats, epoch: int, progress: float) -> None:
        """Send the gradient back from those rows. The rates fall as the kernel's does."""
        rates = self.rates()
        groups = [{"params": part.parameters()} for part in rates]
        self._optimizer = self._optimizer or torch.optim.Adam(groups, fused=True)
        for group, rate in zip(self._optimizer.param_groups, rates.values(), strict=True):
            group["lr"] = rate * (1 - progress)
        self._optimizer.zero_grad()
        ((self._last.pop() * torch.from_numpy(gradient)).sum() + self.side_loss(epoch)).backward()
        self._optimizer.step()

    def all_rows(self, count: int) -> Floats:
        """Compute the rows of the first characters, once training is over."""
        with torch.no_grad():
            rows: Floats = self(torch.arange(count)).numpy()
        return rows
