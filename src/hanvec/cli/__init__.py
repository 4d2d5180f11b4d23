"""The command line: arguments in, one library call, output."""

import gc
import io
import os
import sys
import warnings
from typing import TYPE_CHECKING, NoReturn

from hanvec.errors import HanvecError, OptionError

if TYPE_CHECKING:
    from cyclopts import App

INTERRUPTED = 130
_OUT_OF_MEMORY = (
    "There is not enough memory. To train, raise --min-count, or lower --dim or --threads. To "
    "open a large file, give --limit, or make it a model with `hanvec convert`."
)


def parser() -> "App":
    """Import the commands, each of which adds itself to the parser."""
    from hanvec.cli import encoders, explore, jobs, queries, tasks  # noqa: F401
    from hanvec.cli.app import app

    return app


def main() -> None:
    """Run a command, and turn what can go wrong into a message and an exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # GBK, say, cannot write every word
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    gc.set_threshold(50_000)  # at the usual 700, collecting takes a tenth of a second to start
    try:
        parser()()
        sys.stdout.flush()
        if "torch" not in sys.modules:  # its Triton would report leaks
            gc.freeze()  # or the exit would search every library's objects for garbage
    except HanvecError as error:
        _fail(str(error), 2 if isinstance(error, OptionError) else 1)
    except MemoryError:
        _fail(_OUT_OF_MEMORY, 1)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os._exit(0)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)  # files are tidy by now; do not wait for the compiler's thread


def _fail(message: str, status: int) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)
