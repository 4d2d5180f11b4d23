"""What an objective returns."""

from typing import NamedTuple

from hanvec.arrays import Counts, Floats
from hanvec.models.table import RowTable, compose_words


class Fitted(NamedTuple):
    """What was learned. A part that the objective does not have is None."""

    table: RowTable  # with clusters, each entry is at the prototype that it chose most
    inputs: Floats
    losses: list[float]  # each epoch's mean
    outputs: Floats | None  # for each word
    nodes: Floats | None = None  # for each inner node of the tree
    biases: Floats | None = None  # for each word: as an input, and as an output
    uses: Counts | None = None  # for each row after the words': the times that it was chosen
    added: Floats | None = None  # to each word's composed vector

    def served(self) -> Floats:
        """Return each word's vector."""
        vectors = compose_words(self.table, self.inputs)
        if self.added is not None:
            vectors += self.added
        return vectors
