"""The default model: its table is gated, and its vectors are blended."""

from contextlib import AbstractContextManager
from functools import partial

from threadpoolctl import threadpool_limits

from hanvec.arrays import Floats
from hanvec.corpus import Corpus, Vocabulary
from hanvec.models.hanvec import gated
from hanvec.training.contexts import sum_contexts
from hanvec.training.fitted import Fitted
from hanvec.training.inputs import Inputs
from hanvec.vectors.contents import Contents
from hanvec.workflows.recipes.blending import Blending
from hanvec.workflows.recipes.recipe import Recipe


class Hanvec(Recipe):
    """It stores the rows unmapped, beside the blend that maps them."""

    served_copies = 2

    def tabulate(self, vocabulary: Vocabulary) -> Inputs:
        """Write each word as a list of rows, under its gate."""
        inputs = super().tabulate(vocabulary)
        return inputs._replace(table=gated(inputs.table, vocabulary.counts, self.names))

    def fit(self, corpus: Corpus, inputs: Inputs) -> Fitted:
        """Train the rows, then read the corpus once more for the blend."""
        fitted = super().fit(corpus, inputs)
        contexts = partial(sum_contexts, corpus, self.settings, self.driver)
        with self._own_threads():
            self._blending = Blending(fitted, corpus.vocabulary.counts, self.names, contexts)
        return fitted

    def served(self, fitted: Fitted) -> Floats:
        """Return each word's vector."""
        with self._own_threads():
            matrix, self._blend = self._blending.finish()
        return matrix

    def _own_threads(self) -> AbstractContextManager[object]:
        """Keep BLAS to --threads. Its rounding depends on their number."""
        limits: AbstractContextManager[object] = threadpool_limits(
            self.settings.thread_count, "blas"
        )
        return limits

    def finish(self, contents: Contents, fitted: Fitted) -> Contents:
        """Add the units, with the blend."""
        rows = fitted.inputs[len(contents.words) :]
        return self.with_units(contents, self.keys, rows, blend=self._blend)
