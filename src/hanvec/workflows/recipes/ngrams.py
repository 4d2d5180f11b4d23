"""fastText and cw2vec, whose units are n-grams that are stored by number."""

from dataclasses import replace

from hanvec.arrays import Floats
from hanvec.characters.tables import parse_table
from hanvec.corpus import Vocabulary
from hanvec.models import cw2vec, fasttext
from hanvec.models.model import Ngrams
from hanvec.models.ngram_tables import bucket_table, merged_table, slow_common_units
from hanvec.models.table import Codes, RowTable
from hanvec.text.han import is_han
from hanvec.training.fitted import Fitted
from hanvec.training.inputs import Inputs
from hanvec.vectors.contents import Contents
from hanvec.workflows.recipes.coverage import Coverage
from hanvec.workflows.recipes.recipe import Recipe


class _OfNgrams(Recipe):
    unit_name = "n-gram"

    def choose_lengths(self, shortest: int, longest: int, symbols: str) -> tuple[int, int]:
        shortest, longest = self.settings.ngram_lengths(shortest, longest)
        self.settings = replace(self.settings, min_n=shortest, max_n=longest)
        self.reporter.say(f"The n-grams have {shortest} to {longest} {symbols}.")
        return shortest, longest

    def composed(self, vocabulary: Vocabulary) -> list[str]:
        """Return the words, with an empty string for each that is trained whole."""
        pairs = zip(vocabulary.words, self.whole, strict=True)
        return [word if self.model.composes(word) and not whole else "" for word, whole in pairs]

    def keep(self, ngrams: Ngrams, table: RowTable, codes: Codes) -> Inputs:
        self._ngrams, self._codes = ngrams, codes
        if not codes.row_count:
            self.reporter.say(
                "The model has no n-gram, so it composes no word. Check --model and --min-n."
            )
        return Inputs(table, codes.row_count, {})

    def finish(self, contents: Contents, fitted: Fitted) -> Contents:
        rows = fitted.inputs[len(contents.words) :]
        return self.with_units(contents, [], rows, ngrams=self._ngrams, codes=self._codes)


class FastText(_OfNgrams):
    """The lengths of its n-grams follow the corpus's main script."""

    def tabulate(self, vocabulary: Vocabulary) -> Inputs:
        """Give a row to each bucket that is in use."""
        han, letters = (
            vocabulary.counts[list(map(test, vocabulary.words))].sum()
            for test in (is_han, str.isalpha)
        )
        usual = fasttext.HAN_LENGTHS if 2 * han >= letters else fasttext.ALPHABETIC_LENGTHS
        ngrams = Ngrams(*self.choose_lengths(*usual, "characters"), self.settings.buckets)
        words = self.composed(vocabulary)
        return self.keep(ngrams, *bucket_table(*fasttext.coded_ngrams(words, ngrams), len(words)))


class Cw2vec(_OfNgrams):
    """It may serve its output rows, as in the paper."""

    def tabulate(self, vocabulary: Vocabulary) -> Inputs:
        """Give a row to each set of n-grams that occur in the same words."""
        Coverage(vocabulary, self.reporter).report_strokes(self.tables)
        lengths = self.choose_lengths(*cw2vec.LENGTHS, "strokes")
        ngrams = Ngrams(*lengths, strokes=cw2vec.stroke_classes(self.tables))
        words = self.composed(vocabulary)
        batches = cw2vec.coded_ngrams(words, parse_table(ngrams.strokes), ngrams)
        table, codes = merged_table(batches, len(words))
        slow_common_units(table, vocabulary.counts)
        return self.keep(ngrams, table, codes)

    def served(self, fitted: Fitted) -> Floats:
        """Return each word's vector."""
        if self.settings.serve == "outputs" and fitted.outputs is not None:
            return fitted.outputs
        return fitted.served()

    def finish(self, contents: Contents, fitted: Fitted) -> Contents:
        """Add the n-grams or, since outputs lie in another space, fitted characters."""
        if self.settings.serve == "composed":
            return super().finish(contents, fitted)
        return self.with_fitted_characters(contents)
