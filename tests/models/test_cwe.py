import numpy as np
import pytest
from helpers import DATA, train

import hanvec

CORPUS = [["智能", "能", "人工智能", "妈妈", "A股", "北京", "沙发"]] * 5


class Rows:
    def __init__(self, vectors):
        self.vectors, self.contents = vectors, vectors.contents
        self.keys = self.contents.units.keys.to_list()

    def own(self, word):
        return self.contents.learned.own_rows[self.vectors.index(word)]

    def mean(self, keys):
        rows = [self.keys.index(key) for key in keys.split()]
        return self.contents.units.rows[rows].mean(axis=0)

    def whole(self):
        return {word for word in self.vectors if np.array_equal(self.vectors[word], self.own(word))}


def same(vector):
    return pytest.approx(vector, abs=1e-6)


@pytest.mark.parametrize(
    ("model", "word", "keys"),
    [
        ("cwe", "智能", "智 能"),
        ("cwe", "能", "能"),
        ("cwe", "妈妈", "妈 妈"),
        ("cwe+p", "能", "能/s"),
        ("cwe+p", "人工智能", "人/b 工/m 智/m 能/e"),
    ],
)
def test_a_word_is_half_its_row_and_half_its_characters(model, word, keys):
    rows = Rows(train(CORPUS, model=model))
    assert rows.vectors[word] == same((rows.own(word) + rows.mean(keys)) / 2)


@pytest.mark.parametrize("character", "〇㐀一鿿\uf900𠮷𩸽𰻞\U000323af")
def test_every_ideograph_is_han(character):
    assert Rows(train([[character * 2, "ab", "のは"]], model="cwe", detect_names=False)).keys == [
        character
    ]


def test_rare_planes():
    rows = Rows(train(DATA / "corpus_extb.txt", model="cwe", detect_names=False))
    assert len(rows.vectors) == 7
    assert rows.vectors["𩸽𠮷"] == same(rows.mean("𩸽 𠮷"))


@pytest.mark.parametrize(
    ("options", "whole"),
    [
        ({}, "A股 北京 沙发"),
        ({"detect_names": False}, "A股"),
        ({"whole_words": ["妈妈", "河马"]}, "A股 北京 沙发 妈妈"),
        ({"whole_words": ["妈妈"], "detect_names": False}, "A股 妈妈"),
        ({"user_dict": ["妈妈 100 nr"]}, "A股 北京 沙发 妈妈"),
    ],
)
def test_word_selection(options, whole):
    assert Rows(train(CORPUS, **options)).whole() == set(whole.split())


def test_the_corpus_tags_decide_by_majority_and_are_reported(capsys):
    corpus = ["老虎/n 光明/nr 光明/a 光明/a 小平/nr 小平/nr 小平/a 江/nr"]
    assert Rows(train(corpus, quiet=False)).whole() == {"小平"}
    assert "1 by the corpus's name tags" in capsys.readouterr().err


def test_traditional_names_are_found():
    assert Rows(train([["倫敦", "學習"]])).whole() == {"倫敦"}


def test_unseen_words_are_composed(tmp_path):
    train(CORPUS, whole_words=["智人"]).save(tmp_path / "m")
    rows = Rows(vectors := hanvec.load(tmp_path / "m"))
    assert "智妈" not in vectors
    assert vectors["智妈"] == same(rows.mean("智/b 妈/e"))
    assert vectors["智妈"].dtype == np.float32
    assert vectors.composed_from("智妈") == ["智/b", "妈/e"]
    assert vectors.composed_from("智能") == []
    assert vectors["能妈"] == same((rows.mean("能/s 能/e") + rows.mean("妈/e")) / 2), (
        "other positions stand in"
    )
    assert vectors["智龘X"] == same(rows.mean("智/b")), "unknown characters are skipped"
    assert vectors["智人"] == same(rows.mean("智/b 人/b")), "selection does not apply"


@pytest.mark.parametrize("model", ["cwe", "cwe+p"])
def test_a_name_is_composed_from_characters_that_only_names_have(model):
    vectors = train(["张伟/nr 张三丰/nr 见到/v 李娜/nr"], model=model)
    surname = (vectors["张伟"] + vectors["张三丰"]) / 2
    assert vectors["张娜"] == same((surname + vectors["李娜"]) / 2)
    assert vectors.composed_from("张娜") == ["*张*", "*娜*"]


@pytest.mark.parametrize(
    ("model", "word"), [("cwe+p", "龘靐"), ("cwe", "xyz"), ("cwe+p", ""), ("word", "智妈")]
)
def test_a_word_of_which_nothing_is_known_is_an_error(model, word):
    with pytest.raises(KeyError, match="not in the vocabulary"):
        train(CORPUS, model=model)[word]
