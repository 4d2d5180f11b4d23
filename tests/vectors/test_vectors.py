import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import TOPICS, write

import hanvec
from hanvec.errors import OptionError


@pytest.fixture(scope="module")
def peer(topical):
    keyed = KeyedVectors(topical.dim)
    keyed.add_vectors(topical.words, topical.matrix)
    return keyed


def assert_same(ours, theirs):
    assert len(ours) == len(theirs)
    assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)
    assert [cosine for _, cosine in ours] == sorted(dict(ours).values(), reverse=True)


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "小猫"},
        {"positive": ["小猫", "火车"], "topn": 3},
        {"positive": ["小猫", "大雨"], "negative": ["火车"], "topn": 100},
        {"negative": ["火车"], "topn": 12},
        {"positive": np.arange(16, dtype=np.float32), "topn": 6},
    ],
)
def test_most_similar_agrees_with_gensim(topical, peer, query):
    assert_same(topical.most_similar(**query), peer.most_similar(**query))


def test_similarity_and_analogy_agree_with_gensim(topical, peer):
    assert topical.similarity("小猫", "火车") == pytest.approx(
        peer.similarity("小猫", "火车"), abs=1e-6
    )
    assert_same(
        topical.analogy("小猫", "火车", "小狗"), peer.most_similar(["火车", "小狗"], ["小猫"])
    )


def test_look_up(topical):
    assert topical.matrix.shape == (len(topical), topical.dim) == (18, 16)
    vector = topical[topical.words[3]]
    assert (vector == topical.matrix[3]).all()
    vector[:] = 0
    assert topical.matrix[3].any(), "a looked-up vector is the caller's own"
    assert list(topical) == topical.words
    assert 3 not in topical


def test_an_unseen_word_lands_in_its_topic(topical):
    assert {word for word, _ in topical.most_similar("货车", topn=6)} == set(TOPICS["vehicles"])


@pytest.mark.parametrize("query", [{}, {"positive": "小猫", "topn": 0}, {"positive": np.ones(3)}])
def test_bad_queries(topical, query):
    with pytest.raises(OptionError):
        topical.most_similar(**query)


def test_a_row_of_zeros_has_cosine_zero(tmp_path):
    vectors = hanvec.load(write(tmp_path / "a.vec", "a 1 0\nb 0 0\nc -1 0\n"))
    assert vectors.most_similar("a") == [("b", 0), ("c", -1)]
    assert vectors.similarity("a", "b") == 0
