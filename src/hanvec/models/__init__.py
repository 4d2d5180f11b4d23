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

_ELSEWHERE = {
    "word2vec": " For word2vec, give --model word.",
    **{it: f" Give --model word --objective {it}." for it in ("skipgram", "cbow", "glove")},
    **dict.fromkeys(("elmo", "gpt", "bert"), " Train it with `hanvec pretrain`."),
}


def model_named(name: str) -> Model:
    """Look a model up, or list the choices."""
    if name not in MODELS:
        advice = _ELSEWHERE.get(name.lower(), "")
        raise OptionError(f"--model must be one of {', '.join(MODELS)}, not {name!r}.{advice}")
    return MODELS[name]
