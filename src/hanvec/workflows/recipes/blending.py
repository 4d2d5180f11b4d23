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
from hanvec.models.table import as_matrix
from hanvec.training.contexts import Contexts
from hanvec.training.fitted import Fitted
from hanvec.vectors.blend import Blend

# Each weight for a common word, and the count that earns half of it.
OUTPUT_WEIGHT, OUTPUT_HALF_AT = 0.5, 50
CONTEXT_WEIGHT, CONTEXT_HALF_AT = 0.3, 20
NAME_SHARE = 1.5  # the least that a name gets of both weights: its spelling says little
# With less text the own rows learn less, and spelling would rule. So the contexts weigh more.
AMPLE_TOKENS, MOST_CONTEXT_BOOST = 25_000_000, 10
OPACITY_HALF_AT = 10
OPAQUE, CLEAR = 0.1, 0.35  # cosines between a word's contexts and its units
UNIT_PULL = 1.0  # how far a unit's row moves, in lengths of a typical word
WHITENING = 0.3  # each principal axis is divided by its variance to this power; 0.5 is in full
RIDGE = 1e-4
_OWN, _OUTPUT = 0, 2  # columns of `Blend.weights`


class _Sums:
    """The words' vectors, and the weights that `Blend` keeps of their parts."""

    def __init__(self, composed: Floats, gates: Floats) -> None:
        self.matrix, self.weights = composed, np.column_stack([gates, 1 - gates, 0 * gates])
        self.normalise()

    def scale(self, factors: np.ndarray) -> None:
        self.matrix *= factors[:, None]
        self.weights *= factors[:, None]

    def normalise(self) -> None:
        lengths = measure(self.matrix)
        self.scale(1 / np.where(lengths > 0, lengths, 1))

    def add(self, rows: Floats, centre: Floats | float, shares: np.ndarray, part: int) -> None:
        """Add the directions of some rows."""
        for place, block in in_blocks(rows):
            centred = block - centre
            lengths = measure(centred)
            weights = np.divide(shares[place], lengths, out=0 * lengths, where=lengths > 0)
            self.matrix[place] += weights[:, None] * centred
            self.weights[place, part] += weights


class Blending:
    """One run's blend. Making it reads the contexts, and moves the units' rows in place."""

    def __init__(
        self, fitted: Fitted, counts: Counts, names: Flags, read: Callable[[Floats], Contexts]
    ) -> None:
        self._fitted, self._counts, self._names = fitted, counts, names
        self._reads, words = as_matrix(fitted.table, len(fitted.inputs)), len(counts)
        self._unit_reads, self._units = self._reads[:, words:], fitted.inputs[words:]
        # As if there were a row of zeros too, so that a lone word keeps a vector.
        self._centres = np.zeros((2, fitted.inputs.shape[1]), np.float32)
        self._centres[0] = self._reads.sum(axis=0) @ fitted.inputs / (words + 1)
        if fitted.outputs is not None:
            self._centres[1] = fitted.outputs.sum(axis=0, dtype=np.float64) / (words + 1)

        drafts = self._compose()
        typical_length = np.median(1 / drafts.weights[:, :_OUTPUT].sum(axis=1))
        drafts.normalise()
        sums, self._evidence = read(drafts.matrix)
        self._contexts = _predict(drafts.matrix, sums, counts)
        holders = self._unit_reads.T.sign() @ drafts.matrix
        self._units += UNIT_PULL * typical_length * unit_length(holders)
        self._opacity = self._find_opacity(_whitening(drafts.matrix, counts))

    def finish(self) -> tuple[Floats, Blend]:
        """Return every word's vector, at length 1, and how it was made."""
        boost = np.clip(np.sqrt(AMPLE_TOKENS / self._counts.sum()), 1, MOST_CONTEXT_BOOST)
        shares = self._or_name(boost * _earned(self._evidence, CONTEXT_HALF_AT))
        sums = self._compose()
        sums.add(self._contexts, 0, CONTEXT_WEIGHT * shares, _OWN)
        sums.normalise()
        sums.scale(1 - self._opacity)
        sums.add(self._contexts, 0, self._opacity, _OWN)
        del self._contexts
        sums.normalise()
        whitening = _whitening(sums.matrix, self._counts)
        for _, block in in_blocks(sums.matrix):
            block[:] = block @ whitening
        sums.normalise()
        return sums.matrix, Blend(self._centres, whitening, sums.weights, self._names)

    def _compose(self) -> _Sums:
        """Add the weighted output rows to x, from the rows as they now are."""
        table, outputs = self._fitted.table, self._fitted.outputs
        composed = self._reads @ self._fitted.inputs
        composed -= self._centres[0]
        sums = _Sums(composed, table.entries["read"][table.starts[:-1]])
        if outputs is not None:
            shares = OUTPUT_WEIGHT * self._or_name(_earned(self._counts, OUTPUT_HALF_AT))
            sums.add(outputs, self._centres[1], shares, _OUTPUT)
        return sums

    def _or_name(self, shares: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum(shares, NAME_SHARE * self._names))

    def _find_opacity(self, whitening: Floats) -> Floats:
        """Tell how surely each word's contexts contradict its units."""
        reads, units = self._unit_reads, self._units - self._centres[0]
        opacity: Floats = _earned(self._evidence, OPACITY_HALF_AT) * (reads.sum(axis=1) > 0)
        for place, contexts in in_blocks(self._contexts):
            both = (unit_length(it @ whitening) for it in (contexts, reads[place] @ units))
            opacity[place] *= np.interp(np.vecdot(*both), [OPAQUE, CLEAR], [1, 0])
        return opacity


def _earned(counts: Counts, half_at: int) -> Floats:
    return np.asarray(counts / (counts + half_at), np.float32)


def _predict(drafts: Floats, contexts: Floats, counts: Counts) -> Floats:
    """Turn sums of neighbours, in place, into directions among the drafts (Khodak et al. 2018)."""
    exist = contexts.any(axis=1, keepdims=True)
    contexts /= np.maximum(measure(contexts), TINY)[:, None]
    np.subtract(contexts, contexts.sum(axis=0) / (len(contexts) + 1), out=contexts, where=exist)
    dim = contexts.shape[1]
    moments = _moments(contexts, contexts, counts) + RIDGE / dim * np.eye(dim)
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
