"""The one pass over the text: number each distinct token, and write the numbers to a file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hanvec.arrays import Counts, Ids
from hanvec.corpus import BREAK
from hanvec.corpus.scratch import append
from hanvec.corpus.threads import map_in_order
from hanvec.reporting import Meter
from hanvec.text.sources import Passage
from hanvec.text.tokenizer import Tokenizer

MOST_THREADS = 8  # more would only wait for the GIL, and hold more text in memory
TAGGED = "\0"  # starts each token of tagged text; no text holds it


class TokenTable(NamedTuple):
    """The distinct tokens, as they stand in the text, in the order of their numbers."""

    tokens: pa.Array
    counts: Counts
    kinds: Counter[str]  # tokens read in each kind of text


class _Split(NamedTuple):
    kind: str
    tokens: pa.Array  # distinct
    counts: Counts
    places: Ids  # the passage, as indices into `tokens` and breaks


def number_tokens(
    passages: Iterable[Passage], tokenizer: Tokenizer, threads: int, file: IO[bytes], meter: Meter
) -> TokenTable:
    """Write the corpus to `file` as int32 token numbers, with BREAK after each sentence."""
    table = TokenTable(pa.array([], pa.large_string()), np.zeros(0, np.int64), Counter())
    batch, held = [], 0
    for split in _split_in_order(passages, tokenizer, min(threads, MOST_THREADS)):
        batch.append(split)
        held += len(split.places)
        if tokens := int(split.counts.sum()):
            table.kinds[split.kind] += tokens
        meter.update(table.kinds.total())
        # Each batch hashes the known tokens again, so batches grow with their number.
        if held > 2**20 + 8 * len(table.tokens):
            table, batch, held = _number(batch, table, file), [], 0
    return _number(batch, table, file)


def _number(batch: list[_Split], table: TokenTable, file: IO[bytes]) -> TokenTable:
    """Write some passages, and return the table with their tokens added."""
    coded = pa.concat_arrays([table.tokens, *(split.tokens for split in batch)]).dictionary_encode()
    counts = np.pad(table.counts, (0, len(coded.dictionary) - len(table.tokens)))
    start = len(table.tokens)
    for split in batch:
        numbers = coded.indices[start : start + len(split.tokens)].to_numpy()
        start += len(numbers)
        counts[numbers] += split.counts
        append(file, np.append(numbers, np.int32(BREAK))[split.places])  # BREAK picks itself
    return TokenTable(coded.dictionary, counts, table.kinds)


def _split_in_order(
    passages: Iterable[Passage], tokenizer: Tokenizer, threads: int
) -> Iterator[_Split]:
    def prepared() -> Iterator[Passage]:
        for passage in passages:
            if passage.kind == "raw":
                _ = tokenizer.segmenter  # built here, once, and not by each thread
            yield passage

    return map_in_order(partial(_split, tokenizer=tokenizer), prepared(), threads)


def _split(passage: Passage, tokenizer: Tokenizer) -> _Split:
    content, kind = passage
    if isinstance(content, str):
        text = tokenizer.segment(content) if kind == "raw" else content
        lines = pc.split_pattern(pa.array([text]), "\n").flatten()
        sentences = pc.utf8_split_whitespace(lines)
        ends = sentences.offsets.to_numpy()[1:-1]  # the last line may go on in the next passage
    else:
        sentences = pa.array(content, pa.list_(pa.string()))
        ends = sentences.offsets.to_numpy()[1:]
    coded = sentences.flatten().dictionary_encode()
    places = np.insert(coded.indices.to_numpy(), ends, BREAK)
    tokens = coded.dictionary
    if (blank := tokens.index("").as_py()) >= 0:  # from whitespace at the ends of lines
        places = places[places != blank]
    if kind == "tagged":
        tokens = pc.utf8_replace_slice(tokens, 0, 0, TAGGED)
    counts = np.bincount(places + 1, minlength=len(tokens) + 1)[1:]
    return _Split(kind, tokens.cast(pa.large_string()), counts, places)
