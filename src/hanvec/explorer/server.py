"""Listening on loopback, from the first message to Ctrl-C."""

import logging
import socket
import time
import webbrowser
from contextlib import suppress
from threading import Thread

import uvicorn
from starlette.types import ASGIApp

from hanvec.errors import HanvecError, OptionError

LOOPBACK = "127.0.0.1"
POLL_SECONDS = 0.05


def listen(port: int) -> socket.socket:
    """Take a port, or any free one for 0."""
    if not isinstance(port, int) or not 0 <= port <= 65535:
        raise OptionError(f"--port must be from 0 to 65535, not {port!r}.")
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = "is not allowed" if isinstance(error, PermissionError) else "is in use"
        raise OptionError(
            f"Port {port} {cause}. Give another --port, or leave it out for a free one."
        ) from error


def serve(app: ASGIApp, listener: socket.socket, *, browser: bool) -> None:
    """Print the page's address, and answer requests until Ctrl-C."""
    # Without a logging config, only a fault of ours reaches the terminal.
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    # In a thread, because a notebook's own thread already runs an event loop.
    thread = Thread(target=server.run, args=([listener],), daemon=True)
    try:
        with suppress(KeyboardInterrupt):
            thread.start()
            print(f"Exploring at {url} (Ctrl-C stops)", flush=True)  # noqa: T201
            if browser:
                webbrowser.open(url)
            while thread.is_alive():  # on Windows, Ctrl-C cannot interrupt a join
                time.sleep(POLL_SECONDS)
            raise HanvecError("The explorer's server stopped. Any message above says why.")
    finally:
        # An answer that we cut short is no fault, though Uvicorn would print its traceback.
        logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)
        server.should_exit = True
        thread.join(timeout=5)
