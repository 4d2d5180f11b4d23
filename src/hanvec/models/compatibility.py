"""Which options work with which model and objective. The rest is refused, with the reason."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple

from hanvec.errors import OptionError
from hanvec.models import cw2vec, fasttext, model_named
from hanvec.models.model import Model
from hanvec.settings import Training, flag


class Scope(NamedTuple):
    """Options that mean something only in some runs, and why not in the others."""

    options: tuple[str, ...]
    holds: Callable[[Model, Training], bool]
    reason: str


SCOPES = [
    Scope(
        ("composition", "pretrained_characters"),
        lambda model, _: model.has_units and not model.ngrams,
        "this model has no rows for characters. Choose a cwe model",
    ),
    Scope(
        ("min_n", "max_n"),
        lambda model, _: model.ngrams is not None,
        "this model has no n-grams. Choose --model fasttext or cw2vec",
    ),
    Scope(
        ("buckets",),
        lambda _, run: run.model == fasttext.NAME,
        "only fastText hashes its n-grams. Choose --model fasttext",
    ),
    Scope(
        ("strokes",),
        lambda _, run: run.model == cw2vec.NAME,
        "this model has no strokes. Choose --model cw2vec",
    ),
    Scope(
        ("serve",),
        lambda _, run: run.model == cw2vec.NAME and run.objective != "glove" and run.negative > 0,
        "only cw2vec with noise words serves its output rows. Choose that",
    ),
    Scope(
        ("clusters",),
        lambda model, _: model.clusters is not None,
        "this model has no clusters. Choose --model cwe+l, cwe+lp or cwe+n",
    ),
    Scope(
        ("cluster_threshold",),
        lambda model, _: model.clusters == "growing",
        "this model opens no clusters. Choose --model cwe+n",
    ),
    Scope(
        ("hs", "negative", "sample"),
        lambda _, run: run.objective != "glove",
        "GloVe fits the counts of all pairs and predicts no word. Choose skipgram or cbow",
    ),
    Scope(
        ("x_max", "add_outputs", "memory"),
        lambda _, run: run.objective == "glove",
        "only GloVe has it. Choose --objective glove",
    ),
]


def check_compatible(settings: Training) -> None:
    """Refuse options that cannot work together."""
    model = model_named(settings.model)
    if model.clusters and settings.objective == "glove":
        raise OptionError(
            f"--model {settings.model} cannot train with --objective glove: a cluster is chosen "
            "by a token's context, and counts of pairs keep none. Choose skipgram or cbow, or "
            "--model cwe or cwe+p."
        )
    for option, reason in _idle_options(settings).items():
        if getattr(settings, option) != getattr(Training, option):
            raise OptionError(f"{flag(option)} cannot be used here: {reason}, or leave it out.")
    if not (settings.negative or settings.hs):
        raise OptionError("--negative 0 leaves nothing to predict. Add --hs, or give 1 or more.")
    if settings.min_n and settings.max_n and settings.min_n > settings.max_n:
        raise OptionError("--min-n is above --max-n, which leaves no n-gram. Swap them.")
    if settings.composition == "concat" and settings.dim < 2:
        raise OptionError("--composition concat splits a vector in two. Give --dim 2 or more.")


def options_in_effect(settings: Training) -> dict[str, Any]:
    """Return the settings, less those that mean nothing in this run."""
    idle = _idle_options(settings)
    return {option: value for option, value in asdict(settings).items() if option not in idle}


def _idle_options(settings: Training) -> dict[str, str]:
    model = model_named(settings.model)
    idle = (scope for scope in SCOPES if not scope.holds(model, settings))
    return {option: scope.reason for scope in idle for option in scope.options}
