import math
import os
import re
import sys

import numpy as np
import pytest
from helpers import DATA, GLYPH_MODELS, TOPICS, run, topical_sentences, train
from hypothesis import given
from hypothesis import strategies as st

import hanvec
from hanvec.errors import DivergenceError, OptionError
from hanvec.models import MODELS
from hanvec.workflows.demo import demo_corpus

PREDICTING = [
    (name, it) for name, model in MODELS.items() for it in model.objectives if it != "glove"
]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(("model", "objective"), PREDICTING)
def test_words_of_a_topic_end_up_together(model, objective, threads):
    options = {"objective": objective, "threads": threads, "sample": 0}
    if (model, objective) == ("hanvec", "skipgram"):
        options["lr"] = 0.03  # at its default, this toy's second epoch has a loss 2% higher
    vectors = train(topical_sentences(), model=model, **options)
    for words in TOPICS.values():
        for word in words:
            assert {near for near, _ in vectors.most_similar(word, topn=5)} == set(words) - {word}
    first, last = vectors.info()["losses"]
    assert last < first < (1 + vectors.info()["training"]["negative"]) * math.log(2)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "options",
    [
        {"hs": True, "negative": 0, "sample": 0},
        {"hs": True, "negative": 0, "sample": 0, "objective": "cbow"},
        {"hs": True, "negative": 10, "sample": 0, "model": "cwe+lp"},
        {"composition": "concat", "sample": 0, "detect_names": False},
        {"objective": "glove", "model": "word", "epochs": 50},
        {"objective": "glove", "epochs": 50},
        {"objective": "glove", "epochs": 50, "composition": "concat", "detect_names": False},
        {"objective": "glove", "epochs": 50, "pretrained_characters": "corpus"},
    ],
    ids=str,
)
def test_every_loss_learns_the_topics_and_survives_saving(tmp_path, options, threads):
    # GloVe learns nothing from pairs that never occur, so the topics must meet.
    trained = train(topical_sentences(strays=1), threads=threads, **options)
    trained.save(tmp_path / "m")
    vectors = hanvec.load(tmp_path / "m")
    for words in TOPICS.values():
        for word in words:
            assert {near for near, _ in vectors.most_similar(word, topn=5)} == set(words) - {word}
    before, after = ((*it.contents.learned, *it.contents.units[1:]) for it in (trained, vectors))
    np.testing.assert_equal(after, before)
    if options.get("model") != "word":
        assert vectors.most_similar("货车", topn=1)[0][0] in TOPICS["vehicles"]


def test_glove_serves_the_sum_of_its_two_sides_unless_told_not_to():
    both, inputs = (
        train(topical_sentences(30), objective="glove", add_outputs=add) for add in (True, False)
    )
    assert both.matrix == pytest.approx(inputs.matrix + inputs.contents.learned.output_rows)


def test_threads_share_what_they_learn_at_the_top_of_the_tree():
    alone, together = (
        train(topical_sentences(), hs=True, negative=0, sample=0, epochs=20, threads=n)
        for n in (1, 4)
    )
    assert together.info()["losses"][-1] == pytest.approx(alone.info()["losses"][-1], rel=0.1)
    assert np.linalg.norm(together.contents.learned.node_rows[0]) > 0.1


def test_the_defaults():
    facts = hanvec.train(DATA / "corpus_plain.txt", quiet=True).info()
    assert (facts["model"], facts["training"]["objective"], facts["dim"]) == (
        "hanvec",
        "mixed",
        200,
    )


@pytest.mark.parametrize(
    "options", [{}, {"model": "hanvec"}, {"objective": "glove"}, {"model": "cwe+n", "hs": True}]
)
def test_one_thread_and_a_seed_repeat_bit_for_bit(options):
    first, again, other = (
        train(topical_sentences(), seed=seed, **options).matrix for seed in (7, 7, 8)
    )
    assert first.tobytes() == again.tobytes() != other.tobytes()


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no affinity masks here")
def test_threads_default_to_the_cpus_that_the_process_may_use():
    script = (
        "import os, hanvec; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "print(hanvec.train([['a', 'b']] * 9, dim=8).info()['training']['threads'])"
    )
    assert run("-c", script, command=[sys.executable]).stdout == "1\n"


@pytest.mark.parametrize("name", ["corpus_giant_line.txt.gz", "corpus_u3000.txt"])
def test_every_word_is_trained(name):
    still, moved = (train(DATA / name, model="word", lr=lr) for lr in (1e-9, 0.025))
    assert np.abs(moved.matrix - still.matrix).max(axis=1).min() > 1e-5


@pytest.mark.parametrize("objective", ["skipgram", "cbow", "mixed"])
@pytest.mark.parametrize("model", ["hanvec", "cwe", "cwe+p", "cwe+l"])
@pytest.mark.parametrize(
    "laughter", [["哈"] * 2000, ["哈哈哈"] * 2000, ["哈" * n for n in range(1, 300)]]
)
def test_laughter_stays_finite(laughter, model, objective):
    corpus = [*topical_sentences(300), *[laughter] * 5]
    vectors = train(corpus, model=model, objective=objective, sample=0, epochs=5)
    assert np.abs(vectors.matrix).max() < 50
    assert vectors.most_similar("火车", topn=1)[0][0] in TOPICS["vehicles"]


@pytest.fixture(scope="module")
def news():
    return demo_corpus().read_text(encoding="utf-8").splitlines()[:1500]


@pytest.mark.parametrize("objective", ["skipgram", "cbow"])
def test_a_block_of_spam_does_not_derail_a_run(news, objective):
    spam = ["哈哈/o " * 200] * 100 + ["=/w " * 80] * 2000
    assert train(news + spam, objective=objective, dim=200).info()["losses"][-1] < 3


def test_spam_does_not_derail_the_default_model(news):
    spam = ["哈哈/o " * 200] * 100 + ["=/w " * 80] * 2000
    assert hanvec.train(news + spam, quiet=True).info()["losses"][-1] < 3


def test_a_wide_window_learns_as_well_as_a_narrow_one(news):
    narrow, wide = (train(news, window=window).info()["losses"][-1] for window in (5, 100))
    assert wide < narrow


@pytest.mark.parametrize("options", [{"negative": 200}, {"lr": 0.2}])
def test_large_steps_stay_stable(news, options):
    assert train(news, **options).info()["losses"][-1] < 2 + math.log(
        1 + options.get("negative", 5)
    )


def test_a_small_corpus_gets_enough_epochs_for_vectors_to_differ(news):
    matrix = hanvec.train(news, quiet=True).matrix
    mean_direction = (matrix / np.linalg.norm(matrix, axis=1, keepdims=True)).mean(axis=0)
    assert mean_direction @ mean_direction < 0.4


@pytest.mark.parametrize(
    "options", [{}, {"objective": "cbow"}, {"objective": "glove"}, {"hs": True, "negative": 0}]
)
def test_a_vocabulary_of_one_word(options):
    vectors = train([["猫"] * 50], dim=7, window=100, **options)
    assert vectors.words == ["猫"]
    assert np.isfinite(vectors["猫"]).all()
    assert vectors.most_similar("猫") == []


@given(
    words=st.lists(st.text("哈人猫", min_size=1, max_size=4), min_size=1, max_size=10),
    system=st.sampled_from([it for it in PREDICTING if it[0] not in GLYPH_MODELS]),
    hs=st.booleans(),
    negative=st.sampled_from([5, 11]),
    window=st.sampled_from([5, 20]),
)
def test_a_few_words_over_and_over_do_not_diverge(words, system, **options):
    options["model"], options["objective"] = system
    sentence = np.random.default_rng(0).choice(words, 300).tolist()
    vectors = train([sentence], dim=8, epochs=30, sample=0, detect_names=False, **options)
    assert np.abs(vectors.matrix).max() < 50


@pytest.mark.parametrize("lr", [2, 50, 1e6])
@pytest.mark.parametrize("objective", ["skipgram", "cbow"])
def test_divergence_stops_with_advice(objective, lr):
    with pytest.raises(DivergenceError, match=r"diverged.*--lr 0\.0"):
        train(topical_sentences(), lr=lr, objective=objective, sample=0)


def test_glove_diverges_with_advice_but_not_on_pairs_that_occur_once():
    with pytest.raises(DivergenceError, match=r"diverged.*--lr 0\.0"):
        train(topical_sentences(), objective="glove", lr=50)
    assert len(train([["小猫", "小狗"]], objective="glove")) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 0}, "--dim must be a whole number from 1 to 4,096, not 0"),
        ({"dim": 2.5}, "--dim must be a whole number"),
        ({"dim": None}, "--dim must be a whole number"),
        ({"epochs": True}, "--epochs must be a whole number"),
        ({"window": 10**9}, "--window"),
        ({"negative": 0}, "--negative 0 leaves nothing to predict. Add --hs"),
        ({"model": "cwe+l", "objective": "glove"}, "counts of pairs keep none"),
        ({"objective": "glove", "negative": 9}, "--negative cannot be used here: GloVe"),
        ({"device": "gpu"}, "--device must be one of cpu, cuda"),
        ({"device": "cuda", "hs": True}, "--device cannot be used here: a GPU trains by noise"),
        ({"device": "cuda", "objective": "glove"}, "Do without GloVe"),
        ({"device": "cuda", "model": "cwe+l"}, "needs each word's rows fixed"),
        ({"device": "cuda", "model": "dwe"}, "needs each word's rows fixed"),
        ({"device": "cuda", "window": 51}, "Give --window 50 or less"),
        ({"x_max": 100}, "--x-max cannot be used here: only GloVe"),
        ({"composition": "concat", "dim": 1}, "--dim 2 or more"),
        ({"min_count": -1}, "--min-count"),
        ({"sample": float("nan")}, "--sample"),
        ({"lr": 0}, "--lr"),
        ({"threads": 0}, "--threads"),
        ({"seed": -1}, "--seed"),
        ({"model": "bert"}, "--model must be one of hanvec, word, cwe, cwe+p"),
        ({"objective": "sg"}, "--objective must be one of skipgram, cbow"),
        ({"input": "words"}, "--input"),
        ({"encoding": "klingon"}, "--encoding 'klingon' is not a text encoding"),
        ({"encoding": "base64"}, "--encoding 'base64' is not a text encoding"),
        ({"fold_case": "yes"}, "--fold-case must be True or False"),
        ({"stop_words": 3}, "--stop-words must be a file's path or a list of words"),
        ({"epoch": 3}, "Did you mean 'epochs'?"),
    ],
)
def test_bad_options_are_refused_before_the_corpus_is_read(options, message):
    corpus = iter(["小猫 吃 鱼"])
    with pytest.raises(OptionError, match=re.escape(message)):
        train(corpus, **options)
    assert list(corpus) == ["小猫 吃 鱼"]


def test_numpy_numbers_are_options_too(tmp_path):
    train(DATA / "corpus_plain.txt", dim=np.int64(5), lr=np.float32(0.5)).save(tmp_path / "m")
    assert hanvec.load(tmp_path / "m").info()["training"]["lr"] == 0.5


def test_training_reports_on_standard_error(capsys):
    train(DATA / "corpus_unsegmented.txt", quiet=False)
    out, err = capsys.readouterr()
    assert out == ""
    assert "of raw text" in err
    assert re.search(r"100% +[\d,]+ tokens/s +0:00:00 left +loss \d\.\d+", err)
