"""A small translator: a two-way LSTM, and an LSTM that attends to it (Luong et al. 2015)."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from hanvec.reporting import Reporter
from hanvec.tasks.features import Features
from hanvec.tasks.fitting import Plan, dropout, fit, shuffled
from hanvec.tasks.inputs import Reader, Variant, WordInput
from hanvec.tasks.parallel import Parallel
from hanvec.tasks.splits import grouped
from hanvec.text.han import HAN

WIDTH, DROPOUT, SMOOTHING = 256, 0.2, 0.1
RATE, OFFSET_RATE, EPOCHS, PAIRS_IN_BATCH = 3e-3, 1e-2, 12, 64
MOST_TOKENS = 16_000  # of the target language
_TOKEN = re.compile(rf" ?(?:[^\W{HAN}]+|\S)")  # a token keeps its space, so joining undoes it
_EDGE, _UNKNOWN, _PADDING = 0, 1, -100


class TargetTokens:
    """The words, Han characters and signs that a translator can write."""

    def __init__(self, texts: Iterable[str]) -> None:
        counts = Counter(token for text in texts for token in _TOKEN.findall(" " + text))
        self.tokens = ["", "", *(it for it, count in counts.most_common(MOST_TOKENS) if count > 1)]
        self._numbers = {token: number for number, token in enumerate(self.tokens)}

    def ids(self, text: str) -> Tensor:
        """Number a text's tokens, with an edge at each end."""
        inner = (self._numbers.get(it, _UNKNOWN) for it in _TOKEN.findall(" " + text))
        return torch.tensor([_EDGE, *inner, _EDGE])

    def text(self, ids: list[int]) -> str:
        """Write tokens up to the first edge."""
        return "".join(self.tokens[it] for it in ids[: [*ids, _EDGE].index(_EDGE)]).strip()


class Translator(nn.Module):
    """A batch's sources have one length, so they need no masks."""

    def __init__(self, reader: Reader, tokens: int) -> None:
        super().__init__()
        self.reader = reader
        self.encoder = nn.LSTM(reader.weights.dim, WIDTH // 2, batch_first=True, bidirectional=True)
        self.shortcut = nn.Linear(reader.weights.dim, WIDTH)
        self.decoder = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.query, self.merge = nn.Linear(WIDTH, WIDTH), nn.Linear(2 * WIDTH, WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))
        self.output = nn.Linear(WIDTH, tokens)  # its rows are the decoder's inputs too

    def _drop(self, values: Tensor) -> Tensor:
        return dropout(values, DROPOUT * self.training)

    def _read(self, texts: Sequence[int]) -> tuple[Tensor, tuple[Tensor, ...]]:
        vectors = self._drop(self.reader(texts)[0].unflatten(0, (len(texts), -1)))
        states, last = self.encoder(vectors)
        memory = self.norms[0](states + self.shortcut(vectors))
        return memory, tuple(torch.cat(list(it), dim=1)[None] for it in last)

    def _write(
        self, before: Tensor, memory: Tensor, state: tuple[Tensor, ...]
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        rows = functional.embedding(before, self.output.weight) * WIDTH**0.5
        states, state = self.decoder(self._drop(rows), state)
        attention = (self.query(states) @ memory.mT / WIDTH**0.5).softmax(dim=2)
        merged = self.merge(torch.cat([states, attention @ memory], dim=2)).tanh()
        return self._drop(self.norms[1](merged)), state

    def loss(self, texts: Sequence[int], targets: list[Tensor], smoothing: float) -> Tensor:
        """Return the summed loss of writing each target token, given those before it."""
        memory, state = self._read(texts)
        ids = pad_sequence(targets, True, _PADDING).to(memory.device)
        states, is_real = self._write(ids[:, :-1].clamp(0), memory, state)[0], ids[:, 1:] >= 0
        scores, answers = self.output(states[is_real]), ids[:, 1:][is_real]
        return functional.cross_entropy(scores, answers, reduction="sum", label_smoothing=smoothing)

    def translate(self, texts: Sequence[int]) -> list[list[int]]:
        """Write the likeliest known token at each step."""
        memory, state = self._read(texts)
        written = memory.new_full((len(texts), 1), _EDGE, dtype=torch.long)
        for _ in range(3 * memory.shape[1] + 10):
            states, state = self._write(written[:, -1:], memory, state)
            scores = self.output(states)
            scores[..., _UNKNOWN] = -torch.inf
            written = torch.cat([written, scores.argmax(dim=2)], dim=1)
            if (written[:, 1:] == _EDGE).any(dim=1).all():
                break
        return list(written[:, 1:].tolist())


def train_and_translate(
    variant: Variant,
    features: Features,
    data: Parallel,
    wanted: list[int],
    epochs: int | None,
    device: torch.device,
    reporter: Reporter,
) -> dict[int, str]:
    """Keep the epoch with the lowest loss on validation, and translate the `wanted` pairs."""
    vocabulary = TargetTokens(data.pairs[it].target for it in data.training)
    targets = [vocabulary.ids(it.target) for it in data.pairs]
    reader = Reader(WordInput.fitted_to(variant, features, data.training), features)
    network = Translator(reader, len(vocabulary.tokens)).to(device)
    usual_size = (
        PAIRS_IN_BATCH * sum(len(targets[it]) - 1 for it in data.training) / len(data.training)
    )

    def batches() -> list[list[int]]:
        dealt = _batches(features, shuffled(data.training))
        return [dealt[it] for it in shuffled(range(len(dealt)))]

    def loss(texts: list[int], _: int) -> Tensor:
        return network.loss(texts, [targets[it] for it in texts], SMOOTHING) / usual_size

    def validate() -> float:
        dealt = _batches(features, data.validation)
        return -sum(network.loss(it, [targets[i] for i in it], 0).item() for it in dealt)

    plan = Plan(batches, loss, validate, RATE, OFFSET_RATE, EPOCHS)
    fit(network, plan, epochs, f"Translator, {variant}", reporter)
    with torch.no_grad():
        return {
            number: vocabulary.text(ids)
            for batch in _batches(features, wanted)
            for number, ids in zip(batch, network.translate(batch), strict=True)
        }


def _batches(features: Features, texts: list[int]) -> list[list[int]]:
    return [
        [texts[it] for it in group[start : start + PAIRS_IN_BATCH]]
        for group in grouped([len(features.ids[it]) for it in texts])
        for start in range(0, len(group), PAIRS_IN_BATCH)
    ]
