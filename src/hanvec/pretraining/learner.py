"""What the training loop needs to know of a language model."""

from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn

from hanvec.arrays import Ids
from hanvec.encoders.network import NetworkEncoder
from hanvec.text.tokenizer import Tokenizer


class Sizes(NamedTuple):
    """Values for the options of `Pretraining` whose defaults depend on the architecture."""

    dim: int
    depth: int
    vocabulary: int
    epochs: int
    lr: float


class Learner(nn.Module):
    """A language model with its loss. It is given *blocks*: equal runs of `stream`.

    Attributes:
        stream: The corpus as ids, with -1 after each sentence.
        classes: What is predicted for each id. The last, which -1 picks, is a sentence's end.
        counts: How often each id occurs, and last the number of sentences.
        unknown: The class of the ids that are too rare to have their own.
    """

    measure = "perplexity"
    token_name: str
    block: int  # its length
    stream: Ids
    classes: np.ndarray
    counts: np.ndarray
    unknown: int

    def loss(self, blocks: Ids) -> Tensor:
        """Return the mean loss of a batch."""
        raise NotImplementedError

    def surprisals(self, blocks: Ids) -> tuple[Tensor, Tensor]:
        """Return -log p of the tokens that it scores, and their classes."""
        raise NotImplementedError

    def encoder(self, rules: Tokenizer, history: dict[str, Any]) -> NetworkEncoder:
        """Return the part that gives vectors."""
        raise NotImplementedError
