"""JWE. It serves plain words, so unseen ones are composed from fitted characters."""

from dataclasses import replace

import numpy as np

from hanvec.arrays import Floats
from hanvec.corpus import Vocabulary
from hanvec.models import jwe
from hanvec.models.cwe import SINGLE, position_key
from hanvec.storage.strings import StringTable
from hanvec.training.fitted import Fitted
from hanvec.training.inputs import Inputs
from hanvec.vectors.contents import Contents
from hanvec.workflows.recipes.coverage import Coverage
from hanvec.workflows.recipes.recipe import Recipe
from hanvec.workflows.recipes.unseen import guess_rows


class Jwe(Recipe):
    """Its rows are the words', then the characters', then the components'."""

    unit_name = "character and component"

    def tabulate(self, vocabulary: Vocabulary) -> Inputs:
        """Make a table for each level."""
        self._report(Coverage(vocabulary, self.reporter))
        words, inputs = vocabulary.words, super().tabulate(vocabulary)
        characters, keys = jwe.level(str, words, self.whole, len(words))
        components, self.keys = jwe.level(self._spell, words, self.whole, len(words) + len(keys))
        levels = inputs.table, characters, components
        return inputs._replace(units=len(keys) + len(self.keys), levels=levels)

    def finish(self, contents: Contents, fitted: Fitted) -> Contents:
        """Add fitted characters, guesses for the table's others, and the components."""
        contents = self.with_fitted_characters(contents)
        if not (contents.units and self.keys):
            return contents
        keys, rows = contents.units.keys.to_list(), np.asarray(contents.units.rows, np.float32)
        components = fitted.inputs[-len(self.keys) :]
        others, guesses = self._guess(keys, rows, components)
        keys += [*(position_key(it, SINGLE) for it in others), *map(jwe.component_key, self.keys)]
        rows = np.vstack([rows, guesses, components])
        return replace(
            contents, units=contents.units._replace(keys=StringTable.of(keys), rows=rows)
        )

    def _guess(self, keys: list[str], rows: Floats, components: Floats) -> tuple[list[str], Floats]:
        """Regress the characters' rows on the means of their components'."""
        numbers = {component: number for number, component in enumerate(self.keys)}
        seen, owners = np.unique([key[0] for key in keys], return_inverse=True)
        characters = list(dict.fromkeys([*seen.tolist(), *self.tables.components]))
        features = np.zeros((len(characters), components.shape[1]), np.float32)
        for place, character in enumerate(characters):
            if known := [numbers[it] for it in self._spell(character) if it in numbers]:
                features[place] = components[known].sum(axis=0) / len(known)
        others = len(seen) + np.flatnonzero(features[len(seen) :].any(axis=1))
        means = np.zeros_like(features[: len(seen)])  # of each character's positions
        np.add.at(means, owners, rows / np.bincount(owners)[owners, None])
        guesses = guess_rows(features[: len(seen)], means, features[others])
        return [characters[it] for it in others], guesses

    def _spell(self, word: str) -> str:
        if self.settings.radicals:
            return "".join(self.tables.radicals.get(it, "") for it in word)
        return "".join(map(self.tables.components_of, word))

    def _report(self, coverage: Coverage) -> None:
        if self.settings.radicals:
            coverage.report("Radicals", self.tables.radicals, "--components, and not --radicals")
        else:
            coverage.report("Components", self.tables.components, "--components")
