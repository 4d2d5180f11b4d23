import heapq
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from hanvec.corpus import BREAK
from hanvec.settings import Settled
from hanvec.training.huffman import huffman_paths, no_paths
from hanvec.training.sampling import LAG, draw_plan, empty_plan, make_sampler, most_outputs
from hanvec.training.schedule import Schedule

COUNTS = 1_000_000 // np.arange(1, 301) ** 2 + 1


def draw(ids, sample=0.0, window=5, negative=5, key=1, start=0, stop=None, margin=0):
    paths = no_paths(len(COUNTS))
    width = most_outputs(negative, paths)
    plan, sampler = empty_plan(len(ids), width), make_sampler(COUNTS, sample)
    text = np.array(ids, np.int32), start, stop or len(ids), margin
    length = draw_plan(*text, sampler, window, negative, paths, np.uint64(key), plan)
    outputs, labels = (each.reshape(-1, width)[:length] for each in (plan.outputs, plan.labels))
    words, spans = plan.words[:length], plan.spans[:length]
    return SimpleNamespace(words=words, spans=spans, outputs=outputs, labels=labels)


@given(st.lists(st.integers(1, 2**40), min_size=1, max_size=40))
def test_the_tree_is_huffmans_and_its_leaves_probabilities_add_up(counts):
    counts = sorted(counts, reverse=True)
    paths, heap, shortest = huffman_paths(np.array(counts), 0), sorted(counts), 0
    while len(heap) > 1:
        heapq.heappush(heap, merged := heapq.heappop(heap) + heapq.heappop(heap))
        shortest += merged
    assert np.diff(paths.starts) @ counts == shortest

    plan = empty_plan(len(counts), most_outputs(0, paths))
    ids, sampler = np.arange(len(counts), dtype=np.int32), make_sampler(np.array(counts), 0)
    draw_plan(ids, 0, len(ids), 0, sampler, 1, 0, paths, np.uint64(0), plan)
    scores = np.random.default_rng(0).normal(size=len(counts) - 1)
    chances = [
        np.prod(1 / (1 + np.exp(-labels * scores[nodes])), where=labels != 0)
        for nodes, labels in zip(
            *(np.split(each, plan.starts)[1:-1] for each in (plan.outputs, plan.labels)),
            strict=True,
        )
    ]
    assert sum(chances) == pytest.approx(1)


@pytest.mark.parametrize("negative", [5, 11, 14])
def test_noise_follows_count_to_the_three_quarters(negative):
    centre, steps = 2, 100_000
    plan = draw([centre] * steps, negative=negative)
    assert (plan.outputs[:, 0] == centre).all()
    assert (plan.labels[:, 0] == 1).all()
    drawn = np.bincount(plan.outputs[:, 1:].ravel(), -plan.labels[:, 1:].ravel(), len(COUNTS))
    assert drawn[centre] == 0, "a draw of the true word is skipped"
    drawn[centre] = steps * negative - drawn.sum()
    drawn /= negative  # a draw serves that many steps
    assert chisquare(drawn, COUNTS**0.75 / (COUNTS**0.75).sum() * drawn.sum()).pvalue > 0.001


@pytest.mark.parametrize(("window", "lag"), [(5, LAG), (20, 41)])
def test_a_noise_word_is_passed_on_to_steps_with_other_windows(window, lag):
    plan = draw([0] * 500, window=window)
    assert (plan.outputs[lag:, 2:] == plan.outputs[:-lag, 1:-1]).all()
    assert (plan.spans[lag:, 0] >= plan.spans[:-lag, 1]).all()


@pytest.mark.parametrize("word", [0, 3, 10, 200])
def test_subsampling_follows_word2vec(word):
    ratio = 1e-3 * COUNTS.sum() / COUNTS[word]
    kept = len(draw([word] * 200_000, sample=1e-3).words) / 200_000
    assert kept == pytest.approx(min(1, ratio**0.5 + ratio), abs=0.004)


def test_reach_is_uniform_and_even():
    spans = draw([0] * 50_000).spans
    left, right = (
        (np.arange(50_000) - spans[:, 0])[5:-5],
        (spans[:, 1] - 1 - np.arange(50_000))[5:-5],
    )
    assert (left == right).all()
    assert set(left) == {1, 2, 3, 4, 5}
    assert chisquare(np.bincount(left)[1:]).pvalue > 0.001


def test_windows_end_at_sentences():
    plan = draw([1, 2, BREAK, 3, BREAK, 4, 5, BREAK], window=9)
    assert plan.words.tolist() == [1, 2, 3, 4, 5]
    assert plan.spans.tolist() == [[0, 2], [0, 2], [2, 3], [3, 5], [3, 5]]


def test_chunk_edges_cut_no_window():
    def windows(plan):
        return [plan.words[a:b].tolist() for a, b in plan.spans if b - a > 1]

    ids = np.random.default_rng(0).integers(-1, 40, 1000)
    pieces = [
        draw(ids, 1e-2, start=start, stop=start + 50, margin=20) for start in range(0, 1000, 50)
    ]
    assert [window for piece in pieces for window in windows(piece)] == windows(draw(ids, 1e-2))


def test_each_epoch_and_chunk_has_its_own_noise():
    ids = [0] * 200
    first, second = draw(ids, stop=100), draw(ids, start=100)
    assert (first.outputs != second.outputs).any()
    assert (first.outputs != draw(ids, stop=100, key=2).outputs).any()


def test_chunks_cover_each_epoch_once_past_32_bits():
    length = 2**31 + 12_345
    chunks = list(Schedule.of(Settled(epochs=2, lr=0.1), length, length, 7200))
    for epoch in (0, 1):
        ranges = sorted((chunk.start, chunk.stop) for chunk in chunks if chunk.epoch == epoch)
        assert [start for start, _ in ranges] + [length] == [0] + [stop for _, stop in ranges]
    assert chunks[0].rates[0] == 0.1
    assert chunks[len(chunks) // 2].rates[0] == pytest.approx(0.05)
    assert chunks[-1].rates[1] == pytest.approx(1e-5)
    assert len({chunk.key for chunk in chunks}) == 2


def test_chunks_do_not_depend_on_threads():
    one, many = (list(Schedule.of(Settled(threads=n), 100_000, 100_000, 7200)) for n in (1, 8))
    assert one == many


@pytest.mark.skipif(sys.platform == "win32", reason="needs a sparse file")
@pytest.mark.parametrize("edge", [2**31, 2**32])
def test_a_chunk_is_read_right_past_32_bits(tmp_path, edge):
    ids = np.memmap(tmp_path / "ids", np.int32, "w+", shape=edge + 1000)
    ids[edge - 50 : edge + 50] = np.arange(100)
    plan, rules = empty_plan(100, 6), (make_sampler(np.full(100, 9), 0), 5, 5, no_paths(100))
    length = draw_plan(np.asarray(ids), edge - 30, edge + 30, 20, *rules, np.uint64(1), plan)
    assert plan.words[:length].tolist() == list(range(100))
    assert np.flatnonzero(np.diff(plan.spans) > 1).tolist() == list(range(20, 80))

    schedule = Schedule.of_windows(Settled(epochs=1), len(ids), 6)
    assert sum(it.stop - it.start for it in schedule) == max(it.stop for it in schedule) == len(ids)
