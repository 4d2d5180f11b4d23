"""Which options work with which model and objective. The rest is refused, with the reason."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from hanvec.errors import OptionError
from hanvec.models import MODELS, model_named
from hanvec.reporting import either
from hanvec.settings import Settled, Training
from hanvec.settings.options import flag

WIDEST_GPU_WINDOW = 50


class Scope(NamedTuple):
    """Options that mean something only in some runs, and why not in the others."""

    options: tuple[str, ...]
    holds: Callable[[Training], bool]
    reason: str


SCOPES = [
    Scope(
        ("serve",),
        lambda run: run.objective != "glove" and run.negative != 0,
        "only a run with noise words can serve its output rows. Choose that",
    ),
    Scope(
        ("hs", "negative", "sample"),
        lambda run: run.objective != "glove",
        "GloVe fits the counts of all pairs and predicts no word. Choose skipgram or cbow",
    ),
    Scope(
        ("x_max", "add_outputs"),
        lambda run: run.objective == "glove",
        "only GloVe has it. Choose --objective glove",
    ),
    Scope(
        ("device",),
        lambda run: run.objective != "glove" and not run.hs,
        "a GPU trains by noise words alone. Do without GloVe and --hs",
    ),
    Scope(
        ("device",),
        lambda run: not (MODELS[run.model].clusters or MODELS[run.model].has_network),
        "a GPU needs each word's rows fixed, and this model's vary. Choose another, such as cwe+p",
    ),
    Scope(
        ("device",),
        lambda run: (run.window or 0) <= WIDEST_GPU_WINDOW,
        f"a window must fit in a GPU's block. Give --window {WIDEST_GPU_WINDOW} or less",
    ),
    Scope(
        ("components",),
        lambda run: not run.radicals,
        "--radicals replaces the components. Drop that",
    ),
    Scope(
        ("network_steps",),
        lambda run: run.image_network is None,
        "the network of --image-network is not trained. Drop that",
    ),
]


def settle(settings: Training) -> Training:
    """Choose the objective and the threads if need be, and refuse what cannot work together."""
    model = model_named(settings.model)
    objective = settings.objective or model.objectives[0]
    settings = replace(settings, objective=objective, threads=settings.thread_count)
    if objective not in model.objectives:
        raise OptionError(
            f"--model {settings.model} cannot train with --objective {objective}: "
            f"{model.why_no_other}. Choose {either(model.objectives)}, or --model cwe or cwe+p."
        )
    for option, reason in _idle_options(settings).items():
        if getattr(settings, option) not in (None, getattr(Settled, option)):
            raise OptionError(f"{flag(option)} cannot be used here: {reason}, or leave it out.")
    if settings.negative == 0 and not settings.hs:
        raise OptionError("--negative 0 leaves nothing to predict. Add --hs, or give 1 or more.")
    if settings.min_n and settings.max_n and settings.min_n > settings.max_n:
        raise OptionError("--min-n is above --max-n, which leaves no n-gram. Swap them.")
    if settings.composition == "concat" and settings.dim < 2:
        raise OptionError("--composition concat splits a vector in two. Give --dim 2 or more.")
    return settings


def check_several_processes(settings: Training) -> None:
    """Refuse a run whose state is more than rows, which cannot be merged."""
    model = MODELS[settings.model]
    causes = {
        "--objective glove": settings.objective == "glove",
        "--device cuda": settings.device == "cuda",
        f"--model {settings.model}": model.clusters or model.has_network,
    }
    if cause := next(filter(causes.get, causes), None):
        raise OptionError(
            f"{cause} cannot train on several processes, which merge only fixed rows that predict "
            "words on the CPU. Run one process, without torchrun, or leave the option out."
        )


def options_in_effect(settings: Training) -> dict[str, Any]:
    """Return the settings, less those that mean nothing in this run."""
    idle = {*_idle_options(settings), "memory"}  # which changes no result
    return {option: value for option, value in asdict(settings).items() if option not in idle}


def _idle_options(settings: Training) -> dict[str, str]:
    scopes = (scope for scope in SCOPES if not scope.holds(settings))
    idle = {option: scope.reason for scope in scopes for option in scope.options}
    for option in dict.fromkeys(it for model in MODELS.values() for it in model.own_options):
        owners = [name for name, model in MODELS.items() if option in model.own_options]
        if settings.model not in owners:
            idle[option] = f"{settings.model} has no use for it. Choose --model {either(owners)}"
    return idle
