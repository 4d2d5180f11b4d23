"""The choice of prototypes, against the rule written plainly."""

import os

import numpy as np
import pytest
from helpers import fence
from hypothesis import given
from hypothesis import strategies as st

from hanvec.models import MODELS
from hanvec.models.table import build_table
from hanvec.settings import Settled
from hanvec.training import clusters
from hanvec.training.huffman import no_paths
from hanvec.training.inputs import Inputs
from hanvec.training.rows import initial_weights
from hanvec.training.sampling import draw_plan, empty_plan, make_sampler

WORDS = ["智能", "能力", "人", "哈哈哈", "AI", "人工智能", "智力", "力"]
DIM, WAITING = 19, 2


class Case:
    def __init__(self, ids, model="cwe+l", window=2, count=3, threshold=0.3, seed=0):
        settings = Settled(
            dim=DIM, window=window, clusters=count, cluster_threshold=threshold, seed=seed
        )
        self.table, keys = build_table(MODELS[model], WORDS, np.zeros(len(WORDS), bool), count)
        inputs = Inputs(self.table, len(keys), {})
        self.weights = initial_weights(inputs, 0, settings, DIM)
        self.rows = self.weights.inputs
        made = clusters.make_clusters(inputs, settings, growing=model == "cwe+n")
        self.clusters, self.plan = made._replace(waiting=WAITING), empty_plan(len(ids), 6)
        sampler, paths = make_sampler(np.ones(len(WORDS), np.int64), 0), no_paths(len(WORDS))
        rules = sampler, window, 5, paths, np.uint64(0)
        length = draw_plan(np.array(ids, np.int32), 0, len(ids), 0, *rules, self.plan)
        self.choices = clusters.empty_choices(self.table, self.plan.words[:length])
        self.context = clusters.make_context(window, DIM)

    def choose(self):
        clusters.choose_prototypes(
            self.plan, self.clusters, self.weights, self.context, self.choices
        )
        return self.choices.entries["row"].tolist()


def plain_choices(case, ids, after):
    """`after` supplies only the shaken copy with which a growing unit opens a prototype."""
    (starts, entries), rule = case.table, case.clusters
    rows, count = case.rows["floats"].astype(np.float64), rule.uses.shape[1]
    uses, row_uses, chosen = np.zeros((len(entries), count), int), np.zeros(len(rows), int), []

    def usual(word):
        places = range(starts[word], starts[word + 1])
        return sum(entries["read"][i] * rows[entries["row"][i] + uses[i].argmax()] for i in places)

    def pick(first, v):
        opened = max(np.count_nonzero(row_uses[first : first + count]), 1)
        c = rows[first : first + (opened if rule.growing else count)]
        cosines = c @ v / np.linalg.norm(c, axis=1) / np.linalg.norm(v)
        if rule.growing and cosines.max() < rule.threshold:
            if row_uses[first + opened - 1] > WAITING and opened < count:
                rows[first + opened] = after[first + opened]
                ratios = rows[first + opened, :DIM] / c[cosines.argmax(), :DIM]
                assert np.abs(ratios - 1) == pytest.approx(clusters.SHAKE, rel=1e-4)
                return opened
            if row_uses[first + opened - 1] < WAITING:
                return opened - 1
        return cosines.argmax()

    for sentence in np.split(np.array(ids, int), np.flatnonzero(np.array(ids) < 0)):
        words, entered = sentence[sentence >= 0], []
        for at, word in enumerate(words):
            entered += map(usual, words[len(entered) : at + rule.window + 1])
            v = sum(entered[max(at - rule.window, 0) :])
            chosen.append(word)
            for i in range(starts[word] + 1, starts[word + 1]):
                first = entries["row"][i]
                r = pick(first, v) if len(words) > 1 else uses[i].argmax()
                uses[i, r] += len(words) > 1
                row_uses[first + r] += len(words) > 1
                chosen.append(first + r)
    return chosen, uses


@given(
    ids=st.lists(st.integers(-1, len(WORDS) - 1), max_size=clusters.FIRST_CHECK - 1),
    model=st.sampled_from(["cwe+l", "cwe+lp", "cwe+n"]),
    window=st.sampled_from([1, 2, 4, 40]),
    count=st.integers(1, 4),
    seed=st.integers(0, 100),
)
def test_choices_match_the_plain_rule(ids, **options):
    assert_plain(ids, **options)


@pytest.mark.parametrize("seed", range(4))
def test_a_growing_unit_opens_waits_and_stops_at_its_cap(seed):
    ids = np.random.default_rng(seed).integers(len(WORDS), size=50).tolist()
    assert assert_plain(ids, model="cwe+n", threshold=0.4, seed=seed)[:, 2].any()


def assert_plain(ids, **options):
    case, untouched = Case(ids, **options), Case(ids, **options)
    chosen = case.choose()
    expected, uses = plain_choices(untouched, ids, case.rows["floats"])
    assert chosen == expected
    assert (case.clusters.uses == uses).all()
    most_chosen = case.clusters.most_chosen.entries["row"] - case.table.entries["row"]
    assert (most_chosen == uses.argmax(axis=1)).all()
    return uses


def test_starved_prototypes_restart_as_copies_of_the_busiest():
    case = Case([2, 4] * (clusters.FIRST_CHECK // 2))
    first, rows = case.table.entries["row"][case.table.starts[2] + 1], case.rows["floats"][:, :DIM]
    rows[first] = 100 * (rows[2] + rows[4])
    before = rows.copy()
    case.choose()
    assert (rows == before).all(), "it is too soon to tell"
    case.choose()
    assert case.clusters.row_uses[first : first + 3].tolist() == [clusters.FIRST_CHECK, 0, 0]
    ratios = rows[first + 1 : first + 3] / before[first]
    assert np.abs(ratios - 1) == pytest.approx(clusters.SHAKE, rel=1e-4)
    assert (ratios[0] != ratios[1]).any()


@pytest.mark.skipif(os.name == "nt", reason="needs mprotect")
@pytest.mark.parametrize("at_end", [False, True])
@pytest.mark.parametrize("model", ["cwe+lp", "cwe+n"])
@pytest.mark.parametrize("window", [1, 4, 400])
def test_the_kernel_stays_inside_its_arrays(window, model, at_end):
    ids = np.arange(600) % len(WORDS)
    plain, case = Case(ids, model, window), Case(ids, model, window)
    vars(case).update({name: fence(value, at_end) for name, value in vars(case).items()})
    assert case.choose() == plain.choose()
