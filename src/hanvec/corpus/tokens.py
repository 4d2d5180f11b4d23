"""The one pass over the text: number each distinct token, and write the numbers to a file."""

import tempfile
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hanvec.arrays import Counts, Ids
from hanvec.corpus import BREAK
from hanvec.errors import OutputError
from hanvec.reporting import Meter
from hanvec.text.sources import Passage
from hanvec.text.tokenizer import Tokenizer

MOST_THREADS = 8  # more would only wait for the GIL, and hold more text in memory


class TokenTable(NamedTuple):
    """The distinct tokens, exactly as they stand in the text."""

    plain: dict[str, int]  # token: number
    tagged: dict[str, int]
    counts: Counts  # by number
    kinds: Counter[str]  # tokens read in each kind of text


class _Split(NamedTuple):
    kind: str
    tokens: list[str]  # distinct
    places: Ids  # the passage, as indices into `tokens` and breaks


def number_tokens(
    passages: Iterable[Passage], tokenizer: Tokenizer, threads: int, file: IO[bytes], meter: Meter
) -> TokenTable:
    """Write the corpus to `file` as int32 token numbers, with BREAK after each sentence."""
    next_number = count().__next__
    plain, tagged = defaultdict[str, int](next_number), defaultdict[str, int](next_number)
    counts, kinds = np.zeros(0, np.int64), Counter[str]()
    for kind, tokens, places in _split_in_order(passages, tokenizer, min(threads, MOST_THREADS)):
        known = tagged if kind == "tagged" else plain
        numbers = np.fromiter(map(known.__getitem__, tokens), np.int32, len(tokens))
        _write(
            file, np.append(numbers, np.int32(BREAK))[places]
        )  # BREAK, as an index, picks itself
        if len(plain) + len(tagged) > len(counts):
            counts = np.pad(counts, (0, len(plain) + len(tagged)))
        found = np.bincount(places + 1, minlength=len(tokens) + 1)[1:]
        counts[numbers] += found
        kinds[kind] += int(found.sum())
        meter.update(kinds.total())
    return TokenTable(plain, tagged, counts[: len(plain) + len(tagged)], +kinds)


def _write(file: IO[bytes], numbers: Ids) -> None:
    try:
        file.write(numbers.tobytes())
        file.flush()
    except OSError as error:
        raise OutputError(
            f"{tempfile.gettempdir()}: cannot hold the coded corpus: {error.strerror}. "
            "Set TMPDIR to a folder with 4 bytes free for each token."
        ) from error


def _split_in_order(
    passages: Iterable[Passage], tokenizer: Tokenizer, threads: int
) -> Iterator[_Split]:
    with ThreadPoolExecutor(threads) as pool:
        pending = deque[Future[_Split]]()
        try:
            for passage in passages:
                if passage.kind == "raw":
                    _ = tokenizer.segmenter  # built here, once, and not by each thread
                pending.append(pool.submit(_split, passage, tokenizer))
                if len(pending) > threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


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
    tokens: list[str] = coded.dictionary.to_pylist()
    if "" in tokens:  # from whitespace at the ends of lines
        places = places[places != tokens.index("")]
    return _Split(kind, tokens, places)
