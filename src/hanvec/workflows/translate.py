"""Judging vectors as the source embeddings of a small translator."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from hanvec.reporting import Reporter
from hanvec.runtime import session
from hanvec.settings import Running
from hanvec.settings.options import sort_options
from hanvec.settings.tasks import Translating
from hanvec.tasks.bleu import bleu
from hanvec.tasks.features import features_of
from hanvec.tasks.inputs import Variant
from hanvec.tasks.parallel import Parallel, read_parallel
from hanvec.tasks.reading import Data
from hanvec.tasks.scores import Standings, TaskScore
from hanvec.tasks.seq2seq import train_and_translate
from hanvec.tasks.splits import duplicate_key
from hanvec.vectors.encoding import Layers
from hanvec.workflows.load_encoder import Encoders, Lineup


@dataclass(frozen=True)
class Translation:
    """A test sentence, what a translator made of it, and what people did."""

    source: str
    output: str
    references: list[str]


@dataclass(frozen=True)
class TranslationScore(TaskScore):
    """A translator's BLEU, and its `translations` of the test sentences."""

    translations: list[Translation]


def translate(
    data: Data,
    models: Encoders,
    *,
    test: Data | None = None,
    layers: Layers = None,
    quiet: bool = False,
    **options: Any,
) -> list[TranslationScore]:
    """Train a translator on random embeddings and on each model's vectors, and score them.

    The last row copies the translation of the nearest training sentence.

    Args:
        data: A CSV, TSV or JSON Lines file, (source, target) pairs, dicts, or a DataFrame.
        models: As for `classify`.
        test: Like `data`. By default a tenth of it, up to 2,000 pairs.
        layers: As for `classify`.
        quiet: Write no progress or messages to standard error.
        **options: As for `hanvec translate`: `source_field`, `fold_traditional`, `epochs`...
    """
    given, running = sort_options(options, Translating, Running)
    reporter, standings, scores = Reporter(quiet=quiet), Standings(), []
    parallel = read_parallel(data, test, given, np.random.default_rng(running.seed), reporter)
    lineup = Lineup(models, layers, running.device, reporter)
    sources = [it.source for it in parallel.pairs]
    validation, tested = map(parallel.references, (parallel.validation, parallel.test))
    wanted = [*validation, *tested]

    def score(name: str, method: str, outputs: dict[int, str]) -> TranslationScore:
        first, second = (
            bleu([outputs[i] for i in it], [*it.values()]) for it in (validation, tested)
        )
        shown = [Translation("".join(sources[i]), outputs[i], it) for i, it in tested.items()]
        row = standings.row(name, method, first.score or 0.0, second)
        return TranslationScore(**row, translations=shown)

    for name, encoder, own_layers in chain([("", None, None)], lineup):
        tuning: Variant = "frozen" if given.freeze else "fine-tuned"
        variant: Variant = "random" if encoder is None else tuning
        with session(running) as device:
            features = features_of(sources, encoder, own_layers, reporter)
            outputs = train_and_translate(
                variant, features, parallel, wanted, given.epochs, device, reporter
            )
        scores.append(score(name, variant, outputs))
    return [*scores, score("", "nearest sentence", _nearest(parallel, wanted))]


def _nearest(data: Parallel, wanted: list[int]) -> dict[int, str]:
    """Copy from the training source with the nearest TF-IDF of characters and their pairs."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import pairwise_distances_chunked

    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), preprocessor=duplicate_key)
    known = vectorizer.fit_transform(data.pairs[it].source for it in data.training)
    asked = vectorizer.transform(data.pairs[it].source for it in wanted)
    chunks = pairwise_distances_chunked(asked, known, metric="cosine", working_memory=64)
    nearest = np.concatenate([it.argmin(axis=1) for it in chunks])
    return {i: data.pairs[data.training[it]].target for i, it in zip(wanted, nearest, strict=True)}
