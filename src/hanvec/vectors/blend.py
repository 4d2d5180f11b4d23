"""What the hanvec model keeps of its blend, to split a vector and to compose unseen words."""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Flags, Floats


class Blend(NamedTuple):
    """The map from trained rows to the vectors' space, and each word's sum of mapped rows."""

    centres: Floats  # of the input rows, and of the output rows
    whitening: Floats
    weights: Floats  # for each word: of its own row and contexts, its units, and its output row
    names: Flags

    def inputs(self, rows: Floats) -> Floats:
        """Map some own or units' rows."""
        return np.asarray((rows - self.centres[0]) @ self.whitening)

    def outputs(self, rows: Floats) -> Floats:
        """Map some output rows."""
        return np.asarray((rows - self.centres[1]) @ self.whitening)
