"""A local page for browsing a model."""

import os
from collections.abc import Callable
from typing import Any

from hanvec.extras import require
from hanvec.settings import Opening, StrPath, sort_options
from hanvec.vectors import Vectors
from hanvec.workflows.load import open_source


def explore(
    source: Vectors | StrPath, *, port: int = 0, browser: bool = True, **options: Any
) -> None:
    """Serve a page for browsing a model, to this machine only, and return after Ctrl-C.

    Args:
        source: Vectors, or whatever `hanvec.load` opens.
        port: The port on 127.0.0.1 to listen on, or 0 for any free one.
        browser: Open the page in the default browser.
        **options: Those of `hanvec.load`.
    """
    quiet = options.pop("quiet", False)
    (opening,) = sort_options(options, Opening)
    path = source if isinstance(source, str | os.PathLike) else None
    open_and_serve(
        lambda: Vectors(open_source(source, opening, quiet=quiet)), path, port=port, browser=browser
    )


def open_and_serve(
    open_model: Callable[[], Vectors], path: StrPath | None, *, port: int, browser: bool
) -> None:
    """Check the extra and take the port first, since a large model takes minutes to read."""
    require("explore", "The explorer")
    from hanvec.explorer.routes import build_app
    from hanvec.explorer.server import listen, serve

    with listen(port) as listener:
        serve(build_app(open_model(), path), listener, browser=browser)
