"""ELMo's learned mix of layers, for any encoder."""

import torch
from torch import Tensor, nn


class LayerMix(nn.Module):
    """γ · Σ softmax(s)ₗ · hₗ, where a task's loss trains γ and s. It starts as the layers' mean."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.scores, self.gain = nn.Parameter(torch.zeros(layers)), nn.Parameter(torch.ones(1))

    def forward(self, layers: Tensor) -> Tensor:
        """Mix along the first axis, as in `Encoded.layers`."""
        return torch.tensordot(self.gain * self.scores.softmax(0), layers, dims=1)
