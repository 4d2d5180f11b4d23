"""From text to a small ELMo, GPT or BERT."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import numpy as np

from hanvec import __version__
from hanvec.corpus import Corpus
from hanvec.corpus.build import build_whole_corpus
from hanvec.corpus.respell import respelled
from hanvec.encoders.network import NetworkEncoder
from hanvec.errors import DivergenceError, OptionError
from hanvec.pretraining import elmo, gpt_and_bert, loop
from hanvec.pretraining.learner import Learner, Sizes
from hanvec.pretraining.wordpieces import make_tokenizer
from hanvec.reporting import Reporter
from hanvec.runtime import session
from hanvec.settings import Cutting, Reading, Running, Words
from hanvec.settings.encoders import MINUTES, Pretraining
from hanvec.settings.options import sort_options
from hanvec.text.sources import CorpusReader, Source
from hanvec.text.wordlists import read_rules

DIVERGED = 100  # times a unigram model's perplexity. A short run on little text may reach 10
DEFAULTS = {
    "elmo": elmo.DEFAULTS,
    "gpt": gpt_and_bert.GPT_DEFAULTS,
    "bert": gpt_and_bert.BERT_DEFAULTS,
}


def pretrain(corpus: Source, *, quiet: bool = False, **options: Any) -> NetworkEncoder:
    """Train a language model, and return it as an encoder. Its scores are in `history`.

    Args:
        corpus: As for `train`, but not prepared.
        quiet: Write no progress or messages to standard error.
        **options: As for `hanvec pretrain`, with underscores: `model`, `minutes`, `dim`...
    """
    given, running, cutting, reading = sort_options(options, Pretraining, Running, Cutting, Reading)
    sizes = Sizes._make(getattr(given, k) or v for k, v in DEFAULTS[given.model]._asdict().items())
    if sizes.dim % gpt_and_bert.HEAD:
        raise OptionError(f"--dim must be a multiple of {gpt_and_bert.HEAD}, not {sizes.dim}.")
    minutes = given.minutes or (math.inf if given.epochs else MINUTES)
    reader, reporter = CorpusReader(corpus, reading), Reporter(quiet=quiet)
    rules = read_rules(Words(**asdict(cutting)), reading)
    with (
        session(running) as device,
        build_whole_corpus(reader, rules, running.threads, reporter) as coded,
        _learner(given.model, coded, sizes) as learner,
    ):
        blocks = loop.Blocks(learner, reader.name, np.random.default_rng(running.seed))
        weights = sum(it.numel() for it in learner.parameters())
        reporter.say(f"Training {given.model}, with {weights:,} weights, on the {device.type}.")
        seen = loop.fit(learner.to(device), blocks, sizes.lr, sizes.epochs, minutes, reporter)
        scores = loop.score(learner, blocks.held_out, reporter)
    if (ratio := scores["perplexity"] / scores["unigram_perplexity"]) > DIVERGED:
        raise DivergenceError(f"Training diverged at --lr {sizes.lr:g}. Give a lower one.")
    if ratio > 1:
        reporter.say("The model is no better than a unigram model. Give it more text or time.")
    settings = sizes._asdict() | {"epochs": seen / blocks.tokens_in_epoch, "seed": running.seed}
    history = {
        "hanvec_version": __version__,
        "training": {"model": given.model, **settings, "weights": weights, "tokens": seen},
        "held_out": scores,
    }
    return learner.encoder(rules.tokenizer, history)


@contextmanager
def _learner(model: str, corpus: Corpus, sizes: Sizes) -> Iterator[Learner]:
    if model == "elmo":
        yield elmo.ElmoLearner(corpus, sizes)
        return
    tokenizer = make_tokenizer(corpus.vocabulary, sizes.vocabulary, gpt_and_bert.POSITIONS)
    backend = tokenizer.backend_tokenizer
    backend.encode_special_tokens = True  # a corpus's "[MASK]" is text
    with respelled(corpus, lambda word: backend.encode(word, None, False, False).tokens) as spelled:
        learner = gpt_and_bert.GptLearner if model == "gpt" else gpt_and_bert.BertLearner
        yield learner(spelled, tokenizer, sizes)
