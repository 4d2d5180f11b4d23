"""Train, evaluate and query Chinese word vectors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hanvec.encoders.mix import LayerMix as LayerMix
    from hanvec.errors import HanvecError
    from hanvec.explorer import explore
    from hanvec.neural.embedding import GlyceEmbedding as GlyceEmbedding
    from hanvec.transformer import TextVectorizer as TextVectorizer
    from hanvec.vectors import Vectors
    from hanvec.vectors.encoding import Encoder
    from hanvec.workflows.classify import classify as classify
    from hanvec.workflows.classify import load_classifier as load_classifier
    from hanvec.workflows.convert import convert
    from hanvec.workflows.distill import distill as distill
    from hanvec.workflows.evaluate import compare, evaluate
    from hanvec.workflows.load import load
    from hanvec.workflows.load_encoder import load_encoder
    from hanvec.workflows.prepare import prepare
    from hanvec.workflows.pretrain import pretrain as pretrain
    from hanvec.workflows.reproduce import reproduce
    from hanvec.workflows.senses import senses as senses
    from hanvec.workflows.train import train
    from hanvec.workflows.translate import translate as translate
    from hanvec.workflows.word_in_context import word_in_context as word_in_context

__version__ = "0.1.0"
__all__ = [
    "Encoder",
    "HanvecError",
    "Vectors",
    "compare",
    "convert",
    "evaluate",
    "explore",
    "load",
    "load_encoder",
    "prepare",
    "reproduce",
    "train",
]

# Imported on first use, so that a query never waits for the trainer's libraries. Those that need
# an extra are not in __all__.
_HOMES = {
    "Encoder": "vectors.encoding",
    "GlyceEmbedding": "neural.embedding",
    "HanvecError": "errors",
    "LayerMix": "encoders.mix",
    "TextVectorizer": "transformer",
    "Vectors": "vectors",
    "classify": "workflows.classify",
    "compare": "workflows.evaluate",
    "convert": "workflows.convert",
    "distill": "workflows.distill",
    "evaluate": "workflows.evaluate",
    "explore": "explorer",
    "load": "workflows.load",
    "load_classifier": "workflows.classify",
    "load_encoder": "workflows.load_encoder",
    "prepare": "workflows.prepare",
    "pretrain": "workflows.pretrain",
    "reproduce": "workflows.reproduce",
    "senses": "workflows.senses",
    "train": "workflows.train",
    "translate": "workflows.translate",
    "word_in_context": "workflows.word_in_context",
}
_TASKS = ("classify", "load_classifier", "translate", "word_in_context")

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'hanvec' has no attribute {name!r}")
        if name in _TASKS:
            import_module(
                "hanvec.tasks"
            )  # it names a missing extra, before PyTorch fails to import
        return getattr(import_module(f"hanvec.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
