"""Models: each is a small function from a word to weighted units."""

from hanvec.errors import OptionError
from hanvec.models import cw2vec, cwe, fasttext, glyphs, hanvec, jwe
from hanvec.models.model import Model

MODELS = {
    "hanvec": hanvec.MODEL,
    "word": Model(),
    "cwe": cwe.PLAIN,
    "cwe+p": cwe.BY_POSITION,
    "cwe+l": cwe.CLUSTERS,
    "cwe+lp": cwe.POSITION_CLUSTERS,
    "cwe+n": cwe.NONPARAMETRIC,
    fasttext.NAME: fasttext.DEFAULT,
    "cw2vec": cw2vec.DEFAULT,
    "jwe": jwe.MODEL,
    "gwe": glyphs.GWE,
    "dwe": glyphs.DWE,
    "glyce": glyphs.GLYCE,
}


def model_named(name: str) -> Model:
    """Look a model up, or list the choices."""
    if name not in MODELS:
        raise OptionError(f"--model must be one of {', '.join(MODELS)}, not {name!r}.")
    return MODELS[name]
