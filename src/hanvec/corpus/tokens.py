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
_BYTES_FOR_TOKEN, _COPIES_OF_TEXT = 300, 5  # at the peak, in hash tables and arrays


class TokenTable(NamedTuple):
    """The distinct tokens, as they stand in the text, in the order of their numbers."""

    tokens: pa.Array
    counts: Counts


class _Split(NamedTuple):
    kind: str
    tokens: pa.Array  # distinct
    counts: Counts
    places: Ids  # the passage, as indices into `tokens` and breaks


def bytes_to_number(tokens: int, text: int) -> int:
    """Estimate the memory for some distinct tokens, with `text` bytes among them."""
    return _BYTES_FOR_TOKEN * tokens + _COPIES_OF_TEXT * text


def number_tokens(splits: Iterable[_Split], limit: int, file: IO[bytes]) -> Iterator[TokenTable]:
    """Write the corpus to `file` as int32 token numbers, with BREAK after each sentence.

    When a table takes half of `limit` bytes it is yielded, and the numbers start again.
    """
    table = empty = TokenTable(pa.array([], pa.large_string()), np.zeros(0, np.int64))
    batch, held, size = list[_Split](), 0, 0
    for split in splits:
        if size > limit / 2 and not batch and len(split.tokens):
            yield table
            table, size = empty, 0
        batch.append(split)
        held += len(split.places)
        size += bytes_to_number(len(split.tokens), split.tokens.nbytes) + split.places.nbytes
        # Each batch hashes the known tokens again, so batches grow with their number.
        if held > 2**20 + 8 * len(table.tokens) or size > limit:
            table, batch, held = _number(batch, table, file), [], 0
            size = bytes_to_number(len(table.tokens), table.tokens.nbytes)
    if len((table := _number(batch, table, file)).tokens):
        yield table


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
    return TokenTable(coded.dictionary, counts)


def split_passages(
    passages: Iterable[Passage],
    tokenizer: Tokenizer,
    threads: int,
    kinds: Counter[str],
    meter: Meter,
) -> Iterator[_Split]:
    """Find each passage's tokens, in order, and count them in `kinds` by their kind of text."""

    def prepared() -> Iterator[Passage]:
        for passage in passages:
            if passage.kind == "raw":
                _ = tokenizer.segmenter  # built here, once, and not by each thread
            yield passage

    split_one = partial(_split, tokenizer=tokenizer)
    for split in map_in_order(split_one, prepared(), min(threads, MOST_THREADS)):
        if tokens := int(split.counts.sum()):
            kinds[split.kind] += tokens
        meter.update(kinds.total())
        yield split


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
