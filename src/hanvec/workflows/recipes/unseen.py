"""Rows for the characters that a corpus lacks, from what they have in common with the others."""

import numpy as np

from hanvec.arrays import TINY, Floats

PENALTIES = np.logspace(-4, 2, 13)  # in units of the features' mean variance


def guess_rows(features: Floats, rows: Floats, new_features: Floats) -> Floats:
    """Predict rows by ridge regression. Generalised cross-validation chooses the penalty."""
    centre, mean = features.mean(axis=0), rows.mean(axis=0)
    left, sizes, right = np.linalg.svd((features - centre).astype(np.float64), full_matrices=False)
    targets = left.T @ (rows - mean)
    kept = sizes**2 / (sizes**2 + PENALTIES[:, None] * (sizes**2).mean() + TINY)
    errors = np.square(rows - mean).sum() - kept * (2 - kept) @ np.square(targets).sum(axis=1)
    best = np.argmin(errors / np.maximum(len(rows) - 1 - kept.sum(axis=1), TINY) ** 2)
    weights = right.T * (kept[best] / np.maximum(sizes, TINY)) @ targets
    return np.asarray(mean + (new_features - centre) @ weights.astype(np.float32), np.float32)
