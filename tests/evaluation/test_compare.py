import csv
import json
import shutil

import numpy as np
import pytest
from helpers import run, write

import hanvec
from hanvec.errors import InputError, OptionError

HOSTILE = "=1+1 [a](b) `c`"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Vectors that are true, a little off, much worse and half missing; pairs and questions."""
    folder, random = tmp_path_factory.mktemp("compared"), np.random.default_rng(0)
    bases = random.normal(size=(100, 8))
    true = np.stack([bases, bases + 1], axis=1).reshape(-1, 8)
    for name, noise, words in [
        ("true", 0, 200),
        ("close", 0.01, 200),
        ("off", 0.5, 200),
        ("half", 0, 100),
    ]:
        matrix = (true + random.normal(0, noise, true.shape))[:words]
        lines = (f"词{i} {' '.join(map(str, row))}\n" for i, row in enumerate(matrix))
        write(folder / name, "".join(lines))
    units = true / np.linalg.norm(true, axis=1, keepdims=True)
    pairs = (
        f"词{a} 词{b} {units[a] @ units[b] + random.normal(0, 0.3)}\n"
        for a, b in random.integers(200, size=(240, 2))
    )
    write(folder / "pairs", "".join(pairs))
    questions = (
        f"词{a} 词{a + 1} 词{c} 词{c + 1}\n" for a, c in 2 * random.integers(100, size=(300, 2))
    )
    write(folder / "questions", "".join(questions))
    return folder


def scores(folder, *names, benchmark="pairs"):
    found = hanvec.compare({name: folder / name for name in names}, folder / benchmark)
    return {(each.model, each.measure): each for each in found}


def test_differences_are_paired(folder):
    found = scores(folder, "true", "close", "off")
    true, close, off = (found[name, "all pairs"] for name in ("true", "close", "off"))
    alone = hanvec.evaluate(folder / "true", folder / "pairs")
    assert (true.score, true.interval, true.difference) == (alone.spearman, alone.interval, None)
    assert off.difference == pytest.approx(off.score - true.score)
    assert (close.verdict, off.verdict) == ("unclear", "worse")
    assert np.ptp(close.difference_interval) < np.ptp(close.interval) / 10
    assert scores(folder, "off", "true")["true", "all pairs"].verdict == "better"


def test_models_are_compared_on_the_items_that_all_cover(folder):
    pairs = scores(folder, "true", "half")
    shared, every = pairs["half", "shared pairs"], pairs["half", "all pairs"]
    assert (shared.difference, every.verdict, every.items) == (0, "worse", 240)
    assert shared.items == shared.covered < pairs["true", "shared pairs"].covered
    questions = scores(folder, "true", "half", "off", benchmark="questions")
    assert {each.items for each in questions.values()} == {questions["half", "3CosAdd"].covered}
    assert questions["off", "3CosMul"].verdict == "worse"


def test_many_questions_about_one_pair_decide_nothing(folder, tmp_path):
    few = write(
        tmp_path / "few", "".join(f"词{a} 词{a + 1} 词150 词151\n" for a in range(0, 80, 2))
    )
    assert {each.verdict for each in scores(folder, "true", "off", benchmark=few).values()} == {
        None,
        "unclear",
    }


def test_vectors_in_memory_get_distinct_names(folder):
    vectors = hanvec.load(folder / "true")
    found = hanvec.compare([vectors, vectors], [folder / "pairs"])
    assert [each.model for each in found[:2]] == ["word", "word (2)"]


def test_mistakes_are_found_before_any_model_is_read(folder):
    with pytest.raises(OptionError, match="two models or more"):
        hanvec.compare(folder / "true", folder / "pairs")
    with pytest.raises(InputError, match="absent: there is no such file"):
        hanvec.compare([folder / "pairs", folder / "absent"], folder / "pairs")
    with pytest.raises(InputError, match=r"no such file or benchmark.* wordsim-240"):
        hanvec.compare([folder / "pairs", folder / "true"], "wordsim240")


def test_every_form_of_the_table_keeps_names_as_text(folder):
    shutil.copy(folder / "off", folder / HOSTILE)

    def output(*options):
        return run(
            "compare", "true", HOSTILE, "-b", "pairs", "questions", *options, cwd=folder
        ).stdout

    data = json.loads(output("--json"))
    assert [each["measure"] for each in data[::2]] == [
        "all pairs",
        "shared pairs",
        "3CosAdd",
        "3CosMul",
    ]
    gain = data[1]["difference"]
    rows = list(csv.DictReader(output("--format", "csv").splitlines()))
    assert (rows[1]["model"], float(rows[1]["difference"])) == (f"'{HOSTILE}", gain)
    assert float(rows[1]["difference_interval_high"]) == data[1]["difference_interval"][1]
    assert r"| =1+1 \[a\](b) \`c\` |" in output("--format", "markdown").splitlines()[3]
    line = output().splitlines()[2]
    assert HOSTILE in line
    assert f" {100 * gain:+.1f} " in line
