"""The errors that users see. Each message names the place, the cause and the way out."""

from os import PathLike


class HanvecError(Exception):
    """A fault that the user can mend."""


class OptionError(HanvecError, ValueError):
    """An option or argument that cannot work."""


class InputError(HanvecError, ValueError):
    """A file, or other input, that cannot be used."""

    @classmethod
    def at(cls, source: str | PathLike[str], line: int, problem: str) -> "InputError":
        """Report a problem on one line of a file."""
        return cls(f"{source}, line {line}: {problem}")


class OutputError(HanvecError):
    """A destination that cannot, or must not, be written."""


class DivergenceError(HanvecError):
    """Training made the vectors worse than random ones."""


class PeerError(HanvecError):
    """Another process of the same job has stopped."""


class UnknownWordError(HanvecError, KeyError):
    """A word of which the model knows nothing."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class HanvecWarning(UserWarning):
    """A flaw in the input that was worked around."""


class MissingExtraError(HanvecError, ImportError):
    """An optional library that is not installed."""
