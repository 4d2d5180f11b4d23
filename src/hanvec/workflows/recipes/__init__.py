"""What each family of models does around the kernel: before it, and with what it has learned."""

from hanvec.workflows.recipes import cwe, glyphs, hanvec, jwe, ngrams
from hanvec.workflows.recipes.recipe import Recipe

_RECIPES: dict[str, type[Recipe]] = {
    "hanvec": hanvec.Hanvec,
    "fasttext": ngrams.FastText,
    "cw2vec": ngrams.Cw2vec,
    "jwe": jwe.Jwe,
    "gwe": glyphs.Gwe,
    "dwe": glyphs.Dwe,
    "glyce": glyphs.Glyce,
}


def recipe_for(model: str) -> type[Recipe]:
    """Look a recipe up. CWE's serves any model that is only a list of named units."""
    return _RECIPES.get(model, cwe.Cwe)
