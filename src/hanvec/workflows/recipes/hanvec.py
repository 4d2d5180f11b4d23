"""The default model: its table is gated, and its vectors are blended."""

from hanvec.arrays import Floats
from hanvec.corpus import Vocabulary
from hanvec.models.hanvec import gated
from hanvec.training.fitted import Fitted
from hanvec.training.rows import Inputs
from hanvec.vectors.blend import blended
from hanvec.vectors.contents import Contents
from hanvec.workflows.recipes.recipe import Recipe


class Hanvec(Recipe):
    """It stores the rows as they were trained, beside the blend that maps them."""

    def tabulate(self, vocabulary: Vocabulary) -> Inputs:
        """Write each word as a list of rows, under its gate."""
        inputs, self._counts = super().tabulate(vocabulary), vocabulary.counts
        return inputs._replace(table=gated(inputs.table, self._counts, self.names))

    def served(self, fitted: Fitted) -> Floats:
        """Return each word's vector."""
        rows = fitted.table, fitted.inputs, fitted.outputs
        matrix, self._blend = blended(*rows, self._counts, self.names)
        return matrix

    def finish(self, contents: Contents, fitted: Fitted) -> Contents:
        """Add the units, with the blend."""
        rows = fitted.inputs[len(contents.words) :]
        return self.with_units(contents, self.keys, rows, blend=self._blend)
