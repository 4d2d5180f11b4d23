"""The parser, and the options that commands share."""

import re
from dataclasses import asdict
from typing import Annotated

from cyclopts import App, ArgumentCollection, Group, Parameter

import hanvec
from hanvec.cli import output
from hanvec.errors import OptionError
from hanvec.settings import Opening
from hanvec.vectors import Vectors

app = App(
    name="hanvec",
    help=hanvec.__doc__,
    version=hanvec.__version__,
    default_parameter=Parameter(negative_iterable=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
    error_formatter=lambda error: output.usage_error(str(error)),
)


def _refuse_fractions(arguments: ArgumentCollection) -> None:
    """Cyclopts would round `--epochs 0.6` to 1."""
    for argument in arguments:
        for token in argument.tokens if type(argument.value) is int else ():
            if re.search(r"\.\d*[1-9]\d*$|e-", token.value):
                raise OptionError(f"{argument.name} must be a whole number, not {token.value}.")


def group(name: str) -> Group:
    """Make a section of a command's help."""
    return Group.create_ordered(name, validator=_refuse_fractions)


Switch = Annotated[bool, Parameter(negative=())]
Quiet = Annotated[Switch, Parameter(alias="-q", help="Show no progress or messages.")]
Json = Annotated[Switch, Parameter(help="Print JSON.")]
# Not a Path, which would drop a slash of hf://.
Model = Annotated[
    str, Parameter(help="A model's folder, a vector file, or a name on the Hugging Face Hub.")
]
Opened = Annotated[Opening, Parameter(name="*", group=group("Opening the model"), negative=())]
AS_IT_IS = Opening()


def open_model(model: str, opening: Opening) -> Vectors:
    """Load a model with the command's options."""
    return hanvec.load(model, **asdict(opening))
