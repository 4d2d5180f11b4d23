"""The GPU's step: a block's words X against its centres' outputs C and some noise words' N.

    G, H  = the gradients of the loss at the scores X @ C.T and X @ N.T
    X    -= rate * (G @ C + H @ N)
    C    -= rate * G.T @ X
    N    -= rate * H.T @ X

The score of a mean is the mean of the scores, so the objectives differ only in G and H. Products
take float16 and sum in float32. Rows stay float32, and are updated atomically.
"""

import triton
import triton.language as tl

from hanvec.training.gpu.gradients import differentiate
from hanvec.training.gpu.layout import Matrices, Plans, Shape, Table


@triton.jit(do_not_specialize=["vocabulary", "room", "noise_room"])
def train_plans(
    plans: Plans,
    table: Table,
    matrices: Matrices,
    tallies: tl.tensor,
    first_rate: tl.float32,
    last_rate: tl.float32,
    vocabulary: tl.int32,
    room: tl.int32,
    noise_room: tl.int32,
    shape: Shape,
) -> None:
    """Train a plan in each program, block by block. Tally its loss and its predictions."""
    chunk, places = tl.program_id(0).to(tl.int64), tl.arange(0, shape.tile)
    length, noise_at = tl.load(plans.lengths + chunk), plans.noise + chunk * noise_room
    losses, predictions = tl.zeros([shape.tile], tl.float32), tl.zeros([shape.tile], tl.float32)
    first = 0
    while first < length:
        at = first - shape.window + places
        inside = (at >= 0) & (at < length)
        words = tl.load(plans.words + chunk * room + at, inside, -1)
        sentences = tl.load(plans.sentences + chunk * room + at, inside, -1)
        is_centre = inside & (places >= shape.window) & (places < shape.tile - shape.window)
        all_reaches = tl.load(plans.reaches + chunk * room + at, is_centre, 0)
        rate = first_rate + (last_rate - first_rate) * first / length
        for turn in range(shape.turns):
            reaches = tl.where(places % shape.turns == turn, all_reaches, 0)
            noise = tl.load(noise_at + tl.arange(0, shape.noise))
            noise_at += shape.noise
            for level in range(shape.levels):
                lines = tl.where(inside, words + level * vocabulary, -1)
                block = words, lines, sentences, reaches, at, noise
                loss, count = _step(block, table, matrices, rate, shape)
                losses += loss
                predictions += count
        first += shape.tile - 2 * shape.window
    tl.store(tallies + 2 * chunk, tl.sum(losses))
    tl.store(tallies + 2 * chunk + 1, tl.sum(predictions))


@triton.jit
def _step(
    block: tl.tuple, table: Table, matrices: Matrices, rate: tl.tensor, shape: Shape
) -> tl.tuple:
    words, lines, sentences, reaches, at, noise = block
    starts = tl.load(table.starts + lines, lines >= 0, 0)
    counts = (tl.load(table.starts + lines + 1, lines >= 0, 0) - starts).to(tl.int32)
    sizes = tl.load(table.sizes + lines, lines >= 0, 0)
    centres = tl.where(reaches > 0, words, -1)

    scores = tl.zeros([shape.tile, shape.tile], tl.float32)
    noise_scores = tl.zeros([shape.tile, shape.noise], tl.float32)
    if shape.width <= shape.columns:
        x, c, n = _read(table, starts, counts, matrices, centres, noise, 0, shape)
        scores, noise_scores = tl.dot(x, c.T, scores), tl.dot(x, n.T, noise_scores)
    else:
        for column in range(0, shape.width, shape.columns):
            x, c, n = _read(table, starts, counts, matrices, centres, noise, column, shape)
            scores, noise_scores = tl.dot(x, c.T, scores), tl.dot(x, n.T, noise_scores)

    text = words, sizes, sentences, reaches, at, noise
    for_inputs, for_outputs, loss, predictions = differentiate(scores, noise_scores, text, shape)

    for column in range(0, shape.width, shape.columns):
        if shape.width > shape.columns:
            x, c, n = _read(table, starts, counts, matrices, centres, noise, column, shape)
        tl.debug_barrier()  # every thread has read the rows before any changes them
        _add_to_outputs(matrices, centres, tl.dot(for_outputs[0].T, x), rate, column, shape)
        _add_to_outputs(matrices, noise, tl.dot(for_outputs[1].T, x), rate, column, shape)
        errors = tl.dot(for_inputs[1], n, tl.dot(for_inputs[0], c))
        _add_to_inputs(table, starts, counts, matrices.inputs, errors, rate, column, shape)
    tl.debug_barrier()  # and the next step sees the changes
    return loss, predictions


@triton.jit
def _read(
    table: Table,
    starts: tl.tensor,
    counts: tl.tensor,
    matrices: Matrices,
    centres: tl.tensor,
    noise: tl.tensor,
    column: tl.tensor,
    shape: Shape,
) -> tl.tuple:
    """Return some columns of X, C and N."""
    c = _load_rows(matrices.outputs, centres, column, shape).to(tl.float16)
    n = _load_rows(matrices.outputs, noise, column, shape).to(tl.float16)
    x = tl.zeros([shape.tile, shape.columns], tl.float32)
    entry, most = 0, tl.max(counts)
    while entry < most:
        rows = tl.load(table.rows + starts + entry, entry < counts, -1)
        reads = tl.load(table.reads + starts + entry, entry < counts, 0)
        x += reads[:, None] * _load_rows(matrices.inputs, rows, column, shape)
        entry += 1
    return x.to(tl.float16), c, n


@triton.jit
def _add_to_inputs(
    table: Table,
    starts: tl.tensor,
    counts: tl.tensor,
    inputs: tl.tensor,
    errors: tl.tensor,
    rate: tl.tensor,
    column: tl.tensor,
    shape: Shape,
) -> None:
    entry, most = 0, tl.max(counts)
    while entry < most:
        rows = tl.load(table.rows + starts + entry, entry < counts, -1)
        rates = tl.minimum(rate, tl.load(table.caps + starts + entry, entry < counts, 0))
        steps = rates * tl.load(table.steps + starts + entry, entry < counts, 0)
        changes = steps[:, None] * errors
        if shape.split:  # a word's own row comes first
            is_own = column + tl.arange(0, shape.columns) < shape.split
            changes = tl.where(is_own[None, :] == (entry == 0), changes, 0)
        _add_to_rows(inputs, rows, changes, column, shape)
        entry += 1


@triton.jit
def _add_to_outputs(
    matrices: Matrices,
    rows: tl.tensor,
    errors: tl.tensor,
    rate: tl.tensor,
    column: tl.tensor,
    shape: Shape,
) -> None:
    rates = tl.minimum(rate, tl.load(matrices.caps + rows, rows >= 0, 0))
    _add_to_rows(matrices.outputs, rows, rates[:, None] * errors, column, shape)


@triton.jit
def _load_rows(matrix: tl.tensor, rows: tl.tensor, column: tl.tensor, shape: Shape) -> tl.tensor:
    cells, exist = _cells(matrix, rows, column, shape)
    # Past the first cache, which would not notice other programs' updates.
    return tl.load(cells, exist, 0, cache_modifier=".cg")


@triton.jit
def _add_to_rows(
    matrix: tl.tensor, rows: tl.tensor, changes: tl.tensor, column: tl.tensor, shape: Shape
) -> None:
    cells, exist = _cells(matrix, rows, column, shape)
    tl.atomic_add(cells, changes, exist, sem="relaxed")


@triton.jit
def _cells(matrix: tl.tensor, rows: tl.tensor, column: tl.tensor, shape: Shape) -> tl.tuple:
    """Point to some columns of some rows. Row -1 is none."""
    columns = column + tl.arange(0, shape.columns)[None, :]
    cells = matrix + rows.to(tl.int64)[:, None] * shape.width + columns
    return cells, (rows >= 0)[:, None] & (columns < shape.width)
