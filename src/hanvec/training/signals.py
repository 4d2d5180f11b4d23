"""Putting off Ctrl-C, and other requests to stop, until the work is safe."""

import signal
import threading
from typing import Self

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP")


class Signals:
    """Notes a signal. A second Ctrl-C acts at once, and the handlers of a program stay."""

    def __init__(self, *, defer: bool) -> None:
        self.received = 0
        can_defer = defer and threading.current_thread() is threading.main_thread()
        numbers = [it for it in signal.Signals if it.name in _NAMES and can_defer]
        self._usual = {
            number: handler
            for number in numbers
            if (handler := signal.getsignal(number)) in (signal.SIG_DFL, signal.default_int_handler)
        }

    def __enter__(self) -> Self:
        for number in self._usual:
            signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        self._restore()
        self.obey()

    def _note(self, number: int, _: object) -> None:
        self.received = number
        if number == signal.SIGINT:
            signal.signal(number, self._usual[signal.SIGINT])

    def _restore(self) -> None:
        for number, handler in self._usual.items():
            signal.signal(number, handler)

    def obey(self) -> None:
        """Stop, if that was asked for, with the status that a shell would give."""
        if self.received == signal.SIGINT:
            raise KeyboardInterrupt
        if self.received:
            raise SystemExit(128 + self.received)
