"""Finding a benchmark's words among a model's."""

from hanvec.vectors import Vectors


def row_of(vectors: Vectors, word: str) -> int | None:
    """Find a word as written, or else in lower case, as English vectors often have it."""
    row = vectors.index(word)
    return vectors.index(word.lower()) if row is None else row
