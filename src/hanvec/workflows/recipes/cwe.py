"""CWE: its characters may start pre-trained, and its clusters are ranked at the end."""

from dataclasses import replace
from typing import Any

from hanvec.corpus import Corpus
from hanvec.models.prototypes import census, rank_prototypes
from hanvec.reporting import counted
from hanvec.settings import FROM_CORPUS
from hanvec.text.tokenizer import Tokenizer
from hanvec.training.fitted import Fitted
from hanvec.training.inputs import Inputs
from hanvec.vectors.contents import Contents
from hanvec.workflows.recipes.recipe import Recipe
from hanvec.workflows.starting_characters import Characters, read_characters, train_characters


class Cwe(Recipe):
    """Also serves plain words."""

    def read_files(self, tokenizer: Tokenizer, encoding: str) -> None:
        """Read any pre-trained characters."""
        self._characters: Characters = {}
        if (source := self.settings.pretrained_characters) not in (None, FROM_CORPUS):
            self._characters = read_characters(
                str(source), self.settings, tokenizer, encoding, quiet=self.reporter.quiet
            )

    def fit(self, corpus: Corpus, inputs: Inputs) -> Fitted:
        """Train the rows, from the pre-trained characters."""
        characters, source = self._characters, self.settings.pretrained_characters
        if self.driver.resumes:  # the checkpoint replaces any start
            return super().fit(corpus, inputs)
        if source == FROM_CORPUS and self.keys:
            characters = train_characters(corpus, self.settings, self.driver)
        spellings = enumerate(map(self.model.spelling, self.keys))
        given = {unit: characters[text] for unit, text in spellings if text in characters}
        if source is not None:
            self.reporter.say(
                f"{len(given):,} of the {len(self.keys):,} character rows start pre-trained."
            )
        return super().fit(corpus, inputs._replace(given=given))

    def finish(self, contents: Contents, fitted: Fitted) -> Contents:
        """Add the characters. This reorders the rows of clusters in place."""
        if fitted.uses is None:
            return super().finish(contents, fitted)
        rows, clusters = fitted.inputs[len(contents.words) :], self.settings.clusters
        found = census(fitted.uses, rows, clusters, growing=self.model.clusters == "growing")
        self.reporter.say(
            f"Of {counted(found['prototypes'], 'prototype')}, {found['dead']:,} are dead: hardly "
            "used, or all but equal to another of their character's."
        )
        ranked, keys, choices = rank_prototypes(fitted.table, self.keys, fitted.uses, clusters)
        rows[: len(ranked)] = rows[ranked]
        contents = replace(contents, history=contents.history | {"clusters": found})
        return self.with_units(contents, keys, rows[: len(ranked)], choices=choices)

    def sources(self) -> dict[str, object]:
        """Add the pre-trained characters."""
        return super().sources() | {
            "pretrained_characters": self._characters or self.settings.pretrained_characters
        }

    def described(self) -> dict[str, Any]:
        """Return the settings, without the path of the characters."""
        return super().described() | ({"pretrained_characters": "file"} if self._characters else {})
