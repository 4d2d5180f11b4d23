"""Concatenation, pre-trained characters, and the table of what works together."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import TOPICS, topical_sentences, train, write

from hanvec.errors import InputError, OptionError
from hanvec.models import MODELS

COLUMNS = {
    "Skip-gram": {"objective": "skipgram"},
    "CBOW": {"objective": "cbow"},
    "Mixed": {"objective": "mixed"},
    "`--hs`": {"hs": True},
    "GloVe": {"objective": "glove"},
    "`--composition concat`": {"composition": "concat"},
    "`--pretrained-characters`": {"pretrained_characters": "corpus"},
    "`--clusters`": {"clusters": 2},
    "`--cluster-threshold`": {"cluster_threshold": 0.2},
}


def test_the_docs_table_is_what_works():
    page = (Path(__file__).parents[2] / "docs/models.md").read_text(encoding="utf-8")
    table = re.search(r"## What works together\n\n(.*?)\n\n", page, re.DOTALL)[1]
    header, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
    assert [row[0].strip("`") for row in rows] == list(MODELS)
    for model, *cells in rows:
        for column, cell in zip(header[1:], cells, strict=True):
            options = COLUMNS[column] | {"model": model.strip("`")}
            if cell == "yes":
                assert np.isfinite(train(topical_sentences(30), **options).matrix).all()
            else:
                with pytest.raises(OptionError, match="cannot"):
                    train(topical_sentences(30), **options)


@pytest.mark.parametrize("objective", ["skipgram", "cbow"])
def test_concatenation_gives_each_part_its_half(objective):
    options = {"composition": "concat", "whole_words": ["火车"], "detect_names": False}
    vectors = train(topical_sentences(), model="cwe", dim=7, objective=objective, **options)
    own = vectors.contents.learned.own_rows[vectors.index("汽车"), :3]
    mean = np.mean([vectors.prototypes(each)[0].vector[3:] for each in "汽车"], axis=0)
    assert vectors["汽车"] == pytest.approx(np.append(own, mean), abs=1e-6)
    assert vectors["车汽"] == pytest.approx(np.append([0, 0, 0], mean), abs=1e-6)
    assert (vectors["火车"] != 0).tolist() == [True] * 3 + [False] * 4


@pytest.mark.parametrize(("model", "rows"), [("cwe+p", 1), ("cwe+l", 3)])
@pytest.mark.parametrize(("composition", "dim"), [("add", 8), ("concat", 16)])
def test_characters_start_from_a_file_at_length_one(
    tmp_path, capsys, composition, dim, model, rows
):
    zeros = " 0" * 6
    path = write(tmp_path / "c.vec", f"</s> 1 1{zeros}\n貓 30 40{zeros}\n狗 0 0{zeros}\n")
    options = {"model": model, "composition": composition, "dim": dim, "fold_traditional": True}
    vectors = train(
        topical_sentences(), pretrained_characters=path, lr=1e-9, quiet=False, **options
    )
    for each in vectors.prototypes("猫"):
        assert each.vector[-8:][:2] == pytest.approx([0.6, 0.8], abs=0.25)
    assert np.abs(vectors.prototypes("狗")[0].vector).max() < 0.2
    assert f"{rows} of the" in capsys.readouterr().err
    assert vectors.info()["training"]["pretrained_characters"] == "file"


def test_characters_are_pre_trained_on_the_corpus_in_one_pass(capsys):
    sentences = [[*words, "AI"] for words in topical_sentences()]
    options = {"model": "cwe", "sample": 0, "detect_names": False, "quiet": False}
    started = train(iter(sentences), pretrained_characters="corpus", **options)
    assert f"Pre-training characters, on {1500 * 17:,} tokens" in capsys.readouterr().err
    assert started.info()["losses"][0] < train(sentences, **options).info()["losses"][0]
    assert started.prototypes("船")[0].nearest[0][0] in TOPICS["vehicles"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("猫 1 2 3\n", "have 3 values, where the characters need 2. Give --dim 3"),
     ("小猫 1 2\n", "none of its words is a single Han character")],
)  # fmt: skip
def test_unfit_characters_are_refused_before_the_corpus_is_read(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        train([None], dim=2, pretrained_characters=write(tmp_path / "c.vec", content))
