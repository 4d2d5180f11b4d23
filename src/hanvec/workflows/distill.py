"""From an encoder to static vectors: each word's mean over its contexts."""

import os
from dataclasses import asdict
from typing import Any

import numpy as np

from hanvec import __version__
from hanvec.arrays import Floats, unit_length
from hanvec.corpus.build import build_whole_corpus
from hanvec.corpus.excerpts import Excerpt, choose_excerpts
from hanvec.errors import InputError, OptionError
from hanvec.extras import require
from hanvec.reporting import Reporter, counted
from hanvec.settings import Cutting, Reading, Running, Words
from hanvec.settings.encoders import Distilling
from hanvec.settings.options import sort_options
from hanvec.text.sentences import Sentence
from hanvec.text.sources import CorpusReader, Source
from hanvec.text.wordlists import read_rules
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents
from hanvec.vectors.encoding import Encoder, Layers, choose_layers, encode_each
from hanvec.workflows.fit_characters import fit_any_characters
from hanvec.workflows.load_encoder import AnyEncoder, load_encoder


def distill(
    encoder: AnyEncoder,
    corpus: Source,
    *,
    layers: Layers = None,
    quiet: bool = False,
    **options: Any,
) -> Vectors:
    """Make ordinary vectors from an encoder's. They compose unseen words from characters.

    Args:
        encoder: An encoder, or what `load_encoder` takes.
        corpus: As for `train`, but not prepared. It gives the vocabulary and the contexts.
        layers: By default, the one a quarter of the way up.
        quiet: Write no progress or messages to standard error.
        **options: As for `hanvec distill`: `min_count`, `limit`, `min_contexts`...
    """
    require("encoders", "Distilling")
    from hanvec.encoders.network import NetworkEncoder
    from hanvec.runtime import session

    given, running, cutting, reading = sort_options(options, Distilling, Running, Cutting, Reading)
    if given.min_contexts > given.max_contexts:
        raise OptionError("--min-contexts must not be above --max-contexts.")
    reader, reporter = CorpusReader(corpus, reading), Reporter(quiet=quiet)
    rules = read_rules(Words(**asdict(cutting)), reading)
    opened = load_encoder(encoder, device=running.device, quiet=quiet)
    chosen = choose_layers(layers, opened.layer_count, [(opened.layer_count + 1) // 4])
    # Rare words get no vectors, but stay in the text as context.
    with build_whole_corpus(reader, rules, running.threads, reporter) as coded:
        spellings, counts = coded.vocabulary.words, coded.vocabulary.counts
        counts = counts[counts >= given.min_count][: given.limit]
        random = np.random.default_rng(running.seed)
        limits = given.min_contexts, given.max_contexts
        excerpts = list(choose_excerpts(coded, len(counts), *limits, random))
    reporter.say(f"Chose {counted(len(excerpts), 'passage')} for {counted(len(counts), 'word')}.")
    legible = opened.legible(spellings) if isinstance(opened, NetworkEncoder) else spellings
    shown = [new or old for new, old in zip(legible, spellings, strict=True)]
    with session(running):
        sums = _sums(opened, chosen, excerpts, shown, len(counts), reporter)
    sums[[it is None for it in legible[: len(counts)]]] = 0
    if len(kept := np.flatnonzero(sums.any(axis=1))) < 2:
        raise InputError(
            f"{reader.name}: under two words occur {counted(given.min_count, 'time')} and are "
            "known to the encoder. Give more text, or a lower --min-count."
        )
    if unknown := len(counts) - len(kept):
        reporter.say(f"Left out {counted(unknown, 'word')} of which the encoder knows nothing.")
    matrix = unit_length(sums[kept])
    matrix -= matrix.mean(axis=0)  # an encoder's vectors all point much the same way
    name = str(encoder) if isinstance(encoder, str | os.PathLike) else repr(encoder)
    settings = {"encoder": os.path.basename(name.rstrip("/\\")), "layers": chosen}  # noqa: PTH119
    history = {
        "hanvec_version": __version__,
        "training": settings | asdict(given) | {"seed": running.seed},
        "corpus": {"input": coded.kinds, "tokens": coded.tokens, "passages": len(excerpts)},
    }
    words = [spellings[it] for it in kept.tolist()]
    contents = Contents.of(
        words, matrix, counts=counts[kept], tokenizer=rules.tokenizer, history=history
    )
    return Vectors(fit_any_characters(contents))


def _sums(
    encoder: Encoder,
    layers: list[int],
    excerpts: list[Excerpt],
    spellings: list[str],
    words: int,
    reporter: Reporter,
) -> Floats:
    """Add up each word's vectors, at length 1: GPT gives a first token a huge one."""
    sums = np.zeros((words, encoder.dim), np.float32)
    sentences = [Sentence.join(spellings[it] for it in each.ids.tolist()) for each in excerpts]
    for number, encoded in encode_each(encoder, sentences, layers, reporter):
        ids, places = excerpts[number]
        for word, row in zip(ids[places], unit_length(encoded.vectors[places]), strict=True):
            sums[word] += row
    return sums
