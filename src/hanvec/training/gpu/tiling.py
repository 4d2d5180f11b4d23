"""Choosing the shape of a block."""

import math

import triton

from hanvec.settings import Settled
from hanvec.training.gpu.layout import Shape
from hanvec.training.window import Window

TILE, NOISE, COLUMNS, WARPS = 64, 32, 64, 8
MOST_FOR_NOISE_WORD = 3.0  # the sum of the rates of its predictions in one step


def choose_shape(settings: Settled, window: Window, width: int, levels: int) -> Shape:
    """Make at least half of a block centres, or all that `WIDEST_GPU_WINDOW` allows."""
    is_wide = window.size > TILE // 4
    shape = Shape(
        tile=2 * TILE if is_wide else TILE,
        window=window.size,
        turns=1,
        noise=NOISE,
        negative=settings.negative,
        width=width,
        columns=min(triton.next_power_of_2(width), COLUMNS // 2 if is_wide else COLUMNS),
        split=settings.first_unit_column,
        cbow=window.cbow,
        singles=window.singles,
        gain=window.gain,
        levels=levels,
    )
    # Take enough turns for an input, which the CPU's delay limits, and for a noise word.
    for_noise_word = settings.lr * shape.load * shape.negative / shape.noise
    turns = max((window.size + 1) / window.delay, for_noise_word / MOST_FOR_NOISE_WORD)
    return shape._replace(turns=min(math.ceil(turns), shape.tile))
