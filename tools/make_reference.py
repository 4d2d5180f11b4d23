"""Write docs/cli.md and docs/api.md, from the commands' help and the docstrings."""

import dataclasses
import inspect
import pkgutil
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from cyclopts import App, Argument
from docstring_parser import parse

import hanvec
from hanvec.cli import parser

DOCS = Path(__file__).parent.parent / "docs"
RESULTS = [
    "hanvec.workflows.classify:Classification",
    "hanvec.tasks.classifier:Classifier",
    "hanvec.evaluation.similarity:SimilarityResult",
    "hanvec.evaluation.analogy:AnalogyResult",
    "hanvec.evaluation.comparison:Score",
    "hanvec.vectors.encoding:Encoded",
    "hanvec.workflows.senses:Sense",
    "hanvec.vectors.parts:Explanation",
    "hanvec.vectors.parts:Part",
    "hanvec.vectors.composition:Composition",
    "hanvec.vectors.components:Character",
    "hanvec.vectors.prototypes:Prototype",
    "hanvec.vectors.prototypes:Token",
]
NOTE = "`make reference` writes this page from the source."
CLI_OPENING = f"""# The command line

{NOTE} `hanvec COMMAND --help` shows the same.

Results go to standard output, and progress and messages to standard error. The exit status is 2 for
a bad option, 1 for any other error, and 130 after Ctrl-C. A switch that is on by default has a
`--no-` form. Put `--` before a word that starts with a hyphen.
"""
API_OPENING = f"""# The Python interface

{NOTE}

A function's `**options` are those of [its command](cli.md), with underscores: `--min-count 2` is
`min_count=2`. An option that names a file of words also takes a list of them. Bad options, files
and words raise a `HanvecError`.
"""


def cell(text: str) -> str:
    """Put text on one line of a table."""
    return " ".join(text.split()).replace("|", "\\|").replace("<", "\\<")


def option_row(argument: Argument) -> str:
    """Describe an argument, with any choices and default."""
    names = [it for it in argument.names if not it.startswith(("--no-", "--empty-"))]
    is_positional = argument.is_positional_only() or argument.is_var_positional()
    shown = f"`{names[0].lstrip('-').upper()}`" if is_positional else f"`{', '.join(names)}`"
    text, default = cell(argument.parameter.help or ""), argument.field_info.default
    for kind in (argument.hint, *get_args(argument.hint)):
        if get_origin(kind) is Literal and len(choices := get_args(kind)) > 1:
            text += f" One of {', '.join(f'`{it}`' for it in choices)}."
    if not isinstance(default, int | float | str) or default is False:
        default = "Required" if argument.required else ""
    return f"| {shown} | {text} | {'On' if default is True else default} |"


def command_lines(name: str, command: App, homes: dict[tuple[str, ...], str]) -> Iterator[str]:
    """Describe a command. A group of options that an earlier command has gets a link."""
    yield f"\n## {name}\n\n{cell(parse(command.help).description or '')}"
    arguments = [it for it in command.assemble_argument_collection(parse_docstring=True) if it.show]

    def title(argument: Argument) -> str:
        return re.sub("^(Arguments|Parameters)$", "", argument.parameter.group[0].name)

    titles = ["", *map(title, arguments)]
    for group, members in groupby(sorted(arguments, key=lambda it: titles.index(title(it))), title):
        rows = tuple(map(option_row, members))
        if group and (home := homes.setdefault(rows, name)) != name:
            yield f"\n{group}: as for [`{home}`](#{home})."
        else:
            yield f"\n| {group or 'Argument'} | Meaning | Default |\n|---|---|---|"
            yield from rows


def cli_page() -> str:
    """Describe every command, in the order of the help."""
    app, homes = parser(), {}
    names = sorted((it for it in app if not it.startswith("-")), key=lambda it: app[it].sort_key)
    lines = [line for name in names for line in command_lines(name, app[name], homes)]
    return "\n".join([CLI_OPENING, " · ".join(f"[{it}](#{it})" for it in names), *lines, ""])


def call_of(name: str, thing: Any) -> str:
    """Write a signature with no types."""
    if not (inspect.isfunction(thing) or inspect.isfunction(vars(thing).get("__init__"))):
        return name
    given = inspect.signature(thing).parameters.values()
    plain = [it.replace(annotation=it.empty) for it in given if it.name != "self"]
    return f"{name}{inspect.Signature(plain)}"


def entry_lines(heading: str, thing: Any) -> Iterator[str]:
    """Describe a function, class or property."""
    doc = parse(inspect.getdoc(thing))
    yield f"\n{heading}\n\n{(doc.description or '').strip()}"
    if items := [f"- `{it.arg_name}`: {cell(it.description)}" for it in doc.params]:
        yield "\n" + "\n".join(items)
    if doc.returns:
        yield f"\nReturns: {cell(doc.returns.description)}"


def member_lines(kind: type) -> Iterator[str]:
    """Describe a class's own methods and properties."""
    for name, member in vars(kind).items():
        if name.startswith(("_", "set_")):  # scikit-learn adds setters
            continue
        if isinstance(member, property | cached_property):
            yield from entry_lines(f"### `{name}`", member)
        elif inspect.isfunction(member):
            yield from entry_lines(f"### `{call_of(name, member)}`", member)


def api_page() -> str:
    """Describe all that the package exports, and what that returns."""
    lines = [API_OPENING.rstrip()]
    for name in sorted(hanvec._HOMES, key=lambda it: (it[0].isupper(), it)):
        thing = getattr(hanvec, name)
        call = name if name in ("Vectors", "Encoder") else call_of(name, thing)
        lines += entry_lines(f"## {name}\n\n`hanvec.{call}`", thing)
        lines += member_lines(thing) if inspect.isclass(thing) else ()
    for kind in map(pkgutil.resolve_name, RESULTS):
        names = getattr(kind, "_fields", None) or [it.name for it in dataclasses.fields(kind)]
        fields = ", ".join(f"`{it}`" for it in names)
        lines += entry_lines(f"## {kind.__name__}\n\nA result, with {fields}.", kind)
        lines += member_lines(kind)
    return "\n".join([*lines, ""])


PAGES = {"cli.md": cli_page, "api.md": api_page}

if __name__ == "__main__":
    for page, make in PAGES.items():
        (DOCS / page).write_text(make(), encoding="utf-8", newline="\n")
