"""Every random choice of training: which tokens stay, how far windows reach, the noise words.

The choices for a chunk are drawn into a `Plan` before its arithmetic starts, so the kernel can
fetch rows ahead. Each is a hash of the epoch's key and the token's place in the corpus: no
generator has state to save or to share between threads.
"""

from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts, Floats, Ids
from hanvec.corpus import BREAK
from hanvec.models.model import Model
from hanvec.training.huffman import Paths
from hanvec.training.jit import inlined, kernel
from hanvec.training.simd import prefetch
from hanvec.training.step import GROUP

# Words this rare are never thinned, or a tiny corpus would lose nearly all its tokens.
LOWEST_THRESHOLD = 5.0
# A step draws one noise word, and inherits the rest from the step this far back, or a whole window
# if that is more. Their rows are still in the cache, but no input meets the same draw twice.
LAG = 16
NO_PASSING = 2**30  # a lag longer than any chunk

_AHEAD = 8  # steps between fetching a column of the alias table and using it
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(2**32 - 1)


class Sampler(NamedTuple):
    """Chances for each word, as thresholds for 32 random bits."""

    keep: np.ndarray  # a token stays if its bits are at most this
    noise: np.ndarray  # Walker's alias table: (threshold, word, other word) for each word
    lag: int = LAG


class Plan(NamedTuple):
    """The steps of one chunk, one for each token that subsampling kept."""

    words: Ids
    spans: Ids  # (first, stop): the positions in the window, the centre included
    sentences: Ids  # the first position of each position's sentence
    starts: Ids  # step i has outputs[starts[i] : starts[i + 1]], padded to whole groups
    outputs: Ids  # the centre word and noise words, then the nodes on the centre word's path
    labels: Floats  # 1 for the centre word, -1 for a noise word, ±1 for a node, 0 to pad


def make_sampler(
    counts: Counts, sample: float, noise_exponent: float = Model.noise_exponent
) -> Sampler:
    """Tabulate word2vec's subsampling rule and its noise distribution."""
    ratio = max(sample * counts.sum(), LOWEST_THRESHOLD) / counts
    keep = np.minimum(np.sqrt(ratio) + ratio, 1.0) if sample else np.ones(len(counts))
    return Sampler(_threshold(keep), _alias_table(noise_shares(counts, noise_exponent)))


def expected_steps(counts: Counts, sampler: Sampler) -> np.ndarray:
    """Count each word's tokens that an epoch keeps, on average."""
    return np.asarray(counts * (sampler.keep + 1.0) / 2**32)


def noise_shares(counts: Counts, noise_exponent: float) -> np.ndarray:
    """Return each word's chance of being drawn as noise."""
    weights = counts**noise_exponent
    return np.asarray(weights / weights.sum())


def _threshold(chance: np.ndarray) -> np.ndarray:
    return np.asarray(np.clip(chance, 0, 1) * (2**32 - 1), np.uint32)


def _alias_table(weights: np.ndarray) -> np.ndarray:
    """Give each word a column of mass 1, topped up from a heavier word."""
    mass, rising = (weights / weights.mean()).tolist(), np.argsort(weights, kind="stable").tolist()
    others = list(range(len(mass)))
    light, heavy = 0, len(mass) - 1
    while light < heavy:
        if mass[rising[heavy]] < 1:  # it has given so much that it needs topping up itself
            taker, heavy = rising[heavy], heavy - 1
        else:
            taker, light = rising[light], light + 1
        others[taker] = rising[heavy]
        mass[rising[heavy]] -= 1 - mass[taker]
    columns = _threshold(np.array(mass)), np.arange(len(mass)), others
    return np.column_stack(columns).astype(np.uint32)


def most_outputs(negative: int, paths: Paths) -> int:
    """Count the outputs of the largest step, with its padding."""
    outputs = (negative and 1 + negative) + int(np.diff(paths.starts).max())
    return -(-outputs // GROUP) * GROUP


def empty_plan(tokens: int, outputs: int) -> Plan:
    """Make room for the steps of `tokens` tokens."""
    return Plan(
        np.zeros(tokens, np.int32),
        np.zeros((tokens, 2), np.int32),
        np.zeros(tokens, np.int32),
        np.zeros(tokens + 1, np.int32),
        np.zeros((tokens + 1) * outputs, np.int32),  # the last step, too, looks at the next
        np.zeros(tokens * outputs, np.float32),
    )


@inlined
def random_bits(key: np.uint64, index: int) -> np.uint64:
    """Jump to value number `index` of the SplitMix64 sequence that starts at `key`."""
    bits = key + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def _below(bits: np.uint64, limit: int) -> np.int64:
    """Turn the high half of `bits` into a number in range(limit)."""
    return np.int64((bits >> _HALF) * np.uint64(limit) >> _HALF)


@inlined
def _draw_noise(
    plan: Plan, at: int, noise: np.ndarray, negative: int, lag: int, key: np.uint64
) -> None:
    start, centre = plan.starts[at], plan.words[at]
    outputs, labels = plan.outputs[start:], plan.labels[start:]
    earlier_outputs = plan.outputs[plan.starts[max(at - lag, 0)] :]
    fresh = 1 if at >= lag else negative
    prefetch(noise[_below(random_bits(key, (at + _AHEAD) * negative + 1), len(noise))], 0)
    outputs[0], labels[0] = centre, 1
    for j in range(1, negative + 1):
        if j <= fresh:
            bits = random_bits(key, at * negative + j)
            column = noise[_below(bits, len(noise))]
            word = column[1 + (bits & _LOW_HALF > column[0])]  # a branch here would mispredict
        else:
            word = earlier_outputs[j - 1]
        outputs[j], labels[j] = word, -np.float32(word != centre)


@inlined
def _add_path(plan: Plan, at: int, end: int, paths: Paths) -> int:
    word = plan.words[at]
    for turn in paths.turns[paths.starts[word] : paths.starts[word + 1]]:
        plan.outputs[end] = turn >> 1
        plan.labels[end] = 1 - 2 * (turn & 1)
        end += 1
    return end


@inlined
def _draw_outputs(
    plan: Plan,
    length: int,
    noise: np.ndarray,
    negative: int,
    lag: int,
    paths: Paths,
    key: np.uint64,
) -> None:
    end = 0
    for at in range(length):
        if negative:
            _draw_noise(plan, at, noise, negative, lag, key)
            end += 1 + negative
        if len(paths.turns):
            prefetch(paths.turns, paths.starts[plan.words[min(at + _AHEAD, length - 1)]])
            end = _add_path(plan, at, end, paths)
        while end % GROUP:
            plan.outputs[end], plan.labels[end] = plan.outputs[end - 1], 0
            end += 1
        plan.starts[at + 1] = end


@kernel
def draw_plan(
    ids: Ids,
    start: int,
    stop: int,
    margin: int,
    sampler: Sampler,
    window: int,
    negative: int,
    paths: Paths,
    key: np.uint64,
    plan: Plan,
) -> int:
    """Plan the steps for `ids[start:stop]` and return the plan's length.

    `margin` tokens on each side serve as context only, so that windows reach across a chunk's edge.
    """
    length = sentence_start = 0
    end = min(stop + margin, len(ids))
    for place in range(max(start - margin, 0), end + 1):
        word = ids[place] if place < end else BREAK
        if word == BREAK:
            for at in range(sentence_start, length):
                plan.spans[at, 1] = min(plan.spans[at, 1], length)
            sentence_start = length
            continue
        bits = random_bits(key, place)
        reach = 1 + _below(bits, window) if start <= place < stop else 0
        plan.words[length], plan.sentences[length] = word, sentence_start
        plan.spans[length, 0] = max(length - reach, sentence_start)
        plan.spans[length, 1] = length + reach + 1
        length += bits & _LOW_HALF <= sampler.keep[word]  # or else the next token takes its place
    lag = max(sampler.lag, 2 * window + 1)
    _draw_outputs(plan, length, sampler.noise, negative, lag, paths, random_bits(~key, start))
    return length
