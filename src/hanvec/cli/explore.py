"""The command that shows a model in a browser."""

from dataclasses import asdict

import hanvec
from hanvec.cli.app import AS_IT_IS, Model, Opened, app


@app.command(sort_key=9)
def explore(
    model: Model, /, *, port: int = 0, browser: bool = True, opening: Opened = AS_IT_IS
) -> None:
    """Browse a model's words, characters and analogies on a local page, until Ctrl-C.

    Args:
        port: The port on 127.0.0.1 to listen on, or 0 for any free one.
        browser: Open the page in your browser.
    """
    hanvec.explore(model, port=port, browser=browser, **asdict(opening))
