"""Vectors as other libraries' objects."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from hanvec.arrays import Floats
from hanvec.errors import HanvecWarning, OptionError, UnknownWordError
from hanvec.extras import require
from hanvec.reporting import counted
from hanvec.vectors.contents import Contents

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from torch.nn import Embedding


def to_gensim(contents: Contents) -> "KeyedVectors":
    """Copy the words, their vectors and their counts."""
    require("gensim", "to_gensim")
    from gensim.models import KeyedVectors

    words = contents.words.to_list()
    keyed = KeyedVectors(contents.matrix.shape[1])
    keyed.vectors = np.array(contents.whole_matrix, np.float32)
    keyed.index_to_key, keyed.next_index = words, len(words)
    keyed.key_to_index = {word: index for index, word in enumerate(words)}
    keyed.expandos["count"] = contents.counts_or_ranks  # gensim sorts by them when it saves
    return keyed


def to_torch(
    look_up: Callable[[str], Floats],
    words: Iterable[str] | Mapping[str, int],
    padding: str,
    unknown: str,
    *,
    freeze: bool,
) -> "Embedding":
    """Make a layer whose row i belongs to word i. The special rows follow, unless listed."""
    require("torch", "to_torch")
    import torch

    if isinstance(words, str | set | frozenset) or padding == unknown:
        raise OptionError(
            "to_torch takes a list of words in the order of their ids, and different names for "
            "the padding and unknown rows."
        )
    if isinstance(words, Mapping):
        if sorted(words.values()) != list(range(len(words))):
            raise OptionError("The words' ids must be 0, 1, 2 and so on, with no gap or repeat.")
        words = sorted(words, key=words.__getitem__)
    listed = list(words)
    listed += [special for special in (padding, unknown) if special not in listed]
    found, lacking = {}, []
    for row, word in enumerate(listed):
        try:
            if word not in (padding, unknown):
                found[row] = look_up(word)
        except UnknownWordError:
            lacking.append(word)
    if not found:
        raise UnknownWordError("None of the words has a vector. Check the list and the model.")
    known, padding_row = np.array(list(found.values())), listed.index(padding)
    weights = np.tile(known.mean(axis=0), (len(listed), 1))
    weights[list(found)], weights[padding_row] = known, 0
    if lacking:
        message = (
            f"Nothing is known of {counted(len(lacking), 'word')}, such as {lacking[0]!r:.40}. "
            "Each starts as the unknown row."
        )
        warnings.warn(message, HanvecWarning, stacklevel=3)
    layer = torch.nn.Embedding.from_pretrained(torch.from_numpy(weights), freeze, padding_row)
    layer.unknown_idx = listed.index(unknown)
    return layer
