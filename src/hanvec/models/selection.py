"""Word selection (Chen et al. 2015, §2.4): the words whose characters say nothing about them."""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Flags
from hanvec.corpus import Vocabulary
from hanvec.models.model import Model
from hanvec.text.kinds import is_name_tag
from hanvec.text.wordlists import WordRules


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
            by_segmenter[index] = all(map(is_name_tag, rules.tokenizer.segmenter.tags(word)))
    names = by_corpus | by_segmenter
    whole = listed | (names & (model.names == "whole"))
    return Selection(whole, names, *sources.sum(axis=1).tolist())
