"""Word selection (Chen et al. 2015, §2.4): the words whose characters say nothing about them."""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Flags
from hanvec.corpus import Vocabulary
from hanvec.models.model import Model
from hanvec.text.kinds import is_name_tag
from hanvec.text.wordlists import WordRules

_WORDS_AT_ONCE = 10_000


class Selection(NamedTuple):
    """The words to train whole, the names, and how many words each source gave."""

    whole: Flags
    names: Flags
    listed: int
    by_corpus_tags: int
    by_segmenter: int


def select_whole_words(
    model: Model, vocabulary: Vocabulary, rules: WordRules, *, detect_names: bool
) -> Selection:
    """Mark the listed words and the names, among the words that the model would compose."""
    listed, by_corpus, by_segmenter = sources = np.zeros((3, len(vocabulary.words)), bool)
    untagged = []
    for index, word in enumerate(vocabulary.words):
        if not model.composes(word):
            continue
        if word in rules.whole_words:
            listed[index] = True
        elif not detect_names or len(word) == 1:  # a surname such as 江 is a common word too
            continue
        elif vocabulary.tagged[index]:
            by_corpus[index] = vocabulary.names[index]
        else:
            untagged.append(index)
    for start in range(0, len(untagged), _WORDS_AT_ONCE):
        batch = untagged[start : start + _WORDS_AT_ONCE]
        tags = rules.tokenizer.segmenter.tags([vocabulary.words[index] for index in batch])
        by_segmenter[batch] = [all(map(is_name_tag, each)) for each in tags]
    names = by_corpus | by_segmenter
    whole = listed | (names & (model.names == "whole"))
    return Selection(whole, names, *sources.sum(axis=1).tolist())
