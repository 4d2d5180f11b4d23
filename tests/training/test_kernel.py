"""The kernel against its mathematics. test_targets.py runs this file for other CPUs too."""

import os
from itertools import product

import numpy as np
import pytest
from helpers import fence
from hypothesis import example, given
from hypothesis import strategies as st

from hanvec.models import MODELS
from hanvec.models.table import build_table
from hanvec.training.huffman import huffman_paths, no_paths
from hanvec.training.ring import make_ring
from hanvec.training.rows import Weights, part_masks
from hanvec.training.sampling import draw_plan, empty_plan, make_sampler, most_outputs
from hanvec.training.simd import aligned_rows
from hanvec.training.window import Window, train_plan

WORDS = ["智能", "能力", "人", "哈哈哈", "AI", "人工智能", "智力", "力"]
FIXED = [name for name, it in MODELS.items() if "glove" in it.objectives]  # rows, and no more


class Case:
    """Random weights and a drawn plan for some text."""

    def __init__(
        self,
        ids,
        words=WORDS,
        model="cwe+p",
        dim=19,
        window=2,
        negative=5,
        seed=0,
        scale=1.0,
        delay=10,
        hs=False,
        concatenate=False,
    ):
        self.dim, self.window, self.delay, random = dim, window, delay, np.random.default_rng(seed)
        model = MODELS[model]
        if ngrams := model.ngrams:  # few, since finite differences try every value of every row
            model = model.with_ngrams(ngrams._replace(shortest=2, longest=2))
        self.table, keys = build_table(
            model, words, np.zeros(len(words), bool), concatenate=concatenate
        )
        self.words, self.split = len(words), dim // 2 if concatenate else 0
        self.weights = Weights(
            aligned_rows(len(words) + len(keys), dim),
            aligned_rows(2 * len(words), dim),
            part_masks(dim, self.split),
            is_masked=concatenate,
        )
        for matrix in self.matrices():
            matrix[:] = random.normal(0, scale / dim**0.25, matrix.shape)
        counts = 2 ** np.arange(len(words))[::-1]  # for paths of every length
        self.paths = huffman_paths(counts, len(words)) if hs else no_paths(len(words))
        self.outputs = most_outputs(negative, self.paths)
        self.plan = empty_plan(len(ids), self.outputs)
        self.sampler = make_sampler(np.ones(len(words), np.int64), 0)
        rules = self.sampler, window, negative, self.paths, np.uint64(seed)
        self.length = draw_plan(np.array(ids, np.int32), 0, len(ids), 0, *rules, self.plan)

    def targets(self, position):
        step = slice(*self.plan.starts[position : position + 2])
        return self.plan.outputs[step], self.plan.labels[step]

    def columns(self, row):
        if not self.split:
            return slice(None)
        return slice(self.split) if row < self.words else slice(self.split, None)

    def matrices(self):
        return [rows["floats"][:, : self.dim] for rows in self.weights[:2]]

    def copies(self):
        return [matrix.astype(np.float64) for matrix in self.matrices()]

    def entries(self, position):
        word = self.plan.words[position]
        return self.table.entries[self.table.starts[word] : self.table.starts[word + 1]].tolist()

    def compose(self, inputs, position):
        return sum(read * inputs[row] for row, _, read, _ in self.entries(position))

    def neighbours(self, centre):
        return [position for position in range(*self.plan.spans[centre]) if position != centre]

    def train(self, cbow, rates, singles=0, gain=1.0):
        ring = make_ring(self.window, self.dim, self.outputs)
        return train_plan(
            self.plan,
            self.length,
            self.table,
            self.weights,
            ring,
            Window(self.window, self.delay, cbow, singles, gain),
            rates,
        )


def logistic_loss(scores, labels):
    return (np.abs(labels) * np.logaddexp(0, -np.sign(labels) * scores)).sum()


@pytest.mark.parametrize("model", FIXED)
@pytest.mark.parametrize(("negative", "hs"), [(5, False), (11, False), (0, True), (10, True)])
@pytest.mark.parametrize("cbow", [False, True])
def test_one_step_is_the_gradient(cbow, negative, hs, model):
    case, centre, neighbours = (
        Case([0, 3, 1, 5, 0, 4], model=model, negative=negative, hs=hs, window=3, scale=0.7),
        2,
        5,
    )
    case.plan.spans[:] = [(at, at + 1) for at in range(6)]
    case.plan.spans[centre] = 0, 6
    case.table.entries["step"] = case.table.entries["read"] / (neighbours if cbow else 1)
    rows, labels = case.targets(centre)
    assert hs or len(set(rows[1:])) < negative, "the case should have a repeated output"

    def loss(inputs, outputs):
        x = np.array([case.compose(inputs, position) for position in case.neighbours(centre)])
        return logistic_loss((x.mean(axis=0) if cbow else x) @ outputs[rows].T, labels)

    before, rate = case.copies(), 0.5  # large, so that reading an updated row would show
    reported, predictions = case.train(cbow, (rate, rate))
    assert reported == pytest.approx(loss(*before), rel=1e-4)
    assert predictions == (1 if cbow else neighbours)
    for matrix, after in zip(before, case.copies(), strict=True):
        slopes = np.zeros_like(matrix)
        for place, value in np.ndenumerate(matrix.copy()):
            sides = []
            for matrix[place] in (value + 1e-5, value - 1e-5):
                sides.append(loss(*before))
            matrix[place], slopes[place] = value, (sides[0] - sides[1]) / 2e-5
        assert np.abs(slopes).max() > 0.01
        np.testing.assert_allclose((matrix - after) / rate, slopes, atol=5e-5)


def numpy_ring(case, cbow, rates, singles=0, gain=1.0):
    """The kernel's rule, plainly: compose on entering the window, and update on leaving it."""
    (inputs, outputs), vectors, errors, loss = case.copies(), {}, {}, 0.0
    most = 2 * case.window if cbow else case.delay  # neighbours in one step

    def leave(position):
        for row, _, _, step in case.entries(position) if position in errors else ():
            inputs[row, case.columns(row)] += step * errors[position][case.columns(row)]

    for at in range(-case.window, case.length + case.window + 1):
        leave(at - case.window - 1)
        for position in range(at + case.window, at - case.window, -case.delay):
            if 0 <= position < case.length:
                leave(position)
                vectors[position], errors[position] = (
                    case.compose(inputs, position),
                    np.zeros(case.dim),
                )
        around = case.neighbours(at) if 0 <= at < case.length else []
        for neighbours in [around[i : i + most] for i in range(0, len(around), most)]:
            rows, labels = case.targets(at)
            x = np.array([vectors[position] for position in neighbours])
            alone = [(at + i) % len(x) for i in range(min(singles, len(x)))]
            x = np.vstack([gain * x.mean(axis=0), x[alone]]) if cbow else x
            scores, rate = x @ outputs[rows].T, np.interp(at, [0, case.length], rates)
            g = rate * np.abs(labels) * ((labels > 0) - 1 / (1 + np.exp(-scores)))
            g[np.sign(labels) * scores >= 6] = 0
            loss += logistic_loss(scores, labels)
            for i, position in enumerate(neighbours):
                errors[position] += g[0 if cbow else i] @ outputs[rows]
            for i, place in enumerate(alone):
                errors[neighbours[place]] += g[1 + i] @ outputs[rows]
            np.add.at(outputs, rows, g.T @ x)
    return inputs, outputs, loss


def assert_matches_ring(case, cbow, *mixed):
    *expected, loss = numpy_ring(case, cbow, (0.03, 0.01), *mixed)
    assert case.train(cbow, (0.03, 0.01), *mixed)[0] == pytest.approx(loss, rel=1e-4)
    for actual, wanted, rows in zip(case.matrices(), expected, case.weights[:2], strict=True):
        np.testing.assert_allclose(actual, wanted, atol=1e-4)
        assert not rows["floats"][:, case.dim :].any(), "padding must stay zero"


@pytest.mark.parametrize("scale", [1, 3], ids=["ordinary", "saturated"])
@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize(
    "options",
    [{}, {"hs": True, "negative": 0}, {"hs": True, "negative": 10}, {"concatenate": True}],
)
def test_a_sentence_matches_a_numpy_ring(options, cbow, scale):
    ids = [0, 1, 2, 3, 4, 5, 6, 7, 0, 0, 3, 3, 5, 1, 2, 7, 6, 4, 1, 0]
    assert_matches_ring(Case(ids, dim=200, window=5, scale=scale, **options), cbow)


@pytest.mark.parametrize("window", [1, 3, 7])
@pytest.mark.parametrize("options", [{"negative": 11}, {"hs": True, "negative": 0}])
def test_mixed_steps_match_a_numpy_ring(options, window):
    ids = [0, 1, 2, 3, 4, 5, 6, 7, 0, 0, 3, 3, 5, 1, 2, 7, 6, 4, -1, 1, 0]
    assert_matches_ring(Case(ids, window=window, scale=0.5, **options), True, 2, 3.0)


@given(
    words=st.lists(st.text("哈人𠮷a", min_size=1, max_size=4), min_size=1, max_size=5, unique=True),
    text=st.lists(st.integers(-1, 9), max_size=25),
    model=st.sampled_from(FIXED),
    dim=st.sampled_from([1, 3, 15, 16, 17, 31]),
    window=st.sampled_from([1, 2, 3, 4, 8, 40]),
    negative=st.integers(1, 19),
    delay=st.sampled_from([1, 3, 10]),
    cbow=st.booleans(),
    hs=st.booleans(),
    concatenate=st.booleans(),
    seed=st.integers(0, 100),
)
@example(
    words=["哈哈"],
    text=[0] * 12,
    model="cwe",
    dim=7,
    window=40,
    negative=5,
    delay=10,
    cbow=False,
    hs=False,
    concatenate=False,
    seed=0,
)
@example(
    words=["哈"],
    text=[0],
    model="cwe+p",
    dim=1,
    window=1,
    negative=1,
    delay=1,
    cbow=True,
    hs=True,
    concatenate=False,
    seed=0,
)
def test_odd_shapes_match_a_numpy_ring(words, text, cbow, **options):
    ids = [word if word < 0 else word % len(words) for word in text]
    assert_matches_ring(Case(ids, words, scale=0.5, **options), cbow)


@pytest.mark.skipif(os.name == "nt", reason="needs mprotect")
@pytest.mark.parametrize("at_end", [False, True])
def test_the_kernels_stay_inside_their_arrays(at_end):
    for window, (negative, hs), length, cbow in product(
        [1, 3, 4, 15], [(1, 0), (5, 0), (6, 0), (17, 0), (0, 1), (5, 1)], [2, 99], [False, True]
    ):
        ids = np.arange(length, dtype=np.int32) % len(WORDS)
        options = {"window": window, "negative": negative, "hs": hs, "scale": 0.1}
        plain, case = Case(ids, **options), Case(ids, **options)
        plan, table, weights, sampler, paths = (
            fence(part, at_end)
            for part in (case.plan, case.table, case.weights, case.sampler, case.paths)
        )
        rules = sampler, window, negative, paths, np.uint64(0)
        draw_plan(fence(ids, at_end), 0, length, 9, *rules, plan)
        ring = fence(make_ring(window, case.dim, case.outputs), at_end)
        trained = train_plan(
            plan, length, table, weights, ring, Window(window, 10, cbow, 2), (0.02, 0.01)
        )
        assert trained == plain.train(cbow, (0.02, 0.01), 2)
