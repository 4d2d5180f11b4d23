"""Logistic regression: on a bag of words, or as a probe on the mean of their vectors."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from hanvec.arrays import Floats
from hanvec.storage.tensors import Arrays
from hanvec.tasks.features import Features
from hanvec.tasks.labelled import Labelled

# scikit-learn's C, from the strongest penalty to the weakest.
ONE_HOT_FREEDOMS, PROBE_FREEDOMS = (0.1, 0.3, 1, 3, 10, 30), (1e-3, 3e-3, 0.01, 0.03, 0.1, 1)


@dataclass(frozen=True)
class Linear:
    """A classifier of texts. With no vocabulary, it is a probe."""

    vocabulary: dict[str, int]
    weights: Floats
    biases: Floats

    @classmethod
    def trained(cls, features: Features, data: Labelled, *, one_hot: bool) -> Self:
        """Learn the training texts, with the penalty that is most accurate on validation."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        words = features.vocabulary(data.training) if one_hot else []
        vocabulary = {word: number for number, word in enumerate(words)}
        rows = _rows(vocabulary, features, data.training)
        held_out = _rows(vocabulary, features, data.validation)
        scaler = StandardScaler(with_mean=not one_hot, with_std=not one_hot)
        rows, centre, scale = scaler.fit_transform(rows), scaler.mean_, scaler.scale_
        regression, candidates = LogisticRegression(max_iter=200, warm_start=True), []
        for freedom in ONE_HOT_FREEDOMS if one_hot else PROBE_FREEDOMS:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                regression.set_params(C=freedom).fit(rows, data.labels[data.training])
            weights, biases = regression.coef_.T, regression.intercept_
            if not one_hot:
                weights = weights / scale[:, None]
                biases = biases - centre @ weights
            if len(data.classes) == 2:  # scikit-learn keeps only the second class's scores
                weights, biases = np.pad(weights, [(0, 0), (1, 0)]), np.pad(biases, (1, 0))
            candidates.append(cls(vocabulary, weights.astype("f4", order="C"), biases.astype("f4")))
        answers = data.labels[data.validation]
        return max(
            candidates, key=lambda it: np.sum(it._scores(held_out).argmax(axis=1) == answers)
        )

    def _scores(self, rows: Any) -> Floats:
        return np.asarray(rows @ self.weights + self.biases)

    def probabilities(self, features: Features, texts: Sequence[int]) -> Floats:
        """Return each text's chance of each class."""
        return np.asarray(softmax(self._scores(_rows(self.vocabulary, features, texts)), axis=1))

    def stored(self) -> tuple[dict[str, Any], list[str], Arrays]:
        """Return the shape, the vocabulary and the weights."""
        return {}, list(self.vocabulary), {"weights": self.weights, "biases": self.biases}

    @classmethod
    def restored(cls, words: list[str], arrays: Arrays) -> Self:
        """Undo `stored`."""
        vocabulary = {word: number for number, word in enumerate(words)}
        return cls(vocabulary, np.array(arrays["weights"]), np.array(arrays["biases"]))


def _rows(vocabulary: dict[str, int], features: Features, texts: Sequence[int]) -> Any:
    if not vocabulary:
        return np.array([_mean(features.table[features.rows[it]]) for it in texts])
    columns = features.numbered(vocabulary, -1)
    bags = [np.setdiff1d(columns[features.ids[it]], -1) for it in texts]
    used, starts = np.concatenate(bags), np.cumsum([0, *map(len, bags)])
    parts = np.ones(len(used), np.float32), used.astype(np.int32), starts.astype(np.int32)
    return csr_array(parts, (len(bags), len(vocabulary)))


def _mean(vectors: Floats) -> Floats:
    """Average the layers, and the words that have a vector."""
    known = np.count_nonzero(vectors.any(axis=(1, 2)))
    return np.asarray(vectors.mean(axis=1).sum(axis=0) / max(int(known), 1))
