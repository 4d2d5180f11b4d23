"""The `Vectors` object: look up, compose, search and save."""

from hanvec.vectors.vectors import Vectors

__all__ = ["Vectors"]
