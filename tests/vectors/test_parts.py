import json

import numpy as np
import pytest
from helpers import from_rows, run, topical_sentences, train


@pytest.mark.parametrize(
    "options",
    [
        {"model": "cwe"},
        {"model": "cwe+lp"},
        {"composition": "concat"},
        {"objective": "glove", "add_outputs": True},
    ],
    ids=str,
)
def test_the_parts_are_the_trained_rows_and_add_up(options):
    vectors = train(topical_sentences(strays=1), detect_names=False, **options)
    own, *others = vectors.parts("火车")
    trained = vectors.contents.learned.own_rows[vectors.index("火车")]
    assert own.vector == pytest.approx(trained, abs=1e-5)
    assert [it.kind for it in others] == ["unit", "unit"] + ["output"] * ("add_outputs" in options)
    for other in ("小猫", "货车"):
        explanation = vectors.explain("火车", other)
        assert explanation.cosine == pytest.approx(vectors.similarity("火车", other), abs=1e-6)
        a, b = explanation.first[1], explanation.second[-1]
        lengths = np.linalg.norm(vectors["火车"]) * np.linalg.norm(vectors[other])
        term = a.weight * b.weight * a.vector @ b.vector / lengths
        assert explanation.terms[1, -1] == pytest.approx(term, abs=1e-6)


def test_plain_vectors_have_one_part_and_zeros_explain_nothing():
    vectors = from_rows("abc", [[1, 0], [3, 4], [0, 0]])
    assert vectors.explain("a", "b").terms.tolist() == [[pytest.approx(0.6)]]
    assert vectors.explain("a", "c").terms.tolist() == [[0]]


def test_the_command(topical, model):
    header, *rows = run("explain", model, "火车", "货车").stdout.splitlines()
    assert header.split() == ["货/b", "车/e", "sum"]
    assert [row.split()[0] for row in rows] == ["火车", "火/b", "车/e", "sum"]
    assert float(rows[-1].split()[-1]) == pytest.approx(
        topical.similarity("火车", "货车"), abs=1e-4
    )
    data = json.loads(run("explain", model, "火车", "货车", "--json").stdout)
    assert data["first"][0] == {"key": "火车", "kind": "word", "weight": 0.5}
    assert data["terms"] == topical.explain("火车", "货车").terms.tolist()
