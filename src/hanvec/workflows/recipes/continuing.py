"""Going on from any vectors, whatever made them.

Each word of the new text starts as its vector so far, at a fixed length. A new word starts from its
characters, as the model composes it, and from the old words around it. The words are then trained
as plain rows, against new output rows, and given their lengths back.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from hanvec.arrays import TINY, Floats, in_blocks, lengths_of, unit_length
from hanvec.corpus import Corpus, Vocabulary
from hanvec.errors import UnknownWordError
from hanvec.models import MODELS
from hanvec.models.table import build_table
from hanvec.reporting import counted
from hanvec.settings import Training
from hanvec.text.tokenizer import Tokenizer
from hanvec.training.contexts import sum_contexts
from hanvec.training.driver import Driver
from hanvec.training.fitted import Fitted
from hanvec.training.inputs import Inputs
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents
from hanvec.vectors.growing import grown
from hanvec.vectors.texts import word_shares
from hanvec.workflows.recipes.recipe import Recipe

LENGTH = 3.0  # about that of a trained row
# A few contexts say less than a word's start does. This count earns it half of a step.
HALF_STEP_AT = 30
CONTEXTS_EQUAL_AT = 20  # the count at which a new word owes as much to contexts as to characters
NEW_DRIFT = 0.75  # a small text tests few directions, so a new word would wander in the others
COMMON = 1e-4  # the share of a corpus at which a neighbour counts half
DRIFTS, OLD_STEPS = (0, 0.5, 2), (0, 0.2, 1)  # an old word's share of a step, at some drifts


class Continuing(Recipe):
    """The old model's units stay as they are, and so do the words that the new text lacks."""

    served_copies = 6

    def __init__(
        self,
        old: Contents,
        drift: float,
        settings: Training,
        tokenizer: Tokenizer,
        encoding: str,
        driver: Driver,
    ) -> None:
        super().__init__(settings, tokenizer, encoding, driver)
        self._old = old if old.has_units else self.with_fitted_characters(old)
        self._drift, self._is_fitted = drift, not old.has_units  # each machine rounds a fit its way
        matrices = 1 + 2 * bool(self._old.learned) + (self._old.path is None)
        self.other_bytes = len(old.words) * (4 * matrices * settings.dim + 200)

    def tabulate(self, vocabulary: Vocabulary) -> Inputs:
        """Find each word in the model, and its share of a step."""
        found = map(self._old.words.find, vocabulary.words)
        self._indices = np.array([-1 if it is None else it for it in found], np.int64)
        self._is_old = is_old = self._indices >= 0
        self.reporter.say(
            f"The model has {counted(int(is_old.sum()), 'word')} of the text, and gains "
            f"{np.count_nonzero(~is_old):,}."
        )
        table, _ = build_table(MODELS["word"], vocabulary.words, self.whole)
        steps = vocabulary.counts / (vocabulary.counts + HALF_STEP_AT)
        steps[is_old] *= np.interp(self._drift, DRIFTS, OLD_STEPS)
        table.entries["step"] = steps
        return Inputs(table, 0, {})

    def fit(self, corpus: Corpus, inputs: Inputs) -> Fitted:
        """Train the words from their starts."""
        self._starts = self._find_starts(corpus)
        return super().fit(corpus, inputs._replace(starts=LENGTH * self._starts))

    def _find_starts(self, corpus: Corpus) -> Floats:
        old, words, is_new = Vectors(self._old), corpus.vocabulary.words, ~self._is_old
        starts = np.zeros((len(words), self.settings.dim), np.float32)
        starts[self._is_old] = self._old.rows(self._indices[self._is_old])
        for word in np.flatnonzero(is_new & ~self.whole).tolist():
            with suppress(UnknownWordError):
                starts[word] = old[words[word]]
        starts, counts = unit_length(starts), corpus.vocabulary.counts[is_new, None]
        weights = np.sqrt(counts / CONTEXTS_EQUAL_AT)
        starts[is_new] += weights * self._surroundings(corpus, starts)[is_new]
        return unit_length(starts)

    def _surroundings(self, corpus: Corpus, directions: Floats) -> Floats:
        """Average the old words around each word, the common ones least.

        Training finds only what sets a word apart within the new text. This finds its subject, too.
        """
        blocks = (unit_length(it).sum(axis=0) for _, it in in_blocks(self._old.whole_matrix))
        centre, weights = sum(blocks) / len(self._old.words), np.zeros(len(directions), np.float32)
        shares = word_shares(self._old)(self._indices[self._is_old].tolist())
        weights[self._is_old] = COMMON / (COMMON + shares)
        weighted = (directions - centre) * weights[:, None]
        sums, _ = sum_contexts(corpus, replace(self.settings, sample=0), self.driver, weighted)
        return np.asarray(
            centre + np.sqrt(max(1 - np.vecdot(centre, centre), 0)) * unit_length(sums)
        )

    def served(self, fitted: Fitted) -> Floats:
        """Return each word's vector: at its old length, or else a typical one."""
        is_old, indices = self._is_old, self._indices[self._is_old]
        drifts = np.where(is_old, self._drift, max(self._drift, NEW_DRIFT)).astype(np.float32)
        vectors = _turned(self._starts, unit_length(fitted.inputs), drifts)
        vectors[~is_old] = unit_length(vectors[~is_old]) * (np.median(self._old.norms) or 1)
        vectors[is_old] *= self._old.norms[indices, None]
        if not self._drift:  # exactly, which scaling twice is not
            vectors[is_old] = self._old.rows(indices)
        return vectors

    def contents(self, vocabulary: Vocabulary, fitted: Fitted, history: dict[str, Any]) -> Contents:
        """Put the words into the old model, and add this run to its history."""
        old, run = self._old, history.pop("run")
        new = grown(old, vocabulary.words, self._indices, self.served(fitted), vocabulary.counts)
        history["new_words"] = len(new.words) - len(old.words)
        runs = {"continued": [*old.history.get("continued", []), history], "run": run}
        return replace(new, tokenizer=self.tokenizer, history=old.history | runs)

    def sources(self) -> dict[str, object]:
        """Return what the starts are made from."""
        old, units = self._old, None if self._is_fitted else self._old.units
        return {"from": [old.words.to_list(), old.matrix, old.counts, units and units.rows]}

    def described(self) -> dict[str, Any]:
        """Return the settings of this run alone."""
        facts = super().described() | {"drift": self._drift}
        return {name: it for name, it in facts.items() if name != "model"}


def _turned(before: Floats, after: Floats, drifts: Floats) -> Floats:
    """Turn vectors of length 1 toward others, until they arrive or have moved by their drifts."""
    cosines = np.vecdot(before, after)[:, None]
    across = after - cosines * before
    across /= np.maximum(lengths_of(across), TINY)[:, None]
    angles = 2 * np.arcsin(np.minimum(lengths_of(after - before), drifts) / 2)
    return np.asarray(np.cos(angles)[:, None] * before + np.sin(angles)[:, None] * across)
