"""The training loop of the task networks. The best epoch on the validation texts is kept."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hanvec.errors import DivergenceError
from hanvec.reporting import Reporter

FEWEST_STEPS, MOST_EPOCHS = 600, 100


class Plan(NamedTuple):
    """How a network learns.

    Attributes:
        batches: Deals the training texts' numbers, anew for each epoch.
        loss: Is given a batch and the epoch.
        validate: Scores the network as it stands. Higher is better.
    """

    batches: Callable[[], list[list[int]]]
    loss: Callable[[list[int], int], Tensor]
    validate: Callable[[], float]
    rate: float
    offset_rate: float  # of the sparse embeddings
    usual_epochs: int


def fit(network: nn.Module, plan: Plan, epochs: int | None, label: str, reporter: Reporter) -> None:
    """Train by Adam, at a rate that falls to nothing."""
    steps = len(batches := plan.batches())
    epochs = epochs or min(max(plan.usual_epochs, math.ceil(FEWEST_STEPS / steps)), MOST_EPOCHS)
    sparse = [it.weight for it in network.modules() if isinstance(it, nn.Embedding) and it.sparse]
    dense = [it for it in network.parameters() if not any(it is each for each in sparse)]
    optimizers = {
        torch.optim.Adam(dense, fused=True): plan.rate,
        torch.optim.SparseAdam(sparse): plan.offset_rate,
    }
    best, kept, done, total = -math.inf, None, 0, epochs * sum(map(len, batches))
    with reporter.meter(label, total, "texts") as meter:
        for epoch in range(epochs):
            network.train()
            summed = 0.0
            for step, batch in enumerate(plan.batches(), 1):
                network.zero_grad()
                (loss := plan.loss(batch, epoch)).backward()
                nn.utils.clip_grad_norm_(dense, 5.0)
                for optimizer, rate in optimizers.items():
                    optimizer.param_groups[0]["lr"] = rate * min(1.5 * (1 - done / total), 1)
                    optimizer.step()
                summed += loss.item()
                meter.update(done := done + len(batch), summed / step)
            if not math.isfinite(summed):
                raise DivergenceError(f"{label} diverged. Try another --seed, or other --layers.")
            network.eval()
            with torch.no_grad():
                if (score := plan.validate()) >= best:
                    best, kept = score, deepcopy(network.state_dict())
    network.load_state_dict(kept)


def dropout(values: Tensor, share: float) -> Tensor:
    """Drop a share of the values. On a CPU, PyTorch's own takes several times as long."""
    return values * torch.rand_like(values).ge_(share).div_(1 - share) if share else values


def shuffled(items: Sequence[int]) -> list[int]:
    """Shuffle by PyTorch's generator, which the run has seeded."""
    return [items[it] for it in torch.randperm(len(items)).tolist()]
