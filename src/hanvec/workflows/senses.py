"""A word's senses: clusters of its vectors in the sentences of a corpus."""

import math
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hanvec.arrays import Floats, unit_length
from hanvec.errors import InputError, OptionError
from hanvec.extras import require
from hanvec.reporting import Reporter, counted
from hanvec.settings import Reading, Running
from hanvec.settings.encoders import Clustering
from hanvec.settings.options import sort_options
from hanvec.text.occurrences import occurrences
from hanvec.text.sentences import Sentence
from hanvec.text.sources import CorpusReader, Source
from hanvec.vectors.encoding import Layers, encode_each
from hanvec.workflows.load_encoder import AnyEncoder, load_encoder

AROUND = 16  # words on each side
MOST_SENSES, CUES = 6, 6
WEAKEST_SILHOUETTE = 0.1  # below it, the occurrences are one cloud


class Example(NamedTuple):
    """A passage, in which the word is `text[start:stop]`."""

    text: str
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Sense:
    """A cluster of a word's occurrences.

    Attributes:
        share: Its part of the sampled occurrences.
        cues: The words nearby that best tell it from the other senses.
        examples: All its occurrences, the most typical first.
        vector: Their mean direction.
    """

    share: float
    cues: list[str]
    examples: list[Example]
    vector: Floats


def senses(
    encoder: AnyEncoder,
    word: str,
    corpus: Source,
    *,
    layers: Layers = None,
    quiet: bool = False,
    **options: Any,
) -> list[Sense]:
    """Cluster a word's occurrences, and return the senses, commonest first.

    Args:
        encoder: An encoder, or what `load_encoder` takes.
        word: As it is written in the corpus.
        corpus: As for `train`, but not prepared.
        layers: As for `encode`.
        quiet: Write no progress or messages to standard error.
        **options: As for `hanvec senses`: `senses`, `occurrences`, `seed`, `encoding`...
    """
    require("encoders", "Finding senses")
    from hanvec.runtime import session

    clustering, running, reading = sort_options(options, Clustering, Running, Reading)
    if not isinstance(word, str) or len(word.split()) != 1:
        raise OptionError(f"Give one word, such as 苹果, not {word!r:.60}.")
    reader, reporter, word = CorpusReader(corpus, reading), Reporter(quiet=quiet), word.strip()
    opened = load_encoder(encoder, device=running.device, quiet=quiet)
    if not opened.is_contextual:
        raise OptionError(
            "These vectors give a word the same vector everywhere, so they show no senses. Give "
            "ELMo, a transformer, or a cwe+l, cwe+lp or cwe+n model."
        )
    opened.encode([], layers)  # a wrong layer is refused before the corpus is read
    found = occurrences(reader, word, opened.split, AROUND)
    sample, total = _sample(found, clustering.occurrences, running.seed)
    if not sample:
        raise InputError(
            f"{reader.name}: {word!r:.60} does not occur as a word. Check how it is written and "
            "segmented there, or give more text."
        )
    reporter.say(f"Found {counted(total, 'occurrence')}. Clustering {len(sample):,} distinct ones.")
    rows = np.zeros((len(sample), opened.dim), np.float32)
    with session(running):
        for number, encoded in encode_each(opened, [it for it, _ in sample], layers, reporter):
            rows[number] = unit_length(encoded.vectors[sample[number][1]])
        labels = _cluster(rows, clustering.senses, running.seed)
    groups = sorted((np.flatnonzero(labels == it) for it in np.unique(labels)), key=len)
    return [_describe(group, sample, rows) for group in reversed(groups)]


def _sample(
    found: Iterable[tuple[Sentence, int]], size: int, seed: int
) -> tuple[list[tuple[Sentence, int]], int]:
    """Keep the passages whose seeded hashes are lowest: a fair sample, with no repeats."""
    kept: dict[float, tuple[Sentence, int]] = {}
    total = 0
    for total, (sentence, place) in enumerate(found, 1):  # noqa: B007
        kept[random.Random(f"{seed} {place} {sentence.text}").random()] = sentence, place
        if len(kept) > 2 * size:
            kept = {key: kept[key] for key in sorted(kept)[:size]}
    return [kept[key] for key in sorted(kept)[:size]], total


def _cluster(rows: Floats, count: int | None, seed: int) -> np.ndarray:
    """Run k-means. Unless k is given, choose it by the silhouette."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    def k_means(k: int) -> np.ndarray:
        return np.asarray(KMeans(k, n_init=10, random_state=seed % 2**32).fit_predict(rows))

    distinct = len(np.unique(rows.round(4), axis=0))
    if count:
        return k_means(min(count, distinct))
    best, labels = WEAKEST_SILHOUETTE, np.zeros(len(rows), int)
    for candidate in map(k_means, range(2, min(MOST_SENSES, distinct, len(rows) // 3) + 1)):
        if (score := silhouette_score(rows, candidate, metric="cosine")) > best:
            best, labels = score, candidate
    return labels


def _describe(group: np.ndarray, sample: list[tuple[Sentence, int]], rows: Floats) -> Sense:
    vector, share = unit_length(rows[group].mean(axis=0)), len(group) / len(sample)
    members = [sample[it] for it in group[np.argsort(-rows[group] @ vector)]]
    inside, everywhere = _neighbours(members), _neighbours(sample)

    def telling(word: str) -> float:
        return inside[word] * math.log(inside[word] / ((everywhere[word] + 1) * share))

    cues = [it for it in sorted(inside, key=telling, reverse=True)[:CUES] if telling(it) > 0]
    return Sense(share, cues, [Example(it.text, *it.spans[at]) for it, at in members], vector)


def _neighbours(sample: list[tuple[Sentence, int]]) -> Counter[str]:
    return Counter(it for each, _ in sample for it in dict.fromkeys(each.words) if it.isalnum())
