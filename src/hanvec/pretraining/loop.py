"""Training a language model within a budget, and scoring it on held-out text."""

import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from hanvec.arrays import Counts, Ids
from hanvec.errors import DivergenceError, InputError
from hanvec.pretraining.learner import Learner
from hanvec.reporting import Reporter
from hanvec.runtime import device_of

TOKENS_IN_BATCH, MOST_ON_GPU = 1024, 8192
ENOUGH_STEPS = 10_000  # a GPU takes larger batches only if the run still has this many
HELD_OUT_SHARE, MOST_HELD_OUT = 0.05, 512  # blocks
FEWEST_BLOCKS = 8
WARM_UP = 0.05  # of the run
CUTS = (1, 2, 4)  # a batch's blocks are cut into this many parts, since sentences are often short


class Blocks:
    """A corpus in equal runs, of which a random few are held out."""

    def __init__(self, learner: Learner, name: str, random: np.random.Generator) -> None:
        count = len(learner.stream) // learner.block
        if count < FEWEST_BLOCKS:
            raise InputError(
                f"{name}: there are under {FEWEST_BLOCKS * learner.block:,} tokens, too few to "
                "train on and to score. Give more text; a useful encoder needs millions."
            )
        self._all = learner.stream[: count * learner.block].reshape(count, learner.block)
        self._random, order = random, random.permutation(count)
        held_out = min(math.ceil(HELD_OUT_SHARE * count), MOST_HELD_OUT)
        self.held_out: Ids = self._all[order[:held_out]]
        self._trained: Counts = order[held_out:]
        self.tokens_in_epoch = len(self._trained) * learner.block

    def batches(self, tokens: int) -> Iterator[Ids]:
        """Yield shuffled batches, without end."""
        size = tokens // self._all.shape[1]
        while True:
            self._random.shuffle(self._trained)
            for start in range(0, len(self._trained), size):
                batch = self._all[self._trained[start : start + size]]
                yield batch.reshape(len(batch) * self._random.choice(CUTS), -1)


def fit(
    learner: Learner, blocks: Blocks, lr: float, epochs: int, minutes: float, reporter: Reporter
) -> int:
    """Train until the epochs or the minutes are over, and return the number of tokens seen."""
    optimizer = torch.optim.AdamW(learner.parameters(), lr, (0.9, 0.98), fused=True)
    most, size = epochs * blocks.tokens_in_epoch, TOKENS_IN_BATCH
    if device_of(learner).type == "cuda":
        size = min(max(most // ENOUGH_STEPS, size), MOST_ON_GPU)
    batches, started, seen, progress, recent = blocks.batches(size), time.monotonic(), 0, 0.0, 0.0
    learner.train()
    with reporter.meter("Training", most) as meter:
        while progress < 1:
            batch = next(batches)
            optimizer.param_groups[0]["lr"] = lr * min(progress / WARM_UP, 1) * (1 - progress)
            optimizer.zero_grad()
            (loss := learner.loss(batch)).backward()
            if not torch.nn.utils.clip_grad_norm_(learner.parameters(), 1.0).isfinite():
                raise DivergenceError(f"Training diverged at --lr {lr:g}. Give a lower one.")
            optimizer.step()
            seen += batch.size
            recent += (loss.item() - recent) * (0.02 if recent else 1)
            progress = min(max(seen / most, (time.monotonic() - started) / (60 * minutes)), 1)
            meter.total = round(seen / progress)
            meter.update(seen, recent)
    return seen


def score(learner: Learner, held_out: Ids, reporter: Reporter) -> dict[str, Any]:
    """Compare the model with a unigram model of the other text, over the same tokens."""
    learner.eval()
    scored, size = [], TOKENS_IN_BATCH // learner.block
    with torch.inference_mode(), reporter.meter("Scoring", held_out.size) as meter:
        for batch in np.split(held_out, range(size, len(held_out), size)):
            scored.append(learner.surprisals(batch))
            meter.update(meter.done + batch.size)
    surprisals, classes = (torch.cat(it).cpu().numpy() for it in zip(*scored, strict=True))
    counts = np.bincount(learner.classes, learner.counts)
    counts += 1 - np.bincount(learner.classes[held_out].ravel(), minlength=len(counts))
    return {
        "measure": learner.measure,
        "unit": learner.token_name,
        "predictions": len(classes),
        "perplexity": float(np.exp(min(surprisals.mean(dtype=np.float64), 100))),
        "unigram_perplexity": float(np.exp(-np.log(counts[classes] / counts.sum()).mean())),
        "unknown_share": float(np.mean(learner.classes[held_out] == learner.unknown)),
    }
