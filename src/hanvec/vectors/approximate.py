"""Approximate nearest neighbours: Faiss's HNSW graph over 8-bit vectors, then exact cosines."""

import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self
from zlib import crc32

import numpy as np

from hanvec.arrays import Floats, in_blocks, unit_length
from hanvec.errors import HanvecWarning, InputError, OptionError
from hanvec.extras import require
from hanvec.reporting import Reporter
from hanvec.storage.atomic import write_file
from hanvec.storage.checksums import block_sums
from hanvec.storage.tensors import map_bytes
from hanvec.vectors.contents import Contents
from hanvec.vectors.search import Found, search

RECALL = 0.97
LINKS, BUILD_EFFORT = 24, 100  # HNSW's M and efConstruction
EFFORTS = [round(24 * 2 ** (step / 3)) for step in range(20)]  # the values of efSearch to try
TRIAL_WORDS, TRIAL_NEIGHBOURS = 1000, 10
OFF_THE_GRAPH = 6  # times the effort, for a query that is no word of the vocabulary
SPARE = 5  # more results are scored exactly than were asked for, since 8 bits blur the order


@cache
def _faiss() -> Any:
    require("index", "An approximate index")
    import faiss

    return faiss


class Index:
    """A graph of a model's words."""

    def __init__(self, contents: Contents, graph: Any, mapped: np.ndarray | None = None) -> None:
        self._contents, self._graph = contents, graph
        self._mapped = mapped  # the graph points into it

    @classmethod
    def build(cls, contents: Contents, recall: float, reporter: Reporter) -> tuple[Self, float]:
        """Return an index that searches just hard enough to reach a recall, and what it reached."""
        if not (isinstance(recall, float | int) and 0 < recall <= 1):
            raise OptionError(f"--recall must be above 0 and at most 1, not {recall!r}.")
        faiss, (count, dim) = _faiss(), contents.matrix.shape
        codes = faiss.ScalarQuantizer.QT_8bit
        graph = faiss.IndexHNSWSQ(dim, codes, LINKS, faiss.METRIC_INNER_PRODUCT)
        graph.hnsw.efConstruction = BUILD_EFFORT
        units = (unit_length(block) for _, block in in_blocks(contents.whole_matrix))
        graph.train(np.concatenate([(it.min(axis=0), it.max(axis=0)) for it in units]))  # ranges
        with reporter.meter("Indexing", count, "words") as meter:
            for place, block in in_blocks(contents.whole_matrix):
                graph.add(unit_length(block))
                meter.update(place.stop)
        index = cls(contents, graph)
        return index, index._tune(recall)

    def _tune(self, recall: float) -> float:
        contents, words = self._contents, len(self._contents.words)
        trial = np.random.default_rng(0).choice(words, min(TRIAL_WORDS, words), replace=False)
        queries = unit_length(contents.rows(trial))
        exact = search(contents, queries, 1 + TRIAL_NEIGHBOURS, range(words)).cosines
        for effort in EFFORTS:
            self._graph.hnsw.efSearch = effort
            # By cosine, so that ties count. The nearest word is the query itself.
            hits = (self.search(queries, exact.shape[1]).cosines >= exact[:, -1:] - 1e-6).sum(
                axis=1
            )
            if (
                reached := float(np.maximum(hits - 1, 0).mean() / max(exact.shape[1] - 1, 1))
            ) >= recall:
                return reached
        message = f"The index finds only {reached:.0%} of the neighbours. Search exactly instead."
        warnings.warn(message, HanvecWarning, stacklevel=2)
        return reached

    def search(self, queries: Floats, count: int, *, are_words: bool = True) -> Found:
        """Find about the `count` rows nearest to each query of length 1."""
        contents, graph = self._contents, self._graph
        count = min(count, len(contents.words))
        wanted, tuned = min(count + SPARE, len(contents.words)), graph.hnsw.efSearch
        effort = max(tuned, 2 * count) * (1 if are_words else OFF_THE_GRAPH)
        options = None if effort == tuned else _faiss().SearchParametersHNSW(efSearch=effort)
        rows = graph.search(queries, wanted, params=options)[1]
        cosines = np.empty(rows.shape, np.float32)
        for number, (query, found) in enumerate(zip(queries, rows, strict=True)):
            if found[-1] < 0:  # the graph led to too few words
                found[:] = search(contents, query[None], wanted, range(len(contents.words))).rows
            cosines[number] = contents.rows(found) @ query
        cosines /= contents.divisors[rows]
        best = np.arange(len(rows))[:, None], np.lexsort((rows, -cosines))[:, :count]
        return Found(rows[best], cosines[best])

    def to_bytes(self) -> np.ndarray:
        """Return the content of the index's file."""
        return _faiss().serialize_index(self._graph) if self._mapped is None else self._mapped

    @classmethod
    def open(cls, contents: Contents) -> Self:
        """Map the index that is saved beside a model."""
        if (content := read_index(contents.path)) is None:
            raise OptionError(
                "These vectors have no approximate index. Build it with `hanvec index MODEL` "
                "(in Python, vectors.build_index()) and open the model whole, or search exactly."
            )
        faiss = _faiss()
        try:
            graph = faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(content), len(content)))
        except RuntimeError as error:
            raise _unusable(contents.path, "this Faiss cannot read it") from error
        if (graph.ntotal, graph.d) != contents.matrix.shape:
            raise _unusable(contents.path, "it belongs to other vectors")
        return cls(contents, graph, content)


def _unusable(path: Path | None, cause: str) -> InputError:
    return InputError(f"{path}: the index is damaged: {cause}. Build it again with `hanvec index`.")


def _path(arrays: Path, content: np.ndarray | None = None) -> Path:
    """Name an index after its arrays and its own checksum; or, with no content, match any."""
    mark = "*" if content is None else f"{crc32(block_sums(content).data):08x}"
    return arrays.with_name(f"{arrays.stem}.index-{mark}.faiss")


def read_index(arrays: Path | None) -> np.ndarray | None:
    """Map the index that lies beside a model's arrays, if there is one."""
    if not (arrays and (path := next(arrays.parent.glob(_path(arrays).name), None))):
        return None
    with suppress(OSError, ValueError):
        if path == _path(arrays, content := map_bytes(path)):
            return content
    raise _unusable(path, "it has changed since it was saved")


def write_index(arrays: Path, content: np.ndarray) -> None:
    """Write an index beside a model's arrays, in place of any other."""
    path = _path(arrays, content)
    write_file(path, content.data)
    for other in arrays.parent.glob(_path(arrays).name):
        if other != path:
            other.unlink(missing_ok=True)
