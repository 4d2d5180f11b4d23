"""All that decides a run's result, by the name of its option, and how two runs differ."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from hanvec.arrays import in_blocks
from hanvec.settings import Words
from hanvec.settings.options import flag
from hanvec.text.wordlists import WordRules
from hanvec.workflows.recipes.recipe import Recipe

Identity: TypeAlias = dict[str, Any]

FREE_TO_CHANGE = ("threads", "device")
_DIGEST = "sha256:"


def digest(content: object) -> str:
    """Stand for some plain data, which may hold arrays."""
    text = json.dumps(content, sort_keys=True, default=_digest_array)
    return _DIGEST + hashlib.sha256(text.encode()).hexdigest()[:16]


def _digest_array(array: np.ndarray) -> str:
    total = hashlib.sha256()
    for _, block in in_blocks(array):
        total.update(np.ascontiguousarray(block).data)
    return total.hexdigest()


def is_digest(value: object) -> bool:
    """Tell a digest from an option's own value."""
    return str(value).startswith(_DIGEST)


def settings_of(recipe: Recipe, words: Words) -> dict[str, Any]:
    """Return the options of training, as a model keeps them."""
    return recipe.described() | {"min_count": words.min_count, "detect_names": words.detect_names}


def sources_of(recipe: Recipe, rules: WordRules) -> Identity:
    """Return the rules for text, and a digest of each file's content under its option's name."""
    cutting = rules.tokenizer.to_json()
    files = {"user_dict": cutting.pop("dictionary"), "stop_words": cutting.pop("stop_words")}
    files |= {"keep_words": sorted(rules.keep_words), "whole_words": sorted(rules.whole_words)}
    files = {"from": None} | recipe.sources() | files
    return {name: digest(it) for name, it in files.items()} | cutting


def first_difference(before: Mapping[str, Any], now: Mapping[str, Any], corpus: str) -> str | None:
    """Say how an earlier run was not like this one, as far as both are known."""
    for name, new in now.items():
        if name in FREE_TO_CHANGE or (old := before.get(name, new)) == new:
            continue
        if name == "corpus":
            return f"another corpus: the text of {corpus} differs, or was read otherwise"
        if name == "hanvec_version":
            return f"hanvec {old}, not {new}"
        if is_digest(old) or is_digest(new):
            return f"another {flag(name)}"
        if isinstance(old, bool):
            return flag(name if old else f"no_{name}")
        return f"{flag(name)} {old}, not {new}".replace("None", "left out")
    return None
