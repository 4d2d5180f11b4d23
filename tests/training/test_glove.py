"""GloVe's counts and steps, against plain Python and NumPy."""

import os
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from helpers import fence
from hypothesis import given
from hypothesis import strategies as st

from hanvec.corpus import BREAK, Corpus, Vocabulary
from hanvec.models import MODELS
from hanvec.models.table import build_table
from hanvec.reporting import Reporter
from hanvec.settings import Settled
from hanvec.training.cooccurrence import CELL, count_cells
from hanvec.training.glove import PIECE, start, train_cells
from hanvec.training.inputs import Inputs

WORDS = ["智能", "能力", "人", "哈哈哈", "AI", "人工智能", "智力", "力"]


def counting(ids, words, **options):
    vocabulary = Vocabulary([""] * words, *np.zeros((3, words), np.int64))
    corpus = Corpus(vocabulary, np.asarray(ids, np.int32), [], len(ids), 0)
    return count_cells(corpus, Settled(objective="glove", **options), Reporter(quiet=True))


def cells_of(*arguments, **options):
    with counting(*arguments, **options) as cells:
        return cells.copy()


@given(st.lists(st.integers(-1, 6), max_size=60), st.sampled_from([1, 2, 5, 40]))
def test_a_pair_at_distance_k_counts_one_over_k(ids, window):
    ids, expected = [0, 1, *ids], Counter()
    for place, first in enumerate(ids):
        for k, second in enumerate(ids[place + 1 : place + 1 + window], 1):
            if BREAK in (first, second):
                break
            expected[first, second] += 1 / k
            expected[second, first] += 1 / k
    cells = cells_of(ids, 7, window=window).tolist()
    assert len(cells) == len(expected)
    assert {(i, j): count for i, j, count in cells} == pytest.approx(expected, rel=1e-5)


def test_counting_keeps_to_its_memory_and_the_result_is_the_same():
    ids = np.random.default_rng(0).zipf(1.1, 400_000) % 60_001 - 1
    ids, roomy = ids.astype(np.int32), cells_of(ids, 60_000, threads=1)
    assert roomy.nbytes > 20e6
    for memory, threads in [(4, 1), (40, 3)]:  # the first merges in two rounds
        count = counting(ids, 60_000, memory=memory, threads=threads)
        tracemalloc.start()
        with count as cells:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            assert peak < memory * 1e6
            assert cells.tobytes() == roomy.tobytes()


class Case:
    def __init__(self, model, cells=40, dim=19, composition="add", scale=0.5):
        random, self.dim = np.random.default_rng(0), dim
        self.split = dim // 2 if composition == "concat" else 0
        whole = np.zeros(len(WORDS), bool)
        self.table, keys = build_table(MODELS[model], WORDS, whole, concatenate=bool(self.split))
        settings = Settled(dim=dim, composition=composition)
        self.weights, self.adagrad = start(Inputs(self.table, len(keys), {}), settings)
        for rows in self.weights[:2]:
            rows["floats"] *= scale * dim
        self.cells = np.zeros(cells, CELL)
        self.cells["word"], self.cells["context"] = random.integers(len(WORDS), size=(2, cells))
        self.cells["count"] = random.exponential(8, cells)
        self.pieces = random.permutation(np.arange(0, cells, PIECE))

    def state(self):
        tables = *self.weights[:2], *self.adagrad[1:]
        arrays = [rows["floats"][:, : self.dim] for rows in tables]
        arrays += [self.adagrad.biases["value"], self.adagrad.biases["squares"]]
        return [array.astype(np.float64) for array in arrays]

    def entries(self, word):
        return self.table.entries[self.table.starts[word] : self.table.starts[word + 1]].tolist()

    def miss(self, inputs, outputs, biases, i, j, count):
        x = sum(read * inputs[row] for row, _, read, _ in self.entries(i))
        return x, x @ outputs[j] + biases[i, 0] + biases[j, 1] - np.log(count)

    def train(self, rate):
        state = self.table, self.weights, self.adagrad
        return train_cells(self.cells, self.pieces, *state, rate, 10.0)


def numpy_glove(case, rate):
    inputs, outputs, input_squares, output_squares, biases, bias_squares = state = case.state()
    loss = 0

    def descend(values, squares, gradient):
        step = rate * np.clip(gradient, -100, 100)
        values -= step / np.sqrt(squares)
        squares += step**2

    for i, j, count in np.concatenate([case.cells[at : at + PIECE] for at in case.pieces]).tolist():
        x, miss = case.miss(inputs, outputs, biases, i, j, count)
        slope = min(1, (count / 10) ** 0.75) * miss
        loss += slope * miss / 2
        for row, _, read, _ in case.entries(i):
            part = slice(case.split or None) if row < len(WORDS) else slice(case.split, None)
            descend(inputs[row, part], input_squares[row, part], slope * read * outputs[j, part])
        descend(outputs[j], output_squares[j], slope * x)
        for bias in (i, 0), (j, 1):
            biases[bias] -= slope / np.sqrt(bias_squares[bias])
            bias_squares[bias] += slope**2
    return state, loss


@pytest.mark.parametrize(
    "options",
    [
        {"model": "word"},
        {"model": "cwe"},
        {"model": "cwe+p", "cells": 3},
        {"model": "cwe+p", "composition": "concat"},
        {"model": "cwe", "scale": 30, "cells": 5},  # gradients are clipped
    ],
    ids=str,
)
def test_steps_match_numpy(options):
    case = Case(**options)
    expected, loss = numpy_glove(case, 0.05)
    reported, _, count = case.train(0.05)
    assert (reported, count) == (pytest.approx(loss, rel=1e-4), len(case.cells))
    for actual, wanted in zip(case.state(), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, rtol=1e-3, atol=1e-4)
    assert not case.weights.inputs["floats"][:, case.dim :].any(), "padding must stay zero"


def test_the_first_step_is_the_gradient():
    case = Case("cwe+p", cells=1)
    case.cells[0] = cell = WORDS.index("人工智能"), 2, 30.0
    before = case.state()
    case.train(0.5)
    for matrix, after in zip(before[:2], case.state(), strict=False):
        slopes = np.zeros_like(matrix)
        for place, value in np.ndenumerate(matrix.copy()):
            sides = []
            for matrix[place] in (value + 1e-5, value - 1e-5):
                sides.append(case.miss(*before[:2], before[4], *cell)[1] ** 2 / 2)
            matrix[place], slopes[place] = value, (sides[0] - sides[1]) / 2e-5
        assert np.abs(slopes).max() > 0.01
        np.testing.assert_allclose((matrix - after) / 0.5, slopes, atol=1e-5)


@pytest.mark.skipif(os.name == "nt", reason="needs mprotect")
@pytest.mark.parametrize("at_end", [False, True])
@pytest.mark.parametrize("cells", [1, PIECE, 3 * PIECE + 1])
def test_the_kernel_stays_inside_its_arrays(cells, at_end):
    plain, case = Case("cwe+p", cells), Case("cwe+p", cells)
    vars(case).update({name: fence(value, at_end) for name, value in vars(case).items()})
    assert case.train(0.05) == plain.train(0.05)
