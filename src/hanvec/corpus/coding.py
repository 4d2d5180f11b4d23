"""A corpus as numbers, before any vocabulary is chosen."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from hanvec.arrays import Counts, Ids
from hanvec.corpus.lexicon import TOKEN, Lexicon, write_part
from hanvec.corpus.scratch import mapped, scratch_file
from hanvec.corpus.tokens import number_tokens, split_passages
from hanvec.errors import InputError
from hanvec.reporting import Reporter
from hanvec.settings import Counting
from hanvec.text.sources import CorpusReader
from hanvec.text.tokenizer import Tokenizer


class CodedText(NamedTuple):
    """Part i is `numbers[edges[i] : edges[i + 1]]`: numbers of its own tokens, and breaks."""

    name: str
    kinds: Counter[str]  # the tokens of each kind of text
    numbers: Ids
    edges: Counts
    lexicon: Lexicon


@contextmanager
def code_text(
    reader: CorpusReader,
    tokenizer: Tokenizer,
    counting: Counting,
    file: IO[bytes],
    reporter: Reporter,
) -> Iterator[CodedText]:
    """Read a corpus once. Its numbers go to `file`, and its lexicon to temporary files."""
    kinds, edges = Counter[str](), [(0, 0)]
    with scratch_file() as tokens, scratch_file() as spellings:
        with reporter.meter("Reading") as meter:
            splits = split_passages(reader, tokenizer, counting.thread_count, kinds, meter)
            for table in number_tokens(splits, counting.bytes, file):
                write_part(table, tokenizer, tokens, spellings)
                edges.append((file.tell() // 4, tokens.tell() // TOKEN.itemsize))
                del table
                pa.default_memory_pool().release_unused()
        if not kinds:
            raise InputError(f"{reader.name}: there is no text. Check that it is the right file.")
        parts = [f"{count:,} tokens of {kind} text" for kind, count in kinds.most_common()]
        reporter.say(f"Read {' and '.join(parts)}.")
        of_numbers, of_tokens = np.array(edges, np.int64).T.copy()
        lexicon = Lexicon(mapped(tokens, TOKEN), mapped(spellings, np.uint8), of_tokens)
        yield CodedText(reader.name, kinds, mapped(file, np.int32), of_numbers, lexicon)
