"""Rewriting a corpus in the ids of its vocabulary."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import pairwise
from typing import IO

import numpy as np
import pyarrow as pa

from hanvec.arrays import Flags, Ids, in_blocks, release
from hanvec.corpus import BREAK, Corpus, Vocabulary
from hanvec.corpus.coding import CodedText, code_text
from hanvec.corpus.scratch import append, mapped, scratch_file
from hanvec.corpus.vocabulary import DROPPED, Choice, choose_vocabulary, new_ids
from hanvec.errors import InputError
from hanvec.reporting import Reporter, counted
from hanvec.settings import Counting
from hanvec.text.sources import CorpusReader
from hanvec.text.wordlists import WordRules

_BLOCK = 2**20


@contextmanager
def build_corpus(
    text: CorpusReader | CodedText,
    rules: WordRules,
    min_count: Callable[[int], int],
    counting: Counting,
    reporter: Reporter,
) -> Iterator[Corpus]:
    """Put a corpus in a temporary file that takes 4 bytes for each token.

    `min_count` is given the number of tokens.
    """
    with scratch_file() as file:
        with ExitStack() as lexicon, scratch_file() as candidates:
            if isinstance(text, CorpusReader):
                text = lexicon.enter_context(
                    code_text(text, rules.tokenizer, counting, file, reporter)
                )
            name, kinds, tokens = text.name, sorted(text.kinds), text.kinds.total()
            is_like_a_list = len(text.numbers) - tokens > tokens * 2 / 3  # in line ends
            choice = choose_vocabulary(
                text, rules, min_count(tokens), counting.bytes, candidates, reporter
            )
            vocabulary, (ids, sentences) = choice.vocabulary, _recode(_parts(text, choice), file)
        del text, choice
        pa.default_memory_pool().release_unused()

        in_company = _have_neighbours(ids, len(vocabulary.words))
        if not in_company.any():
            raise InputError(
                f"{name}: no two words share a line, once rare words are left out, so there "
                "is nothing to learn. Put a sentence on each line, check any --text-field and "
                "--input, or lower any --min-count."
            )
        if is_like_a_list and len(ids) - sentences < tokens / 10:
            raise InputError(
                f"{name}: this looks like a list of words, most of them alone on their lines. "
                "Vectors are learned from sentences. Give a list to --user-dict or --keep-words."
            )
        if not in_company.all():  # their vectors would stay as random as they start
            alone = [vocabulary.words[word] for word in np.flatnonzero(~in_company)]
            examples = " ".join(word[:20] for word in alone[:5])
            reporter.say(f"Left out {counted(len(alone), 'word')} with no neighbours: {examples}")
            vocabulary = _select(vocabulary, chosen := np.flatnonzero(in_company))
            ids, sentences = _recode([(ids, new_ids(chosen, len(in_company)))], file)
        yield Corpus(vocabulary, ids, kinds, tokens, sentences)


def build_whole_corpus(
    reader: CorpusReader, rules: WordRules, threads: int | None, reporter: Reporter
) -> AbstractContextManager[Corpus]:
    """Do the same with no minimum count."""
    return build_corpus(reader, rules, lambda _: 1, Counting(threads=threads), reporter)


def _parts(text: CodedText, choice: Choice) -> Iterator[tuple[Ids, Ids]]:
    """Yield each part's numbers, and the id for each number."""
    lexicon = text.lexicon
    for place, (start, stop) in zip(pairwise(text.edges), pairwise(lexicon.edges), strict=True):
        id_of = np.empty(stop - start, np.int32)
        id_of[lexicon.tokens["number"][start:stop]] = choice.ids[choice.candidates[start:stop]]
        release(lexicon.tokens)
        release(choice.candidates)
        yield text.numbers[slice(*place)], id_of


def _select(vocabulary: Vocabulary, chosen: np.ndarray) -> Vocabulary:
    words = [vocabulary.words[word] for word in chosen.tolist()]
    columns = vocabulary.counts, vocabulary.tagged, vocabulary.names
    return Vocabulary(words, *(column[chosen] for column in columns))


def _recode(parts: Iterable[tuple[Ids, Ids]], file: IO[bytes]) -> tuple[Ids, int]:
    """Write ids, closing up dropped words and empty sentences, and count the sentences.

    The numbers may be mapped from the same file, since writing never overtakes reading.
    """
    file.seek(0)
    last, sentences = np.int32(BREAK), 0
    for numbers, id_of in parts:
        lookup = np.append(id_of, np.int32(BREAK))
        for _, block in in_blocks(numbers, _BLOCK):
            block = lookup[block]
            block = np.append(last, block[block != DROPPED])
            last, is_break = block[-1], block == BREAK
            block = block[1:][~(is_break[1:] & is_break[:-1])]
            append(file, block)
            sentences += int(np.count_nonzero(block == BREAK))
        release(numbers)
    return mapped(file, np.int32), sentences


def _have_neighbours(ids: Ids, words: int) -> Flags:
    """Find the words that share a sentence with some token."""
    found = np.zeros(words, bool)
    for place, _ in in_blocks(ids, _BLOCK):
        block = ids[place.start : place.stop + 1]
        pairs = (block[:-1] != BREAK) & (block[1:] != BREAK)
        found[block[np.append(pairs, False) | np.append(False, pairs)]] = True
    return found
