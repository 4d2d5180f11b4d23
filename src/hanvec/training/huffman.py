"""Hierarchical softmax's tree: each word is a leaf, predicted by the turns on the way to it."""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts, Ids


class Paths(NamedTuple):
    """Word i's path from the root is `turns[starts[i] : starts[i + 1]]`."""

    starts: Counts
    turns: Ids  # twice a node's output row, plus the bit of the branch taken

    def uses(self, steps: np.ndarray, rows: int = 0) -> np.ndarray:
        """Count each output row's uses as a node, given each word's steps."""
        return np.bincount(self.turns >> 1, steps.repeat(np.diff(self.starts)), rows).astype(float)


def no_paths(words: int) -> Paths:
    """Return the paths of a run that has no tree."""
    return Paths(np.zeros(words + 1, np.int64), np.zeros(0, np.int32))


def huffman_paths(counts: Counts, first_row: int) -> Paths:
    """Build Huffman's tree. Its inner nodes get the rows from `first_row` on, the root's first."""
    words = len(counts)
    root, into = 2 * words - 2, _merge(counts)
    upwards = []  # for each height: the words still under the root, and the turn above them
    below = nodes = np.arange(words if root else 0)
    while len(below):
        parents, bits = np.divmod(into[nodes], 2)
        upwards.append((below, (2 * (first_row + root - parents) + bits).astype(np.int32)))
        below, nodes = below[parents != root], parents[parents != root]
    starts = np.zeros(words + 1, np.int64)
    for below, _ in upwards:
        starts[below + 1] += 1
    paths = Paths(starts.cumsum(), np.zeros(starts.sum(), np.int32))
    for height, (below, turns) in enumerate(upwards):
        paths.turns[paths.starts[below + 1] - 1 - height] = turns
    return paths


def _merge(counts: Counts) -> Counts:
    """Return twice each node's parent plus its bit. The words are the first nodes."""
    weights = counts.tolist()
    leaves = np.argsort(-counts, kind="stable").tolist()  # the lightest last
    inner = len(weights)  # parents are made in order of weight, so they queue by number
    into = np.zeros(2 * len(weights) - 1, np.int64)
    for parent in range(len(weights), len(into)):
        weights.append(0)
        for bit in (0, 1):
            if leaves and (inner == parent or weights[leaves[-1]] < weights[inner]):
                child = leaves.pop()
            else:
                child, inner = inner, inner + 1
            weights[parent] += weights[child]
            into[child] = 2 * parent + bit
    return into
