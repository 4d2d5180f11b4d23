"""The distinct tokens of a corpus, on disk, so that there may be any number of them.

A corpus is numbered in *parts*, each with as many distinct tokens as fit in memory. A part's tokens
are stored in the order of their words' hashes. So the words of one range of hashes can be gathered
from every part, and counted exactly, apart from all the others.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import IO, NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hanvec.arrays import Counts, Flags, Ids, release
from hanvec.corpus.scratch import append
from hanvec.corpus.tokens import TAGGED, TokenTable, bytes_to_number
from hanvec.text.kinds import is_name_tag, split_tag
from hanvec.text.tokenizer import Tokenizer

UNTAGGED, COMMON, NAME = range(3)
HASHES = 2**16
TOKEN = np.dtype(
    [("end", "<i8"), ("count", "<i8"), ("number", "<i4"), ("hash", "<u2"), ("tag", "<u2")]
)
_BLOCK = 2**14


class Tallies(NamedTuple):
    """Some distinct words."""

    words: pa.Array
    counts: Counts
    as_tagged: Counts
    as_name: Counts
    firsts: Counts  # rises with the place where each first occurs

    def take(self, chosen: np.ndarray) -> "Tallies":
        """Keep some of them."""
        return Tallies(self.words.take(chosen), *(it[chosen] for it in self[1:]))


class Group(NamedTuple):
    """The words of a range of hashes, and the tokens that stand for them."""

    hashes: tuple[int, int]
    tallies: Tallies
    runs: list[tuple[int, int]]  # of the lexicon's tokens, one in each part
    word_of: Ids  # for each token of those runs


class Listed:
    """Some words, in order of hash, so that a group is compared only with its share of them."""

    def __init__(self, words: Iterable[str]) -> None:
        spellings = [word.encode(errors="replace") for word in words]
        hashes = _hashes(spellings)
        order = np.argsort(hashes)
        self._hashes, self._words = (
            hashes[order],
            pa.array(spellings, pa.large_string()).take(order),
        )

    def among(self, group: Group) -> Flags:
        """Mark those of a group's words that are listed."""
        start, stop = np.searchsorted(self._hashes, group.hashes)
        return np.asarray(pc.is_in(group.tallies.words, self._words[start:stop]))


def _hashes(spellings: list[bytes]) -> Counts:
    return np.fromiter(map(crc32, spellings), np.int64, len(spellings)) % HASHES


class Lexicon(NamedTuple):
    """Part i has `tokens[edges[i] : edges[i + 1]]`. Several tokens may stand for one word."""

    tokens: np.ndarray  # of TOKEN
    spellings: np.ndarray  # their words, folded and without tags, as UTF-8 bytes up to each "end"
    edges: Counts

    def _words(self, start: int, stop: int) -> pa.Array:
        """Return the words of a run of tokens."""
        first = self.tokens["end"][start - 1] if start else 0
        offsets = np.append(first, self.tokens["end"][start:stop])
        parts = offsets - first, self.spellings[first : offsets[-1]].copy()
        release(self.tokens)
        release(self.spellings)
        buffers = [None, *map(pa.py_buffer, parts)]
        return pa.Array.from_buffers(pa.large_string(), stop - start, buffers)

    def groups(self, limit: int) -> Iterator[Group]:
        """Yield every word once, in groups that take `limit` bytes to count."""
        groups = 1 + bytes_to_number(len(self.tokens), len(self.spellings)) // limit
        bounds, cuts = np.linspace(0, HASHES, groups + 1, dtype=np.int64), []
        for start, stop in pairwise(self.edges):
            cuts.append(start + np.searchsorted(self.tokens["hash"][start:stop], bounds))
            release(self.tokens)
        for hashes, runs in zip(pairwise(bounds), pairwise(np.transpose(cuts)), strict=True):
            yield self._add_up(hashes, *runs)

    def _add_up(self, hashes: tuple[int, int], starts: Counts, stops: Counts) -> Group:
        runs = list(zip(starts.tolist(), stops.tolist(), strict=True))
        coded = pa.concat_arrays([self._words(*run) for run in runs]).dictionary_encode()
        tokens = np.concatenate([self.tokens[start:stop] for start, stop in runs])
        word_of, totals = coded.indices.to_numpy(), np.zeros((4, len(coded.dictionary)), np.int64)
        for total, lowest_tag in zip(totals, (UNTAGGED, COMMON, NAME), strict=False):
            np.add.at(total, word_of, tokens["count"] * (tokens["tag"] >= lowest_tag))
        totals[-1] = len(self.tokens)
        places = tokens["number"] + self.edges[:-1].repeat(stops - starts)
        np.minimum.at(totals[-1], word_of, places)
        return Group(hashes, Tallies(coded.dictionary, *totals), runs, word_of)


def write_part(
    table: TokenTable, tokenizer: Tokenizer, tokens_file: IO[bytes], spellings_file: IO[bytes]
) -> None:
    """Add a part to a lexicon's files."""
    tokens, blocks = np.zeros(len(table.counts), TOKEN), []
    tokens["count"], tokens["number"] = table.counts, np.arange(len(tokens))
    for start in range(0, len(tokens), _BLOCK):
        words, block = table.tokens[start : start + _BLOCK].to_pylist(), tokens[start:][:_BLOCK]
        for place, word in enumerate(words):
            if word.startswith(TAGGED):
                words[place], tag = split_tag(word[1:])
                block["tag"][place] = NAME if is_name_tag(tag) else COMMON if tag else UNTAGGED
        encoded = tokenizer.fold("\0".join(words)).encode().split(b"\0")  # no text holds a NUL
        block["hash"] = _hashes(encoded)
        block["end"] = list(map(len, encoded))
        blocks.append(pa.array(encoded, pa.large_binary()))
    order = np.argsort(tokens["hash"], kind="stable")
    tokens = tokens[order]
    size = int(tokens["end"].sum())
    tokens["end"] = spellings_file.tell() + tokens["end"].cumsum()
    append(tokens_file, tokens)
    spellings = pa.concat_arrays(blocks).take(order).buffers()[2]
    append(spellings_file, np.frombuffer(spellings, np.uint8, size))
