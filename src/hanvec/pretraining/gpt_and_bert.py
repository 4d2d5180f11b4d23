"""Small GPT and BERT models of the transformers library, with their causal and masked losses."""

from itertools import cycle
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from hanvec.arrays import Ids
from hanvec.corpus import Corpus
from hanvec.encoders.huggingface import TransformerEncoder
from hanvec.pretraining.learner import Learner, Sizes
from hanvec.runtime import device_of
from hanvec.text.tokenizer import Tokenizer

GPT_DEFAULTS = Sizes(dim=192, depth=3, vocabulary=6000, epochs=4, lr=2e-3)
BERT_DEFAULTS = Sizes(dim=192, depth=3, vocabulary=6000, epochs=30, lr=1e-3)
BLOCK, HEAD = 128, 32
POSITIONS = BLOCK + 2  # with [CLS] and [SEP]
PREDICTED = 0.3  # of BERT's tokens; a short run learns faster than with the paper's 0.15
MASKED, REPLACED = 0.8, 0.1  # of those
WAVE, AIM, BIAS_GAIN = 0.1, 0.7, 25  # the sizes of the starting weights that are not random
_FREQUENCIES = torch.logspace(0.4, -1.3, HEAD // 2)
SCORED_IN_BLOCK = 8  # for pseudo-perplexity, where each takes a pass of its own


class TransformerLearner(Learner):
    """Reads a corpus that is spelled in the tokenizer's tokens."""

    token_name, block = "tokens", BLOCK
    network: nn.Module

    def __init__(self, spelled: Corpus, tokenizer: Any) -> None:
        super().__init__()
        self.tokenizer, self.stream, self.unknown = tokenizer, spelled.ids, tokenizer.unk_token_id
        tokens = [*spelled.vocabulary.words, tokenizer.sep_token]
        self.classes = np.array(tokenizer.convert_tokens_to_ids(tokens))
        self.counts = np.append(spelled.vocabulary.counts, spelled.sentences)

    def _unigram(self) -> Tensor:
        """Return each token's log share. Learning these would take much of a short run."""
        counts = np.bincount(self.classes, self.counts, len(self.tokenizer)) + 1
        return torch.tensor(np.log(counts / counts.mean()))

    def _tokens(self, blocks: Ids) -> Tensor:
        return torch.tensor(self.classes[blocks], device=device_of(self))

    def _states(self, tokens: Tensor) -> Tensor:
        """Return the last layer, in which place 0 is [CLS]."""
        ids = functional.pad(tokens, (1, 0), value=self.tokenizer.cls_token_id)
        ids = functional.pad(ids, (0, 1), value=self.tokenizer.sep_token_id)
        return self.network.base_model(ids, use_cache=False).last_hidden_state

    def encoder(self, rules: Tokenizer, history: dict[str, Any]) -> TransformerEncoder:
        """Keep the head, so that the saved model can still predict tokens."""
        return TransformerEncoder(self.network, self.tokenizer, rules, history)


class GptLearner(TransformerLearner):
    """Predicts each token from those before it."""

    def __init__(self, spelled: Corpus, tokenizer: Any, sizes: Sizes) -> None:
        super().__init__(spelled, tokenizer)
        config = transformers.GPT2Config(
            vocab_size=len(tokenizer),
            n_positions=POSITIONS,
            n_embd=sizes.dim,
            n_layer=sizes.depth,
            n_head=sizes.dim // HEAD,
            activation_function="gelu",
            resid_pdrop=0,
            embd_pdrop=0,
            attn_pdrop=0,
            bos_token_id=tokenizer.cls_token_id,
            eos_token_id=tokenizer.sep_token_id,
        )
        self.network = transformers.GPT2LMHeadModel(config)
        _start_positions(self.network.transformer.wpe)
        for block in self.network.transformer.h:
            queries, keys, _ = block.attn.c_attn.weight.data.T.chunk(3)
            _aim_heads(queries, keys, (-1, -2, -3))
        # GPT-2's head has no bias, so the last column stands in for one.
        norm, unigram = self.network.transformer.ln_f, self._unigram()
        self.network.lm_head.weight.data[:, -1] = (unigram - unigram.mean()) / BIAS_GAIN
        norm.weight.data[-1], norm.bias.data[-1] = 0, BIAS_GAIN

    def loss(self, blocks: Ids) -> Tensor:
        """Return the mean loss."""
        return self.surprisals(blocks)[0].mean()

    def surprisals(self, blocks: Ids) -> tuple[Tensor, Tensor]:
        """Score every token."""
        tokens = self._tokens(blocks)
        scores = self.network.lm_head(self._states(tokens)[:, :-2].flatten(0, 1))
        return functional.cross_entropy(
            scores, tokens.flatten(), reduction="none"
        ), tokens.flatten()

    def encoder(self, rules: Tokenizer, history: dict[str, Any]) -> TransformerEncoder:
        """Move the bias's gain into a head of its own, or that column would swamp every cosine."""
        head, norm = self.network.lm_head, self.network.transformer.ln_f
        head.weight = nn.Parameter(head.weight.detach().clone())
        self.network.config.tie_word_embeddings = False
        head.weight.data[:, -1] *= BIAS_GAIN
        norm.weight.data[-1] /= BIAS_GAIN
        norm.bias.data[-1] /= BIAS_GAIN
        return super().encoder(rules, history)


class BertLearner(TransformerLearner):
    """Predicts hidden tokens from both sides."""

    measure = "pseudo-perplexity"

    def __init__(self, spelled: Corpus, tokenizer: Any, sizes: Sizes) -> None:
        super().__init__(spelled, tokenizer)
        config = transformers.BertConfig(
            vocab_size=len(tokenizer),
            max_position_embeddings=POSITIONS,
            hidden_size=sizes.dim,
            intermediate_size=4 * sizes.dim,
            num_hidden_layers=sizes.depth,
            num_attention_heads=sizes.dim // HEAD,
            hidden_dropout_prob=0,
            attention_probs_dropout_prob=0,
            pad_token_id=tokenizer.pad_token_id,
        )
        self.network = transformers.BertForMaskedLM(config)
        _start_positions(self.network.bert.embeddings.position_embeddings)
        for layer in self.network.bert.encoder.layer:
            attention = layer.attention.self
            _aim_heads(attention.query.weight.data, attention.key.weight.data, (-1, 1, -2, 2))
        self.network.get_output_embeddings().bias.data[:] = self._unigram()

    def _losses(self, shown: Tensor, asked: Tensor, answers: Tensor) -> Tensor:
        scores = self.network.cls(self._states(shown)[:, 1:-1][asked])
        return functional.cross_entropy(scores, answers, reduction="none")

    def loss(self, blocks: Ids) -> Tensor:
        """Ask for some tokens, of which most are masked, some replaced and some left."""
        tokens = self._tokens(blocks)
        draws = torch.rand(tokens.shape, device=tokens.device)
        asked = draws <= max(PREDICTED, draws.min())
        noise = torch.randint_like(tokens, len(self.tokenizer))
        shown = torch.where(draws < PREDICTED * (MASKED + REPLACED), noise, tokens)
        shown[draws < PREDICTED * MASKED] = self.tokenizer.mask_token_id
        return self._losses(shown, asked, tokens[asked]).mean()

    def surprisals(self, blocks: Ids) -> tuple[Tensor, Tensor]:
        """Score a sample of the tokens, each with only itself masked."""
        tokens = self._tokens(blocks)
        places = torch.rand(tokens.shape).argsort()[:, :SCORED_IN_BLOCK].flatten()
        asked = functional.one_hot(places, tokens.shape[1]).to(tokens.device, torch.bool)
        tokens = tokens.repeat_interleave(SCORED_IN_BLOCK, dim=0)
        shown = tokens.masked_fill(asked, self.tokenizer.mask_token_id)
        return self._losses(shown, asked, tokens[asked]), tokens[asked]


def _start_positions(embedding: nn.Embedding) -> None:
    """Write the positions as waves, in as many columns as a head has."""
    angles = torch.outer(torch.arange(POSITIONS), _FREQUENCIES)
    embedding.weight.data.zero_()[:, :HEAD] = WAVE * torch.cat([angles.cos(), angles.sin()], dim=1)


def _aim_heads(queries: Tensor, keys: Tensor, offsets: tuple[int, ...]) -> None:
    """Start each head on one neighbour, by turning its query's waves that many positions.

    From random weights, BERT spends most of a short run on finding out where its neighbours are.
    """
    for query, key, offset in zip(queries.split(HEAD), keys.split(HEAD), cycle(offsets)):
        cos, sin = (torch.diag(wave(offset * _FREQUENCIES)) for wave in (torch.cos, torch.sin))
        query[:, :HEAD] = AIM * torch.vstack([torch.hstack([cos, -sin]), torch.hstack([sin, cos])])
        key[:, :HEAD] = AIM * torch.eye(HEAD)
