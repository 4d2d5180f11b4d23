"""How the hanvec model makes its vectors from the rows that it has trained.

x        = unit(the weighted mean of a word's own row and its units' - centre)
draft    = unit(x + weight * unit(output row - its centre))
contexts = unit(the word's draft, as its neighbours' drafts predict it)

Each unit's row then moves toward the drafts of the words that have it, and x is made anew.

mix      = unit(x + weight * unit(output row - its centre) + weight * contexts)
vector   = unit(((1 - opacity) * mix + opacity * contexts) @ whitening)
"""

from collections.abc import Callable

import numpy as np

from hanvec.arrays import TINY, Counts, Flags, Floats, in_blocks, measure, unit_length
from hanvec.models.table import RowTable, as_matrix
from hanvec.training.fitted import Fitted
from hanvec.vectors.blend import Blend

# Each weight's most, and the count that earns half of it.
OUTPUT_WEIGHT, OUTPUT_HALF_AT = 0.5, 50
CONTEXT_WEIGHT, CONTEXT_HALF_AT = 0.3, 20
NAME_FACTOR = 1.5  # on both weights, at any count: a name's spelling says little
OPACITY_HALF_AT = 10
OPAQUE, CLEAR = 0.1, 0.35  # cosines between a word's contexts and its units
UNIT_PULL = 1.0  # how far a unit's row moves, in lengths of a typical word
WHITENING = 0.3  # each principal axis is divided by its variance to this power; 0.5 is in full
RIDGE = 1e-4


class _Sums:
    """The words' vectors, and the weights that `Blend` keeps of their parts."""

    def __init__(self, table: RowTable, inputs: Floats, centre: Floats) -> None:
        self.matrix: Floats = as_matrix(table, len(inputs)) @ inputs
        self.matrix -= centre
        gates = table.entries["read"][table.starts[:-1]]
        self.weights = np.column_stack([gates, 1 - gates, 0 * gates])
        self.normalise()

    def scale(self, factors: np.ndarray) -> None:
        self.matrix *= factors[:, None]
        self.weights *= factors[:, None]

    def normalise(self) -> None:
        self.scale(1 / np.maximum(measure(self.matrix), TINY))

    def add(self, rows: Floats, centre: Floats | float, shares: np.ndarray, part: int) -> None:
        """Add the directions of some rows."""
        for place, block in in_blocks(rows):
            centred = block - centre
            lengths = measure(centred)
            weights = np.divide(shares[place], lengths, out=0 * lengths, where=lengths > 0)
            self.matrix[place] += weights[:, None] * centred
            self.weights[place, part] += weights


def blended(
    fitted: Fitted, counts: Counts, names: Flags, sum_contexts: Callable[[Floats], Floats]
) -> tuple[Floats, Blend]:
    """Return every word's vector, at length 1, and how it was made. The units' rows are moved."""
    table, inputs, outputs = fitted.table, fitted.inputs, fitted.outputs
    words, reads = len(counts), as_matrix(table, len(inputs))
    centres = np.zeros((2, inputs.shape[1]), np.float32)
    # As if there were a row of zeros too, so that a lone word keeps a vector.
    centres[0] = reads.sum(axis=0) @ inputs / (words + 1)
    if outputs is not None:
        centres[1] = outputs.sum(axis=0, dtype=np.float64) / (words + 1)

    def with_outputs() -> _Sums:
        sums = _Sums(table, inputs, centres[0])
        if outputs is not None:
            shares = OUTPUT_WEIGHT * np.where(names, NAME_FACTOR, _earned(counts, OUTPUT_HALF_AT))
            sums.add(outputs, centres[1], shares, part=2)
        return sums

    sums = with_outputs()
    length = np.median(1 / sums.weights[:, :2].sum(axis=1))
    sums.normalise()
    contexts = _predict(sums.matrix, sum_contexts(sums.matrix), counts)
    evidence, units = counts * contexts.any(axis=1), reads[:, words:]
    inputs[words:] += UNIT_PULL * length * unit_length(units.T.sign() @ sums.matrix)
    whitening = _whitening(sums.matrix, counts)
    del sums

    opacity = _earned(evidence, OPACITY_HALF_AT) * (units.sum(axis=1) > 0)
    for place, block in in_blocks(contexts):
        spelled = units[place] @ inputs[words:] - np.outer(units[place].sum(axis=1), centres[0])
        cosines = np.vecdot(unit_length(block @ whitening), unit_length(spelled @ whitening))
        opacity[place] *= np.interp(cosines, [OPAQUE, CLEAR], [1, 0])

    sums = with_outputs()
    shares = CONTEXT_WEIGHT * np.where(names, NAME_FACTOR, _earned(counts, CONTEXT_HALF_AT))
    sums.add(contexts, 0, shares, part=0)
    sums.normalise()
    sums.scale(1 - opacity)
    sums.add(contexts, 0, opacity, part=0)
    sums.normalise()
    whitening = _whitening(sums.matrix, counts)
    for _, block in in_blocks(sums.matrix):
        block[:] = block @ whitening
    sums.normalise()
    return sums.matrix, Blend(centres, whitening, sums.weights, names)


def _earned(counts: Counts, half_at: int) -> Floats:
    return np.asarray(counts / (counts + half_at), np.float32)


def _predict(drafts: Floats, contexts: Floats, counts: Counts) -> Floats:
    """Turn sums of neighbours, in place, into directions among the drafts (Khodak et al. 2018)."""
    exist = contexts.any(axis=1, keepdims=True)
    contexts /= np.maximum(measure(contexts), TINY)[:, None]
    np.subtract(contexts, contexts.sum(axis=0) / (len(contexts) + 1), out=contexts, where=exist)
    moments = _moments(contexts, contexts, counts) + RIDGE * np.eye(contexts.shape[1]) / len(
        drafts.T
    )
    mapping = np.linalg.solve(moments, _moments(contexts, drafts, counts)).astype(np.float32)
    for _, block in in_blocks(contexts):
        block[:] = unit_length(block @ mapping)
    return contexts


def _whitening(matrix: Floats, counts: Counts) -> Floats:
    """Even out the variances of rows of length 1. Few rows say little, and change little."""
    words, dim = matrix.shape
    variances, axes = np.linalg.eigh(_moments(matrix, matrix, counts) * dim)
    return np.asarray(axes * (variances + dim / words) ** -WHITENING @ axes.T, np.float32)


def _moments(left: Floats, right: Floats, counts: Counts) -> np.ndarray:
    """Average the words' outer products. Unweighted, the many rare words would decide alone."""
    shares = np.asarray(np.sqrt(counts) / np.sqrt(counts).sum(), np.float32)
    total = np.zeros((left.shape[1], right.shape[1]))
    for place, block in in_blocks(left):
        total += (block.T * shares[place]) @ right[place]
    return total
