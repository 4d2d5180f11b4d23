"""The command line: arguments in, one library call, output."""

import io
import os
import sys
import warnings
from typing import NoReturn

from hanvec.errors import HanvecError, OptionError

INTERRUPTED = 130


def main() -> None:
    """Run a command, and turn what can go wrong into a message and an exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # GBK, say, cannot write every word
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        from hanvec.cli.commands import app

        app()
        sys.stdout.flush()
    except HanvecError as error:
        _fail(str(error), 2 if isinstance(error, OptionError) else 1)
    except MemoryError:
        _fail("There is not enough memory. Raise --min-count, or lower --dim or --threads.", 1)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os._exit(0)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)  # files are tidy by now; do not wait for the compiler's thread


def _fail(message: str, status: int) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)
