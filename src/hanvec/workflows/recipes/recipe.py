"""The steps from a vocabulary to a model, which each family of models may change."""

from dataclasses import replace
from typing import Any

from hanvec.arrays import Floats
from hanvec.characters.files import read_tables
from hanvec.corpus import Corpus, Vocabulary
from hanvec.models import MODELS
from hanvec.models.compatibility import options_in_effect
from hanvec.models.selection import Selection
from hanvec.models.table import build_table
from hanvec.settings import Settled, Training
from hanvec.storage.strings import StringTable
from hanvec.text.tokenizer import Tokenizer
from hanvec.text.wordlists import list_decoding
from hanvec.training import objectives
from hanvec.training.driver import Driver
from hanvec.training.fitted import Fitted
from hanvec.training.inputs import Inputs
from hanvec.vectors.contents import Contents, Learned, UnitRows


class Recipe:
    """One run of a model. Making it reads the user's files, so that their faults show at once.

    Attributes:
        settings: With the defaults that have been chosen so far.
        keys: Of the units' rows, once they are tabulated.
        whole: The words that are trained without their units, from then too.
        names: The same for the names.
        served_copies: The matrices, with a row for each word, that making the vectors takes.
        other_bytes: Memory that it needs whatever the corpus.
    """

    unit_name = "character"
    served_copies, other_bytes = 1, 0

    def __init__(
        self, settings: Training, tokenizer: Tokenizer, encoding: str, driver: Driver
    ) -> None:
        self._given, self.settings = settings, Settled.of(settings)
        self.model, self.driver, self.reporter = MODELS[settings.model], driver, driver.reporter
        self.tables = read_tables(settings.strokes, settings.components, list_decoding(encoding))
        self.tokenizer = tokenizer
        self.keys: list[str] = []
        self.read_files(tokenizer, encoding)

    def read_files(self, tokenizer: Tokenizer, encoding: str) -> None:
        """Read any other files that the settings name."""

    @property
    def is_added(self) -> bool:
        """Whether a word is its own row plus its units' mean, rather than the mean of those two."""
        return self.settings.composition == "concat"

    def prepare(self, corpus: Corpus, selection: Selection) -> Inputs:
        """Settle what depends on the corpus, and return what is to be trained."""
        settings = Settled.of(self._given, **self.model.defaults(corpus.tokens))
        self.settings = replace(settings, epochs=settings.epochs_for(len(corpus.ids)))
        self.whole, self.names = selection.whole, selection.names
        return self.tabulate(corpus.vocabulary)

    def tabulate(self, vocabulary: Vocabulary) -> Inputs:
        """Write each word as a list of rows."""
        clusters = self.settings.clusters if self.model.clusters else 1
        table, self.keys = build_table(
            self.model, vocabulary.words, self.whole, clusters, concatenate=self.is_added
        )
        return Inputs(table, len(self.keys), {})

    def fit(self, corpus: Corpus, inputs: Inputs) -> Fitted:
        """Train the rows."""
        return objectives.fit(corpus, inputs, self.settings, self.driver)

    def contents(self, vocabulary: Vocabulary, fitted: Fitted, history: dict[str, Any]) -> Contents:
        """Make the model."""
        own_rows = fitted.inputs[: len(vocabulary.words)]
        contents = Contents.of(
            vocabulary.words,
            self.served(fitted),
            counts=vocabulary.counts,
            model=self.settings.model,
            tokenizer=self.tokenizer,
            learned=Learned(own_rows, fitted.outputs, fitted.nodes, fitted.biases),
            tables=self.tables,
            history=history,
        )
        return self.finish(contents, fitted)

    def served(self, fitted: Fitted) -> Floats:
        """Return each word's vector."""
        return fitted.served()

    def finish(self, contents: Contents, fitted: Fitted) -> Contents:
        """Add what composes unseen words."""
        return self.with_units(contents, self.keys, fitted.inputs[len(contents.words) :])

    def with_units(
        self, contents: Contents, keys: list[str], rows: Floats, **rest: Any
    ) -> Contents:
        """Add the units that were trained."""
        units = UnitRows(StringTable.of(keys), rows, self.is_added, self.whole, **rest)
        return replace(contents, units=units)

    def with_fitted_characters(self, contents: Contents) -> Contents:
        """Add characters to vectors that have no rule for unseen words, if any word is Han."""
        from hanvec.workflows.fit_characters import fit_any_characters  # its solvers load slowly

        return fit_any_characters(contents)

    def sources(self) -> dict[str, object]:
        """Return what was read from the files that options name, as plain data or arrays."""
        return self.tables._asdict()

    def described(self) -> dict[str, Any]:
        """Return the settings to keep. Models get shared, so no path is among them."""
        facts = options_in_effect(self.settings)
        tables = (name for name in ("strokes", "components") if name in facts)
        return facts | {name: "file" if facts[name] else "packaged" for name in tables}
