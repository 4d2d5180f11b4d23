"""The default model's blend against its formulas, in dense NumPy."""

import numpy as np
import pytest

from hanvec.models import MODELS
from hanvec.models.hanvec import gated
from hanvec.models.table import as_matrix, build_table
from hanvec.training.contexts import Contexts
from hanvec.training.fitted import Fitted
from hanvec.workflows.recipes.blending import Blending

WORDS, DIM = [a + b for a in "大小火水风雨" for b in "车人山力气雪"] + ["AI", "人", "哈哈哈"], 6


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)


def centred(rows):
    return rows - rows.sum(axis=0) / (len(rows) + 1)


def numpy_blend(reads, inputs, outputs, counts, names, neighbours, evidence):
    words, shares = len(counts), np.diag(counts**0.5 / (counts**0.5).sum())

    def whitening(rows):
        variances, axes = np.linalg.eigh(DIM * rows.T @ shares @ rows)
        return axes @ np.diag((variances + DIM / words) ** -0.3) @ axes.T

    def weights(n, half, boost=1):
        return np.maximum(1.5 * names, boost * n / (n + half))[:, None]

    x, output = centred(reads @ inputs), 0.5 * weights(counts, 50) * unit(centred(outputs))
    drafts, centre = unit(unit(x) + output), (reads @ inputs - x)[0]
    z = centred(unit(neighbours @ drafts)) * (evidence > 0)[:, None]
    ridge = z.T @ shares @ z + 1e-4 / DIM * np.eye(DIM)
    contexts = unit(z @ np.linalg.solve(ridge, z.T @ shares @ drafts))
    pull = np.median(np.linalg.norm(x, axis=1)) * unit((reads[:, words:] > 0).T @ drafts)
    units, even = inputs[words:] + pull, whitening(drafts)
    spelled = reads[:, words:] @ (units - centre)
    cosines = (unit(spelled @ even) * unit(contexts @ even)).sum(axis=1)
    opacity = np.clip((0.35 - cosines) / 0.25, 0, 1) * evidence / (evidence + 10)
    opacity = (opacity * spelled.any(axis=1))[:, None]
    assert 0 < np.count_nonzero(opacity) < words - 2
    of_contexts = 0.3 * weights(evidence, 20, np.clip((25e6 / counts.sum()) ** 0.5, 1, 10))
    mix = unit(unit(x + reads[:, words:] @ pull) + output + of_contexts * contexts)
    vectors = unit((1 - opacity) * mix + opacity * contexts)
    return unit(vectors @ whitening(vectors)), units


@pytest.mark.parametrize("most_common", [100, 4_000_000, 90_000_000])
def test_the_blend_matches_numpy(most_common):
    random, words = np.random.default_rng(0), len(WORDS)
    counts, names = random.integers(1, 200, words), np.arange(words) % 5 == 1
    counts[0] = most_common
    table, keys = build_table(MODELS["hanvec"], WORDS, np.arange(words) == 3)
    table, evidence = gated(table, counts, names), counts // 2 * (np.arange(words) != 7)
    inputs, outputs = (random.normal(1, 1, (n, DIM)) for n in (words + len(keys), words))
    neighbours = random.exponential(1, (words, words)) ** 3 * (evidence > 0)[:, None]
    reads = as_matrix(table, len(inputs)).toarray()
    vectors, units = numpy_blend(reads, inputs, outputs, counts, names, neighbours, evidence)

    def read(drafts):
        return Contexts(np.float32(neighbours @ drafts), evidence)

    fitted = Fitted(table, np.float32(inputs), [], np.float32(outputs))
    found, _ = Blending(fitted, counts, names, read).finish()
    assert found == pytest.approx(vectors, abs=1e-4)
    assert fitted.inputs[words:] == pytest.approx(units, abs=1e-4)
