"""The parser, and the options that commands share."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, ArgumentCollection, Group, Parameter

import hanvec
from hanvec.errors import OptionError
from hanvec.settings import Cutting, Opening, Reading, Running
from hanvec.settings.options import our_name
from hanvec.vectors import Vectors

if TYPE_CHECKING:
    from rich.text import Text


def _usage_error(error: Exception) -> "Text":
    """Word the parser's complaint like every other error."""
    from rich.text import Text

    message = str(error).replace("Unused Tokens", "Too many arguments")
    message = re.sub(r"^Invalid values for group [^.]*\. ", "", message)
    unknown = re.match(r'Unknown option: "?-+([\w-]+)', message)
    if unknown and (ours := our_name(unknown[1].replace("-", "_"))):
        message = f"{unknown[0]}. In `hanvec train` it is --{ours}."
    return Text(f"Error: {message} See --help.")


def _refuse_fractions(arguments: ArgumentCollection) -> None:
    """Cyclopts would round `--epochs 0.6` to 1."""
    for argument in arguments:
        values = argument.value if isinstance(argument.value, tuple) else [argument.value]
        for token, value in zip(argument.tokens, values, strict=False):
            if type(value) is int and re.search(r"\.\d*[1-9]\d*$|e-", token.value):
                raise OptionError(f"{argument.name} must be a whole number, not {token.value}.")


app = App(
    name="hanvec",
    help=hanvec.__doc__,
    version=hanvec.__version__,
    default_parameter=Parameter(negative_iterable=()),
    group_parameters=Group("Parameters", validator=_refuse_fractions),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
    error_formatter=_usage_error,
)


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
ENCODER = (
    "A name on the Hugging Face Hub, such as google-bert/bert-base-chinese; a folder of hanvec's "
    "or of the transformers library's; or a vector file."
)
EncoderName = Annotated[str, Parameter(help=ENCODER)]
Layers = Annotated[
    tuple[int | Literal["all"], ...], Parameter(consume_multiple=True, show_default=False)
]
Run = Annotated[Running, Parameter(name="*", group=group("Running"))]
Cut = Annotated[Cutting, Parameter(name="*", group=group("Words"))]
Read = Annotated[Reading, Parameter(name="*", group=group("Input"))]
Output = Annotated[Path, Parameter(alias="-o")]


def open_model(model: str, opening: Opening) -> Vectors:
    """Load a model with the command's options."""
    return hanvec.load(model, **asdict(opening))


def check_apart(output: Path, models: Iterable[str]) -> None:
    """Refuse to save over a model that the command reads."""
    if any(Path(it).resolve() == output.resolve() for it in models):
        raise OptionError(f"{output} is the model that is read. Choose another --output.")
