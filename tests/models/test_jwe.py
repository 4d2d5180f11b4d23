"""JWE. Its kernel is checked against autograd in tests/training."""

import pytest
from helpers import TOPICS, topical_sentences, train

import hanvec
from hanvec.errors import OptionError


@pytest.mark.parametrize("radicals", [False, True])
def test_unseen_words_and_characters_get_vectors(tmp_path, radicals):
    train(topical_sentences(), model="jwe", radicals=radicals, sample=0, epochs=5).save(tmp_path)
    vectors = hanvec.load(tmp_path)
    assert vectors.info()["training"]["objective"] == "cbow"
    assert vectors.composed_from("货车") == ["货/b", "车/e"]
    for word, topic in {"货车": "vehicles", "狐": "animals", "雾": "weather"}.items():
        assert vectors.most_similar(word, topn=1)[0][0] in TOPICS[topic]
    assert list(vectors.character("狐").nearest) == ["犬" if radicals else "犭"]
    with pytest.raises(KeyError):
        vectors["鸭"]


def test_a_component_has_a_trained_row():
    vectors = train(topical_sentences(), model="jwe", sample=0, epochs=5)
    units = vectors.contents.units
    nearest = vectors.character("犭", 6).nearest["犭"]
    assert {word for word, _ in nearest} == set(TOPICS["animals"])
    row = units.rows[units.keys.find("犭/component")]
    assert dict(nearest) == pytest.approx(dict(vectors.most_similar(row, topn=6)), abs=1e-5)


@pytest.mark.parametrize("options", [{}, {"whole_words": ["猫"]}, {"hs": True, "negative": 0}])
@pytest.mark.parametrize("words", [["cats", "eat"], ["猫", "eat"]])
def test_text_with_few_characters_or_none(words, options):
    assert train([words] * 9, model="jwe", **options).words == words


def test_it_is_cbow_alone():
    with pytest.raises(OptionError, match="Choose cbow"):
        train(topical_sentences(9), model="jwe", objective="skipgram")
