"""Batches, filters and the approximate index, against cosines worked out plainly."""

import json

import numpy as np
import pytest
from helpers import DATA, from_rows, random_vectors, run, write

import hanvec
from hanvec.errors import InputError, OptionError


@pytest.fixture(scope="module")
def many():
    return random_vectors(6000, 24)


def assert_nearest(vectors, word, answer, topn, rows=slice(None)):
    matrix, query = vectors.matrix[rows].astype(float), vectors[word].astype(float)
    cosines = matrix @ query / np.linalg.norm(matrix, axis=1) / np.linalg.norm(query)
    expected = dict(zip(np.array(vectors.words)[rows].tolist(), cosines, strict=True))
    expected.pop(word, None)
    best = sorted(expected.values(), reverse=True)[:topn]
    assert [cosine for _, cosine in answer] == pytest.approx(best, abs=1e-5)
    assert [expected[near] for near in dict(answer)] == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize(("count", "topn"), [(1, 10), (3, 7000), (300, 1), (1100, 10), (600, 2000)])
def test_a_batch_is_exact(many, tmp_path, dtype, count, topn):
    many.save(tmp_path, dtype=dtype)
    vectors, words = hanvec.load(tmp_path), many.words[::5][:count]
    answers = vectors.most_similar_batch(words, topn)
    assert len(answers) == count
    for place in {0, count // 2, count - 1}:
        assert_nearest(vectors, words[place], answers[place], topn)


def test_ties_go_to_the_earlier_word():
    vectors = from_rows(map(str, range(5000)), [[1, 0]] * 5000)
    answers = vectors.most_similar_batch(["1"] * 500, 3)
    assert answers[0] == answers[-1] == [("0", 1), ("2", 1), ("3", 1)]


def test_a_batch_takes_vectors_unseen_words_and_unknown_ones(topical):
    queries = ["货车", topical["火车"], np.zeros(16), "hello"]
    answers = topical.most_similar_batch(queries, strict=False)
    for query, answer in zip(queries[:2], answers, strict=False):
        assert dict(answer) == pytest.approx(dict(topical.most_similar(query)), abs=1e-6)
    assert answers[2:] == [[], []]
    assert len(topical.most_similar_batch(topical.matrix)) == 18
    assert topical.most_similar_batch([]) == []
    with pytest.raises(KeyError, match="hello"):
        topical.most_similar_batch(queries)


def test_filters(many, topical):
    assert_nearest(many, "词5000", many.most_similar("词5000", top=50), 10, slice(50))
    listed = ["没有", *many.words[::-7]]
    rows = np.arange(5999, -1, -7)
    assert_nearest(many, "词5", many.most_similar("词5", among=listed), 10, rows)
    both = many.most_similar_batch(["词5"], among=listed, top=40)[0]
    assert_nearest(many, "词5", both, 10, rows[rows < 40])
    least = int(topical.counts[5])
    common = topical.most_similar("货车", topn=20, min_count=least)
    assert_nearest(topical, "货车", common, 20, topical.counts >= least)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": 5}, "without counts.*--top"),
        ({"top": 0}, "at least 1"),
        ({"among": ["没有"]}, "passes the filter"),
        ({"among": "词1"}, "list"),
        ({"approximate": True}, "hanvec index"),
    ],
)
def test_bad_filters(many, options, message):
    with pytest.raises(OptionError, match=message):
        many.most_similar("词0", **options)


def test_the_command_answers_for_many_words(topical, model, tmp_path):
    queries = write(tmp_path / "queries.txt", "货车\nhello\n")
    among = write(tmp_path / "among.txt", "汽车\n小猫\n")
    arguments = "similar", model, "火车", "--queries", queries, "--among", among, "-k", "1"
    done = run(*arguments)
    assert done.stdout.splitlines() == [
        f"{word}\t{topical.similarity(word, '汽车'):.4f}\t汽车" for word in ("火车", "货车")
    ]
    assert done.stderr == "Composed 1 word: 货车\nNothing is known of 1 word: hello\n"
    assert "'hello' is not" in run("similar", model, "hello", "world", status=1).stderr
    answers = json.loads(run(*arguments, "--json").stdout)
    assert [(it["composed"], len(it["results"])) for it in answers] == [
        ([], 1),
        (["货车"], 1),
        ([], 0),
    ]


def test_the_index_is_saved_beside_the_model_and_reaches_its_recall(many, tmp_path):
    folder = tmp_path / "模型"
    many.save(folder)
    assert "ten nearest" in run("index", folder).stderr
    vectors, words = hanvec.load(folder), many.words[::11]
    exact, near = (vectors.most_similar_batch(words, approximate=it) for it in (False, True))
    found = [len(dict(a).keys() & dict(b).keys()) / 10 for a, b in zip(exact, near, strict=True)]
    assert np.mean(found) >= 0.95
    for word, cosine in near[0]:
        assert cosine == pytest.approx(vectors.similarity(words[0], word), abs=1e-6)
    assert len(dict(vectors.most_similar("词0", topn=7000, approximate=True))) == 5999
    assert_nearest(
        many, "词0", vectors.most_similar("词0", top=20, approximate=True), 10, slice(20)
    )
    assert run("similar", folder, "词0", "--approximate").stdout.split()[1] == near[0][0][0]

    hanvec.convert(folder, tmp_path / "copy")
    assert hanvec.load(tmp_path / "copy").most_similar("词0", approximate=True) == near[0]
    (index,) = tmp_path.glob("copy/*.faiss")
    index.write_bytes(index.read_bytes()[:-9])
    with pytest.raises(InputError, match="index is damaged"):
        hanvec.load(tmp_path / "copy").most_similar("词0", approximate=True)

    random_vectors(6000, 24, seed=1).save(folder, overwrite=True)
    with pytest.raises(OptionError, match="no approximate index"):
        hanvec.load(folder).most_similar("词0", approximate=True)


def test_an_index_of_a_few_words_with_a_row_of_zeros():
    vectors = from_rows("abc", [[1, 0], [0, 0], [-1, 0]])
    assert vectors.build_index(quiet=True) == 1
    assert vectors.most_similar("a", approximate=True) == [("b", 0), ("c", -1)]
    assert "hanvec convert" in run("index", DATA / "vec_plain.vec", status=2).stderr
