"""The answers, for every kind of model."""

import json

import fasttext
import numpy as np
import pytest
from helpers import topical_sentences, train, write

import hanvec
from hanvec.explorer import answers
from hanvec.explorer.projection import project


def ask_everything(vectors, word):
    found = [
        answers.model(vectors, None),
        answers.word(vectors, word, count=20),
        answers.parts(vectors, word),
        answers.analogy(vectors, [vectors.contents.words[0], word, word], 20),
    ]
    assert "words" not in vars(vectors), "the whole vocabulary was unpacked"
    return json.loads(json.dumps(found, allow_nan=False))


@pytest.mark.parametrize(("name", "prototypes"), [("cwe", 1), ("cwe+p", 1), ("cwe+l", 3)])
def test_characters(name, prototypes, tmp_path):
    trained = train(topical_sentences(300), model=name, detect_names=False)
    trained.save(tmp_path / "half", dtype="float16")
    vectors = hanvec.load(tmp_path / "half")
    _, near, parts, _ = ask_everything(vectors, "小猫")
    assert near["terms"][0]["count"] == vectors.counts[vectors.index("小猫")]
    assert [(it["text"], it["weight"]) for it in parts["cards"]] == [("小", 0.25), ("猫", 0.25)]
    for card, part in zip(parts["cards"], vectors.parts("小猫")[1:], strict=True):
        assert len(card["prototypes"]) == prototypes
        assert [it["key"] for it in card["prototypes"] if it["used"]] == [part.key]
        whole = vectors["小猫"]
        assert card["share"] == pytest.approx(0.25 * part.vector @ whole / (whole @ whole), 1e-3)

    _, near, parts, _ = ask_everything(vectors, "猫猫龘")
    assert near["terms"][0]["composed_from"]
    assert [(it["text"], it["weight"]) for it in parts["cards"]] == [("猫", 1), ("龘", 0)]


def test_fasttext(tmp_path):
    corpus = write(tmp_path / "corpus.txt", "\n".join(map(" ".join, topical_sentences(300))))
    # With few threads, fastText leaves part of its matrix uninitialised.
    options = {"dim": 10, "minn": 1, "maxn": 2, "bucket": 100, "thread": 11, "verbose": 0}
    fasttext.train_unsupervised(str(corpus), **options).save_model(str(tmp_path / "model.bin"))
    vectors = hanvec.load(tmp_path / "model.bin")
    parts = ask_everything(vectors, "大猫")[2]
    assert [it["text"] for it in parts["cards"]] == ["<大", "大", "大猫", "猫", "猫>"]
    assert all(it["nearest"] for it in parts["cards"])
    assert ask_everything(vectors, "abcdefghij")[2]["left_out"] == 21 - answers.MOST_CARDS


@pytest.mark.parametrize(
    ("text", "word", "neighbours"),
    [
        ("3 2\n猫 1 0\n狗 1 1\n鱼 -1 1\n", "狗", ["猫", "鱼"]),
        ("3 1\n猫 1\n狗 -2\n鱼 -1\n", "狗", ["鱼", "猫"]),
        ("2 2\n猫 1 0\n狗 0 0\n", "狗", []),
        ("1 2\n狗 1 0\n", "狗", []),
    ],
    ids=["three words", "one dimension", "zeros", "one word"],
)
@pytest.mark.filterwarnings("ignore::hanvec.errors.HanvecWarning")
def test_tiny_files(text, word, neighbours, tmp_path):
    _, near, parts, _ = ask_everything(hanvec.load(write(tmp_path / "tiny.vec", text)), word)
    assert [it["word"] for it in near["neighbours"]] == neighbours
    assert near["terms"][0]["count"] is None
    assert parts["kind"] is None


@pytest.mark.parametrize("is_analogy", [False, True])
def test_a_plane_keeps_its_distances(is_analogy):
    random = np.random.default_rng(0)
    angles = random.uniform(0, 6, 9)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    plane = np.linalg.qr(random.normal(size=(20, 2)))[0].T
    points, kept = project(circle @ plane * random.uniform(1, 5, (9, 1)), is_analogy=is_analogy)
    points = np.array(points)
    assert kept == pytest.approx(1)
    distances = [np.linalg.norm(it[:, None] - it, axis=2) for it in (points, circle)]
    np.testing.assert_allclose(*distances, atol=1e-4)
    if is_analogy:
        np.testing.assert_allclose(points[1] - points[0], [distances[1][0, 1], 0], atol=1e-4)
