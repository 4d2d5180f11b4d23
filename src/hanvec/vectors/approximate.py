"""Approximate nearest neighbours: Faiss's HNSW graph over 8-bit vectors, then exact cosines."""

from pathlib import Path
from typing import Any, Self

import numpy as np

from hanvec.arrays import TINY, Floats, in_blocks, unit_length
from hanvec.errors import InputError, OptionError
from hanvec.extras import require
from hanvec.reporting import Reporter
from hanvec.storage.atomic import write_file
from hanvec.storage.tensors import checksum
from hanvec.vectors.contents import Contents
from hanvec.vectors.search import Found, search

LINKS, BUILD_EFFORT = 24, 100  # HNSW's M and efConstruction
EFFORTS = [round(24 * 2 ** (step / 3)) for step in range(20)]  # the values of efSearch to try
TRIAL_WORDS, TRIAL_NEIGHBOURS = 1000, 10
SPARE = 5  # more results are scored exactly than were asked for, since 8 bits blur the order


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
        contents.verify("matrix")
        codes = faiss.ScalarQuantizer.QT_8bit
        graph = faiss.IndexHNSWSQ(dim, codes, LINKS, faiss.METRIC_INNER_PRODUCT)
        graph.hnsw.efConstruction = BUILD_EFFORT
        units = (unit_length(block) for _, block in in_blocks(contents.matrix))
        graph.train(np.concatenate([(it.min(axis=0), it.max(axis=0)) for it in units]))  # ranges
        with reporter.meter("Indexing", count, "words") as meter:
            for place, block in in_blocks(contents.matrix):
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
                break
        return reached

    def search(self, queries: Floats, count: int) -> Found:
        """Find about the `count` rows nearest to each query of length 1."""
        contents, graph = self._contents, self._graph
        count = min(count, len(contents.words))
        wanted, options = min(count + SPARE, len(contents.words)), None
        if wanted > graph.hnsw.efSearch:
            options = _faiss().SearchParametersHNSW(efSearch=wanted)
        rows = graph.search(queries, wanted, params=options)[1]
        cosines = np.empty(rows.shape, np.float32)
        for number, (query, found) in enumerate(zip(queries, rows, strict=True)):
            if found[-1] < 0:  # the graph led to too few words
                found[:] = search(contents, query[None], wanted, range(len(contents.words))).rows
            cosines[number] = contents.rows(found) @ query
        cosines /= np.maximum(contents.norms[rows], TINY)
        best = np.arange(len(rows))[:, None], np.lexsort((rows, -cosines))[:, :count]
        return Found(rows[best], cosines[best])

    def save(self, arrays: Path) -> None:
        """Write the index beside a model's arrays, in place of any other."""
        content = _faiss().serialize_index(self._graph) if self._mapped is None else self._mapped
        path = _path(arrays, f"{checksum(content):08x}")
        write_file(path, content.data)
        for other in saved_indexes(arrays):
            if other != path:
                other.unlink(missing_ok=True)

    @classmethod
    def open(cls, contents: Contents) -> Self:
        """Map the index that is saved beside a model."""
        stored = contents.stored
        if not stored or not (paths := saved_indexes(stored.path)):
            raise OptionError(
                "These vectors have no approximate index. Build it with `hanvec index MODEL` "
                "(in Python, vectors.build_index()), or search exactly."
            )
        faiss, path = _faiss(), paths[0]
        try:
            content = np.memmap(path, np.uint8, "r")
            if path != _path(stored.path, f"{checksum(content):08x}"):
                raise ValueError("it does not match its checksum")
            graph = faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(content), len(content)))
            if (graph.ntotal, graph.d) != contents.matrix.shape:
                raise ValueError("it belongs to other vectors")
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(
                f"{path}: the index is damaged ({error}). Build it again with `hanvec index`."
            ) from error
        return cls(contents, graph, content)


def _path(arrays: Path, mark: str) -> Path:
    return arrays.with_name(f"{arrays.stem}.index-{mark}.faiss")


def saved_indexes(arrays: Path) -> list[Path]:
    """List the indexes of a model's arrays. There is one at most, unless a save was killed."""
    return sorted(arrays.parent.glob(_path(arrays, "*").name))
