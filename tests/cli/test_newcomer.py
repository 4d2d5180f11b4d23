"""A newcomer's first files, and first mistakes."""

import json

import numpy as np
import pytest
from helpers import counts, run, train, write

import hanvec
from hanvec.errors import InputError, OptionError


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "label,Review\n1,小猫 小狗\n0,火车 汽车\n"),
        ("a.tsv", "标题\t正文\n一\t小猫 小狗\n二\t火车 汽车\n"),
        ("a.jsonl", '{"id": 1, "content": "小猫 小狗"}\n{"id": 2, "content": "火车 汽车"}\n'),
        ("a.csv", "一月的评论,\nlabel,review\n1,小猫 小狗\n0,火车 汽车\n,\n,\n"),
        ("a.csv", "sep=,\n,review\n1,小猫 小狗\n0,火车 汽车\n"),
    ],
)
def test_the_field_of_text_is_found(name, text, model, topical, tmp_path):
    path = write(tmp_path / name, text)
    assert set(counts(train(path))) == {"小猫", "小狗", "火车", "汽车"}
    run("embed", model, path, "-o", tmp_path / "rows.npy")
    np.testing.assert_allclose(
        np.load(tmp_path / "rows.npy"), topical.embed(["小猫小狗", "火车汽车"]), atol=1e-6
    )


@pytest.mark.parametrize("header", ["review,comment", "title,body"])
def test_a_doubtful_field_is_not_guessed(header, tmp_path):
    with pytest.raises(InputError, match="Choose one with --text-field"):
        train(write(tmp_path / "a.csv", f"{header}\n小猫 小狗,火车 汽车\n"))


def test_a_label_is_not_taken_for_a_header(tmp_path):
    with pytest.raises(InputError, match="Choose one with --text-field"):
        train(write(tmp_path / "a.csv", "体育,小猫 小狗\n评论,火车 汽车\n"))


def test_embed_takes_the_encoding_that_train_does(model, topical, tmp_path):
    (path := tmp_path / "a.txt").write_bytes("小猫\n".encode("gb18030"))
    run("embed", model, path, "-o", tmp_path / "rows.npy", "--encoding", "gb18030")
    np.testing.assert_allclose(np.load(tmp_path / "rows.npy")[0], topical["小猫"])


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.csv", "label,review\n1,小猫\n0,\n", "line 3: the text is empty"),
        ("a.jsonl", '{"text": "小猫\\ud83d"}\n', "half of a surrogate pair"),
    ],
)
def test_embed_names_a_bad_text(name, text, problem, model, tmp_path):
    done = run("embed", model, write(tmp_path / name, text), "-o", tmp_path / "a.npy", status=1)
    assert name in done.stderr
    assert problem in done.stderr


def test_a_table_is_not_embedded_as_its_columns_names(topical):
    with pytest.raises(OptionError, match="give one column"):
        topical.embed({"小猫": ["火车", "汽车"]})


@pytest.mark.parametrize(
    "command", ["evaluate m --top 0.8", "distill m a.txt -o b --layers 1 0.25"]
)
def test_a_fraction_is_not_rounded(command):
    assert "must be a whole number, not 0." in run(*command.split(), status=2).stderr


def test_numpys_type_names_a_precision(topical, tmp_path):
    topical.save(tmp_path, dtype=np.float16)
    assert hanvec.load(tmp_path).matrix.dtype == np.float16


def test_the_first_record_names_the_field_for_all(tmp_path):
    records = [{"content": "小猫 小狗"}, {"comment": "火车 汽车"}]
    path = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
    for corpus in (records, path):
        with pytest.raises(InputError, match="2: there is no field 'content'"):
            train(corpus)


def test_a_list_of_words_is_no_corpus():
    lines = [[f"词{i}"] for i in range(200)] + [["小猫", "小狗"]] * 2
    with pytest.raises(InputError, match="looks like a list of words"):
        train(lines, min_count=2)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"vector_size": 10}, "Did you mean 'dim'"),
        ({"model": "word2vec"}, "give --model word"),
        ({"model": "BERT"}, "hanvec pretrain"),
        ({"output": "out.vec"}, "hanvec convert"),
        ({"output": "out.glove"}, "hanvec convert"),
    ],
)
def test_other_programs_habits_are_pointed_home(options, advice):
    with pytest.raises(OptionError, match=advice):
        train([["小猫", "小狗"]], **options)


def test_another_programs_flag_is_translated():
    assert "it is --dim" in run("train", "a.txt", "-o", "m", "--size", "9", status=2).stderr


def test_a_missing_classifier_is_called_that(tmp_path):
    with pytest.raises(InputError, match="is no classifier"):
        hanvec.load_classifier(tmp_path / "typo")
