"""The names of several models, for the rows of a table."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from hanvec.errors import OptionError
from hanvec.vectors import Vectors
from hanvec.vectors.encoding import Encoder


def by_name(models: Any) -> dict[str, Any]:
    """Name one model or several, each a path, vectors or an encoder. A dict has its own names."""
    if isinstance(models, Mapping):
        return dict(models)
    named = {}
    is_one = isinstance(models, str | os.PathLike | Encoder) or not isinstance(models, Iterable)
    for number, model in enumerate([models] if is_one else models, 1):
        if isinstance(model, Vectors):
            name = model.contents.model
        elif isinstance(model, Encoder):
            name = type(getattr(model, "network", model)).__name__
        elif isinstance(model, str | os.PathLike):
            name = str(model)
        else:
            raise OptionError(f"A model is a path or a loaded model, not a {type(model).__name__}.")
        named[f"{name} ({number})" if name in named else name] = model
    return named
