"""GloVe (Pennington et al. 2014), for any table of fixed rows.

    miss = x . u + b + b' - ln X            for a word x, composed, a context u and their count X
    loss = f(X) * miss**2 / 2               f(X) = min(1, (X / x_max)**0.75)

Steps are AdaGrad's, as Stanford's program takes them. Cells come in short pieces that share a
word, so that its rows stay in the cache; each cell is still a step of its own.
"""

import math
import operator
from typing import Any, NamedTuple

import numpy as np

from hanvec.arrays import Counts
from hanvec.corpus import Corpus
from hanvec.models.table import RowTable
from hanvec.reporting import counted
from hanvec.settings import Settled
from hanvec.storage.tensors import Arrays
from hanvec.training.composing import compose
from hanvec.training.cooccurrence import count_cells
from hanvec.training.driver import Driver
from hanvec.training.fitted import Fitted
from hanvec.training.inputs import Inputs
from hanvec.training.jit import Caller, compiler, inlined, kernel
from hanvec.training.losses import Tally
from hanvec.training.rows import Weights, fill_at_random, initial_weights, unpadded
from hanvec.training.run import Run, Worker, one_by_one
from hanvec.training.schedule import EMPTY_CHUNK, Chunk, Schedule
from hanvec.training.simd import (
    Lanes,
    Row,
    Rows,
    aligned_rows,
    fetch_row,
    if_less,
    prefetch,
    registers,
    row,
    splat,
    sqrt,
    total,
    width,
)

WEIGHT_EXPONENT = 0.75
CLIP = 100.0  # of each component of a gradient
START_LIMIT = 0.5
PIECE = 16  # cells that are trained in a row
SEGMENT = 16 * PIECE  # a chunk takes whole segments, so that the file is read a page at a time
AS_INPUT, AS_OUTPUT = 0, 1
_AHEAD = 2  # cells between fetching an output row and using it

BIAS = np.dtype([("value", np.float32), ("squares", np.float32)])


class Adagrad(NamedTuple):
    """The biases, and beside each weight its sum of squared steps, which starts at 1."""

    biases: np.ndarray  # of BIAS, for each word AS_INPUT and AS_OUTPUT
    inputs: Rows
    outputs: Rows


def fit(corpus: Corpus, inputs: Inputs, settings: Settled, driver: Driver) -> Fitted:
    """Train a table's rows to fit the counts of a corpus's pairs."""
    with count_cells(corpus, settings, driver.reporter) as cells:
        driver.reporter.say(f"The corpus has {counted(len(cells), 'distinct pair')} of words.")
        run = _Run(cells, len(corpus.ids), inputs, settings)
        run.train(EMPTY_CHUNK, compiler(driver.reporter))
        losses = driver.train(run)
    rows, outputs = (unpadded(each, settings.dim) for each in run.weights[:2])
    biases, added = run.adagrad.biases["value"].copy(), outputs if settings.add_outputs else None
    return Fitted(inputs.table, rows, losses, outputs, biases=biases, added=added)


class _Run(Run):
    """Its chunks are ranges of the cells, once their segments are shuffled."""

    items = "pairs"

    def __init__(self, cells: np.ndarray, tokens: int, inputs: Inputs, settings: Settled) -> None:
        self._cells, self._table, self._settings = cells, inputs.table, settings
        self.weights, self.adagrad = start(inputs, settings)
        segments = -(-len(cells) // SEGMENT)
        self._order = np.random.default_rng([settings.seed, 0, 3]).permutation(segments)
        self.schedule = Schedule.of(settings, tokens, segments * SEGMENT, 8 * settings.dim)
        self.total = self.schedule.epochs * len(cells)

    def train(self, chunk: Chunk, call: Caller = operator.call) -> Tally:
        segments = self._order[chunk.start // SEGMENT : chunk.stop // SEGMENT]
        pieces = (segments[:, None] * SEGMENT + np.arange(0, SEGMENT, PIECE)).ravel()
        pieces = pieces[pieces < len(self._cells)]
        np.random.default_rng([int(chunk.key), chunk.start]).shuffle(pieces)
        state, settings = (self._table, self.weights, self.adagrad), self._settings
        return Tally(*call(train_cells, self._cells, pieces, *state, settings.lr, settings.x_max))

    def workers(self) -> list[Worker]:
        return [one_by_one(self.train)] * self._settings.thread_count

    def state(self) -> Arrays:
        (biases, inputs, outputs), dim = self.adagrad, self._settings.dim
        return self.weights.state(len(inputs), len(outputs), dim) | {
            "biases": biases.view(np.float32),
            "input_squares": inputs["floats"][:, :dim],
            "output_squares": outputs["floats"][:, :dim],
        }


def start(inputs: Inputs, settings: Settled) -> tuple[Weights, Adagrad]:
    """Draw every weight and bias from within ±0.5/dim."""
    dim, words = settings.dim, len(inputs.table.starts) - 1
    random = np.random.default_rng([settings.seed, 0, 2])
    weights = initial_weights(inputs, words, settings, START_LIMIT)
    fill_at_random(weights.outputs, dim, START_LIMIT, random)
    biases = np.ones((words, 2), BIAS)
    biases["value"] = random.uniform(-START_LIMIT, START_LIMIT, biases.shape) / dim
    squares = aligned_rows(len(weights.inputs), dim), aligned_rows(words, dim)
    for rows in squares:
        rows["floats"] = 1
    return weights, Adagrad(biases, *squares)


@kernel
def train_cells(
    cells: np.ndarray,
    pieces: Counts,
    table: RowTable,
    weights: Weights,
    adagrad: Adagrad,
    rate: float,
    x_max: float,
) -> tuple[float, float, int]:
    """Take a step for each cell of the pieces that start at `pieces`. Return a Tally's parts."""
    loss, untrained, count = 0.0, 0.0, 0
    x = registers(width(weights.inputs), splat(0))
    for piece in range(len(pieces)):
        for place in range(pieces[piece], min(pieces[piece] + PIECE, len(cells))):
            cell = cells[place]
            later = _fetch_ahead(cells, pieces, piece, place, table, weights, adagrad)
            target = math.log(cell.count)
            weight = min(1.0, math.exp(WEIGHT_EXPONENT * (target - math.log(x_max))))
            compose(x, cell.word, table, weights)
            miss = _predict(x, cell, weights, adagrad) - target
            _update(x, cell, later, weight * miss, table, weights, adagrad, np.float32(rate))
            loss += 0.5 * weight * miss**2
            untrained += 0.5 * weight * target**2
            count += 1
    return loss, untrained, count


@inlined
def _predict(x: Row, cell: Any, weights: Weights, adagrad: Adagrad) -> float:
    u, product = row(weights.outputs, cell.context), splat(0)
    for k in range(width(weights.outputs)):
        product += x[k] * u[k]
    biases = adagrad.biases[cell.word, AS_INPUT], adagrad.biases[cell.context, AS_OUTPUT]
    return float(total(product) + biases[0].value + biases[1].value)


@inlined
def _update(
    x: Row,
    cell: Any,
    later: int,
    slope: float,
    table: RowTable,
    weights: Weights,
    adagrad: Adagrad,
    rate: np.float32,
) -> None:
    """Move the word's rows, the context's and both biases. Meanwhile fetch the context `later`."""
    u = row(weights.outputs, cell.context)
    for index in range(table.starts[cell.word], table.starts[cell.word + 1]):
        entry = table.entries[index]
        rows, squares = row(weights.inputs, entry.row), row(adagrad.inputs, entry.row)
        mask, share = row(weights.masks, entry.part), slope * entry.read
        for k in range(width(weights.inputs)):
            prefetch(row(weights.outputs, later), k)
            _descend(rows, squares, k, share * mask[k] * u[k], rate)
    squares = row(adagrad.outputs, cell.context)
    for k in range(width(weights.outputs)):
        prefetch(row(adagrad.outputs, later), k)
        _descend(u, squares, k, slope * x[k], rate)
    for bias in (adagrad.biases[cell.word, AS_INPUT], adagrad.biases[cell.context, AS_OUTPUT]):
        bias.value -= slope / math.sqrt(bias.squares)  # the program gives biases no rate
        bias.squares += slope**2


@inlined
def _descend(values: Row, squares: Row, k: int, gradient: Lanes, rate: np.float32) -> None:
    step = rate * if_less(gradient, -CLIP, -CLIP, if_less(gradient, CLIP, gradient, CLIP))
    before = squares[k]
    values[k] -= step / sqrt(before)
    squares[k] = before + step * step


@inlined
def _fetch_ahead(
    cells: np.ndarray,
    pieces: Counts,
    piece: int,
    place: int,
    table: RowTable,
    weights: Weights,
    adagrad: Adagrad,
) -> int:
    """Prefetch for the next pieces, a look-up at each cell. Return the context of a later cell."""
    done, following = place - pieces[piece], pieces[min(piece + 1, len(pieces) - 1)]
    word = cells[following].word
    prefetch(cells, min(pieces[min(piece + 2, len(pieces) - 1)] + done, len(cells) - 1))
    if done == 0:
        prefetch(table.starts, word)
        prefetch(adagrad.biases[word], 0)
    elif done == 2:
        prefetch(table.entries, table.starts[word])
    elif done > 4 and table.starts[word] + done - 5 < table.starts[word + 1]:
        entry = table.entries[table.starts[word] + done - 5]
        fetch_row(weights.inputs, entry.row)
        fetch_row(adagrad.inputs, entry.row)
    ahead = place + _AHEAD if done + _AHEAD < PIECE else following + done + _AHEAD - PIECE
    context = cells[min(ahead, len(cells) - 1)].context
    prefetch(adagrad.biases[context], 0)
    return int(context)
