"""Going on from a model, or from anyone's vectors."""

import json

import numpy as np
import pytest
from helpers import DATA, TOPICS, counts, files, from_rows, run, topical_sentences, train, write

import hanvec
from hanvec.arrays import unit_length
from hanvec.errors import InputError, OptionError
from hanvec.models import MODELS
from hanvec.vectors.parts import add_up

OLD = topical_sentences(600)
# 熊 is a new character, and a 船猫 is an animal, whatever its spelling suggests.
NEW = [[*words[:4], "船猫", "熊", "tiger", *words[4:]] for words in OLD[::3]]
NEW += [[*words[:4], "飞机", *words[4:]] for words in OLD[1::3]]


def go_on(old, corpus=NEW, **options):
    return hanvec.train(corpus, start_from=old, **{"threads": 1, "quiet": True} | options)


def moves(old, new):
    before = np.asarray(old.matrix, np.float32)
    after = np.array([new[word] for word in old.words])
    return np.linalg.norm(after - before, axis=1) / np.linalg.norm(before, axis=1)


@pytest.mark.parametrize(
    "options",
    [{"model": it} for it in MODELS]
    + [{"objective": "glove"}, {"hs": True, "negative": 0}, {"composition": "concat"}],
    ids=lambda it: "-".join(map(str, it.values())),
)
def test_every_model_goes_on_and_stays_whole(options, tmp_path):
    train(OLD, output=tmp_path / "old", **options)
    old, stored = hanvec.load(tmp_path / "old"), files(tmp_path / "old")
    go_on(tmp_path / "old", output=tmp_path / "new", epochs=2)
    new = hanvec.load(tmp_path / "new")
    assert files(tmp_path / "old") == stored
    assert set(new.words) == {*old.words, "船猫", "熊", "tiger", "飞机"}
    assert new.counts.tolist() == sorted(new.counts, reverse=True)
    assert counts(new)["小猫"] == 2 * counts(old)["小猫"]
    assert new.info()["training"] == old.info()["training"]
    assert new.info()["continued"][0]["new_words"] == 4
    for word in new.words:
        assert add_up(new.parts(word)) == pytest.approx(new[word], abs=1e-4)
    for word in TOPICS["weather"]:  # which the new text lacks
        assert (new[word] == old[word]).all()
        if old.contents.has_units:
            assert [it.key for it in new.parts(word)][-2:] == [it.key for it in old.parts(word)][
                -2:
            ]
    assert np.isfinite(new["狗猫"]).all()


@pytest.mark.parametrize("drift", [0, 0.05, 0.2])
def test_old_vectors_move_no_farther_than_the_drift(topical, drift):
    mixed = [[*TOPICS["animals"][:1], *TOPICS["vehicles"]]] * 3000
    new = go_on(topical, mixed, drift=drift, sample=0)
    assert moves(topical, new).max() == pytest.approx(drift, rel=0.01, abs=0)
    assert np.linalg.norm(new["小猫"]) == pytest.approx(np.linalg.norm(topical["小猫"]))


@pytest.mark.parametrize("drift", [0, 0.5])
def test_new_words_learn_from_their_contexts(topical, drift):
    new = go_on(topical, drift=drift, sample=0)
    for word, topic in (("船猫", "animals"), ("tiger", "animals"), ("飞机", "vehicles")):
        assert new.most_similar(word, topn=1, among=topical.words)[0][0] in TOPICS[topic]


def test_a_new_word_starts_from_its_characters(topical):
    new = go_on(topical, [["猫狗", "火车"]], min_count=1)
    assert unit_length(new["猫狗"]) @ unit_length(topical["猫狗"]) > 0.95


def test_old_words_count_however_rare_and_new_ones_need_the_minimum(topical):
    new = go_on(topical, [["小猫", "火车", "生词"]])
    assert "生词" not in new
    assert counts(new)["小猫"] == counts(topical)["小猫"] + 1


@pytest.mark.parametrize("name", ["a.vec", "a.bin", "a.glove", "fasttext"])
def test_anyones_file_goes_on_through_the_command(topical, tmp_path, name):
    hanvec.convert(topical, tmp_path / name, name if name == "fasttext" else None, quiet=True)
    old, corpus = hanvec.load(tmp_path / name), write(tmp_path / "t.txt", "小猫 猫狗 ，\n" * 9)
    run("train", corpus, "--from", tmp_path / name, "--drift", 0, "-o", tmp_path / "new")
    new = hanvec.load(tmp_path / "new")
    assert set(new.words) == {*old.words, "猫狗", "，"}  # nothing is folded
    assert not moves(old, new).any()
    assert new.most_similar("猫狗", topn=1, among=old.words)[0][0] in TOPICS["animals"]
    assert json.loads(run("info", tmp_path / "new", "--json").stdout)["continued"]
    assert "drift" in run("info", tmp_path / "new").stdout


def test_vectors_with_no_characters_zeros_or_half_precision(tmp_path):
    from_rows(["a", "b", "zero"], [[1, 0, 0], [0, 200, 0], [0, 0, 0]]).save(
        tmp_path, dtype="float16"
    )
    new = go_on(tmp_path, ["a b zero c"] * 20, output=tmp_path, overwrite=True)
    assert new.words == ["a", "b", "zero", "c"]
    assert np.linalg.norm(new.matrix, axis=1) == pytest.approx([1, 200, 0, 1])
    assert len(go_on(new, ["c d"] * 9).info()["continued"]) == 2


def test_the_models_rules_for_text_hold():
    old = train(OLD, fold_traditional=True, stop_words=["的"])
    new = go_on(old, ["小貓的云朵猫窝很好。"] * 9, user_dict=["云朵猫窝"], stop_words=["很"])
    assert set(new.words) - set(old.words) == {"云朵猫窝", "好", "。"}
    assert new.contents.tokenizer.words("小貓的云朵猫窝很") == ["小猫", "云朵猫窝"]


def test_a_prepared_corpus_must_be_cut_as_the_model_cuts(tmp_path):
    old, text = train(OLD, user_dict=["云朵猫窝"]), ["小猫的云朵猫窝很好。"] * 9
    for name, options in {"same": {"user_dict": ["云朵猫窝"]}, "plain": {}}.items():
        hanvec.prepare(text, tmp_path / name, quiet=True, **options)
    assert (go_on(old, tmp_path / "same").matrix == go_on(old, text).matrix).all()
    with pytest.raises(OptionError, match="without the user dictionary"):
        go_on(old, tmp_path / "plain")
    with pytest.raises(OptionError, match="must fold alike"):
        go_on(train(OLD, fold_case=True), tmp_path / "plain")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 200}, "has --dim 16"),
        ({"model": "hanvec"}, r"has --model cwe\+p"),
        ({"clusters": 2}, "--clusters cannot change"),
        ({"objective": "glove"}, "Leave out --objective"),
        ({"fold_case": True}, "has --no-fold-case"),
        ({"drift": -1}, "from 0 to 2"),
    ],
)
def test_options_that_cannot_hold_are_refused(topical, options, message):
    with pytest.raises(OptionError, match=message):
        go_on(topical, **options)


def test_the_command_refuses_a_default_that_is_typed_and_wrong(model, tmp_path):
    command = ["train", DATA / "corpus_plain.txt", "-o", tmp_path / "m"]
    assert "has --dim 16" in run(*command, "--from", model, "--dim", 200, status=2).stderr
    assert "Give that too" in run(*command, "--drift", 0, status=2).stderr


def test_a_file_that_needs_options_says_where_they_go():
    with pytest.raises(InputError, match="belong to `hanvec convert`"):
        go_on(DATA / "vec_gbk.vec")


def test_a_stored_model_that_went_on_still_opens():
    vectors = hanvec.load(DATA / "model_format_4/continued")
    expected = json.loads((DATA / "model_format_4/continued.json").read_text(encoding="utf-8"))
    for word, vector in expected.items():
        assert vectors[word] == pytest.approx(vector, abs=1e-5)
        assert add_up(vectors.parts(word)) == pytest.approx(vector, abs=1e-4)
