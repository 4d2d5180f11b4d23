"""Each objective's way to train a table."""

from hanvec.corpus import Corpus
from hanvec.reporting import Reporter
from hanvec.settings import Settled
from hanvec.training import glove, prediction
from hanvec.training.fitted import Fitted
from hanvec.training.rows import Inputs


def fit(corpus: Corpus, inputs: Inputs, settings: Settled, reporter: Reporter) -> Fitted:
    """Train a table's rows on a corpus."""
    train = glove.fit if settings.objective == "glove" else prediction.fit
    return train(corpus, inputs, settings, reporter)
