"""word2vec's binary format: a line `count dim`, then each word, a space and its float32 values."""

import re
import warnings
from pathlib import Path
from typing import IO

import numpy as np

from hanvec.arrays import Floats
from hanvec.errors import HanvecWarning, InputError
from hanvec.reporting import counted
from hanvec.text.files import open_bytes

LONGEST_WORD = 2**21  # bytes
LARGEST_DIM = 2**16
_HEAD = 2**16
_HEADER = re.compile(rb"[ \t]*(\d{1,12})[ \t]+(\d{1,12})[ \t\r]*\n")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMBER = re.compile(rb"[-+]?(?:[\d.,:]+(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)


def recognises(path: Path) -> bool:
    """Tell a binary file from a text file, which has the same header."""
    with open_bytes(path) as stream:
        head = stream.read(_HEAD)
    header = _HEADER.match(head)
    if not header or not (body := head[header.end() :].lstrip(b"\r\n")):
        return False
    values, dim = body.partition(b"\n")[0].split()[1:][:20], int(header[2])
    numbers = sum(_NUMBER.fullmatch(value) is not None for value in values)
    if numbers >= min(dim, 10):
        return False
    # Floats soon bring a control byte. A few may not, but they are hardly ever valid UTF-8.
    is_tiny = len(body) < 256 and not numbers and "\ufffd" in body.decode(errors="replace")
    return is_tiny or _CONTROL.search(body) is not None


def read(path: Path, encoding: str) -> tuple[list[str], Floats]:
    """Return the words and their vectors. Memory follows the file, never its header's claim."""
    spellings, values = [], bytearray()
    with open_bytes(path) as stream:
        count, dim = map(int, stream.readline().split())
        if not 0 < dim <= LARGEST_DIM:
            raise InputError.at(path, 1, f"a dimension of {dim:,} is not credible. Check the file.")
        buffer, start, size = b"", 0, 4 * dim
        for number in range(1, count + 1):
            if len(buffer) - start < LONGEST_WORD + size:
                buffer, start = buffer[start:] + stream.read(4 * LONGEST_WORD), 0
            start += buffer.startswith(b"\n", start)  # the C programs write one; gensim does not
            end = buffer.find(b" ", start + 1)  # the word itself may be a space
            if end < 0 or end + 1 + size > len(buffer):
                raise InputError(
                    f"{path}: the file ends inside entry {number:,} of {count:,}. "
                    "If it was downloaded, download it again."
                )
            spellings.append(buffer[start:end])
            start = end + 1 + size
            values += buffer[end + 1 : start]
        if (buffer[start:] + stream.read(_HEAD)).strip():
            raise InputError(
                f"{path}: data follows entry {count:,}, the header's last. Mend the header."
            )
    matrix = np.frombuffer(values, "<f4").reshape(count, dim)
    words = _decode(spellings, encoding, path)
    finite = np.isfinite(matrix.sum(axis=1, dtype=np.float64))
    if not finite.all():
        row = int(finite.argmin())
        raise InputError(
            f"{path}: entry {row + 1:,}, {words[row]!r}, has a value that is not a finite number. "
            "Export the vectors again."
        )
    return words, matrix


def _decode(spellings: list[bytes], encoding: str, path: Path) -> list[str]:
    words, cut = [], []
    for number, spelling in enumerate(spellings, 1):
        try:
            words.append(spelling.decode(encoding))
        except UnicodeDecodeError as error:
            # The C programs cut long words at a byte, even inside a character.
            if error.end < len(spelling) or error.start < 40:
                raise InputError(
                    f"{path}: the word of entry {number:,} is not {encoding} text. "
                    "If the file has another encoding, give --encoding gb18030 or big5."
                ) from None
            words.append(spelling[: error.start].decode(encoding))
            cut.append(number)
    if cut:
        message = (
            f"{path}: dropped half a character at the end of {counted(len(cut), 'word')}, "
            f"first in entry {cut[0]:,}."
        )
        warnings.warn(message, HanvecWarning, stacklevel=2)
    return words


def write(words: list[str], matrix: Floats, file: IO[bytes]) -> None:
    """Write the entries that follow the header."""
    for word, vector in zip(words, matrix.astype("<f4", copy=False), strict=True):
        file.write(b"%b %b\n" % (word.encode(), vector.tobytes()))
