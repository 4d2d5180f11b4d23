"""What the server answers, and to whom."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from hanvec.errors import HanvecError, InputError, OptionError, UnknownWordError
from hanvec.explorer import answers
from hanvec.settings import StrPath
from hanvec.vectors import Vectors

# Any other name may be a stranger's, pointed at 127.0.0.1 so that their page can read ours.
HOSTS = ["127.0.0.1", "localhost"]
MOST_NEIGHBOURS = 100
STATIC = Path(__file__).with_name("static")
# Named here, since Windows takes types from its registry, where .js may be plain text.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".otf": "font/otf",
    ".svg": "image/svg+xml",
}
HEADERS = {
    # Plotly writes styles into the page, and exports a plot by way of a blob.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # the next model may get the same port
}


def build_app(vectors: Vectors, path: StrPath | None) -> Starlette:
    """Route the page's files and its questions. No other file can be reached."""

    def terms(request: Request, *names: str) -> list[str]:
        return [request.query_params.get(name, "") for name in names]

    routes = [
        _file("/", STATIC / "index.html"),
        *(_file(f"/{it.name}", it) for it in STATIC.iterdir() if it.suffix in MEDIA_TYPES),
        _installed("/plotly.js", "plotly", "package_data/plotly.min.js"),
        _installed("/font.otf", "noto_cjk_sans_jp_regular", "NotoSansCJKjp-Regular.otf"),
        _question("model", lambda _: answers.model(vectors, path)),
        _question("word", lambda it: answers.word(vectors, *terms(it, "word"), count=_count(it))),
        _question("parts", lambda it: answers.parts(vectors, *terms(it, "word"))),
        _question("writing", lambda it: answers.writing(vectors, *terms(it, "word"))),
        _question("analogy", lambda it: answers.analogy(vectors, terms(it, *"abc"), _count(it))),
    ]
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS, www_redirect=False)
    return Starlette(routes=routes, middleware=[hosts])


def _count(request: Request) -> int:
    text = request.query_params.get("k", "20")
    if text not in map(str, range(1, MOST_NEIGHBOURS + 1)):
        raise OptionError(f"The number of words must be from 1 to {MOST_NEIGHBOURS}.")
    return int(text)


def _file(url: str, file: Path, headers: dict[str, str] = HEADERS) -> Route:
    media_type = MEDIA_TYPES[file.suffix]
    return Route(url, lambda _: FileResponse(file, media_type=media_type, headers=headers))


def _installed(url: str, package: str, name: str) -> Route:
    """Serve a large file from another package, without the wait for importing that."""
    spec = find_spec(package)
    if not (spec and spec.origin and (file := Path(spec.origin).parent / name).is_file()):
        raise InputError(f"The installed {package} has no {name}. Reinstall the `explore` extra.")
    return _file(url, file, HEADERS | {"Cache-Control": "max-age=3600"})


def _question(name: str, answer: Callable[[Request], dict[str, Any]]) -> Route:
    def respond(request: Request) -> Response:
        try:
            return JSONResponse(answer(request), headers=HEADERS)
        except HanvecError as error:
            status = 404 if isinstance(error, UnknownWordError) else 400
            return JSONResponse({"error": str(error)}, status, HEADERS)

    return Route(f"/api/{name}", respond)
