import json
import re
from collections import Counter

import numpy as np
import pytest
from helpers import DATA, planted_senses, run, topical_sentences, train

import hanvec
from hanvec.errors import OptionError, UnknownWordError


def train_planted(sentences, **options):
    return train(sentences, sample=0, epochs=8, dim=32, detect_names=False, **options)


def purity(vectors, planted):
    """The share of occurrences that have the commonest sense of the prototype they chose."""
    found = Counter((vectors.in_context(words)[4].prototypes[0], at) for words, at in planted[:300])
    return sum({key: n for (key, _), n in reversed(found.most_common())}.values()) / 300


@pytest.mark.parametrize("objective", ["skipgram", "cbow"])
@pytest.mark.parametrize("model", ["cwe+l", "cwe+lp", "cwe+n"])
@pytest.mark.parametrize(
    ("senses", "words", "options"),
    [
        (2, ["花"], {}),
        (3, ["花"], {"seed": 2}),
        (2, ["花园", "花钱"], {"clusters": 2, "seed": 2}),
        (2, ["花"], {"pretrained_characters": "corpus", "hs": True}),
    ],
    ids=["two", "three", "in words", "pre-trained"],
)
def test_planted_senses_separate(senses, words, options, model, objective):
    sentences, planted = planted_senses(senses, words=words)
    vectors = train_planted(sentences, model=model, objective=objective, **options)
    assert purity(vectors, planted) > 0.9


@pytest.mark.parametrize("model", ["cwe+l", "cwe+n"])
def test_a_rare_sense_keeps_its_prototype(model):
    sentences, planted = planted_senses(shares=[0.95, 0.05])
    vectors = train_planted(sentences, model=model, clusters=2)
    assert purity(vectors, planted) > 0.99
    assert [each.dead for each in vectors.prototypes("花")] == [False, False]


def test_prototypes_that_have_not_parted_are_dead():
    vectors = train([["猫", "狗", "鱼"]] * 400, model="cwe+l", lr=1e-9, sample=0, dim=200)
    _, *copies = vectors.prototypes("猫")
    assert any(each.share > 0.01 for each in copies)
    assert all(each.dead for each in copies)


@pytest.fixture(scope="module")
def planted():
    return planted_senses()


@pytest.fixture(scope="module")
def saved(planted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clusters") / "model"
    train_planted(planted[0], model="cwe+l", clusters=2).save(folder)
    return folder


def test_each_prototype_is_nearest_to_the_words_of_its_sense(saved, planted):
    vectors = hanvec.load(saved)
    first, second = vectors.prototypes("花", topn=5)
    assert (first.key, second.key, first.words, second.words) == ("花#1", "花#2", ["花"], [])
    assert 0.5 <= first.share == pytest.approx(1 - second.share)
    assert second.share > 0.4
    topics = [{w for words, at in planted[1] if at == topic for w in words} for topic in (0, 1)]
    near = [{word for word, _ in each.nearest} for each in (first, second)]
    assert {next(i for i in (0, 1) if words <= topics[i]) for words in near} == {0, 1}


def test_words_are_served_with_their_most_chosen_prototypes(saved, planted):
    vectors = hanvec.load(saved)
    own = vectors.contents.learned.own_rows[vectors.index("花")]
    rows = {each.key: each.vector for each in vectors.prototypes("花")}
    assert vectors["花"] == pytest.approx((own + rows["花#1"]) / 2, abs=1e-6)
    assert vectors["花龘"] == pytest.approx(rows["花#1"])
    assert vectors.composed_from("花龘") == ["花#1"]

    chosen = set()
    for words, _ in planted[1][:20]:
        known = vectors.in_context(words)[4]
        assert known.vector == pytest.approx((own + rows[known.prototypes[0]]) / 2, abs=1e-6)
        unseen, unknown = vectors.in_context([*words[:4], "花龘", "xyz", *words[5:]])[4:6]
        assert (unseen.prototypes, unknown.prototypes, unknown.vector) == (
            known.prototypes,
            [],
            None,
        )
        chosen.update(known.prototypes)
    assert chosen == set(rows)


def test_dead_clusters_are_reported_and_untrained_ones_are_not_kept(capsys):
    vectors = train([["猫", "狗"]], model="cwe+l", epochs=1, quiet=False)
    assert vectors.info()["clusters"] == {"prototypes": 6, "dead": 4, "never_chosen": 4}
    assert "Of 6 prototypes, 4 are dead" in capsys.readouterr().err
    assert [each.key for each in vectors.prototypes("猫")] == ["猫#1"]


def test_the_threshold_decides_how_many_prototypes_open():
    few, many = (
        train(topical_sentences(), model="cwe+n", cluster_threshold=threshold, sample=0)
        for threshold in (-1, 1)
    )
    assert [len(each.prototypes("猫")) for each in (few, many)] == [1, 3]


def test_prototypes_by_position():
    vectors = train([["猫", "小猫", "猫粮", "小猫", "狗"]] * 5, detect_names=False)
    found = [(each.key, each.share, each.words) for each in vectors.prototypes("猫")]
    assert found == [("猫/s", 0.25, ["猫"]), ("猫/b", 0.25, ["猫粮"]), ("猫/e", 0.5, ["小猫"])]
    token = vectors.in_context("小猫")[0]
    assert (token.word, token.prototypes) == ("小猫", ["小/b", "猫/e"])
    assert (token.vector == vectors["小猫"]).all()
    assert vectors.in_context("") == []


def test_concatenated_prototypes_leave_the_words_half_alone(planted):
    vectors = train_planted(planted[0], model="cwe+l", composition="concat")
    rows = {each.key: each.vector for each in vectors.prototypes("花")}
    for words, _ in planted[1][:10]:
        token = vectors.in_context(words)[4]
        expected = np.append(vectors["花"][:16], rows[token.prototypes[0]][16:])
        assert token.vector == pytest.approx(expected, abs=1e-5)


def test_what_has_no_prototypes(topical):
    with pytest.raises(UnknownWordError, match="no word was trained with it"):
        topical.prototypes("龘")
    with pytest.raises(OptionError, match="one character"):
        topical.prototypes("火车")
    with pytest.raises(OptionError, match="no characters"):
        hanvec.load(DATA / "vec_plain.vec").prototypes("猫")


def test_the_commands(saved, planted):
    lines = run("prototypes", saved, "花", "-k", 3).stdout.splitlines()
    assert re.fullmatch(r"花#1  5\d\.\d% of uses", lines[0])
    listed = json.loads(run("prototypes", saved, "花", "-k", 3, "--json").stdout)
    assert [len(each["nearest"]) for each in listed] == [3, 3]

    words = planted[1][0][0]
    (expected,) = hanvec.load(saved).in_context(words)[4].prototypes
    lines = run("context", saved, " ".join([*words, "xyz"]), "--segmented").stdout.splitlines()
    assert (lines[4], lines[-1]) == (f"花\t{expected}", "xyz\t(unknown)")
