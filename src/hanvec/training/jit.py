"""Compiling kernels, and keeping Numba's cache trustworthy.

Numba notices neither an edit to a function in another file nor a damaged cache file, which can
crash the process. So a kernel's cache files are sealed with a digest of themselves and of this
package's source, and are deleted when the seal does not match.
"""

import hashlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core import caching, event

from hanvec.reporting import Reporter

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")
Caller = Callable[..., Any]  # takes a kernel and its arguments

# Without its runtime Numba can neither allocate nor count references.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _digest(paths: list[Path]) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


# Taken on import, since that is the code that will be compiled, whatever happens to the files.
_SOURCE = _digest(sorted(Path(__file__).parents[1].rglob("*.py")))


def inlined(function: Function) -> Function:
    """Compile a part of a kernel into each of its callers."""
    compile_ = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Function, compile_(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL; `compiler` caches it."""
    return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    class _impl_class(caching.CompileResultCacheImpl):  # type: ignore[misc]  # noqa: N801
        # The package's own folder comes last: on Windows, Numba's test of a read-only one hangs.
        _locator_classes = (
            caching.UserProvidedCacheLocator,
            caching.UserWideCacheLocator,
            caching.InTreeCacheLocator,
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load without importing all that compiling needs, which takes longer than a small run."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _OnCompile(event.Listener):  # type: ignore[misc]
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce = announce

    def on_start(self, _: Any) -> None:
        self._announce()

    def on_end(self, _: Any) -> None:
        pass


def compiler(reporter: Reporter) -> Caller:
    """Return a way to call a kernel that first loads it from the cache, or compiles it."""

    def announce() -> None:
        reporter.say_once("Compiling the kernel for this CPU and dimension. Later runs reuse it.")

    def call(function: Callable[..., Result], *arguments: Any) -> Result:
        _prepare(function, tuple(map(numba.typeof, arguments)), announce)
        return function(*arguments)

    return call


def _prepare(function: Any, signature: tuple[Any, ...], announce: Callable[[], None]) -> None:
    if signature in function.signatures:
        return
    outcome = Future[None]()

    def build() -> None:
        try:
            listener = event.install_listener("numba:compile", _OnCompile(announce))
            # A cache that cannot be written costs only time: the first call compiles if need be.
            with listener, _sealed_cache(function), suppress(OSError):
                function.compile(signature)
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    # LLVM would hold Ctrl-C up, and its callbacks would swallow it, so it gets its own thread.
    threading.Thread(target=build, daemon=True).start()
    while wait([outcome], timeout=0.1).not_done:
        pass
    outcome.result()


@contextmanager
def _sealed_cache(function: Any) -> Iterator[None]:
    with ExitStack() as cleanup:
        with suppress(RuntimeError, OSError):  # Numba found no folder that it can write
            cache = _Cache(function.py_func)
            folder, name = Path(cache.cache_path), function.__name__
            seal = folder / f"{name}.seal"

            def files() -> list[Path]:
                return sorted(folder.glob(f"*.{name}-*.nb[ic]"))

            def reseal() -> None:
                function._cache = caching.NullCache()
                with suppress(OSError):
                    seal.write_bytes(_SOURCE + _digest(files()))

            # Unlocked, two processes could store different kernels under one file name.
            cleanup.enter_context(FileLock(folder / f"{name}.lock"))
            if not seal.exists() or seal.read_bytes() != _SOURCE + _digest(files()):
                for path in files():
                    path.unlink()
            function._cache = cache
            cleanup.callback(reseal)
        yield
