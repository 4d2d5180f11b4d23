"""A few vectors as points on a plane."""

import numpy as np

from hanvec.arrays import Floats, unit_length


def project(vectors: Floats, *, is_analogy: bool = False) -> tuple[list[list[float]], float]:
    """Return the directions' first two principal components, and their share of the variance.

    For an analogy, the first axis runs from the first vector to the second instead: the principal
    components would mostly tell those two from the answers, and hide their difference.
    """
    rest = unit_length(vectors).astype(np.float64)
    rest -= rest.mean(axis=0)
    variance, columns = np.sum(rest**2), []
    if variance < 1e-12:  # one word, or equal ones
        return [[0.0, 0.0]] * len(vectors), 1.0
    if is_analogy and (length := np.linalg.norm(rest[1] - rest[0])) > 1e-6:
        axis = (rest[1] - rest[0]) / length
        columns.append(rest @ axis)
        rest -= np.outer(columns[0], axis)
    left, lengths, _ = np.linalg.svd(rest, full_matrices=False)
    columns += [-it if it[0] > 0 else it for it in (left * lengths).T]  # SVD's signs are arbitrary
    points = np.column_stack([*columns, np.zeros(len(vectors))][:2])  # dim may be 1
    return points.round(6).tolist(), float(np.sum(points**2) / variance)
