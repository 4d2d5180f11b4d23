"""Opening users' files: any common compression, one stated encoding, and errors with a line."""

import codecs
import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from xopen import xopen

from hanvec.errors import HanvecError, InputError

STDIN = Path("-")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
BLOCK = 2**19  # characters read at a time
LONGEST_LINE = 2**28  # for formats that are read by line; plain corpora have no limit

# Bad bytes are decoded to a character that no real text has, so that their line can be found.
_BAD_BYTES = "\udcff"
codecs.register_error("hanvec.mark", lambda error: (_BAD_BYTES, error.end))
NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_ARCHIVES = {
    "zip": (0, b"PK\3\4"),
    "7z": (0, b"7z\xbc\xaf"),
    "rar": (0, b"Rar!\x1a"),
    "tar": (257, b"ustar"),
}


def name_of(path: Path) -> str:
    """Name a file in a message."""
    return "standard input" if path == STDIN else str(path)


def format_suffix(path: Path) -> str:
    """Return the suffix that names a file's format: `.csv` for `a.CSV.gz`."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSED else path).suffix.lower()


def is_text(text: str) -> bool:
    """Tell whether there is no NUL and no half of a surrogate pair; faster than NOT_TEXT."""
    try:
        text.encode("utf-32")
    except UnicodeEncodeError:
        return False
    return "\0" not in text


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for reading, decompressed. Failures while it is read become InputError."""
    try:
        # xopen goes by content when it has no file name, so a misnamed file is read too.
        source = sys.stdin.fileno() if path == STDIN else path
        with open(source, "rb", closefd=path != STDIN) as file:
            unnamed = open(file.fileno(), "rb", closefd=False)  # noqa: SIM115
            with unnamed, xopen(unnamed, "rb", threads=0) as stream:
                _refuse_archive(path, stream.peek(512))  # type: ignore[attr-defined]
                yield stream
    except (HanvecError, MemoryError, UnicodeError):
        raise
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file or folder. Check the path.") from None
    except IsADirectoryError:
        raise InputError(
            f"{path}: this is a folder, where a file is wanted. Check the order of the arguments."
        ) from None
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{name_of(path)}: cannot be read: {error.strerror}.") from error
        if not _is_from_decompressor(error):
            raise
        raise InputError(
            f"{name_of(path)}: the compressed data is cut short or damaged ({error}). "
            "Download or compress the file again."
        ) from error


def _is_from_decompressor(error: Exception) -> bool:
    # xopen picks one of several libraries, whose errors share no base class.
    library = type(error).__module__
    return isinstance(error, EOFError | OSError | lzma.LZMAError | zlib.error) or any(
        name in library for name in ("igzip", "isal", "zlib", "zstd")
    )


def _refuse_archive(path: Path, head: bytes) -> None:
    for kind, (offset, magic) in _ARCHIVES.items():
        if head.startswith(magic, offset) and (kind != "tar" or b"\0" in head):
            advice = (
                "Save it as CSV or text." if path.suffix in (".xlsx", ".docx") else "Unpack it."
            )
            raise InputError(f"{name_of(path)}: this is a {kind} archive, not text. {advice}")


@dataclass(frozen=True)
class Decoding:
    """How bytes become text, and the options that a message should offer."""

    encoding: str = "utf-8"
    replace: bool = False
    advice: str = "give --encoding gb18030, big5 or utf-16"


def read_blocks(path: Path, decoding: Decoding) -> Iterator[str]:
    """Yield a file's text in blocks that end anywhere, with no BOM and every line end as LF."""
    errors = "replace" if decoding.replace else "hanvec.mark"
    line, bom = 1, "\ufeff"
    with open_bytes(path) as stream:
        text = io.TextIOWrapper(stream, decoding.encoding, errors)
        try:
            while block := text.read(BLOCK):
                if decoding.replace:
                    block = block.replace("\0", "\ufffd")
                if not is_text(block) and (bad := NOT_TEXT.search(block)):
                    line += block.count("\n", 0, bad.start())
                    raise _not_text(path, line, decoding, "a NUL" if bad[0] == "\0" else "a byte")
                line += block.count("\n")
                yield block.removeprefix(bom)
                bom = ""
        except UnicodeError:  # UTF-16 with no BOM is refused outright
            raise _not_text(path, line, decoding, "a byte") from None


def _not_text(path: Path, line: int, decoding: Decoding, culprit: str) -> InputError:
    problem = f"{culprit} here is not {decoding.encoding} text. If the file has another encoding, "
    return InputError.at(name_of(path), line, f"{problem}{decoding.advice}.")


def split_lines(blocks: Iterator[str], name: str) -> Iterator[str]:
    """Cut blocks of text into lines, without their ends."""
    unfinished: list[str] = []
    number = 1
    for block in blocks:
        first, *others = block.split("\n")
        unfinished.append(first)
        if others:
            yield "".join(unfinished)
            unfinished = [others.pop()]
            yield from others
            number += 1 + len(others)
        elif len(unfinished) * BLOCK > LONGEST_LINE:
            problem = f"the line has over {LONGEST_LINE:,} characters. Put each record on its own."
            raise InputError.at(name, number, problem)
    if last := "".join(unfinished):
        yield last


def read_lines(path: Path, decoding: Decoding) -> Iterator[str]:
    """Yield a file's lines, without their ends."""
    return split_lines(read_blocks(path, decoding), name_of(path))
