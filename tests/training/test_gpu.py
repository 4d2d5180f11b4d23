"""The GPU's kernels against NumPy. With no GPU, test_targets.py runs this file interpreted."""

import os

import numpy as np
import pytest
import torch
from helpers import TOPICS, crash, topical_sentences, train

from hanvec.corpus import Corpus, Vocabulary
from hanvec.models import MODELS, jwe
from hanvec.models.table import build_table
from hanvec.settings import Settled
from hanvec.training.huffman import no_paths
from hanvec.training.inputs import Frozen, Inputs
from hanvec.training.sampling import draw_plan, empty_plan, make_sampler
from hanvec.training.schedule import Chunk

if not (torch.cuda.is_available() or os.environ.get("TRITON_INTERPRET")):
    pytest.skip("needs a GPU, or TRITON_INTERPRET=1", allow_module_level=True)

from hanvec.training.gpu.crowding import INPUT_LIMIT, Crowd
from hanvec.training.gpu.device import find_device
from hanvec.training.gpu.run import GpuRun

WORDS = ["智能", "能力", "人", "哈哈哈", "AI", "人工智能", "智力", "力"]
WORDS += [first + second for first in "大小火水" for second in "车人山力气"]
KEY, RATES = np.uint64(2**64 - 12345), (0.05, 0.02)


def random_text(tokens):
    """Zipf's law, so that some words crowd a block, in sentences of all lengths."""
    random, chances = np.random.default_rng(0), 1 / np.arange(1, len(WORDS) + 1)
    ids = random.choice(len(WORDS), tokens, p=chances / chances.sum()).astype(np.int32)
    ids[random.random(tokens) < 0.04] = -1
    return ids


def make_run(ids, model="cwe+p", **options):
    settings = Settled(
        **{"model": model, "objective": "skipgram", "dim": 19, "sample": 0, "threads": 1} | options
    )
    counts, none = np.bincount(ids[ids >= 0], minlength=len(WORDS)) + 1, np.zeros(len(WORDS), bool)
    corpus = Corpus(Vocabulary(WORDS, counts, none, none), ids, [], len(ids), 1)
    concatenate = settings.composition == "concat"
    table, keys = build_table(MODELS[model], WORDS, none, concatenate=concatenate)
    inputs = Inputs(table, len(keys), {})
    if model == "jwe":
        characters, keys = jwe.level(lambda word: word, WORDS, none, len(WORDS))
        inputs = Inputs(table, len(keys), {}, levels=(table, characters))
    if model == "gwe":
        inputs = inputs._replace(frozen=Frozen(np.zeros((len(keys), settings.dim), np.float32)))
    run, random = GpuRun(corpus, inputs, settings, find_device()), np.random.default_rng(1)
    for matrix in run.matrices[:2]:
        values = random.normal(0, 0.7 / settings.dim**0.25, (len(matrix), settings.dim))
        matrix[:, : settings.dim] = torch.tensor(values)
    return run, counts, settings


def on_host(tensors):
    return type(tensors)(*(it.cpu().numpy().copy() for it in tensors))


def predictors(centre, plans, sizes, shape):
    """Yield each prediction's positions, their share of the vector, and of its error."""
    (length,), _, sentences, reaches, _ = (it[0] for it in plans)
    span = range(max(centre - reaches[centre], 0), min(centre + reaches[centre] + 1, length))
    near = [at for at in span if at != centre and sentences[at] == sentences[centre]]
    if not shape.cbow:
        yield from (([at], 1, 1) for at in near)
    elif near:
        share = shape.gain / max(sizes[near].sum(), 1)
        yield near, share, share if shape.levels > 1 else 1
        for i in range(min(shape.singles, len(near))):
            yield [near[(centre + i) % len(near)]], 1, 1


def numpy_blocks(plans, table, matrices, shape):
    """The rule, plainly: a step's predictions all see the rows as they were before it."""
    (length,), words, _, _, noise = (it[0] for it in plans)
    inputs, outputs = (it.astype(np.float64) for it in matrices[:2])
    noise, loss, predictions = iter(noise[:, None].reshape(-1, shape.noise)), 0.0, 0

    def step(first, centres, drawn, lines):
        nonlocal loss, predictions
        block = range(max(first - shape.window, 0), min(first + shape.tile - shape.window, length))
        entries = {at: range(*table.starts[lines[at] : lines[at] + 2]) for at in block}
        x = {at: table.reads[entries[at]] @ inputs[table.rows[entries[at]]] for at in block}
        calm = {at: min(6 / (words[block] == words[at]).sum(), 1) for at in block}
        rate, u = np.interp(first, [0, length], RATES), outputs.copy()
        sizes = table.sizes[lines]
        for centre in centres:
            rows = np.append(words[centre], drawn)
            labels = np.append(1, (drawn != words[centre]) * -shape.negative / shape.noise)
            for positions, share, error_share in predictors(centre, plans, sizes, shape):
                margins = np.sign(labels) * (u[rows] @ sum(share * x[at] for at in positions))
                g = (
                    labels
                    * (margins < 6)
                    / (1 + np.exp(margins))
                    / np.maximum(margins / -6, 1) ** 2
                )
                error = g @ (u[rows] - 0.75 * u[drawn].mean(axis=0))
                loss += np.abs(labels) @ np.logaddexp(0, -margins)
                predictions += 1
                for at in positions:
                    steps = np.minimum(rate, matrices.caps[rows]) * g * share * calm[at]
                    np.add.at(outputs, rows, np.outer(steps, x[at]))
                    for i, entry in enumerate(entries[at]):
                        columns = slice(shape.split, None) if i else slice(shape.split or None)
                        size = min(rate, table.caps[entry]) * table.steps[entry] * error_share
                        inputs[table.rows[entry], columns] += size * calm[at] * error[columns]

    for first in range(0, length, shape.centres):
        for turn in range(shape.turns):
            centres, drawn = range(first, min(first + shape.centres, length)), next(noise)
            centres = [at for at in centres if (at - first + shape.window) % shape.turns == turn]
            for level in range(shape.levels):
                step(first, centres, drawn, words + level * len(WORDS))
    return inputs, outputs, loss, predictions


CASES = {
    "skip-gram": {},
    "dim 200": {"dim": 200},
    "dim 300": {"dim": 300, "negative": 15},
    "dim 1": {"dim": 1, "window": 1, "negative": 1, "model": "word"},
    "wide": {"window": 50},
    "turns": {"window": 15, "model": "fasttext"},
    "concatenated": {"composition": "concat", "dim": 150},
    "cbow": {"objective": "cbow"},
    "mixed": {"objective": "mixed", "model": "hanvec", "window": 7, "negative": 11, "dim": 200},
    "levels": {"objective": "cbow", "model": "jwe"},
    "frozen": {"model": "gwe"},
}


@pytest.mark.parametrize("options", CASES.values(), ids=CASES)
def test_a_chunk_matches_numpy(options):
    run, _, settings = make_run(random_text(200), **options)
    before = on_host(run.matrices)
    (tally,) = run([Chunk(0, 25, 150, KEY, RATES)])
    *expected, loss, predictions = numpy_blocks(
        on_host(run.plans), on_host(run.table), before, run.shape
    )
    assert (tally.loss, tally.predictions) == (pytest.approx(loss, rel=2e-3), predictions)
    for old, new, wanted in zip(before[:2], on_host(run.matrices)[:2], expected, strict=True):
        assert np.linalg.norm(new - wanted) < 5e-3 * np.linalg.norm(wanted - old)
        assert not new[:, settings.dim :].any(), "padding must stay zero"


@pytest.fixture
def three_programs(monkeypatch):
    monkeypatch.setattr(Crowd, "of", lambda *_: Crowd(3, 10_000))


def test_chunks_side_by_side_are_as_they_are_alone(three_programs):
    run, *_ = make_run(random_text(600))
    spans = [(300, 420), (0, 70), (500, 600)]
    chunks = [Chunk(0, *span, KEY + np.uint64(i), (0.0, 0.0)) for i, span in enumerate(spans)]
    together = run(chunks)
    assert len(set(together)) == 3
    assert np.array(together) == pytest.approx(np.array([run([it])[0] for it in chunks]))


def test_a_rows_rates_in_flight_add_up_to_its_limit(three_programs):
    ids = random_text(3000)
    run, *_ = make_run(ids)
    tallies = run([Chunk(0, start, start + 300, KEY, (0.0, 0.0)) for start in (0, 1000, 2000)])
    table, steps = on_host(run.table), run.shape.turns * 300 / run.shape.centres
    in_flight = sum(it.predictions for it in tallies) / steps
    (entry, *_) = np.flatnonzero(table.rows == table.rows[table.starts[0] + 1])  # 智 as a start
    share = np.isin(ids[ids >= 0], [WORDS.index("智能"), WORDS.index("智力")]).mean()
    assert in_flight * share * table.caps[entry] == pytest.approx(INPUT_LIMIT, rel=0.25)


def test_a_crowd_warms_up():
    rates = [0.05, 0.05 * 0.99, 0.05 * 0.9]  # after 0, 100 and 1,000 blocks
    warmed = [Crowd(132, 10_000).warmed(it, 0.05) / it for it in rates]
    assert warmed == pytest.approx([0, 0.2, 1])


def test_frozen_rows_stay_as_they_are():
    run, *_ = make_run(random_text(100), "gwe")
    before, units = on_host(run.matrices).inputs, len(set("".join(WORDS)) - set("AI"))
    run([Chunk(0, 0, 100, KEY, RATES)])
    changed = (on_host(run.matrices).inputs != before).any(axis=1)
    assert changed[len(WORDS) :][:units].any()
    assert not changed[len(WORDS) + units :].any()


@pytest.mark.parametrize(("start", "stop"), [(0, 1000), (1500, 2524), (2900, 3000), (7, 7)])
def test_the_tokens_and_windows_are_the_cpus(start, stop):
    ids = random_text(3000)
    run, counts, _ = make_run(ids, sample=0.01, model="word")
    run([Chunk(0, start, stop, KEY, RATES)])
    (length,), words, sentences, reaches, _ = (it[0] for it in on_host(run.plans))
    plan, rules = empty_plan(3000, 6), (make_sampler(counts, 0.01), 5, 5, no_paths(len(WORDS)))
    assert length == draw_plan(ids, start, stop, 20, *rules, KEY, plan)
    assert words[:length].tolist() == plan.words[:length].tolist()
    for at in range(length):
        near = (sentences[:length] == sentences[at]) & (abs(np.arange(length) - at) <= reaches[at])
        assert np.flatnonzero(near).tolist() == list(range(*plan.spans[at]))


def test_noise_words_follow_their_counts():
    run, counts, _ = make_run(random_text(3000), model="word")
    drawn = []
    for key in range(8):
        run([Chunk(0, 0, 1000, np.uint64(key), (0.0, 0.0))])
        drawn += run.plans.noise[0, :500].tolist()
    expected = len(drawn) * counts**0.75 / (counts**0.75).sum()
    assert ((np.bincount(drawn) - expected) ** 2 / expected).sum() < 2 * len(WORDS)


@pytest.mark.parametrize("model", ["hanvec", "cwe+p", "jwe"])
def test_training_finds_the_topics(model):
    vectors = train(topical_sentences(150), model=model, device="cuda", sample=0, epochs=2)
    for topic in TOPICS.values():
        assert {word for word, _ in vectors.most_similar(topic[0], topn=5)} == set(topic[1:])


def test_text_that_repeats_does_not_diverge():
    sentences = [["哈哈"] * 300, ["大雨", "暴雪"] * 150, *topical_sentences(30)]
    losses = train(sentences, device="cuda", sample=0, epochs=4).info()["losses"]
    assert losses[-1] < losses[0] < 6 * np.log(2)


@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_each_device_resumes_the_others_checkpoint(tmp_path, first, second):
    sentences, options = topical_sentences(150), {"sample": 0, "epochs": 3}
    crash(tmp_path, 5, sentences, device=first, **options)  # after two epochs
    resumed = train(sentences, device=second, output=tmp_path, resume=True, **options).info()
    unbroken = train(sentences, device=second, **options).info()["losses"]
    assert abs(resumed["losses"][2] - unbroken[2]) < (unbroken[0] - unbroken[2]) / 4


def test_a_model_goes_on(topical):
    sentences = [[*words, "tiger"] for words in topical_sentences(150)[::3]]
    vectors = train(sentences, start_from=topical, drift=0, device="cuda", sample=0)
    assert vectors.most_similar("tiger", topn=1)[0][0] in TOPICS["animals"]
