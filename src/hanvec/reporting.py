"""Messages and progress bars, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

SECONDS_BETWEEN_LOG_LINES = 10.0


def counted(count: int, noun: str) -> str:
    """Write "1 word" or "2,000 words"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def either(choices: Sequence[str]) -> str:
    """Write "a, b or c"."""
    return " or ".join(filter(None, [", ".join(choices[:-1]), choices[-1]]))


class Meter:
    """The state of one pass over tokens, or other items, as a line of text."""

    def __init__(
        self, total: int | None, items: str, changed: Callable[["Meter"], None], done: int
    ) -> None:
        self.total = total
        self._items = items
        self.done = self._done_before = done
        self._loss: float | None = None
        self._changed = changed
        self._started = time.perf_counter()

    def update(self, done: int, loss: float | None = None) -> None:
        """Record the items finished so far, and the recent loss."""
        self.done, self._loss = done, loss
        self._changed(self)

    def __str__(self) -> str:
        speed = (self.done - self._done_before) / max(time.perf_counter() - self._started, 1e-9)
        parts = [f"{self.done / self.total:.0%}" if self.total else f"{self.done:,} {self._items}"]
        parts.append(f"{speed:,.0f} {self._items}/s")
        if self.total and speed:
            parts.append(f"{timedelta(seconds=round((self.total - self.done) / speed))} left")
        if self._loss is not None:
            parts.append(f"loss {self._loss:.3f}")
        return "  ".join(parts)


class Reporter:
    """Tells the user what a job is doing, unless it is quiet."""

    def __init__(self, *, quiet: bool = False) -> None:
        self.quiet = quiet
        self._said: set[str] = set()

    @cached_property
    def _console(self) -> "Console":
        from rich.console import Console

        return Console(stderr=True)

    def say(self, message: str) -> None:
        """Write one line."""
        if not self.quiet:
            print(message, file=sys.stderr, flush=True)  # noqa: T201

    def say_once(self, message: str) -> None:
        """Write one line, unless it has been written."""
        if message not in self._said:
            self._said.add(message)
            self.say(message)

    @contextmanager
    def meter(
        self, label: str, total: int | None = None, items: str = "tokens", done: int = 0
    ) -> Iterator[Meter]:
        """Show a pass's progress: as a bar on a terminal, and as occasional lines in a log."""
        live = not self.quiet and (self._console.is_interactive or self._console.is_jupyter)
        with (self._bar if live else self._log)(label, total) as changed:
            meter = Meter(total, items, changed, done)
            yield meter
        if total:
            self.say(f"{label} {meter}")

    @contextmanager
    def _bar(self, label: str, total: int | None) -> Iterator[Callable[[Meter], None]]:
        from rich.progress import BarColumn, Progress

        columns = label, BarColumn(20), "{task.description}"
        with Progress(
            *columns, console=self._console, transient=True, redirect_stdout=False
        ) as bar:
            task = bar.add_task("", total=total)
            yield lambda meter: bar.update(
                task, total=meter.total, completed=meter.done, description=str(meter)
            )

    @contextmanager
    def _log(self, label: str, total: int | None) -> Iterator[Callable[[Meter], None]]:
        last_line = time.perf_counter()

        def changed(meter: Meter) -> None:
            nonlocal last_line
            if time.perf_counter() - last_line >= SECONDS_BETWEEN_LOG_LINES:
                last_line = time.perf_counter()
                self.say(f"{label} {meter}")

        yield changed
