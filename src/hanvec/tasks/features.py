"""Texts as word numbers and an encoder's vectors, computed once for all that is trained on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from hanvec.arrays import Counts, Floats
from hanvec.corpus.scratch import append, scratch_file
from hanvec.reporting import Reporter
from hanvec.text.folding import narrow
from hanvec.text.tokenizer import Tokenizer
from hanvec.vectors.encoding import AnySentence, Encoder, Layers, as_sentences, encode_each

_PLAIN = Tokenizer(fold_width=True)


@dataclass(frozen=True)
class Features:
    """Text i has the words `words[ids[i]]`, and their vectors `table[rows[i]]`.

    Attributes:
        table: Indexed by row, layer and dimension. With no encoder, it has no layers.
    """

    words: list[str]
    ids: list[Counts]
    rows: list[Counts]
    table: Floats

    def vocabulary(self, texts: Iterable[int]) -> list[str]:
        """List the folded words of some texts."""
        used = np.unique(np.concatenate([self.ids[it] for it in texts]))
        return list(dict.fromkeys(_folded(self.words[it]) for it in used.tolist()))

    def numbered(self, vocabulary: dict[str, int], missing: int) -> Counts:
        """Return each word's number in a vocabulary."""
        return np.array([vocabulary.get(_folded(it), missing) for it in self.words], np.int64)


def _folded(word: str) -> str:
    return narrow(word).lower()


def features_of(
    texts: Sequence[AnySentence], encoder: Encoder | None, layers: Layers, reporter: Reporter
) -> Features:
    """Cut and encode texts. Vectors that differ by context go to a temporary file."""
    sentences = as_sentences(texts, encoder.split if encoder is not None else _PLAIN.split)
    words = list(dict.fromkeys(chain.from_iterable(it.words for it in sentences))) or [""]
    numbers = {word: number for number, word in enumerate(words)}
    ids = [np.array([numbers[word] for word in it.words], np.int64) for it in sentences]
    if encoder is None:
        return Features(words, ids, ids, np.zeros((len(words), 0, 0), np.float32))
    if not encoder.is_contextual or words == [""]:
        return Features(words, ids, ids, encoder.encode([words], layers)[0].layers.swapaxes(0, 1))
    rows, count = list(ids), 0
    with scratch_file() as file:
        for number, encoded in encode_each(encoder, sentences, layers, reporter):
            append(file, encoded.layers.swapaxes(0, 1).flatten())
            rows[number] = np.arange(count, count := count + len(encoded.spans))
        table = np.asarray(np.memmap(file, np.float32, "r")).reshape(count, -1, encoder.dim)
    return Features(words, ids, rows, table)
