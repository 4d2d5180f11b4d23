"""fastText and cw2vec, against their formulas."""

import numpy as np
import pytest
from helpers import TOPICS, run, topical_sentences, train, write

import hanvec
from hanvec.characters.tables import Tables, parse_table
from hanvec.errors import InputError, OptionError
from hanvec.models import MODELS
from hanvec.models.cw2vec import coded_ngrams, stroke_classes
from hanvec.models.fasttext import buckets_of
from hanvec.models.model import Ngrams
from hanvec.models.ngram_tables import merged_table
from hanvec.models.table import OWN, SHARED, build_table, compose_words
from hanvec.training import objectives


def test_fasttexts_hash_takes_bytes_for_signed():
    texts = [it.encode() for it in ("<wh", "智", "<智能", "智能>")]
    assert buckets_of(texts, Ngrams(1, 3, 2_000_000)).tolist() == [167652, 110414, 1701108, 1452716]


@pytest.mark.parametrize(
    ("sentence", "options", "lengths"),
    [
        ("小猫 吃 fish ， 1", {}, [1, 3]),
        ("cats eat 鱼", {}, [3, 6]),
        ("cats eat 鱼", {"max_n": 2}, [2, 2]),
        ("小猫 吃 鱼", {"min_n": 4}, [4, 4]),
    ],
)
def test_the_lengths_follow_the_main_script(sentence, options, lengths):
    facts = train([sentence.split()] * 9, model="fasttext", **options).info()
    assert facts["ngrams"] == [facts["training"][it] for it in ("min_n", "max_n")] == lengths


def test_fasttext_is_the_mean_of_a_words_rows_and_stores_only_occupied_buckets(tmp_path):
    train([["北京", "哈哈"]] * 9, model="fasttext", max_n=2).save(tmp_path)
    vectors = hanvec.load(tmp_path)
    assert (vectors.info()["units"], vectors.info()["whole_words"]) == (9, 0)
    parts = vectors.parts("哈哈")
    assert [it.key for it in parts] == ["哈哈", "<哈", "哈", "哈哈", "哈>"]
    assert [it.weight for it in parts] == pytest.approx(np.array([1, 1, 2, 1, 1]) / 6)
    own = vectors.contents.learned.own_rows[vectors.index("哈哈")]
    assert parts[0].vector == pytest.approx(own, abs=1e-6)
    assert vectors.composed_from("南京") == ["京", "京>"]
    with pytest.raises(KeyError, match="none of its n-grams"):
        vectors["上海"]


def test_the_packaged_strokes():
    table = parse_table(stroke_classes(Tables()))
    expected = {"大": "134", "智": "311342512511", "能": "5425113535", "國": "25125115341"}
    assert {it: table[it] for it in expected} == expected
    assert table["堃"] == table["方"] * 2 + table["土"]
    assert all(set(strokes) <= set("12345") for strokes in table.values())


def test_stroke_ngrams_cross_characters():
    model = MODELS["cw2vec"].with_ngrams(Ngrams(4, 5))
    keys = ["<134", "1343", "3434", "434>", "<1343", "13434", "3434>"]
    assert [(it.key, it.read) for it in model.units("大人")] == [(key, 1 / 7) for key in keys]
    assert len(set(model.codes(keys).tolist())) == 7


def test_ngrams_that_occur_in_the_same_words_act_as_one_row():
    model, words = MODELS["cw2vec"], ["大人", "人", "大树", "AI", "哈哈", "哈", "树", "哈哈哈"]
    full, keys = build_table(model, words, np.zeros(8, bool))
    strokes = parse_table(stroke_classes(Tables()))
    merged, codes = merged_table(coded_ngrams(words, strokes, model.ngrams), 8)
    assert 0 < codes.row_count < len(codes.rising) / 4 < len(keys) / 4

    owners = {unit.key: row for row, word in enumerate(words) for unit in model.units(word)}
    units = codes.find(model.codes(keys))
    merged_rows = np.append(range(8), np.where(units < 0, [owners[it] for it in keys], 8 + units))
    rows = np.random.default_rng(0).standard_normal((8 + codes.row_count, 4), np.float32)
    expected = compose_words(full, rows[merged_rows])
    assert compose_words(merged, rows) == pytest.approx(expected, abs=1e-5)

    def steps(table, word):
        entries = table.entries[slice(*table.starts[word : word + 2])]
        return zip(entries["row"].tolist(), entries["step"].tolist(), strict=True)

    for word in range(8):  # each shared n-gram moves as it would in a row of its own
        shared = {(merged_rows[row], n) for row, n in steps(full, word) if merged_rows[row] >= 8}
        assert set(steps(merged, word)) == {(word, 1), *shared}


@pytest.mark.parametrize(("lines", "step"), [(500, 1), (2000, 1 / 2), (8000, 1 / 4)])
def test_common_ngrams_take_shorter_steps(lines, step, monkeypatch):
    def fit(corpus, inputs, *rest, real=objectives.fit):
        entries = inputs.table.entries
        found.extend(set(entries["step"][entries["part"] == it]) for it in (OWN, SHARED))
        return real(corpus, inputs, *rest)

    found = []
    monkeypatch.setattr(objectives, "fit", fit)
    train([["大", "太"]] * lines, model="cw2vec")
    assert found == [{1}, {step}]


def test_a_character_that_was_never_seen_gets_a_vector_from_its_strokes(tmp_path):
    train(topical_sentences(), model="cw2vec", sample=0, epochs=5).save(tmp_path)
    vectors = hanvec.load(tmp_path)
    assert vectors.most_similar("雾", topn=1)[0][0] in TOPICS["weather"]
    assert vectors.explain("雾", "大雨").cosine == pytest.approx(
        vectors.similarity("雾", "大雨"), abs=1e-5
    )


def test_the_commands_sum_up_many_ngrams(tmp_path):
    (vectors := train(topical_sentences(99), model="cw2vec")).save(tmp_path)
    lines = run("explain", tmp_path, "暴雪", "货车").stdout.splitlines()
    assert (len(lines), lines[-2].split()[1]) == (10, "others")
    assert float(lines[-1].split()[-1]) == pytest.approx(
        vectors.similarity("暴雪", "货车"), abs=1e-4
    )
    count = len(vectors.composed_from("货车"))
    assert f"composed from {count} n-grams." in run("similar", tmp_path, "货车").stderr


def test_a_run_that_finds_no_ngram_says_so(capsys):
    train([["cats", "eat"]] * 9, model="cw2vec", quiet=False)
    assert "has no n-gram" in capsys.readouterr().err


def test_the_papers_export_is_the_output_rows():
    options = {"model": "cw2vec", "sample": 0, "epochs": 5}
    composed, outputs = (
        train(topical_sentences(), serve=it, **options) for it in ("composed", "outputs")
    )
    assert (outputs.matrix == composed.contents.learned.output_rows).all()
    assert (outputs.info()["model"], outputs.composed_from("货车")) == ("cw2vec", ["货/b", "车/e"])
    assert outputs.most_similar("货车", topn=1)[0][0] in TOPICS["vehicles"]


def test_the_users_strokes_stay_with_the_model(tmp_path):
    corpus = write(tmp_path / "corpus.txt", "大人 大 𠮷 𩸽\n" * 9)
    table = write(tmp_path / "mine.csv", "\ufeff# mine\r\n𠮷,6,121251 # rare\r\n\r\n小\t1 3 4\r\n")
    done = run("train", corpus, "-o", tmp_path / "m", "--model", "cw2vec", "--strokes", table)
    assert "known for 3 of 4 characters, or 80.000% of their uses. Add 𩸽" in done.stderr
    table.unlink()
    vectors = hanvec.load(tmp_path / "m")
    assert vectors.composed_from("小") == [
        it.key for it in vectors.parts("大") if it.kind == "unit"
    ]
    assert vectors.character("𠮷").stroke_classes == "121251"
    assert vectors.info()["training"]["strokes"] == "file"


@pytest.mark.parametrize("text", ["大 1346\n", "大人 134\n", "大 1 x\n", "大\n", "\n"])
def test_a_bad_table_of_strokes(tmp_path, text):
    with pytest.raises(InputError, match=r"mine\.txt"):
        train(topical_sentences(9), model="cw2vec", strokes=write(tmp_path / "mine.txt", text))


@pytest.mark.parametrize(
    "options",
    [
        {"model": "fasttext", "min_n": 3, "max_n": 2},
        {"model": "fasttext", "serve": "outputs"},
        {"model": "cw2vec", "buckets": 9},
        {"model": "cw2vec", "serve": "outputs", "hs": True, "negative": 0},
        {"model": "cwe", "max_n": 2},
    ],
    ids=str,
)
def test_options_that_cannot_work(options):
    with pytest.raises(OptionError):
        train(topical_sentences(9), **options)
