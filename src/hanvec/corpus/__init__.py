"""From tokens to a vocabulary and a memory-mapped array of ids."""

from dataclasses import dataclass

from hanvec.arrays import Counts, Flags, Ids

BREAK = -1  # the id that ends a sentence


@dataclass(frozen=True)
class Vocabulary:
    """The words to train, by falling count."""

    words: list[str]
    counts: Counts
    tagged: Flags  # the corpus gives the word tags
    names: Flags  # and most of them say that it is a name


@dataclass(frozen=True)
class Corpus:
    """A corpus as ids into its vocabulary, with other tokens left out."""

    vocabulary: Vocabulary
    ids: Ids
    kinds: list[str]  # of the text that was read
    tokens: int  # as read, before any were left out
    sentences: int
