"""Running a network on glyphs: in batches, and against the kernel's gradient."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from hanvec.arrays import Counts, Floats
from hanvec.characters.glyphs import Font, Glyphs, draw_all
from hanvec.reporting import Reporter
from hanvec.runtime import weights_of
from hanvec.storage.cache import cached
from hanvec.storage.tensors import Arrays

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
        for group, rate in zip(self._optimizer.param_groups, self.rates().values(), strict=True):
            group["lr"] = rate * (1 - progress)
        self._optimizer.zero_grad()
        ((self._last.pop() * torch.from_numpy(gradient)).sum() + self.side_loss(epoch)).backward()
        self._optimizer.step()

    @cached_property
    def _optimizer(self) -> torch.optim.Optimizer:
        """Adam, with its sums made now and not at its first step, so that they can be restored."""
        optimizer = torch.optim.Adam(
            [{"params": it.parameters()} for it in self.rates()], fused=True
        )
        for it in self.parameters():
            sums = {name: torch.zeros_like(it) for name in ("exp_avg", "exp_avg_sq")}
            optimizer.state[it] = sums | {"step": torch.zeros(())}
        return optimizer

    def state(self) -> Arrays:
        """Return views of the weights and of Adam's sums, and a copy of the generator's state."""
        sums = {
            f"{name}.{kind}": np.atleast_1d(it.numpy())
            for name, parameter in self.named_parameters()
            for kind, it in self._optimizer.state[parameter].items()
        }
        return weights_of(self) | sums | {"generator": torch.get_rng_state().numpy()}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Restore the part of `state` that is no view."""
        torch.set_rng_state(torch.tensor(saved["generator"]))

    def all_rows(self, count: int) -> Floats:
        """Compute the rows of the first characters, once training is over."""
        with torch.no_grad():
            rows: Floats = self(torch.arange(count)).numpy()
        return rows
