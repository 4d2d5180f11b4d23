"""Vary one factor of training at a time, and time the command and the Python call beside gensim."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from common import HANVEC, SETTINGS, THREADS, flags, gensim_command, head, measure, record

SLICE = 3_000_000
Lines = Iterable[list[str]]


def spaced(lines: Lines) -> Iterable[str]:
    """Write segmented text."""
    return (" ".join(words) + "\n" for words in lines)


def raw(lines: Lines) -> Iterable[str]:
    """Write text with no spaces."""
    return ("".join(words) + "\n" for words in lines)


def tagged(lines: Lines) -> Iterable[str]:
    """Give each word the tag that rjieba gives its first piece."""
    import rjieba

    return spaced([f"{word}/{rjieba.tag(word)[0][1]}" for word in words] for words in lines)


def short(lines: Lines) -> Iterable[str]:
    """Put five words on a line."""
    words = (word for line in lines for word in line)
    return spaced(iter(lambda: list(islice(words, 5)), []))


def giant(lines: Lines) -> Iterable[str]:
    """Put everything on one line."""
    return (" ".join(words) + " " for words in lines)


class Case(NamedTuple):
    """What differs from one epoch on 3M segmented tokens of Chinese."""

    options: dict[str, Any] | None = None
    tokens: int = SLICE
    write: Callable[[Lines], Iterable[str]] = spaced
    source: str = "file"  # for gensim, whose `corpus_file` skips most of a giant line
    env: dict[str, str] | None = None


CASES = {
    "base": Case(),
    "1k-tokens": Case(tokens=1_000),
    "30M-tokens": Case(tokens=30_000_000),
    "raw": Case(write=raw, source="raw"),
    "tagged": Case(write=tagged, source="tagged"),
    "english": Case(),
    "short-lines": Case(write=short),
    "giant-line": Case(write=giant, source="iterator"),
    "iterator": Case(source="iterator"),
    **{
        f"{name}-{value}": Case({name: value})
        for name, values in (
            ("dim", (50, 100, 300, 512)),
            ("negative", (3, 15)),
            ("window", (2, 15)),
            ("threads", (1,)),
        )
        for value in values
    },
    "avx2": Case(
        env={"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}
        | {"OPENBLAS_CORETYPE": "Haswell"}
    ),
    "cold-start": Case(),
}


def compare(name: str, objective: str, corpus: Path, scratch: Path) -> None:
    """Run the command, gensim and the Python call, in that order."""
    case, output, warm = CASES[name], scratch / "model", scratch / "warm.txt"
    options = SETTINGS | {"epochs": 1, "threads": THREADS, "objective": objective}
    options |= case.options or {}
    ours = options | {"model": "cwe+p", "overwrite": True, "quiet": True}
    text = repr(str(corpus))
    if name == "iterator":
        text = f"(line.split() for line in open({text}, encoding='utf-8'))"
    train = [*HANVEC, "train", "-o", output, *flags(ours)]
    call = f"import hanvec; hanvec.train({text}, {str(output)!r}, **{ours})"
    commands = {
        "command": [*train, corpus],
        "gensim": gensim_command(corpus, scratch / "kv", options, case.source),
        "python": [sys.executable, "-c", call],
    }
    if name == "iterator":
        del commands["command"]
    warm.write_text("人 人民\n" * 100, encoding="utf-8")
    measure([*train, warm], case.env)
    seconds = {}
    for system, command in commands.items():
        with tempfile.TemporaryDirectory() as empty:
            env = {"NUMBA_CACHE_DIR": empty} if name == "cold-start" else case.env
            seconds[system] = measure(command, env).seconds
    ratios = {
        f"{it}_ratio": round(seconds["gensim"] / seconds[it], 1)
        for it in commands
        if it != "gensim"
    }
    record("variations", {"case": name, "objective": objective} | seconds | ratios)


def main() -> None:
    """Run the chosen cases."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chinese", type=Path, help="segmented UTF-8 text of 30M tokens")
    parser.add_argument("english", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    objectives = ["skipgram", "cbow"]
    parser.add_argument("--objectives", nargs="+", choices=objectives, default=objectives)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.txt")
        for name in arguments.cases:
            source = arguments.english if name == "english" else arguments.chinese
            with corpus.open("w", encoding="utf-8") as file:
                file.writelines(CASES[name].write(head(source, CASES[name].tokens)))
            for objective in arguments.objectives:
                compare(name, objective, corpus, Path(folder))


if __name__ == "__main__":
    main()
