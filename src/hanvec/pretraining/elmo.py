"""ELMo's loss: each word from those before it, and from those after it."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hanvec.arrays import Ids
from hanvec.corpus import Corpus
from hanvec.encoders.elmo import EDGE, LONGEST_WORD, Elmo, ElmoEncoder
from hanvec.pretraining.learner import Learner, Sizes
from hanvec.runtime import device_of
from hanvec.text.tokenizer import Tokenizer

DEFAULTS = Sizes(dim=384, depth=2, vocabulary=30_000, epochs=4, lr=3e-3)
CUTOFFS = (1000, 5000)  # of the adaptive softmax, which gives exact probabilities
_END, _UNKNOWN, _FIRST_WORD = range(3)


class ElmoLearner(Learner):
    """The two directions share the character CNN and the softmax."""

    token_name, block, unknown = "words", 64, _UNKNOWN

    def __init__(self, corpus: Corpus, sizes: Sizes) -> None:
        super().__init__()
        words, counts = corpus.vocabulary.words, corpus.vocabulary.counts
        self.stream, self._words = corpus.ids, [*words, EDGE]
        self.counts = np.append(counts, corpus.sentences)
        known = max(min(sizes.vocabulary, int(np.sum(counts > 1))), 1)
        ranks = np.arange(len(words))
        self.classes = np.append(np.where(ranks < known, _FIRST_WORD + ranks, _UNKNOWN), _END)

        characters = Counter[str]()
        for word, count in zip(words, counts.tolist(), strict=True):
            characters.update(dict.fromkeys(word[:LONGEST_WORD], count))
        # Those seen once train the row that unseen characters will get.
        seen = "".join(it for it, count in characters.most_common() if count > 1)
        self.network = Elmo(seen, sizes.dim, sizes.depth)
        self.norm = nn.LayerNorm(sizes.dim // 2)
        cutoffs = [it for it in CUTOFFS if it < known] or [_FIRST_WORD]
        self.softmax = nn.AdaptiveLogSoftmaxWithLoss(
            sizes.dim // 2, _FIRST_WORD + known, cutoffs, div_value=2, head_bias=True
        )

    def loss(self, blocks: Ids) -> Tensor:
        """Return the mean loss of the two directions."""
        return self.surprisals(blocks)[0].mean()

    def surprisals(self, blocks: Ids) -> tuple[Tensor, Tensor]:
        """Score every word but a block's first and last, once from each side."""
        device, (distinct, places) = device_of(self), np.unique(blocks, return_inverse=True)
        ids = torch.tensor(places.reshape(blocks.shape), device=device)
        lengths = ids.new_full([len(ids)], ids.shape[1])
        top = self.network([self._words[it] for it in distinct.tolist()], ids, lengths)[-1]
        ahead, behind = top.chunk(2, dim=-1)
        states = self.norm(torch.cat([ahead[:, :-2], behind[:, 2:]]).flatten(0, 1))
        targets = torch.tensor(self.classes[blocks[:, 1:-1]], device=device).flatten().repeat(2)
        return -self.softmax(states, targets).output, targets

    def encoder(self, rules: Tokenizer, history: dict[str, Any]) -> ElmoEncoder:
        """Leave the softmax behind."""
        return ElmoEncoder(self.network, rules, history)
