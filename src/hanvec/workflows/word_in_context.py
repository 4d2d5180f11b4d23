"""Judging vectors by whether they tell when a word has one sense in two sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hanvec.arrays import Flags, Floats, unit_length
from hanvec.errors import InputError
from hanvec.reporting import Reporter
from hanvec.runtime import session
from hanvec.settings import Running
from hanvec.settings.options import sort_options
from hanvec.settings.tasks import Tabular
from hanvec.tasks.reading import Data
from hanvec.tasks.scores import Standings, TaskScore, accuracy
from hanvec.tasks.splits import take_groups
from hanvec.tasks.word_pairs import Pair, read_pairs
from hanvec.text.sentences import Sentence
from hanvec.vectors.encoding import Encoder, Layers, encode_each
from hanvec.workflows.load_encoder import Encoders, Lineup


@dataclass(frozen=True)
class ContextScore(TaskScore):
    """The accuracy of calling two uses the same if their centred cosine is over `threshold`."""

    threshold: float


def word_in_context(
    data: Data,
    models: Encoders,
    *,
    test: Data | None = None,
    layers: Layers = None,
    quiet: bool = False,
    **options: Any,
) -> list[ContextScore]:
    """Choose each model's threshold and layer on `data`, and score them on `test`.

    Args:
        data: A CSV, TSV or JSON Lines file, dicts or a DataFrame, with the fields sentence1,
            sentence2, label, and word or start1, end1, start2 and end2. Or MCL-WiC's .data file.
        models: As for `classify`.
        test: Like `data`. By default, the pairs of half its words.
        layers: Use the mean of these, and do not choose.
        quiet: Write no progress or messages to standard error.
        **options: `encoding`, `device`, `threads` and `seed`.
    """
    tabular, running = sort_options(options, Tabular, Running)
    reporter, standings, scores = Reporter(quiet=quiet), Standings(), []
    dev, tested = _parts(data, test, tabular.encoding, running.seed)
    reporter.say(f"There are {len(dev):,} pairs to choose by, and {len(tested):,} to test.")
    is_same, cut = np.array([it.is_same for it in dev + tested]), len(dev)
    for name, encoder, own_layers in Lineup(models, layers, running.device, reporter):
        with session(running):
            rows = list(_candidates(encoder, own_layers, dev + tested, reporter))
        for candidates in rows:
            cosines = {method: _cosines(vectors, cut) for method, vectors in candidates.items()}
            chosen = {it: _threshold(cosines[it][:cut], is_same[:cut]) for it in cosines}
            method = max(chosen, key=lambda it: chosen[it][0])
            validation, threshold = chosen[method]
            is_right = (cosines[method][cut:] > threshold) == is_same[cut:]
            row = standings.row(name, method, validation, accuracy(is_right))
            scores.append(ContextScore(**row, threshold=threshold))
    return scores


def _parts(
    data: Data, test: Data | None, encoding: str, seed: int
) -> tuple[list[Pair], list[Pair]]:
    name, dev = read_pairs(data, encoding)
    if test is None:
        words = [it.first.word for it in dev]
        parts = take_groups(words, len(dev) // 2, np.random.default_rng(seed))
        tested, dev = ([dev[it] for it in part] for part in parts)
    else:
        tested = read_pairs(test, encoding)[1]
        held_out = {frozenset(it[:2]) for it in tested}
        dev = [it for it in dev if frozenset(it[:2]) not in held_out]
    if not tested or len({it.is_same for it in dev}) < 2:
        raise InputError(
            f"{name}: once the test pairs are set aside, a threshold needs pairs with each label. "
            "Give more pairs, of several words, or other pairs as --test."
        )
    return dev, tested


def _candidates(
    encoder: Encoder, layers: Layers, pairs: list[Pair], reporter: Reporter
) -> Iterator[dict[str, Floats]]:
    """For each row of the table, yield the vectors to choose among, by pair and side."""
    uses = [use for pair in pairs for use in pair[:2]]
    numbers = {use: number for number, use in enumerate(dict.fromkeys(uses))}
    sentences, places = zip(*(Sentence.around(*it, encoder.split) for it in numbers), strict=True)
    count = encoder.layer_count if layers is None else 1
    words, means = (
        np.zeros((count, len(numbers), encoder.dim), "f4"),
        np.zeros((len(numbers), encoder.dim), "f4"),
    )
    for number, encoded in encode_each(encoder, sentences, layers or "all", reporter):
        own = encoded.layers[:, places[number]]
        words[:, number] = own if layers is None else own.mean(axis=0)
        means[number] = encoded.layers[-1].mean(axis=0)
    by_pair = np.array([numbers[it] for it in uses]).reshape(-1, 2)
    if encoder.layer_count == 1:  # static vectors' best hope is the sentence as a whole
        yield {"word": words[0][by_pair]}
        yield {"sentence mean": means[by_pair]}
    elif layers is None:
        yield {f"word, layer {layer}": it[by_pair] for layer, it in enumerate(words)}
    else:
        yield {f"word, layers {layers}": words[0][by_pair]}


def _cosines(vectors: Floats, dev: int) -> Floats:
    """Centre the vectors on the first pairs', and round away the noise of arithmetic."""
    centred = unit_length(vectors - vectors[:dev].mean(axis=(0, 1)))
    is_equal = (vectors[:, 0] == vectors[:, 1]).all(axis=1)
    return np.where(is_equal, 1, np.vecdot(centred[:, 0], centred[:, 1]).round(4))


def _threshold(cosines: Floats, is_same: Flags) -> tuple[float, float]:
    """Return the best accuracy, and a threshold that gives it, midway between two cosines."""
    values, groups = np.unique(cosines, return_inverse=True)
    gains = np.bincount(groups, np.where(is_same, -1, 1))  # of calling one more value different
    right = is_same.sum() + np.concatenate([[0], gains.cumsum()])
    thresholds = np.concatenate([[-1.5], (values[1:] + values[:-1]) / 2, [1.5]])
    return float(right.max() / len(cosines)), float(thresholds[right.argmax()])
