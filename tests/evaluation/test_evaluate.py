import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import DATA, write

import hanvec
from hanvec.errors import InputError

PLAIN = DATA / "vec_plain.vec"
PAIRS = [("小猫", "小狗", 9), ("小猫", "院子", 2), ("小狗", "院子", 3), ("小猫", "河马", 5)]


@pytest.mark.parametrize("name", ["pairs_bom_crlf.tsv", "pairs_spaces.txt"])
def test_pair_files(name):
    result = hanvec.evaluate(PLAIN, DATA / name)
    assert (result.pairs, result.covered, result.missing) == (4, 3, ["河马"])
    assert result.spearman_covered == pytest.approx(1)


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("# 注释\n\n", "{} \t {}\t{}.5"),
        ("词语相似度\nword1,word2,score\n", '"{}","{}",{}'),
        ("a;b;score\n", "{};{};{},5"),
        ("", "{} {} {} 4 4 4 "),
        ("", "{}\u3000{}\u3000{}"),
    ],
)
def test_pair_files_as_people_save_them(tmp_path, head, row):
    path = write(tmp_path / "pairs", head + "\n".join(row.format(*pair) for pair in PAIRS))
    result = hanvec.evaluate(PLAIN, path)
    assert (result.pairs, result.covered, result.spearman_covered) == (4, 3, pytest.approx(1))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b 1\nc d high\n", "line 2: expected two words and then a score"),
        ("a b 1\nc d nan\n", "line 2"),
        (": s\na b c d\na b c\n", "line 3: expected four words"),
        ("w1,w2,score\n猫,狗,n/a\n猫,鱼,1\n", "line 2"),
        ("猫,狗,1,0.5\n猫,鱼,,0.2\n", "line 2"),
        ("1,猫,狗,9\n2,猫,鱼,3\n", "line 1: expected two words and then a score"),
        (": s\na b c\na b c d\n", "line 2"),
        ("", "no benchmark"),
    ],
)
def test_bad_benchmarks(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        hanvec.evaluate(PLAIN, write(tmp_path / "b.txt", content))


def test_unseen_words_are_composed_and_unknown_ones_score_zero(tmp_path, topical):
    assert topical.similarity("火车", "大雨") > 0
    path = write(tmp_path / "pairs", "火车 货车 3\n火车 大雨 2\n火车 xyz 1\n")
    result = hanvec.evaluate(topical, path)
    assert (result.composed, result.missing, result.covered) == (["货车"], ["xyz"], 1)
    assert (result.spearman, result.spearman_covered) == (pytest.approx(1), None)


def test_scores_agree_with_gensim(tmp_path):
    random, peer = np.random.default_rng(0), KeyedVectors(8)
    peer.add_vectors([f"词{i}" for i in range(30)], random.normal(size=(30, 8)))
    peer.save_word2vec_format(str(tmp_path / "a.vec"))
    rows = [[f"词{i}" for i in random.choice(32, 4, replace=False)] for _ in range(2000)]

    pairs = write(
        tmp_path / "pairs", "".join(f"{a}\t{b}\t{random.integers(9)}\n" for a, b, *_ in rows)
    )
    ours = hanvec.evaluate(tmp_path / "a.vec", pairs)
    assert ours.spearman_covered == pytest.approx(peer.evaluate_word_pairs(pairs)[1][0], abs=1e-4)
    assert ours.spearman == pytest.approx(
        peer.evaluate_word_pairs(pairs, dummy4unknown=True)[1][0], abs=1e-4
    )

    lines = [" ".join(row) for row in rows]
    questions = write(
        tmp_path / "questions", "\n".join([": one", *lines[:900], ": two", *lines[900:]])
    )
    ours = hanvec.evaluate(tmp_path / "a.vec", questions)
    accuracy, (one, _, total) = peer.evaluate_word_analogies(questions)
    assert 0 < ours.accuracy == pytest.approx(accuracy)
    assert ours.covered == len(total["correct"] + total["incorrect"]) < ours.questions
    assert ours.sections["one"] == pytest.approx(
        len(one["correct"]) / len(one["correct"] + one["incorrect"])
    )
