"""The networks that train through the kernel, and JWE's kernel, against PyTorch's autograd."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from torch.nn.functional import softplus

from hanvec.characters.tables import Tables
from hanvec.corpus import BREAK, Corpus, Vocabulary
from hanvec.models import MODELS, jwe
from hanvec.models.table import build_table
from hanvec.neural import dwe, glyce
from hanvec.settings import Settled
from hanvec.training.inputs import Frozen, Inputs
from hanvec.training.prediction import _Run, _Worker
from hanvec.training.sampling import draw_plan, empty_plan
from hanvec.training.schedule import Schedule

WORDS = ["智能", "能力", "人", "哈哈哈", "AI", "人工智能", "智力", "力"]
WHOLE, DIM = np.array([word == "智力" for word in WORDS]), 19


def start(inputs, **options):
    """Set up a run on random weights, at a rate too small to move them."""
    random = np.random.default_rng(0)
    ids = random.integers(BREAK, len(WORDS), 600).astype(np.int32)
    corpus = Corpus(Vocabulary(WORDS, np.bincount(ids[ids >= 0]), WHOLE, WHOLE), ids, [], 600, 1)
    settings = Settled(dim=DIM, window=2, sample=0, epochs=1, threads=2, **options)
    run = _Run(corpus, inputs, settings)
    learned = run.weights.inputs[: len(WORDS) + inputs.units], run.weights.outputs
    for rows in learned:
        rows["floats"][:, :DIM] = random.normal(0, 0.3, (len(rows), DIM))
    return run, *(torch.tensor(rows["floats"][:, :DIM]) for rows in learned)


def steps(run, chunk):
    """Yield each step's rate, neighbours, outputs and labels."""
    plan = empty_plan(1000, run.most_outputs)
    rules = run.sampler, run.settings.window, run.settings.negative, run.paths, chunk.key
    length = draw_plan(run.ids, chunk.start, chunk.stop, run.schedule.margin, *rules, plan)
    for at, rate in enumerate(np.linspace(*chunk.rates, length, endpoint=False)):
        outputs = slice(*plan.starts[at : at + 2])
        if around := [int(plan.words[it]) for it in range(*plan.spans[at]) if it != at]:
            yield rate, around, plan.outputs[outputs].tolist(), torch.tensor(plan.labels[outputs])


def composed(rows, characters, keys, share):
    return torch.stack(
        [
            row
            if word in ("AI", "智力")
            else share * (row + characters[[keys.index(it) for it in word]].mean(dim=0))
            for word, row in zip(WORDS, rows, strict=False)
        ]
    )


def logistic_loss(scores, labels):
    return (labels.abs() * softplus(-labels.sign() * scores)).sum()


@pytest.mark.parametrize("objective", ["skipgram", "cbow"])
@pytest.mark.parametrize("model", ["dwe", "glyce"])
def test_a_network_gets_the_gradient_of_the_blocks_loss(model, objective, monkeypatch):
    monkeypatch.setattr(glyce, "SIDE_WEIGHT", 0)
    torch.manual_seed(0)
    table, keys = build_table(MODELS[model], WORDS, WHOLE, concatenate=model == "dwe")
    size, has_glyph = (dwe if model == "dwe" else glyce).SIZE, np.arange(len(keys)) != 1
    pixels = np.random.default_rng(0).integers(256, size=(len(keys), 2, size, size), dtype="u1")
    if model == "dwe":
        ngrams = dwe.stroke_ngrams(keys, [], Tables().strokes, dwe.LENGTHS)
        network = dwe.DualChannel(pixels, has_glyph, ngrams, DIM)
    else:
        network = glyce.GlyphRows(pixels, has_glyph, len(keys), DIM)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, 0, 0.07)
    twin, frozen = deepcopy(network), Frozen(network, 1, replaces=model == "dwe")
    inputs = Inputs(table, len(keys), {}, frozen)
    run, rows, outputs = start(inputs, model=model, objective=objective, lr=1e-9)

    characters = twin(torch.arange(len(keys))) + (model == "glyce") * rows[len(WORDS) :]
    x = composed(rows, characters, keys, 1 if model == "dwe" else 0.5)
    loss, workers = 0, [_Worker(run, 0), _Worker(run, 1)]
    for block in run.blocks(0):
        assert len(block) > 2
        for number, chunk in enumerate(block):
            workers[number % 2](chunk)
            for rate, around, targets, labels in steps(run, chunk):
                # In CBOW each neighbour gets the whole error, as if the step counted once for each.
                h = (
                    x[around].mean(dim=0).expand(len(around), -1)
                    if objective == "cbow"
                    else x[around]
                )
                loss = loss + rate / 1e-9 * logistic_loss(h @ outputs[targets].T, labels)
    (loss / (600 / 2)).backward()  # for a token, at the mean rate

    for (name, ours), theirs in zip(network.named_parameters(), twin.parameters(), strict=True):
        if "classifier" not in name:
            largest = theirs.grad.abs().max().item()
            assert largest > 1e-4
            np.testing.assert_allclose(ours.grad, theirs.grad, atol=1e-3 * largest, err_msg=name)


@pytest.mark.parametrize("thread", [0, 1])
def test_gwes_features_are_read_and_stay_fixed(thread):
    table, keys = build_table(MODELS["gwe"], WORDS, WHOLE)
    features = np.random.default_rng(1).normal(0, 1, (len(keys), DIM)).astype(np.float32)
    inputs = Inputs(table, len(keys), {}, Frozen(features))
    run, rows, outputs = start(inputs, model="gwe", lr=1e-9)
    (chunk,) = run.schedule
    x = composed(rows, rows[len(WORDS) :] + torch.tensor(features), keys, 0.5)
    expected = sum(logistic_loss(x[it] @ outputs[to].T, y) for _, it, to, y in steps(run, chunk))
    assert _Worker(run, thread)(chunk).loss == pytest.approx(expected.item(), rel=1e-4)
    _Worker(run, thread)(chunk._replace(rates=(0.05, 0.05)))
    assert (run.weights.inputs["floats"][len(rows) :][: len(keys), :DIM] == features).all()


def test_glyces_side_loss_teaches_it_to_name_characters():
    torch.manual_seed(0)
    pixels = np.random.default_rng(0).integers(256, size=(9, 2, glyce.SIZE, glyce.SIZE), dtype="u1")
    network = glyce.GlyphRows(pixels, np.ones(9, bool), 9, DIM)
    for _ in range(200):
        network.learn(0 * network.rows(np.arange(9)), 0, 0)
    scores = network.tianzige.classifier(torch.tensor(network.last_features))
    assert scores.argmax(dim=1).tolist() == list(range(9))


def test_jwe_follows_the_gradient_of_its_three_losses():
    tables = Tables()
    spellers = str, lambda word: "".join(map(tables.components_of, word))
    levels, numbers, count = [build_table(MODELS["jwe"], WORDS, WHOLE)[0]], [], len(WORDS)
    for spell in spellers:
        table, keys = jwe.level(spell, WORDS, WHOLE, count)
        levels.append(table)
        numbers.append({key: count + place for place, key in enumerate(keys)})
        count += len(keys)
    inputs = Inputs(levels[0], count - len(WORDS), {}, levels=tuple(levels))
    run, rows, outputs = start(inputs, model="jwe", objective="cbow", lr=3e-5)
    (chunk,) = run.schedule
    tally = _Worker(run, 0)(chunk)

    rows.requires_grad_(), outputs.requires_grad_()
    losses, rates = [], []
    for rate, around, targets, labels in steps(run, chunk):
        text = "".join(WORDS[it] for it in around if WORDS[it] not in ("AI", "智力"))
        parts = (
            [each[it] for it in spell(text)] for spell, each in zip(spellers, numbers, strict=True)
        )
        means = torch.stack([rows[it].sum(dim=0) / max(len(it), 1) for it in (around, *parts)])
        losses.append(logistic_loss(means @ outputs[targets].T, labels))
        rates.append(rate)
    assert tally.loss == pytest.approx(sum(losses).item(), rel=2e-3)
    sum(rate * loss for rate, loss in zip(rates, losses, strict=True)).backward()
    for before, after in zip((rows, outputs), run.weights[:2], strict=True):
        moved = before.detach().numpy() - after["floats"][:, :DIM]
        np.testing.assert_allclose(moved, before.grad, atol=0.01 * before.grad.abs().max().item())


@pytest.mark.parametrize("length", [100, 777, 30_000, 30_000_000])
def test_blocks_hold_the_whole_schedule_in_order(length):
    schedule = Schedule.of(Settled(epochs=5), length, length, 7200).for_blocks(500)
    blocks = list(schedule.blocks(500))
    assert len(blocks) == 500
    assert all(blocks)
    assert [chunk for block in blocks for chunk in block] == list(schedule)
