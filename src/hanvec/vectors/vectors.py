"""Word vectors, and the questions that users ask of them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from hanvec.arrays import Counts, Floats
from hanvec.errors import OptionError, UnknownWordError
from hanvec.settings import StrPath
from hanvec.vectors.contents import Contents
from hanvec.vectors.prototypes import Prototype, Token, in_context, list_prototypes
from hanvec.vectors.units import Units
from hanvec.vectors.unseen import Composed, compose

Term: TypeAlias = str | np.ndarray  # a word or a vector
Terms: TypeAlias = Term | Iterable[Term]

_TINY = np.finfo(np.float32).tiny  # so that a vector of zeros has cosine 0, not NaN


def unit_length(vectors: Floats) -> Floats:
    """Scale a vector, or each row of a matrix, to length 1."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, _TINY), np.float32)


class Vectors:
    """Word vectors, as `hanvec.train` and `hanvec.load` return them.

    Every method folds its words as the corpus was folded, and composes unseen words from their
    characters. A word of which nothing is known raises KeyError.
    """

    def __init__(self, contents: Contents) -> None:
        self.contents = contents

    @property
    def _units(self) -> Units | None:
        return Units.of(self.contents)

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary, by falling count."""
        return self.contents.words.to_list()

    @property
    def matrix(self) -> Floats:
        """The vectors, read-only. Row i belongs to `words[i]`."""
        return self.contents.matrix

    @property
    def counts(self) -> Counts | None:
        """Each word's count in the corpus, or None for another program's vectors."""
        return self.contents.learned.counts if self.contents.learned else None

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
        return self.contents.tokenizer.fold(word.strip()) if self.contents.learned else word

    def __getitem__(self, word: str) -> Floats:
        index = self.index(word)
        return self._compose(word).vector if index is None else np.array(self.matrix[index])

    def composed_from(self, word: str) -> list[str]:
        """Return the units that make an unseen word's vector; none for a word of the vocabulary."""
        return [] if word in self else self._compose(word).units

    def _compose(self, word: str) -> Composed:
        if (units := self._units) and (composed := compose(units, self._folded(word))):
            return composed
        if not self.contents.has_units:
            cause = (
                "these vectors have no characters to compose it from (--model cwe+p trains them)"
            )
        else:
            cause = "the vocabulary has none of its Han characters"
        raise UnknownWordError(
            f"{word!r:.80} is not in the vocabulary, and {cause}. Try another word."
        )

    def similarity(self, first: str, second: str) -> float:
        """Return the cosine of two words."""
        return float(np.clip(unit_length(self[first]) @ unit_length(self[second]), -1, 1))

    def cosines(self, queries: Floats) -> Floats:
        """Return the cosine of a vector, or of each row of a matrix, with every word."""
        cosines: Floats = unit_length(queries) @ self.matrix.T
        cosines /= np.maximum(self.contents.norms, _TINY)
        return cosines

    def most_similar(
        self, positive: Terms = (), negative: Terms = (), topn: int = 10
    ) -> list[tuple[str, float]]:
        """Find the words nearest to the sum of `positive` less `negative`, each at length 1.

        Returns:
            (word, cosine) pairs, nearest first, without the words of the query.
        """
        if not isinstance(topn, int | np.integer) or topn < 1:
            raise OptionError(f"The number of results must be at least 1, not {topn!r}.")
        signed = [(1, term) for term in _listed(positive)] + [
            (-1, term) for term in _listed(negative)
        ]
        query = np.zeros(self.dim, np.float32)
        for sign, term in signed:
            query += sign * unit_length(self._vector(term))
        if not query.any():
            raise OptionError(
                "The query is empty, or adds up to zeros. Give another word or vector."
            )
        cosines = self.cosines(query)
        asked = {self.index(term) for _, term in signed if isinstance(term, str)} - {None}
        count = min(topn + len(asked), len(self))
        nearest = np.sort(np.argpartition(-cosines, count - 1)[:count])
        ranked = nearest[np.argsort(-cosines[nearest], kind="stable")].tolist()
        answers = [index for index in ranked if index not in asked][:topn]
        return [(self.contents.words[i], float(np.clip(cosines[i], -1, 1))) for i in answers]

    def _vector(self, term: Term) -> Floats:
        if isinstance(term, str):
            return self[term]
        if not (
            isinstance(term, np.ndarray) and term.shape == (self.dim,) and np.isfinite(term).all()
        ):
            raise OptionError(
                f"A query is a word or an array of {self.dim} numbers, not {term!r:.60}."
            )
        return term.astype(np.float32)

    def analogy(self, a: str, b: str, c: str, topn: int = 10) -> list[tuple[str, float]]:
        """Answer "a is to b as c is to what?", by the words nearest to b - a + c."""
        return self.most_similar([b, c], [a], topn)

    def embed(self, texts: Iterable[str]) -> Floats:
        """Segment each raw text, and return a row for it: the mean of its words' vectors."""
        if isinstance(texts, str):
            raise OptionError("embed takes a list of texts. Put the text in a list.")
        means = []
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):
                raise OptionError(f"embed takes strings, but text {number} is {text!r:.60}.")
            known = []
            for word in self.contents.tokenizer.words(text):
                with suppress(UnknownWordError):
                    known.append(self[word])
            if not known:
                raise UnknownWordError(
                    f"No word of text {number}, {text!r:.60}, is known. Leave it out."
                )
            means.append(np.mean(known, axis=0))
        return np.array(means, np.float32).reshape(-1, self.dim)

    def prototypes(self, character: str, topn: int = 10) -> list[Prototype]:
        """List a character's vectors, each with the `topn` nearest words and words that use it."""
        units, folded = self._characters(), self._folded(str(character))
        if len(folded) != 1:
            raise OptionError(f"Prototypes belong to one character, not to {character!r:.60}.")
        if found := list_prototypes(units, folded, topn):
            return [replace(it, nearest=self.most_similar(it.vector, topn=topn)) for it in found]
        raise UnknownWordError(
            f"{character!r} has no vector: no word was trained with it. Try another Han character."
        )

    def in_context(self, sentence: str | Iterable[str]) -> list[Token]:
        """Choose the prototypes of each word of a sentence, which is raw text or a list of words.

        Only cwe+l, cwe+lp and cwe+n choose. In other models a word is the same everywhere.
        """
        if isinstance(sentence, str):
            sentence = self.contents.tokenizer.words(sentence)
        indexed = [(self.index(word), word) for word in sentence]
        words = [(index, self._folded(word)) for index, word in indexed]
        return in_context(self._characters(), words)

    def _characters(self) -> Units:
        if units := self._units:
            return units
        raise OptionError(
            "These vectors have no characters. Train on Chinese text with a cwe model, such as "
            "--model cwe+l."
        )

    def info(self) -> dict[str, Any]:
        """Describe the vectors and how they were made, in plain data."""
        contents, learned = self.contents, self.contents.learned
        facts: dict[str, Any] = {"model": contents.model, "words": len(self), "dim": self.dim}
        if learned:
            facts |= {"units": len(learned.unit_keys), "whole_words": int(learned.whole.sum())}
        rules = contents.tokenizer.to_json()
        sizes = {name: len(rules[name]) for name in ("stop_words", "dictionary")}
        return facts | contents.history | {"text": rules | sizes}

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write a native model folder. Only a model is ever replaced, and only with `overwrite`."""
        self.contents.save(Path(folder), overwrite=overwrite)


def _listed(terms: Terms) -> Iterable[Term]:
    if not isinstance(terms, Iterable):
        raise OptionError(f"{terms!r} is no word or vector. For a number of results, give topn=.")
    is_one = isinstance(terms, str) or (
        isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind in "fiu"
    )
    return [terms] if is_one else terms  # type: ignore[list-item]
