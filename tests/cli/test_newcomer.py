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
