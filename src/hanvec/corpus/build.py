"""Choosing the vocabulary, and rewriting the corpus in its ids.

Folding, tags and word lists are applied to each distinct token, not to each occurrence.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from hanvec.arrays import Flags, Ids
from hanvec.corpus import BREAK, Corpus, Vocabulary
from hanvec.corpus.scratch import scratch_file
from hanvec.corpus.tokens import TAGGED, TokenTable, number_tokens
from hanvec.errors import InputError
from hanvec.reporting import Reporter, counted
from hanvec.text.kinds import is_name_tag, split_tag
from hanvec.text.sources import CorpusReader
from hanvec.text.tokenizer import Tokenizer
from hanvec.text.wordlists import WordRules

_DROPPED = -2
_BLOCK = 2**20


@contextmanager
def build_corpus(
    reader: CorpusReader,
    rules: WordRules,
    min_count: Callable[[int], int],
    threads: int,
    reporter: Reporter,
) -> Iterator[Corpus]:
    """Read a corpus once, into a temporary file that takes 4 bytes for each token.

    `min_count` is given the number of tokens.
    """
    with scratch_file() as file:
        with reporter.meter("Reading") as meter:
            table = number_tokens(reader, rules.tokenizer, threads, file, meter)
        if not table.kinds:
            raise InputError(f"{reader.name}: there is no text. Check that it is the right file.")
        reporter.say(_describe(table))
        kinds, tokens = sorted(table.kinds), table.kinds.total()
        everything, word_of = _merge_variants(table, rules.tokenizer)
        _report_lists(everything, rules, reporter)
        vocabulary, id_of = _choose_words(everything, rules, min_count(tokens), reader.name)
        word_of = id_of[word_of]
        del table, everything
        pa.default_memory_pool().release_unused()

        ids, sentences = _recode(np.memmap(file, np.int32, "r+"), word_of)
        in_company = _have_neighbours(ids, len(vocabulary.words))
        if not in_company.any():
            raise InputError(
                f"{reader.name}: no two words share a line, once rare words are left out, so there "
                "is nothing to learn. Put a sentence on each line, check --input, or lower any "
                "--min-count."
            )
        if not in_company.all():  # their vectors would stay as random as they start
            alone = [vocabulary.words[word] for word in np.flatnonzero(~in_company)]
            examples = " ".join(word[:20] for word in alone[:5])
            reporter.say(f"Left out {counted(len(alone), 'word')} with no neighbours: {examples}")
            vocabulary, word_of = _select(vocabulary, np.flatnonzero(in_company))
            ids, sentences = _recode(ids, word_of)
        yield Corpus(vocabulary, np.asarray(ids), kinds, tokens, sentences)


def _describe(table: TokenTable) -> str:
    parts = [f"{tokens:,} tokens of {kind} text" for kind, tokens in table.kinds.most_common()]
    return f"Read {' and '.join(parts)}."


def _report_lists(everything: Vocabulary, rules: WordRules, reporter: Reporter) -> None:
    """Say how much of each list occurs, which shows up one that was misread."""
    tokenizer = rules.tokenizer
    lists = {
        "--stop-words": tokenizer.stop_words,
        "--keep-words": rules.keep_words,
        "--whole-words": rules.whole_words,
        "--user-dict": frozenset(tokenizer.fold(entry.word) for entry in tokenizer.dictionary),
    }
    for option, words in lists.items():
        if words:
            found = len(words.intersection(everything.words))
            reporter.say(
                f"{option}: the corpus has {found:,} of its {counted(len(words), 'word')}."
            )


def _choose_words(
    everything: Vocabulary, rules: WordRules, min_count: int, name: str
) -> tuple[Vocabulary, Ids]:
    """Return the vocabulary, and the new id of each word of `everything`."""
    words, counts = everything.words, everything.counts
    listed = np.fromiter(map(rules.keep_words.__contains__, words), bool, len(words))
    frequent = np.flatnonzero((counts >= min_count) | (listed & (counts > 0)))
    chosen = np.array([word for word in frequent if rules.tokenizer.keeps(words[word])], np.int64)
    if not len(chosen):
        raise InputError(
            f"{name}: no word is left after --min-count {min_count}, the stop words and "
            "--drop-punctuation. Give more text, or a lower --min-count."
        )
    return _select(everything, chosen[np.argsort(-counts[chosen], kind="stable")])


def _merge_variants(table: TokenTable, tokenizer: Tokenizer) -> tuple[Vocabulary, Ids]:
    """Return every word that the tokens stand for, and each token's word."""
    words: dict[str, int] = {}
    word_of = np.zeros(len(table.counts), np.int32)
    has_tag, has_name_tag = np.zeros((2, len(table.counts)), bool)
    for number, word in enumerate(table.tokens.to_pylist()):
        if word.startswith(TAGGED):
            word, tag = split_tag(word[1:])
            has_tag[number], has_name_tag[number] = bool(tag), is_name_tag(tag)
        word_of[number] = words.setdefault(tokenizer.fold(word), len(words))
    counts, as_tagged, as_name = (
        np.bincount(word_of, table.counts * share).astype(np.int64)
        for share in (1, has_tag, has_name_tag)
    )
    return Vocabulary(list(words), counts, as_tagged > 0, 2 * as_name > as_tagged), word_of


def _select(vocabulary: Vocabulary, chosen: np.ndarray) -> tuple[Vocabulary, Ids]:
    """Return a part of a vocabulary, and the new id of each old one."""
    new_id = np.full(len(vocabulary.words), _DROPPED, np.int32)
    new_id[chosen] = np.arange(len(chosen))
    words = [vocabulary.words[word] for word in chosen.tolist()]
    columns = vocabulary.counts, vocabulary.tagged, vocabulary.names
    return Vocabulary(words, *(column[chosen] for column in columns)), new_id


def _recode(ids: Ids, new_id: Ids) -> tuple[Ids, int]:
    """Map ids in place, closing up dropped words and empty sentences; count the sentences."""
    lookup = np.append(new_id, np.int32(BREAK))
    length = sentences = 0
    for start in range(0, len(ids), _BLOCK):
        block = lookup[ids[start : start + _BLOCK]]
        block = np.append(ids[length - 1] if length else np.int32(BREAK), block[block != _DROPPED])
        is_break = block == BREAK
        block = block[1:][~(is_break[1:] & is_break[:-1])]
        ids[length : length + len(block)] = block
        length += len(block)
        sentences += int(np.count_nonzero(block == BREAK))
    return ids[:length], sentences


def _have_neighbours(ids: Ids, words: int) -> Flags:
    """Find the words that share a sentence with some token."""
    found = np.zeros(words, bool)
    for start in range(0, len(ids), _BLOCK):
        block = ids[start : start + _BLOCK + 1]
        pairs = (block[:-1] != BREAK) & (block[1:] != BREAK)
        found[block[np.append(pairs, False) | np.append(False, pairs)]] = True
    return found
