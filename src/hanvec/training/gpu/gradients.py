"""A block's objective: from its scores to the errors of those scores.

Each matrix has a line for each position, and a column for each centre or each noise word.
"""

import triton
import triton.language as tl

from hanvec.training import step
from hanvec.training.gpu.layout import Shape

SATURATION = tl.constexpr(step.SATURATION)
MOST_COPIES = tl.constexpr(6)  # of a word in a block that count in full: 哈 哈 哈… would overshoot
# The outputs have a large part in common, along which stale updates overshoot first. So the
# inputs learn from outputs less this share of the noise words' mean.
DAMPING = tl.constexpr(0.75)


@triton.jit
def differentiate(
    scores: tl.tensor, noise_scores: tl.tensor, text: tl.tuple, shape: Shape
) -> tl.tuple:
    """Return (-G, -H) for the inputs and for the outputs, then the losses and the predictions."""
    words, sizes, sentences, reaches, at, noise = text
    offsets = at[:, None] - at[None, :]
    near = (sentences[:, None] == sentences[None, :]) & (offsets != 0)
    near &= tl.abs(offsets) <= reaches[None, :]
    # A noise word says nothing against itself.
    shares = tl.where(words[:, None] != noise[None, :], shape.negative / shape.noise, 0)
    if shape.cbow:
        g, h, g_out, h_out, loss, count = _of_means(
            scores, noise_scores, near, shares, sizes, shape
        )
        if shape.singles:
            alone = near & _is_single(near, offsets, at, shape.singles)
            more_g, more_h, more_loss, more = _of_pairs(scores, noise_scores, alone, shares)
            g, h, g_out, h_out = g + more_g, h + more_h, g_out + more_g, h_out + more_h
            loss, count = loss + more_loss, count + more
    else:
        g, h, loss, count = _of_pairs(scores, noise_scores, near, shares)
        g_out, h_out = g, h
    copies = tl.sum((words[:, None] == words[None, :]).to(tl.float32), 1)
    calm = tl.minimum(MOST_COPIES / copies, 1)[:, None]
    h -= DAMPING / shape.noise * (tl.sum(g, 1) + tl.sum(h, 1))[:, None]
    for_inputs = (calm * g).to(tl.float16), (calm * h).to(tl.float16)
    return for_inputs, ((calm * g_out).to(tl.float16), (calm * h_out).to(tl.float16)), loss, count


@triton.jit
def _of_pairs(
    scores: tl.tensor, noise_scores: tl.tensor, pairs: tl.tensor, shares: tl.tensor
) -> tl.tuple:
    """Skip-gram: each neighbour predicts the centre."""
    g, loss = _logistic(scores, pairs.to(tl.float32))
    h, noise_loss = _logistic(-noise_scores, _product(pairs, shares))
    return g, -h, loss + noise_loss, tl.sum(pairs.to(tl.float32), 1)


@triton.jit
def _of_means(
    scores: tl.tensor,
    noise_scores: tl.tensor,
    near: tl.tensor,
    shares: tl.tensor,
    sizes: tl.tensor,
    shape: Shape,
) -> tl.tuple:
    """CBOW: the neighbours' mean predicts the centre. Outside JWE, each gets its whole error."""
    predicts = tl.max(near.to(tl.float32), 0)[:, None]
    scale = shape.gain / tl.maximum(tl.sum(tl.where(near, sizes[:, None], 0), 0), 1)[:, None]
    miss, loss = _logistic(scale * tl.sum(tl.where(near, scores, 0), 0)[:, None], predicts)
    noise_miss, noise_loss = _logistic(-scale * _product(near.T, noise_scores), predicts * shares)
    g_out, h_out = tl.where(near, (scale * miss).T, 0), _product(near, -scale * noise_miss)
    if shape.levels > 1:
        g, h = g_out, h_out
    else:
        g, h = tl.where(near, miss.T, 0), _product(near, -noise_miss)
    return g, h, g_out, h_out, loss + noise_loss, tl.sum(predicts, 1)


@triton.jit
def _is_single(
    near: tl.tensor, offsets: tl.tensor, at: tl.tensor, singles: tl.constexpr
) -> tl.tensor:
    """Choose some neighbours in a row, from the one that the centre's position numbers."""
    neighbours = tl.maximum(tl.sum(near.to(tl.int32), 0), 1)
    before = tl.sum((near & (offsets < 0)).to(tl.int32), 0)
    ranks = offsets - (offsets > 0).to(tl.int32) + (before - at % neighbours)[None, :]
    return tl.where(ranks < 0, ranks + neighbours[None, :], ranks) < singles


@triton.jit
def _logistic(margins: tl.tensor, weights: tl.tensor) -> tl.tuple:
    """Return the weighted sigmoid(-margin), and each line's weighted loss."""
    odds = tl.exp(-tl.abs(margins))
    # A pair that is very wrong has overshot. In full, its update would overshoot further.
    brake = tl.maximum(-margins / SATURATION, 1)
    miss = tl.where(margins < 0, 1, odds) / ((1 + odds) * brake * brake)
    losses = tl.log(1 + odds) + tl.maximum(-margins, 0)
    return tl.where(margins < SATURATION, weights * miss, 0), tl.sum(weights * losses, 1)


@triton.jit
def _product(left: tl.tensor, right: tl.tensor) -> tl.tensor:
    return tl.dot(left.to(tl.float16), right.to(tl.float16))
