"""What a group of options is, and how a value is held to its annotation."""

import codecs
import io
from collections.abc import Iterable
from dataclasses import dataclass, fields
from difflib import get_close_matches
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Self,
    TypeAlias,
    get_args,
    get_origin,
)

from hanvec.errors import OptionError

if TYPE_CHECKING:
    WordList: TypeAlias = tuple[Path | str, ...]  # files of words, and words themselves
else:
    WordList = tuple[Path, ...]  # what the command line offers


class Between(NamedTuple):
    """The range of a number, with both ends allowed."""

    low: float
    high: float


def flag(option: str) -> str:
    """Spell an option as on the command line."""
    return "--" + option.replace("_", "-")


def our_name(option: str) -> str | None:
    """Translate an option of gensim, fastText or the CWE program."""
    theirs = {
        "dim": "size vector_size",
        "window": "ws",
        "epochs": "iter",
        "lr": "alpha",
        "threads": "workers",
        "objective": "sg cbow",
        "model": "cwe_type",
    }
    return next((ours for ours, names in theirs.items() if option in names.split()), None)


def check_encoding(option: str, encoding: str) -> None:
    """Refuse a name that Python does not know as a text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(), codecs.lookup(encoding).name)
    except LookupError:
        raise OptionError(
            f"{flag(option)} {encoding!r} is not a text encoding. "
            "Common ones are utf-8, gb18030, big5 and utf-16."
        ) from None


def _checked(option: str, value: Any, annotation: Any) -> Any:
    """Hold a value to its annotation, and return it as a plain Python value."""
    arguments = get_args(annotation)
    if get_origin(annotation) is Annotated:
        return _checked_number(option, value, *arguments)
    if value is None and type(None) in arguments:
        return None
    if choices := _choices(annotation):
        if value in choices:
            return value
        expected = "one of " + ", ".join(choices)
    elif annotation in (WordList, WordList | None):
        if value is None or isinstance(value, str | PathLike):
            return () if value is None else (Path(value),)
        items = tuple(value) if isinstance(value, Iterable) else (value,)
        if all(isinstance(item, str | Path) for item in items):
            return items
        expected = f"a file's path or a list of {'paths' if option == 'font' else 'words'}"
    elif annotation == Path | None and isinstance(value, str | PathLike):
        return Path(value)
    elif isinstance(value, annotation):
        return value
    else:
        expected = "True or False" if annotation is bool else "a string"
    raise OptionError(f"{flag(option)} must be {expected}, not {value!r}.")


def _choices(annotation: Any) -> tuple[str, ...]:
    """List the values of a Literal, which may be optional."""
    kinds = (annotation, *get_args(annotation))
    return next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ())


def _checked_number(option: str, value: Any, kind: Any, limits: Between) -> Any:
    if value is None and isinstance(None, kind):
        return None
    whole, (low, high) = int in (kind, *get_args(kind)), limits
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if is_number and low <= value <= high:
        return int(value) if whole else float(value)
    expected = f"a {'whole ' * whole}number from {low:,} to {high:,}"
    raise OptionError(f"{flag(option)} must be {expected}, not {value!r}.")


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options, each held to its annotation."""

    def __new__(cls, **given: Any) -> Self:
        """Note which options are given."""
        options = super().__new__(cls)
        vars(options)["_given"] = tuple(given)
        return options

    def __post_init__(self) -> None:
        for field in fields(self):
            value = _checked(field.name, getattr(self, field.name), field.type)
            object.__setattr__(self, field.name, value)

    def given(self) -> dict[str, Any]:
        """Return the options that were given, even if as their defaults."""
        return {name: getattr(self, name) for name in vars(self)["_given"]}


def sort_options(options: dict[str, Any], *kinds: type[Options]) -> list[Any]:
    """Sort keyword arguments into their groups, and check them."""
    groups = {field.name: kind for kind in kinds for field in fields(kind)}
    if option := next((each for each in options if each not in groups), None):
        known = [it for it in [our_name(option)] if it in groups]
        close = known or get_close_matches(option, groups, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else f"Options: {', '.join(groups)}."
        raise OptionError(f"There is no option {option!r}. {advice}")
    return [
        kind(**{option: value for option, value in options.items() if groups[option] is kind})
        for kind in kinds
    ]
