"""Word vectors, and the questions that users ask of them."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from hanvec.arrays import Counts, Floats, Rows, unit_length
from hanvec.characters.tables import is_component
from hanvec.errors import InputError, OptionError, UnknownWordError
from hanvec.reporting import Reporter
from hanvec.settings import StrPath
from hanvec.text.han import is_han
from hanvec.text.sentences import Sentence
from hanvec.vectors import exports
from hanvec.vectors.approximate import RECALL, Index, read_index, write_index
from hanvec.vectors.card import card_text
from hanvec.vectors.components import Character, component_vectors, describe
from hanvec.vectors.composition import Composition, describe_composition
from hanvec.vectors.contents import Contents
from hanvec.vectors.encoding import AnySentence, Encoded, Layers, as_sentences, choose_layers
from hanvec.vectors.native import (
    Precision,
    checked_arrays,
    open_contents,
    precision_name,
    save_contents,
)
from hanvec.vectors.parts import Explanation, Part, add_up, compose, decompose, explain
from hanvec.vectors.prototypes import Prototype, Token, in_context, list_prototypes, rows_of_tokens
from hanvec.vectors.queries import Term, Terms, candidates, check_positive, direction, listed
from hanvec.vectors.search import search
from hanvec.vectors.texts import Text, Weighting, embed, rows_of_words, split, words_of
from hanvec.vectors.units import Units

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from torch.nn import Embedding

Neighbours: TypeAlias = list[tuple[str, float]]


class Vectors:
    """Word vectors, as `hanvec.train` and `hanvec.load` return them.

    Every method folds its words as the corpus was folded, and composes unseen words from their
    characters. A word of which nothing is known raises KeyError.

    `vectors[word]` is a float32 array, and `word in vectors` is true only for the vocabulary.
    """

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self._units = Units.of(contents)
        self._index: Index | None = None

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary, by falling count."""
        return self.contents.words.to_list()

    @property
    def matrix(self) -> Rows:
        """The vectors as stored, read-only. Row i belongs to `words[i]`."""
        return self.contents.matrix

    @property
    def counts(self) -> Counts | None:
        """Each word's count in the corpus, or None if the vectors came without."""
        return self.contents.counts

    @property
    def dim(self) -> int:
        """The length of a vector."""
        return int(self.matrix.shape[1])

    def __len__(self) -> int:
        return len(self.contents.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __repr__(self) -> str:
        return f"<hanvec.Vectors: {len(self):,} words, dim {self.dim}, model {self.contents.model}>"

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.index(word) is not None

    def index(self, word: str) -> int | None:
        """Return a word's row in `matrix`, or None if it is not in the vocabulary."""
        if not isinstance(word, str):
            raise TypeError(f"A word must be a string, not {type(word).__name__}.")
        index = self.contents.words.find(word)
        return self.contents.words.find(self._folded(word)) if index is None else index

    def _folded(self, word: str) -> str:
        # In other programs' vectors, even a space may be part of a word.
        return self.contents.tokenizer.fold(word.strip()) if self.contents.is_ours else word

    def __getitem__(self, word: str) -> Floats:
        found = self._row_or_vector(word)
        return self.contents.rows(found) if isinstance(found, int) else found

    def _row_or_vector(self, word: str) -> int | Floats:
        index = self.index(word)
        return add_up(self._compose(word)) if index is None else index

    def composed_from(self, word: str) -> list[str]:
        """Return the units that make an unseen word's vector; none for a word of the vocabulary."""
        return [] if word in self else [part.key for part in self._compose(word)]

    def _compose(self, word: str) -> list[Part]:
        if self._units and (parts := compose(self._units, self._folded(word))):
            return parts
        if not self._units:
            cause = (
                "these vectors have no characters to compose it from (`hanvec convert "
                "--fit-characters` adds them)"
            )
        elif self._units.table.ngrams:
            cause = "the model has none of its n-grams"
        else:
            cause = "the model has none of its Han characters"
        raise UnknownWordError(
            f"{word!r:.80} is not in the vocabulary, and {cause}. Try another word."
        )

    def parts(self, word: str) -> list[Part]:
        """Split a word's vector into its own row, if it has one, and its units' rows."""
        index = self.index(word)
        return (
            self._compose(word) if index is None else decompose(self.contents, self._units, index)
        )

    def similarity(self, first: str, second: str) -> float:
        """Return the cosine of two words."""
        return float(np.clip(unit_length(self[first]) @ unit_length(self[second]), -1, 1))

    def explain(self, first: str, second: str) -> Explanation:
        """Split the cosine of two words into what it owes to each pair of their rows."""
        return explain(self.parts(first), self.parts(second))

    def composition(self, word: str) -> Composition:
        """Weigh a Han word's characters, and say how well they tell its meaning."""
        parts, index = self.parts(word), self.index(word)
        spelled = self._folded(word) if index is None else self.contents.words[index]
        if len(spelled) < 2 or not is_han(spelled):
            raise OptionError(
                f"{word!r:.60} is not a word of two or more Han characters. Give one, such as 沙发."
            )
        return describe_composition(self.contents, spelled, parts)

    def most_similar(
        self,
        positive: Terms = (),
        negative: Terms = (),
        topn: int = 10,
        *,
        top: int | None = None,
        min_count: int | None = None,
        among: Iterable[str] | None = None,
        approximate: bool = False,
    ) -> Neighbours:
        """Find the words nearest to the sum of `positive` less `negative`, each at length 1.

        Args:
            positive: A word or a vector, or several.
            negative: The same.
            topn: The number of results.
            top: Answer only with the first words of the vocabulary, this many.
            min_count: Answer only with words that occurred at least this often.
            among: Answer only with these words.
            approximate: Use the index of `build_index`. A filtered search is always exact.

        Returns:
            (word, cosine) pairs, nearest first, without the words of the query.
        """
        added, taken = listed(positive), listed(negative)
        query = np.zeros(self.dim, np.float32)
        for sign, terms in ((1, added), (-1, taken)):
            for term in terms:
                query += sign * direction(term, self.__getitem__, self.dim)
        if not query.any():
            shown = " ".join(it if isinstance(it, str) else "(vector)" for it in added + taken)
            raise OptionError(
                f"The query {shown!r:.60} adds up to zeros, which have no neighbours. Give another "
                "word or vector."
            )
        rows = candidates(self.contents, self.index, top, min_count, among)
        return self._search(unit_length(query[None]), [added + taken], topn, rows, approximate)[0]

    def most_similar_batch(
        self,
        queries: Iterable[Term],
        topn: int = 10,
        *,
        top: int | None = None,
        min_count: int | None = None,
        among: Iterable[str] | None = None,
        approximate: bool = False,
        strict: bool = True,
    ) -> list[Neighbours]:
        """Answer `most_similar` for each word or vector, in one pass over the matrix.

        A vector of zeros has no neighbours. Unless `strict`, nor has an unknown word.
        """
        terms = listed(queries)
        directions = np.zeros((len(terms), self.dim), np.float32)
        for number, term in enumerate(terms):
            try:
                directions[number] = direction(term, self.__getitem__, self.dim)
            except UnknownWordError:
                if strict:
                    raise
        live = np.count_nonzero(directions, axis=1) > 0
        asked = [[term] for term, is_live in zip(terms, live, strict=True) if is_live]
        rows = candidates(self.contents, self.index, top, min_count, among)
        answers = iter(self._search(directions[live], asked, topn, rows, approximate))
        return [next(answers) if is_live else [] for is_live in live]

    def _search(
        self,
        queries: Floats,
        terms: list[list[Term]],
        topn: int,
        rows: range | Counts,
        approximate: bool,
    ) -> list[Neighbours]:
        check_positive("The number of results", topn)
        if not terms:
            return []
        asked = [{self.index(term) for term in each if isinstance(term, str)} for each in terms]
        count, words = topn + max(map(len, asked)), self.contents.words
        if approximate and len(rows) == len(self):
            are_words = all(
                len(it) == len(own - {None}) == 1 for it, own in zip(terms, asked, strict=True)
            )
            self._index = self._index or Index.open(self.contents)
            found = self._index.search(queries, count, are_words=are_words)
        else:
            found = search(self.contents, queries, count, rows)
        cosines = found.cosines.clip(-1, 1).tolist()
        return [
            [(words[row], cosine) for row, cosine in zip(*near, strict=True) if row not in own][
                :topn
            ]
            for own, *near in zip(asked, found.rows.tolist(), cosines, strict=True)
        ]

    def analogy(self, a: str, b: str, c: str, topn: int = 10, **options: Any) -> Neighbours:
        """Answer "a is to b as c is to what?", by `most_similar` to b - a + c, with its options."""
        return self.most_similar([b, c], [a], topn, **options)

    def build_index(self, recall: float = RECALL, *, quiet: bool = False) -> float:
        """Build the index for `approximate` queries, for `save` to keep.

        A model that was opened from a folder saves it there at once.

        Args:
            recall: The share of the ten nearest words to find, on a sample of the vocabulary.
            quiet: Write no progress to standard error.

        Returns:
            The share that was found.
        """
        self._index, reached = Index.build(self.contents, recall, Reporter(quiet=quiet))
        if self.contents.path and self.contents.path.exists():  # a later save may have replaced it
            write_index(self.contents.path, self._index.to_bytes())
        return reached

    def embed(
        self, texts: Iterable[Text], weighting: Weighting = "mean", *, strict: bool = True
    ) -> Floats:
        """Return a row for each text: a mean of the vectors of its known or composed words.

        Args:
            texts: Raw texts, which the model's segmenter cuts, or lists of words.
            weighting: "mean" weighs all words alike, and "frequency" gives common ones less.
            strict: A text with no such word is an error. Otherwise it gets zeros.
        """
        return embed(self.contents, self._row_or_vector, texts, weighting, strict=strict)

    def prototypes(self, character: str, topn: int = 10) -> list[Prototype]:
        """List a character's vectors, each with the `topn` nearest words and words that use it."""
        units, folded = self._characters(), self._folded(str(character))
        if len(folded) != 1:
            raise OptionError(f"Prototypes belong to one character, not to {character!r:.60}.")
        if found := list_prototypes(units, folded, topn):
            nearest = self.most_similar_batch([it.vector for it in found], topn)
            return [replace(it, nearest=words) for it, words in zip(found, nearest, strict=True)]
        raise UnknownWordError(
            f"{character!r} has no vector: no word was trained with it. Try another Han character."
        )

    def character(self, character: str, topn: int = 10) -> Character:
        """Give a character's strokes and components, and the `topn` words nearest to each of those.

        Any vectors will do, and the character need not be in their vocabulary.
        """
        check_positive("The number of results", topn)
        written = unicodedata.normalize("NFKC", str(character).strip())  # ⽔ is 水
        if not is_component(written):
            raise OptionError(f"{character!r:.60} is not one Han character. Give one, such as 河.")
        found = describe(written, self.contents.tables)
        radical = found.radical if self.contents.settings.get("radicals") else ""
        vectors = component_vectors(self.contents, (radical or found.components) + written)
        nearest = self.most_similar_batch(list(vectors.values()), topn)
        return replace(found, nearest=dict(zip(vectors, nearest, strict=True)))

    def in_context(self, sentence: str | Iterable[str]) -> list[Token]:
        """Choose the prototypes of each word of a sentence, which is raw text or a list of words.

        Only cwe+l, cwe+lp and cwe+n choose. In other models a word is the same everywhere.
        """
        cut = words_of(self.contents, sentence if isinstance(sentence, str) else list(sentence))
        indexed = [(self.index(word), word) for word in cut]
        words = [(index, self._folded(word)) for index, word in indexed]
        return in_context(self._characters(), words)

    @property
    def layer_count(self) -> int:
        """As an `Encoder`, vectors have one layer."""
        return 1

    @property
    def is_contextual(self) -> bool:
        """Whether a sentence chooses among prototypes, as in cwe+l, cwe+lp and cwe+n."""
        return bool(self._units and self._units.model.clusters)

    def split(self, text: str) -> Sentence:
        """Cut raw text as the corpus was cut. The result has its `words`, and their `spans`."""
        return split(self.contents, text)

    def encode(
        self, sentences: Iterable[AnySentence], layers: Layers = None, *, quiet: bool = False
    ) -> list[Encoded]:
        """Give each word of each raw text or list of words a vector, as any `Encoder` does.

        A word of which nothing is known gets zeros. Prototypes are chosen as by `in_context`.
        """
        count = len(choose_layers(layers, self.layer_count, [0]))
        cut = as_sentences(sentences, self.split)
        found: Iterator[Floats]
        if self.is_contextual:
            found = (rows_of_tokens(self.in_context(it.words), self.dim) for it in cut)
        else:
            found = rows_of_words(self.contents, self._row_or_vector, [it.words for it in cut])
        return [
            Encoded(it.text, it.spans, rows[None].repeat(count, axis=0))
            for it, rows in zip(cut, found, strict=True)
        ]

    def _characters(self) -> Units:
        if self._units and not self._units.table.ngrams:
            return self._units
        fit = "" if self._units else ", or use `hanvec convert --fit-characters`"
        raise OptionError(
            "These vectors have no characters. Train on Chinese text with a cwe model, such as "
            f"--model cwe+l{fit}."
        )

    def info(self) -> dict[str, Any]:
        """Describe the vectors and how they were made, in plain data."""
        contents, units = self.contents, self.contents.units
        facts: dict[str, Any] = {"model": contents.model, "words": len(self), "dim": self.dim}
        facts["dtype"] = contents.matrix.dtype.name
        if units:
            facts["units"] = len(units.rows)
            if units.whole is not None:
                facts["whole_words"] = int(units.whole.sum())
            if units.ngrams:
                facts["ngrams"] = [units.ngrams.shortest, units.ngrams.longest]
        rules = contents.tokenizer.to_json()
        sizes = {name: len(rules[name]) for name in ("stop_words", "dictionary")}
        return facts | contents.history | {"text": rules | sizes}

    def save(
        self, folder: StrPath, *, overwrite: bool = False, dtype: Precision | None = None
    ) -> None:
        """Write a native model folder, with its card and any index.

        Args:
            folder: A new or empty one.
            overwrite: Replace a model there. Nothing else is ever replaced.
            dtype: "float16" halves the size. By default, the type of `matrix`.
        """
        dtype = precision_name(dtype)
        facts = self.info() | ({"dtype": dtype} if dtype else {})
        card = card_text(facts, composes=self.contents.has_units)
        index = self._index.to_bytes() if self._index else read_index(self.contents.path)
        name = save_contents(self.contents, Path(folder), dtype, card, overwrite=overwrite)
        if index is not None:
            write_index(Path(folder, name), index)

    def to_gensim(self) -> "KeyedVectors":
        """Copy the vocabulary's vectors for gensim, which neither folds nor composes words."""
        return exports.to_gensim(self.contents)

    def to_torch(
        self,
        words: Iterable[str] | Mapping[str, int],
        *,
        padding: str = "<pad>",
        unknown: str = "<unk>",
        freeze: bool = False,
    ) -> "Embedding":
        """Make a `torch.nn.Embedding` whose row i is the vector of `words[i]`, composed if unseen.

        Args:
            words: A list, or a dict of ids.
            padding: The word whose row is zeros. If it is not listed, its row follows the words'.
                The layer's `padding_idx` is that row.
            unknown: The same for the row at `unknown_idx`, which is the mean of the words' rows.
            freeze: Keep the rows from being trained.
        """
        return exports.to_torch(self.__getitem__, words, padding, unknown, freeze=freeze)

    def __reduce__(self) -> tuple[Any, ...]:
        """Send a mapped model to other processes by its path, and any other whole."""
        if (path := self.contents.path) and path.exists():
            return _reopen, (path,)
        if self.contents.guard:  # which the copy will not have
            checked_arrays(self.contents)
        return Vectors, (replace(self.contents, guard=None, path=None),)

    def __deepcopy__(self, _: object) -> Self:
        return self  # the vectors are read-only, and scikit-learn copies them for every fit


def _reopen(arrays: Path) -> Vectors:
    if arrays.exists() and (contents := open_contents(arrays.parent)).path == arrays:
        return Vectors(contents)
    raise InputError(
        f"{arrays.parent}: the model was moved or replaced after it was pickled, and a pickle "
        "holds only its path. Put it back, or load it and pickle it again."
    )
