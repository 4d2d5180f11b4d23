"""The CWE program's character file: word2vec text with a tag after each character.

The tag is a position (s, b, m or e) or else `a`. Clusters are rows with the same character and tag.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from hanvec.errors import InputError
from hanvec.formats import word2vec_text
from hanvec.formats.gather import BadRow, Batch, FileRows
from hanvec.models.model import cluster_key
from hanvec.storage.strings import StringTable
from hanvec.vectors.contents import Contents, UnitRows

_START = re.compile(r"\ufeff?\s*\d+\s+\d+\s+\w[ \t]+[sbmea][ \t]+[-+.\d]")
_MODELS = {
    (False, False): "cwe",
    (True, False): "cwe+p",
    (False, True): "cwe+l",
    (True, True): "cwe+lp",
}


def recognises(head: str) -> bool:
    """Tell whether the first row has a character and a tag."""
    return _START.match(head) is not None


def read(path: Path, encoding: str) -> FileRows:
    """Name the rows as in `智`, `智/b` or, for a second cluster, `智/b#2`."""
    source = word2vec_text.read(path, encoding, labels=2)
    return source._replace(rows=_numbered(source.rows))


def _numbered(rows: Iterable[Batch | BadRow]) -> Iterator[Batch | BadRow]:
    seen = Counter[bytes]()

    def name(spelling: bytes) -> bytes:
        seen[key := spelling.removesuffix(b"/a")] += 1
        return key if seen[key] == 1 else b"%b#%d" % (key, seen[key])

    for each in rows:
        yield (
            each
            if isinstance(each, BadRow)
            else each._replace(spellings=list(map(name, each.spellings)))
        )


def attach(words: Contents, characters: Contents, path: Path) -> Contents:
    """Give the vectors of the program's word file the trained rows of its character file."""
    dim = words.matrix.shape[1]
    if characters.matrix.shape[1] != dim:
        raise InputError(
            f"{path}: its rows have {characters.matrix.shape[1]} values, and the words have {dim}. "
            "Give the two files of one run."
        )
    names = characters.words.to_list()
    has_positions, has_clusters = (any(mark in name[1:] for name in names) for mark in "/#")
    # The file has every character. One that was never trained is still within its random start.
    trained = np.flatnonzero(abs(characters.matrix).max(axis=1) > 0.5 / dim + 1e-6)
    if not len(trained):
        raise InputError(f"{path}: none of its rows was trained. Give the word file alone.")
    # It does not say which cluster was used most. That one has usually moved furthest.
    rows = trained[np.argsort(-characters.norms[trained], kind="stable")]
    keys, ranks = [], Counter[str]()
    for row in rows.tolist():
        ranks[key := re.sub(r"(?<=.)#\d+$", "", names[row])] += 1
        keys.append(cluster_key(key, ranks[key]) if has_clusters else key)
    units = UnitRows(StringTable.of(keys), characters.matrix[rows], added=True)
    return replace(
        words, model=_MODELS[has_positions, has_clusters], units=units, learned=None, path=None
    )
