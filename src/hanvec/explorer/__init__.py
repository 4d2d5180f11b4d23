"""A local page for browsing a model."""

from typing import Any

from hanvec.extras import require
from hanvec.settings import Opening, StrPath
from hanvec.settings.options import sort_options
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
        **options: As for `hanvec.load`.
    """
    (opening,) = sort_options(options, Opening)
    require("explore", "The explorer")
    from hanvec.explorer.routes import build_app
    from hanvec.explorer.server import listen, serve

    with listen(port) as listener:  # first, since a large model takes minutes to read
        vectors = Vectors(open_source(source, opening, quiet=False))
        path = None if isinstance(source, Vectors) else source
        serve(build_app(vectors, path), listener, browser=browser)
