from collections import Counter

import pytest
from helpers import BASE, DATA, counts, train
from hypothesis import given
from hypothesis import strategies as st

from hanvec.corpus import BREAK
from hanvec.corpus.build import build_corpus
from hanvec.errors import InputError
from hanvec.reporting import Reporter
from hanvec.settings import Counting, Reading, Words
from hanvec.text.sources import CorpusReader
from hanvec.text.wordlists import read_rules


@given(
    st.lists(st.lists(st.sampled_from(["猫", "狗", "a", "ａ", "𠮷", "鱼", "b"]), max_size=5)),
    st.integers(1, 4),
)
def test_the_ids_spell_the_corpus_less_what_is_left_out(sentences, min_count):
    sentences = [["猫", "狗"] * 4, *sentences]
    folded = [[word.replace("ａ", "a") for word in sentence] for sentence in sentences]
    found = Counter(word for sentence in folded for word in sentence)
    frequent = [[word for word in sentence if found[word] >= min_count] for sentence in folded]
    words = {word for sentence in frequent if len(sentence) > 1 for word in sentence}
    expected = [
        kept for sentence in frequent if (kept := [word for word in sentence if word in words])
    ]

    reading = Reading(input="segmented")
    reader = CorpusReader([" \t".join(sentence) + " " for sentence in sentences], reading)
    with build_corpus(
        reader,
        read_rules(Words(), reading),
        lambda tokens: min_count,
        Counting(threads=2),
        Reporter(quiet=True),
    ) as corpus:
        vocabulary = corpus.vocabulary
        spelt = [None if word == BREAK else vocabulary.words[word] for word in corpus.ids]
    assert spelt == [word for sentence in expected for word in [*sentence, None]]
    assert vocabulary.counts.tolist() == [found[word] for word in vocabulary.words]
    assert vocabulary.counts.tolist() == sorted(vocabulary.counts, reverse=True)
    assert (corpus.tokens, corpus.sentences) == (found.total(), len(expected))


def test_listed_words_are_kept_below_the_minimum_count():
    vectors = train(DATA / "corpus_plain.txt", min_count=6, keep_words=["鱼", "河马"])
    assert counts(vectors) == {word: n for word, n in BASE.items() if n > 5 or word == "鱼"}


def test_a_word_with_no_neighbour_is_left_out_and_reported(capsys):
    vectors = train([["小猫", "吃"], ["标题"]], quiet=False)
    assert "标题" not in vectors
    assert "Left out 1 word with no neighbours: 标题" in capsys.readouterr().err


def test_nothing_to_learn():
    with pytest.raises(InputError, match="no two words share a line"):
        train([["猫"], ["狗"]])
    with pytest.raises(InputError, match="lower --min-count"):
        train(DATA / "corpus_plain.txt", min_count=11)
