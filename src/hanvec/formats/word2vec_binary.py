"""word2vec's binary format: a line `count dim`, then each word, a space and its float32 values."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hanvec.arrays import Floats
from hanvec.errors import InputError
from hanvec.formats.gather import LARGEST_DIM, LONGEST_WORD, Batch, FileRows, check_dim
from hanvec.text.files import open_bytes

BLOCK = 2**18  # bytes
_HEADER = re.compile(rb"[ \t]*(\d{1,12})[ \t]+(\d{1,12})[ \t\r]*\n")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMBER = re.compile(rb"[-+]?(?:[\d.,:]+(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)


def _entry(dim: int) -> bytes:
    # The C programs end an entry with a newline, and gensim does not. The word may be a space.
    return rb"(?: ?\r?\n)?+(.[^ ]*+) (.{%d})" % (4 * dim)


def recognises(head: bytes) -> bool:
    """Tell a binary file from a text file, which has the same header."""
    header = _HEADER.match(head)
    if not header or not (body := head[header.end() :].lstrip(b"\r\n")):
        return False
    count, dim = map(int, header.groups())
    values = body.partition(b"\n")[0].split()[not body[:1].isspace() :][:20]
    numbers = sum(_NUMBER.fullmatch(value) is not None for value in values)
    if numbers >= min(dim, 10):
        return False
    if len(body) < 256 and not numbers:  # so few floats may have no control byte
        whole = rb"(?:%b){%d}\n?" % (_entry(min(dim, LARGEST_DIM)), min(count, 256))
        if "\ufffd" in body.decode(errors="replace") or re.fullmatch(whole, body, re.DOTALL):
            return True
    return _CONTROL.search(body) is not None


def read(path: Path, encoding: str) -> FileRows:
    """Read the entries."""
    return FileRows(_entries(path), "entry", encoding)


def _entries(path: Path) -> Iterator[Batch]:
    with open_bytes(path) as stream:
        count, dim = map(int, stream.readline().split())
        check_dim(path, dim)
        entries, done, rest = re.compile(_entry(dim) + rb"|(.+)", re.DOTALL), 0, b""
        while done < count:
            if not (block := stream.read(BLOCK)) or len(rest) > LONGEST_WORD + 4 * dim:
                fault = "is damaged" if block else "ends"
                raise InputError(
                    f"{path}: the file {fault} inside entry {done + 1:,} of {count:,}. "
                    "If it was downloaded, download it again."
                )
            found = entries.findall(rest + block)
            rest = found.pop()[2] if found[-1][2] else b""
            if len(found) > count - done:
                found, rest = found[: count - done], found[-1][0] + found[-1][1]
            if found:
                spellings, values, _ = zip(*found, strict=True)
                matrix = np.frombuffer(b"".join(values), "<f4").reshape(-1, dim)
                yield Batch(range(done + 1, done + 1 + len(found)), list(spellings), matrix)
                done += len(found)
        if (rest + stream.read(BLOCK)).strip():
            raise InputError(
                f"{path}: data follows entry {count:,}, the header's last. Mend the header."
            )


def encode(words: list[str], matrix: Floats) -> bytes:
    """Write entries."""
    vectors = np.ascontiguousarray(matrix, "<f4")
    return b"".join(
        b"%b %b\n" % (word.encode(), vector.data)
        for word, vector in zip(words, vectors, strict=True)
    )
