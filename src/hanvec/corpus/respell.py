"""A corpus in which each word is replaced by its pieces, such as its characters."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa

from hanvec.corpus import BREAK, Corpus, Vocabulary
from hanvec.corpus.scratch import append, mapped, scratch_file

_PIECES_IN_BLOCK = 2**22


@contextmanager
def respelled(corpus: Corpus, spell: Callable[[str], list[str]]) -> Iterator[Corpus]:
    """Rewrite a corpus into a temporary file."""
    spellings = pa.array(map(spell, corpus.vocabulary.words), pa.list_(pa.string()))
    coded = spellings.flatten().dictionary_encode()
    lengths, numbers = np.diff(spellings.offsets), coded.indices.to_numpy()
    counts = np.bincount(numbers, corpus.vocabulary.counts.repeat(lengths)).astype(np.int64)
    order = np.argsort(-counts, kind="stable")
    ids = np.append(np.argsort(order)[numbers], BREAK).astype(np.int32)
    pieces = pa.ListArray.from_arrays(np.append(spellings.offsets, len(ids)), ids)
    untagged = np.zeros(len(order), bool)
    words = coded.dictionary.take(order).to_pylist()
    step = max(_PIECES_IN_BLOCK // int(lengths.max()), 1024)
    with scratch_file() as file:
        for start in range(0, len(corpus.ids), step):
            block = corpus.ids[start : start + step] % len(pieces)  # BREAK picks the last
            append(file, pieces.take(block).flatten().to_numpy())
        yield replace(
            corpus,
            vocabulary=Vocabulary(words, counts[order], untagged, untagged),
            ids=mapped(file, np.int32),
            tokens=int(counts.sum()),
        )
