"""Score the default model without each of its parts."""

import argparse
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from common import THREADS, record, scores
from meaning import stray_neighbours

import hanvec
from hanvec.models import MODELS
from hanvec.models import hanvec as model
from hanvec.models.model import shared_units
from hanvec.training import objectives
from hanvec.workflows.recipes import blending


def _model_with(**changes: Any) -> Any:
    return patch.dict(MODELS, hanvec=replace(MODELS["hanvec"], **changes))


def _unweighted(left: np.ndarray, right: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return left.T @ right / len(counts)


# These change only the blend, so they share one run of training.
OF_BLEND = {
    "whole": ExitStack(),
    "no-output-rows": patch.object(blending, "OUTPUT_WEIGHT", 0),
    "no-contexts": patch.multiple(blending, CONTEXT_WEIGHT=0, OPAQUE=-3, CLEAR=-2),
    "no-opacity": patch.multiple(blending, OPAQUE=-3, CLEAR=-2),
    "no-pull": patch.object(blending, "UNIT_PULL", 0),
    "no-whitening": patch.object(blending, "WHITENING", 0),
    "no-count-weights": patch.object(blending, "_moments", _unweighted),
}
OF_TRAINING = {
    "no-affixes": _model_with(units=lambda word: shared_units(list(word), 1.0)),
    "no-name-gate": patch.object(model, "NAME_GATE", model.GATE),
    "whole-own-step": patch.object(model, "OWN_STEP", 1),
    "cbow": _model_with(objectives=("cbow",)),
    "skipgram": _model_with(objectives=("skipgram",)),
}
CASES = OF_BLEND | OF_TRAINING


def main() -> None:
    """Run the chosen cases, with one seed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("reference", type=Path, help="`word` skip-gram of the same corpus")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--threads", type=int, default=THREADS)
    arguments, fit, shared = parser.parse_args(), objectives.fit, []

    def fit_once(*given: Any) -> Any:
        if not shared:
            shared.append(fit(*given))
        return deepcopy(shared[0])

    for case in arguments.cases:
        with CASES[case], patch.object(objectives, "fit", fit_once if case in OF_BLEND else fit):
            vectors = hanvec.train(arguments.corpus, threads=arguments.threads, quiet=True)
            strays = stray_neighbours(vectors, hanvec.load(arguments.reference))
            record("ablations", {"case": case} | scores(vectors) | strays)


if __name__ == "__main__":
    main()
