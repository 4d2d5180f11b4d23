"""Each objective's way to train a table."""

import sys

from hanvec.corpus import Corpus
from hanvec.errors import OptionError
from hanvec.extras import require
from hanvec.settings import Settled, Training
from hanvec.training import glove, prediction
from hanvec.training.driver import Driver
from hanvec.training.fitted import Fitted
from hanvec.training.inputs import Inputs


def check_device(settings: Training) -> None:
    """Refuse a GPU that cannot be used."""
    if settings.device == "cuda":
        if sys.platform != "linux":
            raise OptionError("--device cuda needs Linux or WSL, as Triton does. Use --device cpu.")
        require("gpu", "--device cuda")
        from hanvec.training.gpu.device import find_device

        find_device()


def fit(corpus: Corpus, inputs: Inputs, settings: Settled, driver: Driver) -> Fitted:
    """Train a table's rows on a corpus."""
    if settings.device == "cuda":
        from hanvec.training.gpu import run

        return run.fit(corpus, inputs, settings, driver)
    train = glove.fit if settings.objective == "glove" else prediction.fit
    return train(corpus, inputs, settings, driver)
