"""Threads' copies of the most used rows."""

import operator
from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import TOPICS, topical_sentences, train

from hanvec.settings import Settled
from hanvec.training import hot, prediction
from hanvec.training.sampling import LAG
from hanvec.training.schedule import Schedule
from hanvec.training.simd import aligned_rows


def hot_rows(uses, threads=2, tokens=10**7):
    schedule = Schedule.of_windows(Settled(threads=threads, epochs=1), tokens, 6)
    return hot.HotRows(np.array(uses), len(uses), schedule)


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ([1, 0], [0, 2], [1, 2]),
        ([1, 1], [1, 1], [1.5, 1.5]),
        ([1, 0], [3, 1], [3.5, 1]),
        ([2, 0], [-1, 0], [1, 0]),
        ([0, 0], [1, 2], [1, 2]),
    ],
    ids=["at right angles", "equal", "further", "opposed", "alone"],
)
def test_changes_add_up_but_for_part_of_what_they_have_in_common(first, second, merged):
    copies = hot_rows([1e-6, 0.1, 1e-6])
    rows = aligned_rows(3 + copies.spare_rows, 2)
    values = rows["floats"][:, :2]
    values[:3] = 5
    with copies.borrowed(rows, 1, operator.call), copies.borrowed(rows, 0, operator.call):
        for thread, change in enumerate([first, second]):
            copies.redirect(used := np.array([1], np.int32), thread, operator.call)
            values[used] += change
        assert (values[:3] == 5).all()
    np.testing.assert_allclose(values[:3] - 5, [[0, 0], merged, [0, 0]], atol=1e-6)


def test_one_thread_or_a_short_run_copies_nothing():
    assert hot_rows([0.1]).spare_rows
    assert not hot_rows([0.1], threads=1).spare_rows
    assert not hot_rows([0.1], tokens=10**5).spare_rows


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model": "jwe"},
        {"model": "cwe+l"},
        {"model": "glyce"},
        {"composition": "concat", "detect_names": False},
        {"hs": True, "threads": 6},
    ],
    ids=str,
)
def test_topics_are_learned_through_the_copies(options, monkeypatch):
    merged = []

    def call(kernel, *arguments):
        merged.extend(arguments[1] if kernel is hot._give_back else [])
        return kernel(*arguments)

    monkeypatch.setattr(hot, "USES_BY_THREAD", 1)
    monkeypatch.setattr(prediction, "operator", SimpleNamespace(call=call))
    vectors = train(topical_sentences(), **{"threads": 2, "sample": 0, "epochs": 5} | options)
    assert merged
    for first, *others in TOPICS.values():
        assert {word for word, _ in vectors.most_similar(first, topn=5)} == set(others)


@pytest.mark.parametrize(("model", "takes_short_cuts"), [("cwe", True), ("cw2vec", False)])
def test_outputs_take_no_short_cuts_among_many_rows(model, takes_short_cuts, monkeypatch):
    passed_on, highest = [], []

    def call(kernel, *arguments):
        if kernel is prediction.train_plan:
            plan, length = arguments[:2]
            outputs = plan.outputs[: 6 * length].reshape(-1, 6)
            passed_on.append((outputs[LAG:, 2:] == outputs[:-LAG, 1:-1]).mean() == 1)
            highest.append(outputs.max())
        return kernel(*arguments)

    monkeypatch.setattr(hot, "USES_BY_THREAD", 1)
    monkeypatch.setattr(prediction, "operator", SimpleNamespace(call=call))
    options = {"threads": 2, "sample": 0, "epochs": 1, "negative": 5}
    words = ["".join(it) for it in permutations("蘑菇鹦鹉螃蟹", 3)]
    vectors = train([words] * 5, model=model, **options)
    assert set(passed_on) == {takes_short_cuts}
    assert (max(highest) >= len(vectors)) == takes_short_cuts
