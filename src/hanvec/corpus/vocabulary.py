"""Choosing the words to train."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hanvec.arrays import Flags
from hanvec.corpus import Vocabulary
from hanvec.corpus.coding import CodedText
from hanvec.corpus.lexicon import Tallies
from hanvec.errors import InputError, OptionError
from hanvec.memory import size_of, usable_memory
from hanvec.reporting import Reporter, counted
from hanvec.text.wordlists import WordRules

BYTES_FOR_WORD = 500  # in Python's lists and dicts, and in a model's table


def choose_vocabulary(
    text: CodedText, rules: WordRules, min_count: int, limit: int, reporter: Reporter
) -> Vocabulary:
    """Return the frequent and the listed words, by falling count and then as they first occur."""
    tokenizer, groups, memory = rules.tokenizer, [], usable_memory()
    lists = {
        "--stop-words": tokenizer.stop_words,
        "--keep-words": rules.keep_words,
        "--whole-words": rules.whole_words,
        "--user-dict": frozenset(tokenizer.fold(entry.word) for entry in tokenizer.dictionary),
    }
    found, kept = Counter[str](), _as_array([*rules.keep_words, *rules.known_words])
    for group in text.lexicon.tallies(limit):
        for option, words in lists.items():
            found[option] += _is_in(group.words, _as_array(words)).sum()
        wanted = (group.counts >= min_count) | (_is_in(group.words, kept) & (group.counts > 0))
        groups.append(group.take(np.flatnonzero(wanted)))
        if (count := sum(len(it.counts) for it in groups)) * BYTES_FOR_WORD > memory:
            raise OptionError(
                f"{text.name}: at least {count:,} words pass --min-count {min_count}, which is too "
                f"many for {size_of(memory)} of memory. Raise --min-count."
            )
    for option, words in lists.items():
        if words:  # this shows up a list that was misread
            size = counted(len(words), "word")
            reporter.say(f"{option}: the corpus has {found[option]:,} of its {size}.")

    spellings, *columns = zip(*groups, strict=True)
    every = Tallies(pa.concat_arrays(spellings), *map(np.concatenate, columns))
    order = np.lexsort([every.firsts, -every.counts])
    every = every.take(
        order[np.fromiter(map(tokenizer.keeps, every.words.to_pylist()), bool)[order]]
    )
    if not len(every.counts):
        raise InputError(
            f"{text.name}: no word is left after --min-count {min_count}, the stop words and "
            "--drop-punctuation. Give more text, or a lower --min-count."
        )
    names = 2 * every.as_name > every.as_tagged
    return Vocabulary(every.words.to_pylist(), every.counts, every.as_tagged > 0, names)


def _as_array(words: Collection[str]) -> pa.Array:
    return pa.array(words, pa.large_string())


def _is_in(words: pa.Array, listed: pa.Array) -> Flags:
    return np.asarray(pc.is_in(words, listed))
