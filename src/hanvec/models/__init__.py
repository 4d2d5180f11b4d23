"""Models: each is a small function from a word to weighted units."""

from hanvec.errors import OptionError
from hanvec.models import cwe
from hanvec.models.model import Model

MODELS = {
    "word": Model(),
    "cwe": cwe.PLAIN,
    "cwe+p": cwe.BY_POSITION,
    "cwe+l": cwe.CLUSTERS,
    "cwe+lp": cwe.POSITION_CLUSTERS,
    "cwe+n": cwe.NONPARAMETRIC,
}


def model_named(name: str) -> Model:
    """Look a model up, or list the choices."""
    if name not in MODELS:
        raise OptionError(f"--model must be one of {', '.join(MODELS)}, not {name!r}.")
    return MODELS[name]
