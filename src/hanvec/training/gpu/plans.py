"""Drawing chunks' plans on the GPU. The kept tokens and their windows are those of `sampling`."""

import triton
import triton.language as tl

from hanvec import corpus
from hanvec.training.gpu.layout import Plans, Shape, Text

BREAK = tl.constexpr(corpus.BREAK)
AT_ONCE = tl.constexpr(1024)


@triton.jit(do_not_specialize=["tokens", "vocabulary", "margin", "room", "noise_room"])
def draw_plans(
    text: Text,
    chunks: tl.tensor,
    plans: Plans,
    tokens: tl.int64,
    vocabulary: tl.int32,
    margin: tl.int32,
    room: tl.int32,
    noise_room: tl.int32,
    shape: Shape,
) -> None:
    """Plan a chunk in each program. A chunk is its start, its stop and its key."""
    chunk = tl.program_id(0).to(tl.int64)
    start, stop = tl.load(chunks + 3 * chunk), tl.load(chunks + 3 * chunk + 1)
    key = tl.load(chunks + 3 * chunk + 2).to(tl.uint64, bitcast=True)
    first, end = tl.maximum(start - margin, 0), tl.minimum(stop + margin, tokens)
    length, breaks = 0, 0
    while first < end:
        places = first + tl.arange(0, AT_ONCE)
        words = tl.load(text.ids + places, places < end, BREAK)
        is_word, bits = words != BREAK, _random_bits(key, places)
        is_kept = is_word & (bits.to(tl.uint32) <= tl.load(text.keep + words, is_word, 0))
        kept, ends = is_kept.to(tl.int32), 1 - is_word.to(tl.int32)
        at = chunk * room + length + tl.cumsum(kept) - 1
        reaches = tl.where((start <= places) & (places < stop), 1 + _below(bits, shape.window), 0)
        tl.store(plans.words + at, words, is_kept)
        tl.store(plans.sentences + at, breaks + tl.cumsum(ends), is_kept)
        tl.store(plans.reaches + at, reaches, is_kept)
        length += tl.sum(kept)
        breaks += tl.sum(ends)
        first += AT_ONCE
    tl.store(plans.lengths + chunk, length)
    draws = tl.cdiv(length, shape.tile - 2 * shape.window) * shape.turns * shape.noise
    noise_key = _random_bits(key ^ 0xFFFFFFFFFFFFFFFF, start)
    _draw_noise(plans.noise + chunk * noise_room, draws, text.noise, vocabulary, noise_key)


@triton.jit
def _draw_noise(
    noise: tl.tensor, draws: tl.tensor, aliases: tl.tensor, vocabulary: tl.tensor, key: tl.tensor
) -> None:
    done = 0
    while done < draws:
        at = done + tl.arange(0, AT_ONCE)
        bits = _random_bits(key, at)
        column = aliases + 3 * _below(bits, vocabulary)
        words = tl.load(column + tl.where(bits.to(tl.uint32) > tl.load(column), 2, 1))
        tl.store(noise + at, words, at < draws)
        done += AT_ONCE


@triton.jit
def _random_bits(key: tl.tensor, index: tl.tensor) -> tl.tensor:
    bits = key + (index + 1).to(tl.uint64) * 0x9E3779B97F4A7C15
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)


@triton.jit
def _below(bits: tl.tensor, limit: tl.tensor) -> tl.tensor:
    return ((bits >> 32).to(tl.int64) * limit) >> 32
