"""Train, evaluate and query Chinese word vectors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hanvec.errors import HanvecError
    from hanvec.explorer import explore
    from hanvec.neural.embedding import GlyceEmbedding as GlyceEmbedding
    from hanvec.transformer import TextVectorizer as TextVectorizer
    from hanvec.vectors import Vectors
    from hanvec.workflows.convert import convert
    from hanvec.workflows.evaluate import compare, evaluate
    from hanvec.workflows.load import load
    from hanvec.workflows.reproduce import reproduce
    from hanvec.workflows.train import train

__version__ = "0.1.0"
__all__ = [
    "HanvecError",
    "Vectors",
    "compare",
    "convert",
    "evaluate",
    "explore",
    "load",
    "reproduce",
    "train",
]

# Imported on first use, so that a query never waits for the trainer's libraries.
_HOMES = {
    "GlyceEmbedding": "neural.embedding",  # like TextVectorizer, it needs an extra: not in __all__
    "HanvecError": "errors",
    "TextVectorizer": "transformer",
    "Vectors": "vectors",
    "compare": "workflows.evaluate",
    "convert": "workflows.convert",
    "evaluate": "workflows.evaluate",
    "explore": "explorer",
    "load": "workflows.load",
    "reproduce": "workflows.reproduce",
    "train": "workflows.train",
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'hanvec' has no attribute {name!r}")
        return getattr(import_module(f"hanvec.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
