import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import DATA, write
from scipy.stats import bootstrap, spearmanr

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
        ("我的测试集 2024\nleft,right,rating\n", "{},{},{}"),
        ("My test set\n", "{} {} {}"),
        ("WordSim subset 353\n", "{} {} {}"),
        ("0,1,2\n", "{},{},{}"),
        ("", "{}，{}，{}"),
        ("：名词\n", "{}\t\t{}\t\t{} # checked"),
        ('"a" "b" "score"\n', '"1" "{}" "{}" {}'),
        (",word1,word2,score\n", "0,{},{},{}"),
        ("w1,w2,rater 1 score,Human (mean)\n", "{},{},1,{}"),
        ("word1\tword2\tPOS\tSimLex999\tSD(SimLex)\n", "{}\t{}\tN\t{}\t1"),
        ("分数,词1,词2\n", "{2},{0},{1}"),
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
        ("猫,狗,约9.5\n猫,鱼,1\n狗,鱼,2\n", "line 1"),
        ("词1,词2,分数\n猫,狗,high\n猫,鱼,1\n狗,鱼,2\n", "line 2"),
        ("分析\t研究\t7..5\n猫\t狗\t1\n猫\t鱼\t2\n", "line 1"),
        ("词典\t字典\tN/A\n猫\t狗\t1\n猫\t鱼\t2\n", "line 1"),
        ("部分\t分数\t\n猫\t狗\t1\n猫\t鱼\t2\n", "line 1"),
        ("男 女 父\n男 女 父 母\n", "line 1"),
    ],
)
def test_bad_benchmarks(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        hanvec.evaluate(PLAIN, write(tmp_path / "b.txt", content))


@pytest.mark.parametrize(
    "head",
    [
        "词语1 词语2 词语3 词语4",
        "A,B,C,answer",
        "Chinese word analogy test",
        "类比 测试\n：家",
        "我的题",
    ],
)
def test_an_analogy_files_title_or_header_is_no_question(tmp_path, head):
    result = hanvec.evaluate(
        PLAIN, write(tmp_path / "q", f"{head}\n" + "小猫 小狗 院子 河马\n" * 2)
    )
    assert (result.questions, result.missing) == (2, ["河马"])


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
    assert ours.sections["one"].accuracy == pytest.approx(
        len(one["correct"]) / len(one["correct"] + one["incorrect"])
    )


@pytest.fixture(scope="module")
def analogies(tmp_path_factory):
    """More words and questions than one tile holds, about half of them answered."""
    folder, random, peer = (
        tmp_path_factory.mktemp("many"),
        np.random.default_rng(0),
        KeyedVectors(24),
    )
    bases, shift = random.normal(size=(1500, 24)), random.normal(size=24)
    matrix = np.stack([bases, bases + shift + random.normal(0, 0.7, bases.shape)], axis=1)
    peer.add_vectors([f"w{i}" for i in range(3000)], matrix.reshape(-1, 24))
    peer.save_word2vec_format(str(folder / "a.vec"))
    pairs = 2 * random.integers(1500, size=(400, 2))
    rows = [[f"w{i}" for i in (a, a + 1, c, c + 1)] for a, c in pairs] + [["w0", "w1", "w2", "w1"]]
    text = ": all\n" + "".join(" ".join(row).upper() + "\n" for row in rows + rows[:50])
    return peer, folder / "a.vec", write(folder / "questions", text), rows + rows[:50]


@pytest.mark.parametrize("top", [None, 2000])
def test_3cosadd_agrees_with_gensim(analogies, top, monkeypatch):
    peer, vectors, questions, _ = analogies
    monkeypatch.setattr("hanvec.evaluation.analogy.QUESTIONS_IN_PASS", 150)
    accuracy, (_, total) = peer.evaluate_word_analogies(questions, restrict_vocab=top or 3000)
    ours = hanvec.evaluate(vectors, questions, top=top)
    assert 0.2 < ours.accuracy == accuracy < 0.8
    assert ours.covered == len(total["correct"] + total["incorrect"])


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")  # by gensim itself
def test_3cosmul_agrees_with_gensim(analogies):
    peer, vectors, questions, rows = analogies
    right = [peer.most_similar_cosmul([b, c], [a], topn=1)[0][0] == d for a, b, c, d in rows]
    ours = hanvec.evaluate(vectors, questions)
    assert ours.accuracy != ours.accuracy_cosmul == np.mean(right)
    assert ours.sections["all"].accuracy_cosmul == ours.accuracy_cosmul


def test_vectors_that_are_all_alike_answer_nothing(tmp_path):
    vectors = write(tmp_path / "a.vec", "".join(f"{word} 0 0\n" for word in "dabce"))
    result = hanvec.evaluate(vectors, write(tmp_path / "q", ": s\na b c d\n: t\na b c x\n"))
    assert (result.accuracy, result.accuracy_cosmul) == (0, 0)
    assert (result.sections["t"].accuracy, result.sections["t"].questions) == (None, 1)


def test_repeating_a_question_does_not_narrow_the_interval(analogies, tmp_path):
    _, vectors, questions, _ = analogies
    once = hanvec.evaluate(vectors, questions)
    again = hanvec.evaluate(vectors, write(tmp_path / "q", questions.read_text() * 4))
    assert once.interval == again.interval
    assert once.interval[0] < once.accuracy < once.interval[1] < once.interval[0] + 0.15


def test_the_similarity_interval_is_scipys(analogies, tmp_path):
    peer, vectors, _, rows = analogies
    cosines = np.array([peer.similarity(a, b) for a, b, *_ in rows[:240]])
    scores = np.round(10 * cosines + np.random.default_rng(0).normal(size=240))
    lines = (f"{a} {b} {score}\n" for (a, b, *_), score in zip(rows, scores, strict=False))
    ours = hanvec.evaluate(vectors, write(tmp_path / "pairs", "".join(lines)))
    theirs = bootstrap(
        (cosines, scores),
        lambda x, y: spearmanr(x, y).statistic,
        paired=True,
        n_resamples=2000,
        method="percentile",
        random_state=1,
    )
    assert ours.interval == pytest.approx(theirs.confidence_interval, abs=0.01)


def test_unseen_words_can_score_zero(tmp_path, topical):
    path = write(tmp_path / "pairs", "火车 货车 3\n火车 大雨 2\n")
    result = hanvec.evaluate(topical, path, unseen="zero")
    assert (result.unseen, result.composed, result.missing) == ("zero", [], ["货车"])
    assert result.spearman == pytest.approx(-1)
    assert hanvec.evaluate(topical, path).unseen == "compose"
    assert hanvec.evaluate(PLAIN, path).unseen == "zero"
