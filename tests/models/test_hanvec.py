"""The default model."""

import json

import numpy as np
import pytest
from helpers import DATA, TOPICS, run, topical_sentences, train, write

import hanvec
from hanvec.errors import OptionError
from hanvec.models import MODELS
from hanvec.workflows.demo import demo_corpus


def small(sentences=None, **options):
    options = {"model": "hanvec", "sample": 0, "epochs": 5} | options
    return train(sentences or topical_sentences(), **options)


@pytest.fixture
def without_contexts(monkeypatch):
    """They would share a part with the own row."""
    monkeypatch.setattr(
        "hanvec.workflows.recipes.hanvec.sum_contexts",
        lambda *given: (0 * given[-1], np.zeros(len(given[-1]), int)),
    )


@pytest.fixture(scope="module")
def news():
    return hanvec.train(demo_corpus(), dim=48, epochs=8, threads=1, quiet=True)


@pytest.mark.parametrize(
    ("tokens", "epochs", "lr", "sample", "min_count"),
    [
        (1000, 20, 0.05, 1e-3, 2),
        (5 * 10**6, 10, 0.047, 1.8e-4, 2),
        (30 * 10**6, 10, 0.03, 3e-5, 5),
        (10**10, 5, 0.03, 1e-5, 5),
    ],
)
def test_the_defaults_follow_the_size_of_the_corpus(tokens, epochs, lr, sample, min_count):
    model = MODELS["hanvec"]
    assert model.defaults(tokens).items() >= {"epochs": epochs, "lr": lr}.items()
    assert model.defaults(tokens)["sample"] == pytest.approx(sample)
    assert model.min_count(tokens) == min_count


def test_given_options_win_even_at_another_models_default():
    corpus = [["小猫", "小狗"]] * 5 + [["小猫", "野猫"]] * 2
    bare = hanvec.train(corpus, dim=8, quiet=True)
    assert "野猫" in bare
    assert bare.info()["training"].items() >= {"negative": 11, "min_count": 2, "epochs": 20}.items()
    given = {"window": 5, "negative": 5, "sample": 0, "min_count": 5, "epochs": 5}
    chosen = hanvec.train(corpus, dim=8, quiet=True, **given)
    assert "野猫" not in chosen
    assert chosen.info()["training"].items() >= given.items()


def test_a_word_has_its_characters_and_its_affixes():
    shares = {it.key: it.read for it in MODELS["hanvec"].units("看一看")}
    assert shares == pytest.approx({"看": 0.4, "一": 0.2, "看/b": 0.2, "看/e": 0.2})


@pytest.mark.parametrize("options", [{}, {"hs": True, "negative": 0}, {"objective": "cbow"}])
def test_a_vector_is_the_sum_of_its_mapped_rows(tmp_path, options, without_contexts):
    sentences = [[*words, "AI", "北京"] for words in topical_sentences(300)]
    small(sentences, whole_words=["火车"], **options).save(tmp_path / "m")
    vectors = hanvec.load(tmp_path / "m")
    blend, own_rows = vectors.contents.units.blend, vectors.contents.learned.own_rows
    assert np.linalg.norm(vectors.matrix, axis=1) == pytest.approx(1, abs=1e-5)
    for word, row in zip(vectors.words, own_rows, strict=True):
        own, *others = vectors.parts(word)
        # `parts` finds the own row by subtraction, so this holds only if all the rest is right.
        assert own.vector == pytest.approx((row - blend.centres[0]) @ blend.whitening, abs=2e-3)
        assert any(it.kind == "unit" for it in others) == (word not in ("AI", "火车"))
        assert any(it.kind == "output" for it in others) == ("hs" not in options)


def test_a_name_owes_less_to_its_characters(capsys, without_contexts):
    sentences = [[*words, "北京"] for words in topical_sentences(300)]
    gated, plain = (small(sentences, detect_names=it, quiet=False) for it in (True, False))
    assert "Names, which owe less to their characters" in capsys.readouterr().err
    weights = [it.parts("北京") for it in (gated, plain)]
    with_names, without = (own.weight / first.weight for own, first, *_ in weights)
    assert with_names / without == pytest.approx((0.6 / 0.4) / (0.25 / 0.75))


def test_a_word_whose_characters_mislead_goes_by_its_contexts():
    random = np.random.default_rng(0)
    topics = [
        [a + b for a in row for b in row if a != b] for row in ("猫狗马虎牛羊", "风雨雪雷云雾")
    ]
    topics += [
        [chr(0x5000 + 9 * i + a) + chr(0x5001 + 9 * i + a) for a in range(8)] for i in range(9)
    ]
    topics[0].remove("马虎")
    sentences = [random.choice(topics[i % len(topics)], 8).tolist() for i in range(6000)]
    for words in sentences[1 :: len(topics)][:30]:
        words[4] = "马虎"
    vectors = small(sentences, dim=32, epochs=2, detect_names=False)
    assert {word for word, _ in vectors.most_similar("马虎")} <= set(topics[1])
    assert vectors.composition("马虎").own_weight > 0.8 > vectors.composition("马牛").own_weight


@pytest.mark.parametrize("more", [[], [["货车", "大雨"]]])
def test_a_word_that_is_nearly_always_alone_keeps_its_characters(more):
    vectors = small([*topical_sentences(300), ["货车"] * 2, *[["货车"]] * 500, *more])
    assert vectors.most_similar("货车")[0][0] in TOPICS["vehicles"]


def test_unseen_words_lie_among_the_known_ones(news):
    for word, kin in [("足球赛场", "足球"), ("大风雪", "雪"), ("银行业者", "银行")]:
        assert word not in news
        assert np.linalg.norm(news[word]) == pytest.approx(1)
        assert any(kin in near for near, _ in news.most_similar(word, topn=5))
        assert news.explain(word, "比赛").cosine == pytest.approx(
            news.similarity(word, "比赛"), 1e-3
        )


@pytest.mark.parametrize("word", ["𠮷𠮷", "zz", "", "/b"])
def test_a_word_with_no_known_character_has_no_vector(news, word):
    with pytest.raises(KeyError):
        news[word]


def test_part_of_a_model_keeps_its_vectors_and_its_unseen_words(news, tmp_path):
    news.save(tmp_path / "m")
    hanvec.convert(tmp_path / "m", tmp_path / "part", words=["足球", "银行"], dtype="float16")
    part = hanvec.load(tmp_path / "part")
    for word in ("银行", "足球赛场"):
        assert part[word] == pytest.approx(news[word], abs=2e-3)
    assert [it.weight for it in part.parts("银行")] == [it.weight for it in news.parts("银行")[:-1]]


def test_loanwords_are_less_compositional(news):
    loans = [news.composition(it) for it in ("沙发", "咖啡", "幽默", "逻辑", "雷达")]
    plain = [news.composition(it) for it in ("火车站", "足球", "农村", "电视台", "教师")]
    assert max(it.compositionality for it in loans) < min(it.compositionality for it in plain)


@pytest.mark.parametrize("model", ["hanvec", "cwe+p", "word", "fasttext"])
def test_a_characters_affinity_is_to_the_other_words_that_have_it(model):
    vectors = small(
        [[*words, "火车站"] for words in topical_sentences(300)], model=model, detect_names=False
    )
    found = vectors.composition("火车")
    fire, vehicle = found.characters
    assert fire.affinity == 0  # 火车站 holds the whole word
    expected = sum(vectors.similarity("火车", it) for it in ("汽车", "卡车")) / 10
    assert vehicle.affinity == pytest.approx(expected, abs=1e-5)
    assert found.compositionality == pytest.approx(expected / 2, abs=1e-5)
    assert (found.own_weight == 1) == (model in ("word", "fasttext"))


def test_an_unseen_word_is_all_its_characters(news):
    found = news.composition("足球赛场")
    assert [it.character for it in found.characters] == list("足球赛场")
    assert found.own_weight == pytest.approx(0, abs=1e-5)
    assert found.compositionality is None
    with pytest.raises(OptionError, match="two or more Han characters"):
        news.composition("球")


def test_the_bare_commands(tmp_path):
    text = "\n".join(map(" ".join, topical_sentences(300)))
    run("train", write(tmp_path / "c.txt", text), "-o", tmp_path / "m")
    assert json.loads(run("info", tmp_path / "m", "--json").stdout)["model"] == "hanvec"
    assert run("similar", tmp_path / "m", "货车", "-k", "1").stdout.split()[1] in TOPICS["vehicles"]
    (found,) = json.loads(run("composition", tmp_path / "m", "汽车", "--json").stdout)
    table = run("composition", tmp_path / "m", "汽车", "货车").stdout.splitlines()
    assert table[1].split()[:2] == ["汽车", f"{found['compositionality']:.2f}"]
    assert table[2].split()[:3] == ["货车", "unseen", "0.00"]
    assert len(table) == 3


@pytest.mark.parametrize("words", [["猫"], ["猫", "狗"], ["a", "b", "c"], ["哈" * 3000, "哈哈"]])
def test_a_tiny_vocabulary_has_vectors(words):
    vectors = hanvec.train([words * 50], dim=8, quiet=True)
    assert np.linalg.norm(vectors.matrix, axis=1) == pytest.approx(1, abs=1e-5)


def test_views_that_cancel_leave_finite_parts():
    vectors = hanvec.train(demo_corpus(), dim=1, epochs=1, threads=1, quiet=True)
    assert np.isfinite(vectors.contents.units.blend.weights).all()


def test_one_thread_repeats_whatever_blas_may_use(tmp_path):
    words = [chr(0x4E00 + i % 97) + chr(0x5000 + i // 7) for i in range(2000)]
    lines = np.random.default_rng(0).choice(words, (1000, 12))
    corpus = write(tmp_path / "c.txt", "\n".join(map(" ".join, lines)))
    for threads in "12":
        options = "-o", tmp_path / threads, "--threads", 1, "--epochs", 1
        run("train", corpus, *options, OPENBLAS_NUM_THREADS=threads)
    assert np.array_equal(*(hanvec.load(tmp_path / it).matrix for it in "12"))


def test_the_stored_model_opens_whole():
    vectors = hanvec.load(DATA / "model_format_4/blend")
    expected = json.loads((DATA / "model_format_4/blend.json").read_text(encoding="utf-8"))
    for word, values in expected.items():
        assert vectors[word] == pytest.approx(values, abs=1e-5)
    assert [it.kind for it in vectors.parts("小猫")] == ["word", *["unit"] * 4, "output"]
