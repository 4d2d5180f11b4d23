"""How the hanvec model makes its vectors from the rows that it has trained.

x      = the weighted mean of a word's own row and its units'
vector = unit((unit(x - centre) + weight * unit(output row - its centre)) @ whitening)
"""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import TINY, Counts, Flags, Floats, in_blocks, measure
from hanvec.models.table import RowTable, compose_words

OUTPUT_WEIGHT, OUTPUT_HALF_AT = 0.5, 50  # at most; and the count that earns half of it
WHITENING = 0.3  # each principal axis is divided by its variance to this power; 0.5 is in full


class Blend(NamedTuple):
    """The map from trained rows to the vectors' space, and each word's sum of mapped rows."""

    centres: Floats  # of the input rows, and of the output rows
    whitening: Floats
    weights: Floats  # for each word: of its own row, its units' mean and its output row
    names: Flags

    def inputs(self, rows: Floats) -> Floats:
        """Map some own or units' rows."""
        return np.asarray((rows - self.centres[0]) @ self.whitening)

    def outputs(self, rows: Floats) -> Floats:
        """Map some output rows."""
        return np.asarray((rows - self.centres[1]) @ self.whitening)


def blended(
    table: RowTable, inputs: Floats, outputs: Floats | None, counts: Counts, names: Flags
) -> tuple[Floats, Blend]:
    """Return every word's vector, at length 1, and how it was made."""
    weights = np.zeros((len(counts), 3), np.float32)
    centres = np.zeros((2, inputs.shape[1]), np.float32)
    weights[:, 0] = table.entries["read"][table.starts[:-1]]
    weights[:, 1] = 1 - weights[:, 0]
    matrix = compose_words(table, inputs)

    def normalise() -> None:
        lengths = np.maximum(measure(matrix), TINY)[:, None]
        matrix[:] /= lengths
        weights[:] /= lengths

    centres[0] = _centre(matrix)
    matrix -= centres[0]
    normalise()
    if outputs is not None:
        centres[1] = _centre(outputs)
        shares = OUTPUT_WEIGHT * np.where(names, 1, counts / (counts + OUTPUT_HALF_AT))
        for place, block in in_blocks(outputs):
            centred = block - centres[1]
            weights[place, 2] = shares[place] / np.maximum(measure(centred), TINY)
            matrix[place] += weights[place, 2:] * centred
        normalise()
    whitening = _whitening(matrix)
    for _, block in in_blocks(matrix):
        block[:] = block @ whitening
    normalise()
    return matrix, Blend(centres, whitening, weights, names)


def _centre(rows: Floats) -> Floats:
    """Return the mean, as if there were a row of zeros too, so that a lone word keeps a vector."""
    return np.asarray(rows.sum(axis=0, dtype=np.float64) / (len(rows) + 1), np.float32)


def _whitening(matrix: Floats) -> Floats:
    """Even out the variances of rows of length 1. Few rows say little, and change little."""
    words, dim = matrix.shape
    variances, axes = np.linalg.eigh((matrix.T @ matrix).astype(np.float64) * dim / words)
    return np.asarray(axes * (variances + dim / words) ** -WHITENING @ axes.T, np.float32)
