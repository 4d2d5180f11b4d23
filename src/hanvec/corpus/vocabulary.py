"""Choosing the words to train."""

import os
from collections import Counter
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from hanvec.arrays import Ids
from hanvec.corpus import Vocabulary
from hanvec.corpus.coding import CodedText
from hanvec.corpus.lexicon import Group, Listed, Tallies
from hanvec.corpus.scratch import append, mapped
from hanvec.errors import InputError, OptionError
from hanvec.memory import size_of, usable_memory
from hanvec.reporting import Reporter, counted
from hanvec.text.wordlists import WordRules

BYTES_FOR_WORD = 500  # in Python's lists and dicts, and in a model's table
DROPPED = -2


class Choice(NamedTuple):
    """A vocabulary. The id of the lexicon's token i is `ids[candidates[i]]`, or DROPPED."""

    vocabulary: Vocabulary
    candidates: Ids
    ids: Ids


def choose_vocabulary(
    text: CodedText,
    rules: WordRules,
    min_count: int,
    limit: int,
    file: IO[bytes],
    reporter: Reporter,
) -> Choice:
    """Take the frequent and the listed words, by falling count and then as they first occur."""
    kept, lists = Listed([*rules.keep_words, *rules.known_words]), _ListReport(rules)
    groups, count, memory = [], 0, usable_memory()
    for group in text.lexicon.groups(limit):
        lists.count(group)
        counts = group.tallies.counts
        wanted = (counts >= min_count) | (kept.among(group) & (counts > 0))
        groups.append(group.tallies.take(np.flatnonzero(wanted)))
        _write_candidates(group, np.where(wanted, count + wanted.cumsum() - 1, -1), file)
        if (count := count + int(wanted.sum())) * BYTES_FOR_WORD > memory:
            raise OptionError(
                f"{text.name}: at least {count:,} words pass --min-count {min_count}, which is too "
                f"many for {size_of(memory)} of memory. Raise --min-count, or allow it more memory."
            )
    lists.report(reporter)

    spellings, *columns = zip(*groups, strict=True)
    every = Tallies(pa.concat_arrays(spellings), *map(np.concatenate, columns))
    is_kept = np.fromiter(map(rules.tokenizer.keeps, every.words.to_pylist()), bool)
    order = np.lexsort([every.firsts, -every.counts])
    if not len(order := order[is_kept[order]]):
        raise InputError(
            f"{text.name}: no word is left after --min-count {min_count}, the stop words and "
            "--drop-punctuation. Give more text, or a lower --min-count."
        )
    words, counts, as_tagged, as_name, _ = every.take(order)
    vocabulary = Vocabulary(words.to_pylist(), counts, as_tagged > 0, 2 * as_name > as_tagged)
    file.seek(0, os.SEEK_END)
    return Choice(vocabulary, mapped(file, np.int32), new_ids(order, count + 1))


def new_ids(chosen: np.ndarray, count: int) -> Ids:
    """Number the chosen ones among some words, and mark the others as DROPPED."""
    ids = np.full(count, DROPPED, np.int32)
    ids[chosen] = np.arange(len(chosen))
    return ids


def _write_candidates(group: Group, numbers: np.ndarray, file: IO[bytes]) -> None:
    """Write the number of each token's word, at the token's place in the lexicon."""
    rest = numbers.astype(np.int32)[group.word_of]
    for start, stop in group.runs:
        file.seek(start * rest.itemsize)
        run, rest = np.split(rest, [stop - start])
        append(file, run)


class _ListReport:
    """How much of each list occurs, which shows up one that was misread."""

    def __init__(self, rules: WordRules) -> None:
        tokenizer = rules.tokenizer
        lists = {
            "--stop-words": tokenizer.stop_words,
            "--keep-words": rules.keep_words,
            "--whole-words": rules.whole_words,
            "--user-dict": frozenset(tokenizer.fold(entry.word) for entry in tokenizer.dictionary),
        }
        self._lists = {option: (Listed(it), len(it)) for option, it in lists.items() if it}
        self._found = Counter[str]()

    def count(self, group: Group) -> None:
        for option, (listed, _) in self._lists.items():
            self._found[option] += listed.among(group).sum()

    def report(self, reporter: Reporter) -> None:
        for option, (_, size) in self._lists.items():
            found = self._found[option]
            reporter.say(f"{option}: the corpus has {found:,} of its {counted(size, 'word')}.")
