import json
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from helpers import DATA, files, run, topical_sentences, write
from networks import pretrain

import hanvec
from hanvec.arrays import unit_length
from hanvec.errors import InputError, OptionError, OutputError

MODELS = ["elmo", "gpt", "bert"]
CHARACTERS = [chr(0x5000 + it) for it in range(30)]


def counting(sentences=600):
    """Each character is followed by the next, which no unigram model can know."""
    starts = np.random.default_rng(0).integers(30, size=sentences)
    return [[CHARACTERS[(start + it) % 30] for it in range(20)] for start in starts]


@pytest.mark.parametrize("model", MODELS)
def test_order_is_learned(model):
    scores = pretrain(counting(), model, epochs=30 if model == "bert" else 12, lr=0.005).history[
        "held_out"
    ]
    assert scores["unigram_perplexity"] == pytest.approx(31, abs=1.5)
    assert scores["perplexity"] < scores["unigram_perplexity"] / 3
    assert scores["unknown_share"] == 0


@pytest.mark.parametrize("model", MODELS)
def test_no_model_sees_what_it_predicts(model):
    random = np.random.default_rng(0)
    noise = [random.choice(CHARACTERS, 500).tolist() for _ in range(30)]
    scores = pretrain(noise, model, epochs=8, lr=0.01).history["held_out"]
    assert scores["perplexity"] > 0.9 * scores["unigram_perplexity"]


@pytest.mark.parametrize("model", MODELS)
def test_a_small_vocabulary_is_reported_and_a_seed_repeats(model):
    state = torch.get_rng_state()
    first, second, other = (
        pretrain(counting(200), model, vocabulary=15, seed=it) for it in (1, 1, 2)
    )
    assert first.history["held_out"]["unknown_share"] == pytest.approx(0.45, abs=0.15)
    vectors = [it.encode(counting(1))[0].vectors for it in (first, second, other)]
    np.testing.assert_array_equal(vectors[0], vectors[1])
    assert not np.allclose(vectors[0], vectors[2])
    assert torch.equal(state, torch.get_rng_state())


def test_minutes_end_a_run():
    encoder = pretrain(counting(), "gpt", epochs=300, minutes=0.005)
    assert 0 < encoder.history["training"]["epochs"] < 300


def test_elmos_directions_see_only_their_own_side():
    encoder = pretrain(counting(100), "elmo", depth=2)
    first, second = (it.layers for it in encoder.encode([CHARACTERS[:3], [*CHARACTERS[:2], "新"]]))
    np.testing.assert_allclose(first[0, :2], second[0, :2], atol=1e-6)
    np.testing.assert_allclose(first[1:, :2, :16], second[1:, :2, :16], atol=1e-6)
    assert (abs(first[1:, 1, 16:] - second[1:, 1, 16:]).max(axis=1) > 1e-4).all()


@pytest.mark.parametrize("model", MODELS)
def test_text_is_folded_as_in_training(model, tmp_path):
    corpus = [[*it, "ok"] for it in topical_sentences(150)]
    pretrain(corpus, model, fold_traditional=True, fold_case=True).save(tmp_path)
    first, second = hanvec.load_encoder(tmp_path).encode([["火車", "ＯＫ"], ["火车", "ok"]])
    assert first.words == ["火車", "ＯＫ"]
    np.testing.assert_array_equal(first.vectors, second.vectors)


def test_the_command_saves_what_transformers_opens(tmp_path):
    corpus = write(tmp_path / "corpus.txt", "\n".join(map(" ".join, counting())))
    options = "--model", "bert", "--dim", 32, "--depth", 1, "--epochs", 30, "--lr", 0.005
    done = run("pretrain", corpus, "-o", tmp_path / "模型", *options, "--threads", 1)
    assert "pseudo-perplexity" in done.stdout
    assert "0.00%" in done.stdout
    fill = transformers.pipeline("fill-mask", str(tmp_path / "模型"), device="cpu")
    text = "".join([*CHARACTERS[:4], "[MASK]", *CHARACTERS[5:9]])
    assert fill(text)[0]["token_str"] == CHARACTERS[4]
    assert "hanvec distill" in run("info", tmp_path / "模型", status=1).stderr
    assert "--overwrite" in run("pretrain", corpus, "-o", tmp_path / "模型", status=1).stderr


def test_overwriting_removes_only_the_old_models_files(topical, tmp_path):
    encoder = pretrain(counting(100), "gpt")
    encoder.save(tmp_path)
    write(tmp_path / "notes.txt", "mine")
    topical.save(tmp_path, overwrite=True)
    assert {it for it in files(tmp_path) if "arrays" not in it} == {
        "hanvec.json",
        "README.md",
        "notes.txt",
    }
    write(tmp_path / "config.json", "mine")
    before = files(tmp_path)
    with pytest.raises(OutputError, match=r"config\.json is no part"):
        encoder.save(tmp_path, overwrite=True)
    assert files(tmp_path) == before


def test_an_interrupted_save_leaves_what_was_there(tmp_path, monkeypatch):
    old, new = (pretrain(counting(100), it) for it in ("bert", "gpt"))
    old.save(tmp_path / "old")
    before, replace = files(tmp_path / "old"), Path.replace

    def interrupted(path, target):
        if path.name == "hanvec.json":
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        for name in ("old", "new"):
            with pytest.raises(KeyboardInterrupt):
                new.save(tmp_path / name, overwrite=True)
    assert {k: v for k, v in files(tmp_path / "old").items() if k in before} == before
    assert hanvec.load_encoder(tmp_path / "old").history == old.history
    new.save(tmp_path / "new")


def test_a_saved_gpt_predicts_and_its_vectors_are_spread(tmp_path):
    encoder = pretrain(counting(), "gpt", epochs=12, lr=0.005)
    encoder.save(tmp_path)
    ids = encoder.tokenizer("".join(CHARACTERS[:9]), return_tensors="pt")["input_ids"][:, :-1]
    loss = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)(ids, labels=ids).loss
    assert loss.exp() < 8
    rows = unit_length(encoder.encode([CHARACTERS])[0].vectors)
    assert (rows @ rows.T).mean() < 0.4


def test_a_manifest_cannot_delete_files_outside_its_folder(topical, tmp_path):
    outside = write(tmp_path / "outside.txt", "")
    topical.save(tmp_path / "model")
    manifest = tmp_path / "model/hanvec.json"
    write(
        manifest, json.dumps(json.loads(manifest.read_bytes()) | {"files": {"../outside.txt": 0}})
    )
    topical.save(tmp_path / "model", overwrite=True)
    assert outside.exists()


@pytest.mark.parametrize(("model", "name"), [("elmo", "arrays*"), ("gpt", "model.safetensors")])
def test_damage_is_found(model, name, tmp_path):
    pretrain(counting(100), model).save(tmp_path)
    content = bytearray((path := next(tmp_path.glob(name))).read_bytes())
    content[-10] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        hanvec.load_encoder(tmp_path)


@pytest.mark.parametrize("model", MODELS)
def test_stored_encoders_keep_opening(model):
    expected = json.loads((DATA / "model_format_4/networks.json").read_bytes())
    encoder = hanvec.load_encoder(DATA / "model_format_4" / model)
    np.testing.assert_allclose(
        encoder.encode([expected["text"]])[0].vectors, expected[model], atol=1e-3
    )


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="too few"):
        pretrain(counting(5), "elmo")
    with pytest.raises(OptionError, match="multiple of 32"):
        pretrain(counting(), "bert", dim=100)
