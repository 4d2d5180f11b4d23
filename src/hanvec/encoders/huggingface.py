"""BERT, GPT and their kin, by way of the transformers library."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import get_ident
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from hanvec.encoders.network import NetworkEncoder, Pieces
from hanvec.errors import InputError, OptionError
from hanvec.runtime import FULL_GPU, device_of
from hanvec.settings import StrPath
from hanvec.storage.folder import write_folder
from hanvec.text.folding import narrow
from hanvec.text.sentences import Sentence
from hanvec.text.tokenizer import Tokenizer
from hanvec.vectors.card import network_card

MODEL = "transformer"  # in the manifest
WIDEST_WINDOW = 1024  # attention's time grows with its square


class _Reached(Exception):  # noqa: N818
    """The last layer that is wanted has been computed."""


class TransformerEncoder(NetworkEncoder):
    """A model of the transformers library. A word's vector is the mean of its tokens'."""

    def __init__(
        self, network: nn.Module, tokenizer: Any, rules: Tokenizer, history: dict[str, Any]
    ) -> None:
        super().__init__(network, rules, history)
        self.tokenizer, config = tokenizer, network.config
        self._body = network.get_encoder() if config.is_encoder_decoder else network.base_model
        probe = tokenizer("a", return_special_tokens_mask=True)
        ids, inner = probe["input_ids"], np.flatnonzero(np.array(probe["special_tokens_mask"]) == 0)
        self._before, self._after = ids[: inner[0]], ids[inner[-1] + 1 :]
        self._probe = self._inputs([tuple(ids[inner[0] : inner[-1] + 1])])
        with torch.inference_mode():
            states = self._all_layers(self._probe)
        self.dim, self.layer_count = states[0].shape[-1], len(states)
        self._default_layers = [-1]
        positions = getattr(config, "max_position_embeddings", None) or WIDEST_WINDOW
        # Where the tokenizer does not say, allow for RoBERTa, whose positions start at 2.
        longest = it if (it := tokenizer.model_max_length) <= positions else positions - 2
        self._window = min(longest, WIDEST_WINDOW) - len(self._before) - len(self._after)

    def _pieces(self, sentences: list[Sentence]) -> list[Pieces]:
        coded = self.tokenizer(
            [it.text for it in sentences],
            add_special_tokens=False,
            split_special_tokens=True,  # a user's "[MASK]" is text
            return_offsets_mapping=True,
            verbose=False,
        )
        return list(map(_lined_up, sentences, coded["input_ids"], coded["offset_mapping"]))

    def legible(self, words: list[str]) -> list[str | None]:
        """Try lower case for a word with unknown tokens: Chinese BERT has no capitals."""
        unknown = self.tokenizer.unk_token_id

        def tokens(word: str) -> set[int]:
            return set(self.tokenizer.encode(self.rules.fold(word), add_special_tokens=False))

        def spelled(word: str) -> str | None:
            if unknown not in (ids := tokens(word)):
                return word
            if unknown not in tokens(plain := narrow(word).lower()):
                return plain
            return word if ids - {unknown} else None

        return list(map(spelled, words))

    def _inputs(self, runs: list[tuple[int, ...]]) -> dict[str, Tensor]:
        rows = [torch.tensor([*self._before, *run, *self._after]) for run in runs]
        inputs = {
            "input_ids": pad_sequence(rows, True, self.tokenizer.pad_token_id or 0),
            "attention_mask": pad_sequence(list(map(torch.ones_like, rows)), True),
        }
        return {name: it.to(device_of(self.network)) for name, it in inputs.items()}

    def _states(self, runs: list[tuple[int, ...]], layers: list[int]) -> Tensor:
        inputs, top = self._inputs(runs), max(layers)
        if top < self.layer_count - 1 and self._blocks:
            states = self._lower_layers(inputs, self._blocks[: top + 1])
        else:
            states = self._all_layers(inputs)
        return torch.stack([states[layer][:, len(self._before) :] for layer in layers])

    def _all_layers(self, inputs: dict[str, Tensor]) -> list[Tensor]:
        return list(self._body(**inputs, output_hidden_states=True, use_cache=False).hidden_states)

    def _lower_layers(self, inputs: dict[str, Tensor], blocks: list[nn.Module]) -> list[Tensor]:
        """Collect the inputs of some first blocks, and compute no further."""
        states, thread = list[Tensor](), get_ident()

        def collect(_: nn.Module, arguments: tuple[Tensor, ...]) -> None:
            if get_ident() == thread:
                states.extend(arguments[:1])
                if len(states) == len(blocks):
                    raise _Reached

        with ExitStack() as hooks, suppress(_Reached):
            for block in blocks:
                hooks.enter_context(block.register_forward_pre_hook(collect))
            self._body(**inputs, use_cache=False)
        return states

    @cached_property
    def _blocks(self) -> list[nn.Module]:
        """The blocks whose inputs are the layers; none if the model is built otherwise."""
        expected = self._all_layers(self._probe)[:-1]
        for blocks in self._body.modules():
            if isinstance(blocks, nn.ModuleList) and len(blocks) == len(expected):
                found = self._lower_layers(self._probe, list(blocks))
                if len(found) == len(expected) and all(map(torch.equal, found, expected)):
                    return list(blocks)
        return []

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write a folder that `load_encoder` opens, and the transformers library too."""

        def write_files(stage: Path) -> None:
            with _hushed(quiet=True):
                self.network.save_pretrained(stage)
                self.tokenizer.save_pretrained(stage)

        facts = {"model": MODEL, "history": self.history, "text": self.rules.to_json()}
        arrays = {"shape": np.array([self.layer_count, self.dim], np.int64)}
        card = network_card(type(self.network).__name__, "load_encoder", self.history)
        write_folder(Path(folder), facts, arrays, {}, card, write_files, overwrite=overwrite)


def _lined_up(sentence: Sentence, ids: list[int], offsets: list[tuple[int, int]]) -> Pieces:
    tokens, words = (np.array(it, np.int64).reshape(-1, 2) for it in (offsets, sentence.spans))
    starts = np.searchsorted(tokens[:, 1], words[:, 0], "right")
    stops = np.searchsorted(tokens[:, 0], words[:, 1], "left")
    return Pieces(ids, starts, np.maximum(starts, stops))


@contextmanager
def _hushed(*, quiet: bool) -> Iterator[None]:
    """Hold back the library's report on unused heads, and if quiet its progress bars."""
    logging = transformers.utils.logging
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if quiet:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if quiet and had_bars:
            logging.enable_progress_bar()


def open_transformer(
    name: str, revision: str | None, facts: dict[str, Any], device: torch.device, *, quiet: bool
) -> TransformerEncoder:
    """Open a folder or a repository. `facts` is the manifest of a folder that hanvec saved."""
    safely = {"revision": revision, "trust_remote_code": False}
    rules = Tokenizer.from_json(facts["text"]) if facts else Tokenizer()
    try:
        with _hushed(quiet=quiet or Path(name).is_dir()):
            network, report = transformers.AutoModel.from_pretrained(
                name, dtype=torch.float32, weights_only=True, output_loading_info=True, **safely
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safely)
        _check(report["missing_keys"], tokenizer)
        return TransformerEncoder(network.to(device), tokenizer, rules, facts.get("history", {}))
    except MemoryError:
        raise
    except torch.OutOfMemoryError as error:
        raise OptionError(FULL_GPU) from error
    except Exception as error:  # the library's, its tokenizers' and the Hub's share no base
        cause = str(error).strip().split("\n")[0].rstrip(".")
        missing = "" if Path(name).is_dir() else " is no file or folder here, and from the Hub"
        raise InputError(
            f"{name}{missing} cannot be used as an encoder ({cause:.300}). Give a model such "
            "as google-bert/bert-base-chinese, or a folder with config.json, the weights and the "
            "tokenizer. A model that needs code of its own is never run."
        ) from error


def _check(missing_weights: list[str], tokenizer: Any) -> None:
    """Refuse what the library would make up: random weights, or a tokenizer with no tokens."""
    if missing := sorted(key for key in missing_weights if "pooler" not in key):
        raise ValueError(f"it lacks weights, such as {missing[0]}")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("the tokenizer's files are missing")
    if not tokenizer.is_fast:
        raise ValueError("its tokenizer does not tell where its tokens are in the text")
