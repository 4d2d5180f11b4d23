"""TextCNN (Kim 2014): filters over a few words, and each filter's maximum over the text."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hanvec.arrays import Floats
from hanvec.encoders.batching import by_length
from hanvec.reporting import Reporter
from hanvec.runtime import set_weights, weights_of
from hanvec.storage.tensors import Arrays
from hanvec.tasks.features import Features
from hanvec.tasks.fitting import Plan, dropout, fit, shuffled
from hanvec.tasks.inputs import Reader, Variant, WordInput
from hanvec.tasks.labelled import Labelled

WIDTHS, MAPS = (3, 4, 5), 100
DROPOUT, SMOOTHING = 0.2, 0.1
NUDGE = 1.0  # the length of each word's; its vector starts at about 7
RATE, OFFSET_RATE, EPOCHS = 2e-3, 1e-2, 10
NUDGE_GROWS = 300  # steps; at full length from the first, it hides rows that start small
TEXTS_IN_BATCH = 50
WORDS_IN_BATCH = 2048  # in prediction


class TextCNN(nn.Module):
    """A classifier of texts."""

    def __init__(self, words: WordInput, classes: int, widths: Sequence[int], maps: int) -> None:
        super().__init__()
        self.words = words
        self.widths = list(widths)
        self.filters = nn.ModuleList(nn.Linear(it * words.dim, maps) for it in widths)
        self.output = nn.Linear(len(widths) * maps, classes)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Return each class's score. The texts lie end to end, with zeros between them."""
        gap, texts = max(self.widths) - 1, torch.arange(len(lengths), device=lengths.device)
        places = torch.arange(len(vectors), device=texts.device)
        places += gap * (1 + texts.repeat_interleave(lengths))
        owners = texts.repeat_interleave(lengths + gap)  # of the run that starts at each place
        spaced = vectors.new_zeros(len(owners) + gap, vectors.shape[1])
        spaced[places] = vectors
        maps = []
        for width, linear in zip(self.widths, self.filters, strict=True):
            runs = [spaced[at : at + len(owners)] for at in range(width)]
            maps.append(linear(torch.cat(runs, dim=1)))
        joined = torch.cat(maps, dim=1)
        best = joined.new_zeros(len(texts), joined.shape[1])  # so the maximum includes a ReLU
        best = best.scatter_reduce(0, owners[:, None].expand_as(joined), joined, "amax")
        return self.output(dropout(best, DROPOUT * self.training))

    @classmethod
    def trained(
        cls,
        variant: Variant,
        features: Features,
        data: Labelled,
        epochs: int | None,
        device: torch.device,
        reporter: Reporter,
    ) -> Self:
        """Learn the training texts, and keep the epoch that is most accurate on validation."""
        words = WordInput.fitted_to(variant, features, data.training)
        network = cls(words, len(data.classes), WIDTHS, MAPS)
        network.to(device)
        reader, labels = Reader(words, features), torch.tensor(data.labels, device=device)
        steps = count()

        def loss(texts: list[int], epoch: int) -> Tensor:
            def error(vectors: Tensor) -> Tensor:
                scores = network(vectors, lengths)
                return functional.cross_entropy(scores, labels[texts], label_smoothing=SMOOTHING)

            vectors, lengths = reader(texts)
            nudge = NUDGE * min(next(steps) / NUDGE_GROWS, 1) * _worst_direction(vectors, error)
            return error(vectors + nudge) + reader.side_loss(texts, epoch)

        def validate() -> float:
            guesses = network._probabilities(reader, features, data.validation).argmax(axis=1)
            return float(np.mean(guesses == data.labels[data.validation]))

        plan = Plan(lambda: _batches(data.training), loss, validate, RATE, OFFSET_RATE, EPOCHS)
        fit(nn.ModuleList([network, reader]), plan, epochs, f"TextCNN, {variant}", reporter)
        return network

    def probabilities(self, features: Features, texts: Sequence[int]) -> Floats:
        """Return each text's chance of each class."""
        with torch.random.fork_rng([]), torch.no_grad():
            self.eval()
            return self._probabilities(Reader(self.words, features).eval(), features, texts)

    def _probabilities(self, reader: Reader, features: Features, texts: Sequence[int]) -> Floats:
        found = np.zeros((len(texts), self.output.out_features), np.float32)
        for batch in by_length([len(features.ids[it]) for it in texts], WORDS_IN_BATCH):
            found[batch] = self(*reader([texts[it] for it in batch])).softmax(dim=1).cpu().numpy()
        return found

    def stored(self) -> tuple[dict[str, Any], list[str], Arrays]:
        """Return the shape, the vocabulary and the weights."""
        shape = {
            "input": self.words.shape,
            "widths": self.widths,
            "maps": self.filters[0].out_features,
        }
        return shape, list(self.words.vocabulary), weights_of(self)

    @classmethod
    def restored(
        cls, variant: Variant, shape: dict[str, Any], vocabulary: list[str], arrays: Arrays
    ) -> Self:
        """Undo `stored`."""
        with torch.random.fork_rng([]):
            words = WordInput(variant, vocabulary, *shape["input"])
            network = cls(words, len(arrays["output.bias"]), shape["widths"], shape["maps"])
        set_weights(network, arrays)
        return network


def _worst_direction(vectors: Tensor, error: Callable[[Tensor], Tensor]) -> Tensor:
    """Find the way for each vector that most raises the error, to hold off overfitting."""
    probe = vectors.detach().requires_grad_()
    (gradient,) = torch.autograd.grad(error(probe), probe)
    return functional.normalize(gradient, dim=1)


def _batches(texts: list[int]) -> list[list[int]]:
    order = shuffled(texts)
    return [order[at : at + TEXTS_IN_BATCH] for at in range(0, len(order), TEXTS_IN_BATCH)]
