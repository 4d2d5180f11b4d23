"""GWE, Glyce and DWE, in which a character has a frozen row that comes from its glyph.

Their networks are imported only for a run, since PyTorch is optional and slow to load.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hanvec.arrays import TINY, Flags, Floats
from hanvec.corpus import Corpus
from hanvec.extras import require
from hanvec.reporting import counted
from hanvec.text.tokenizer import Tokenizer
from hanvec.training.fitted import Fitted
from hanvec.training.inputs import Frozen, Inputs
from hanvec.vectors.contents import Contents
from hanvec.workflows.recipes.coverage import Coverage
from hanvec.workflows.recipes.recipe import Recipe
from hanvec.workflows.recipes.unseen import guess_rows

if TYPE_CHECKING:
    from hanvec.characters.glyphs import Glyphs
    from hanvec.neural.running import CharacterNetwork

FEWEST_STEPS, MOST_TOKENS_IN_STEP = 500, 500_000
FEATURE_LENGTH = 1.0  # of GWE's rows, on average. A trained character's is about 3


class _OfGlyphs(Recipe):
    """The characters are the units, in order, and then those that the corpus lacks."""

    other_bytes = 500 * 10**6  # PyTorch and the glyphs

    def read_files(self, tokenizer: Tokenizer, encoding: str) -> None:
        require("glyph", f"--model {self.settings.model}")
        from hanvec.characters.glyphs import fonts_with

        self.fonts = fonts_with(self.settings.font)
        self.unseen: list[str] = []
        self.unseen_rows = np.zeros((0, self.settings.dim), np.float32)

    def fit(self, corpus: Corpus, inputs: Inputs) -> Fitted:
        if not self.keys:
            self.reporter.say("No word is composed of Han characters, so no glyph is used.")
            return super().fit(corpus, inputs)
        self.coverage = Coverage(corpus.vocabulary, self.reporter)
        return self.fit_with_glyphs(corpus, inputs)

    def fit_with_glyphs(self, corpus: Corpus, inputs: Inputs) -> Fitted:
        """Train, and set `unseen` and `unseen_rows`."""
        raise NotImplementedError

    def choose(self, glyphs: "Glyphs", known: list[str]) -> tuple[np.ndarray, Flags]:
        """Take some characters as the unseen ones. Return all the glyphs, and which exist."""
        self.unseen = sorted({*known, *self.coverage.uses} - set(self.keys))
        _, drawn = glyphs.of(list(self.coverage.uses))
        gaps = zip(self.fonts, (drawn.any(axis=1, keepdims=True) & ~drawn).sum(axis=0), strict=True)
        notes = [f"{font.name} lacks {counted(n, 'glyph')}." for font, n in gaps if n]
        more = " ".join([*notes, "Another font stands in."]) if notes else ""
        self.coverage.report("Glyphs", set(glyphs.characters), "--font", more)
        values, drawn = glyphs.of(self.keys + self.unseen)
        return values, np.asarray(drawn.any(axis=1))

    def fit_frozen(self, corpus: Corpus, inputs: Inputs, frozen: Frozen) -> tuple[Fitted, Floats]:
        """Train. Return the characters' trained rows too, as a view."""
        fitted = super().fit(corpus, inputs._replace(frozen=frozen))
        return fitted, fitted.inputs[-inputs.units :]

    def jointly(self, corpus: Corpus, network: "CharacterNetwork") -> Frozen:
        """Choose the number of a network's steps."""
        tokens = self.settings.epochs_for(len(corpus.ids)) * len(corpus.ids)
        steps = self.settings.network_steps or max(FEWEST_STEPS, tokens // MOST_TOKENS_IN_STEP)
        self.settings = replace(self.settings, network_steps=min(steps, tokens))
        return Frozen(network, min(steps, tokens))

    def finish(self, contents: Contents, fitted: Fitted) -> Contents:
        for place, character in enumerate(self.unseen):
            if character in self.coverage.uses:  # in whole words, which say more than its glyph
                holders = contents.words.holding(character)
                self.unseen_rows[place] = contents.rows(holders).mean(axis=0)
        known = np.flatnonzero(self.unseen_rows.any(axis=1))
        rows = np.vstack([fitted.inputs[len(contents.words) :], self.unseen_rows[known]])
        return self.with_units(contents, self.keys + [self.unseen[it] for it in known], rows)

    def sources(self) -> dict[str, object]:
        return super().sources() | {"font": [font.digest for font in self.fonts]}

    def described(self) -> dict[str, Any]:
        return super().described() | {"font": [font.name for font in self.fonts]}


class Gwe(_OfGlyphs):
    """The features are fixed. As in the paper, they help in training and are then left out."""

    def read_files(self, tokenizer: Tokenizer, encoding: str) -> None:
        """Check the fonts, and any image network's name."""
        super().read_files(tokenizer, encoding)
        if (name := self.settings.image_network) is not None:
            require("timm", "--image-network")
            from hanvec.neural.features import check_image_network

            check_image_network(name)

    def fit_with_glyphs(self, corpus: Corpus, inputs: Inputs) -> Fitted:
        """Train with each character's first features added to its row."""
        from hanvec.neural.features import glyph_features

        glyphs, dim = glyph_features(self.fonts, self.settings, self.reporter), self.settings.dim
        values, _ = self.choose(glyphs, glyphs.characters)
        features, others = np.split(values, [inputs.units])
        rows = np.pad(features[:, :dim], [(0, 0), (0, max(dim - features.shape[1], 0))])
        rows *= FEATURE_LENGTH / max(np.linalg.norm(glyphs.values[:, :dim], axis=1).mean(), TINY)
        self.driver.team.copy_first(rows := np.ascontiguousarray(rows))
        fitted, trained = self.fit_frozen(corpus, inputs, Frozen(rows))
        self.unseen_rows = guess_rows(features, trained, others)
        return fitted

    def described(self) -> dict[str, Any]:
        """Return the settings. timm takes a network's folder too, whose path is not kept."""
        from hanvec.neural.features import LOCAL

        is_local = (self.settings.image_network or "").startswith(LOCAL)
        return super().described() | ({"image_network": "folder"} if is_local else {})


class Glyce(_OfGlyphs):
    """A character's row is a row of its own plus the network's."""

    def fit_with_glyphs(self, corpus: Corpus, inputs: Inputs) -> Fitted:
        """Train both. An unseen character's own row is guessed from the network's features."""
        from hanvec.neural.glyce import SIZE, GlyphRows
        from hanvec.neural.running import drawn
        from hanvec.runtime import seeded

        glyphs, units = drawn(self.fonts, SIZE, self.reporter), inputs.units
        pixels, has_glyph = self.choose(glyphs, glyphs.characters)
        with seeded(self.settings.seed, self.settings.thread_count):
            network = GlyphRows(pixels, has_glyph, units, self.settings.dim)
            fitted, trained = self.fit_frozen(corpus, inputs, self.jointly(corpus, network))
            rows = network.all_rows(len(pixels))
        features, others = np.split(network.last_features, [units])
        self.unseen_rows = rows[units:] + guess_rows(features, trained, others)
        trained += rows[:units]
        return fitted


class Dwe(_OfGlyphs):
    """A character's row is the network's alone."""

    is_added = True

    def fit_with_glyphs(self, corpus: Corpus, inputs: Inputs) -> Fitted:
        """Train the words' rows and the network."""
        from hanvec.neural.dwe import LENGTHS, SIZE, DualChannel, stroke_ngrams
        from hanvec.neural.running import drawn
        from hanvec.runtime import seeded

        strokes, units = self.tables.strokes, inputs.units
        lengths = self.settings.ngram_lengths(*LENGTHS)
        self.settings = replace(self.settings, min_n=lengths[0], max_n=lengths[1])
        self.coverage.report_strokes(self.tables)
        glyphs = drawn(self.fonts, SIZE, self.reporter)
        pixels, has_glyph = self.choose(glyphs, [*strokes, *glyphs.characters])
        ngrams = stroke_ngrams(self.keys, self.unseen, strokes, lengths)
        with seeded(self.settings.seed, self.settings.thread_count):
            network = DualChannel(pixels, has_glyph, ngrams, self.settings.dim)
            frozen = self.jointly(corpus, network)._replace(replaces=True)
            fitted, trained = self.fit_frozen(corpus, inputs, frozen)
            trained[:], self.unseen_rows = np.split(network.all_rows(len(pixels)), [units])
        features, others = np.split(network.last_features, [units])
        by_glyph = has_glyph[units:] & ~self.unseen_rows.any(axis=1)  # no n-gram of it was trained
        self.unseen_rows[by_glyph] = guess_rows(features, trained, others[by_glyph])
        return fitted
