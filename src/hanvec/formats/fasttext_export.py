"""Writing a `.bin` that the fasttext package loads."""

import struct
from collections.abc import Callable, Iterator

import numpy as np

from hanvec.arrays import VALUES_IN_BLOCK, Flags, Floats, in_blocks, widen
from hanvec.formats.fasttext_binary import MAGIC, MATRIX, Header, bucket_rows, sum_ngrams
from hanvec.models.model import Ngrams
from hanvec.vectors.contents import Contents, UnitRows

_ENTRY_END = struct.Struct("<xqx")  # a NUL; the count; 0 for a word


def chunks(contents: Contents, is_kept: Flags, progress: Callable[[int], None]) -> Iterator[bytes]:
    """Yield the file. Any model but fastText's goes as plain words, with no n-grams."""
    (count, dim), units = (int(is_kept.sum()), contents.matrix.shape[1]), contents.units
    ngrams = units.ngrams if units and units.ngrams and units.ngrams.buckets else Ngrams(0, 0)
    counts = contents.counts_or_ranks[is_kept]
    spellings = [
        it.encode() for it, kept in zip(contents.words.to_list(), is_kept, strict=True) if kept
    ]
    yield _header(contents, ngrams, counts).pack()
    yield b"".join(
        it + _ENTRY_END.pack(n) for it, n in zip(spellings, counts.tolist(), strict=True)
    )

    yield MATRIX.pack(False, count + ngrams.buckets, dim)
    done = 0
    for rows in _kept_blocks(contents.whole_matrix, is_kept):
        if units and ngrams.buckets:  # a word's own row is whatever makes the mean its vector
            contents.checked(units.rows)
            sums, sizes = sum_ngrams(spellings[done : done + len(rows)], units, ngrams)
            rows = rows * (1 + sizes) - sums
        yield rows.tobytes()
        progress(done := done + len(rows))
    if units and ngrams.buckets:
        yield from _buckets(units, ngrams.buckets)

    yield MATRIX.pack(False, count, dim)
    outputs = contents.learned.output_rows if contents.learned else None
    zeros = np.broadcast_to(np.float32(0), contents.matrix.shape)
    for rows in _kept_blocks(zeros if outputs is None else contents.checked(outputs), is_kept):
        yield rows.tobytes()


def _header(contents: Contents, ngrams: Ngrams, counts: np.ndarray) -> Header:
    settings = contents.settings
    return Header(
        magic=MAGIC,
        version=12,
        dim=contents.matrix.shape[1],
        window=settings.get("window", 5),
        epochs=settings.get("epochs", 5),
        min_count=min(settings.get("min_count", 1), 2**31 - 1),
        negative=settings.get("negative") or 5,
        word_ngrams=1,
        loss=2,  # the output rows are those of negative sampling, or zeros
        model=1 if settings.get("objective") == "cbow" else 2,
        buckets=ngrams.buckets,
        shortest=ngrams.shortest,
        longest=ngrams.longest,
        rate_interval=100,
        sample=settings.get("sample", 1e-4),
        entries=len(counts),
        words=len(counts),
        labels=0,
        tokens=int(counts.sum()),
        pruned=-1,
    )


def _kept_blocks(matrix: np.ndarray, is_kept: Flags) -> Iterator[Floats]:
    blocks = (block[is_kept[place]] for place, block in in_blocks(matrix))
    return (widen(block) for block in blocks if len(block))


def _buckets(units: UnitRows, count: int) -> Iterator[bytes]:
    """Yield every bucket's row."""
    step = VALUES_IN_BLOCK // units.rows.shape[1]
    for start in range(0, count, step):
        yield bucket_rows(units, np.arange(start, min(start + step, count))).tobytes()
