import json
import os
import shutil
import sys

import numpy as np
import pytest
import torch
import transformers
from helpers import from_rows, planted_senses, run, topical_sentences, train
from hypothesis import given
from hypothesis import strategies as st
from networks import CHARACTERS, LONGEST, pretrain
from safetensors.torch import load_file, save_file

import hanvec
from hanvec.encoders.batching import by_length, windows
from hanvec.errors import InputError, OptionError

TEXTS = ["小猫吃鱼。", "我们的苹果手机很好，playing 小狗", "小猫吃鱼。", "鱼", "", "睡觉，跑步"]
HUB = {"HF_ENDPOINT": os.environ.get("HF_ENDPOINT", "https://huggingface.co")}


def reference(folder, encoded, layer):
    """Run one sentence through the library, and average the tokens that touch each word."""
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(
        encoded.text, return_offsets_mapping=True, return_tensors="pt"
    )
    offsets = inputs.pop("offset_mapping")[0]
    with torch.no_grad():
        model = transformers.AutoModel.from_pretrained(folder)
        states = model(**inputs, output_hidden_states=True).hidden_states[layer][0]
    inside = ((offsets[:, 0] < stop) & (offsets[:, 1] > start) for start, stop in encoded.spans)
    return np.array([states[it].mean(dim=0).numpy() for it in inside])


@pytest.fixture(scope="module")
def encoders(bert, gpt, topical):
    return {
        "bert": hanvec.load_encoder(bert),
        "gpt": hanvec.load_encoder(gpt),
        "elmo": pretrain(topical_sentences(200), "elmo", depth=2),
        "static": topical,
        "cwe+l": train(topical_sentences(200), model="cwe+l", detect_names=False),
    }


@pytest.fixture(params=["bert", "gpt", "elmo", "static", "cwe+l"])
def encoder(request, encoders):
    return encoders[request.param]


@pytest.mark.parametrize("name", ["bert", "gpt"])
@pytest.mark.parametrize("layers", [None, 0, 1, [2, 0], "all"])
def test_vectors_are_the_librarys(request, encoders, name, layers):
    numbers = {"None": [3], "all": [0, 1, 2, 3]}.get(str(layers)) or np.ravel(layers).tolist()
    for encoded in encoders[name].encode(TEXTS, layers)[:2]:
        expected = [reference(request.getfixturevalue(name), encoded, it) for it in numbers]
        np.testing.assert_allclose(encoded.layers, expected, atol=1e-4)
        np.testing.assert_allclose(encoded.vectors, np.mean(expected, axis=0), atol=1e-4)


def test_low_layers_skip_the_blocks_above(bert):
    encoder, calls = hanvec.load_encoder(bert), []
    encoder.encode(TEXTS, 1)
    encoder.network.encoder.layer[1].register_forward_hook(lambda *_: calls.append(1))
    encoder.encode(TEXTS, 1)
    assert not calls
    encoder.encode(TEXTS, 2)
    assert calls


def test_every_encoder_has_the_interface(encoder):
    assert isinstance(encoder, hanvec.Encoder)
    assert hanvec.load_encoder(encoder) is encoder
    raw, listed, empty = encoder.encode(["小猫 喜欢吃鱼，", ["小", "猫喜", "", "x"], []], "all")
    assert raw.words == ["小猫", "喜欢", "吃", "鱼", "，"]
    assert listed.words == ["小", "猫喜", "", "x"]
    assert raw.layers.shape == (encoder.layer_count, 5, encoder.dim)
    assert raw.layers.dtype == np.float32
    assert empty.vectors.shape == (0, encoder.dim)
    assert encoder.encode([]) == []


def test_a_batch_gives_what_single_sentences_do(encoder):
    for text, together in zip(TEXTS, encoder.encode(iter(TEXTS)), strict=True):
        np.testing.assert_allclose(together.layers, encoder.encode([text])[0].layers, atol=1e-4)


def test_the_users_tokens_give_what_raw_text_does(encoder):
    raw = encoder.encode(["小猫喜欢playing games。"])[0]
    listed = encoder.encode([raw.words])[0]
    assert listed.text == raw.text
    np.testing.assert_allclose(listed.vectors, raw.vectors, atol=1e-5)


def test_a_saved_encoder_gives_the_same_vectors(encoder, tmp_path):
    encoder.save(tmp_path / "saved")
    again = hanvec.load_encoder(tmp_path / "saved")
    for first, second in zip(encoder.encode(TEXTS), again.encode(TEXTS), strict=True):
        np.testing.assert_allclose(first.layers, second.layers, atol=1e-6)
    suffixes = {it.suffix for it in (tmp_path / "saved").glob("[!.]*")}
    assert suffixes == {".json", ".md", ".safetensors"}


@pytest.mark.parametrize("name", ["bert", "gpt", "elmo"])
def test_context_changes_a_vector(encoders, name):
    first, second = encoders[name].encode([["小猫", "吃", "鱼"], ["小狗", "吃", "鱼"]])
    assert abs(first.vectors[2] - second.vectors[2]).max() > 1e-5


@pytest.mark.parametrize("name", ["bert", "gpt", "elmo"])
def test_a_long_text_is_windowed_and_not_cut(encoders, name):
    words = np.random.default_rng(0).choice(list(CHARACTERS), 700).tolist()
    whole = encoders[name].encode([words])[0].vectors
    assert whole.any(axis=1).all()
    changed = encoders[name].encode([[*words[:-2], "花猫鱼", words[-1]]])[0].vectors
    assert abs(whole[-1] - changed[-1]).max() > 1e-5
    np.testing.assert_allclose(whole[:300], changed[:300], atol=1e-5)


def test_the_last_window_is_full_and_a_word_may_span_windows(encoders):
    words, size = list(CHARACTERS) * 2, LONGEST - 2
    whole, end = encoders["bert"].encode([words, words[-size:]])
    np.testing.assert_allclose(whole.vectors[-3:], end.vectors[-3:], atol=1e-5)
    (one,) = encoders["bert"].encode([["".join(words)]])[0].vectors
    np.testing.assert_allclose(one, whole.vectors.mean(axis=0), atol=1e-5)


@given(st.integers(0, 300), st.integers(1, 50))
def test_windows_keep_each_piece_once_with_context(length, size):
    found = list(windows(length, size))
    assert [place for it in found for place in it.kept] == list(range(length))
    for read, kept in found:
        assert len(read) == min(size, length)
        assert kept.start - read.start >= min(size // 4, kept.start)
        assert read.stop - kept.stop >= min(size // 4, length - kept.stop)


@given(st.lists(st.integers(0, 40)))
def test_batches_hold_everything_and_fit(lengths):
    batches = list(by_length(lengths, 30))
    assert sorted(it for batch in batches for it in batch) == list(range(len(lengths)))
    assert all(len(it) == 1 or len(it) * max(lengths[i] for i in it) <= 30 for it in batches)


@given(st.text(st.sampled_from("小猫臺灣後ＡＢ１a1 \u3000\n\t\u200b\x85，é😀𠀀İ"), max_size=30))
def test_words_cover_any_text(encoders, text):
    for name in ("bert", "gpt", "elmo", "static"):
        (encoded,) = encoders[name].encode([text])
        assert "".join(encoded.words) == "".join(text.split())
        assert np.isfinite(encoded.vectors).all()


def test_a_special_tokens_name_is_text(encoders):
    plain, spaced = encoders["bert"].encode([["鱼", "[MASK]"], ["鱼", "[ MASK ]"]])
    np.testing.assert_allclose(plain.vectors, spaced.vectors, atol=1e-6)


def test_static_vectors_are_looked_up_composed_or_zero(topical):
    (encoded,) = topical.encode([["小猫", "大猫", "xyz"]])
    np.testing.assert_array_equal(encoded.vectors[:2], [topical["小猫"], topical["大猫"]])
    assert not encoded.vectors[2].any()
    assert not topical.is_contextual


def test_others_vectors_keep_their_own_longer_words():
    vectors = from_rows(["小猫喜欢", "鱼"], np.eye(2))
    assert [it.words for it in vectors.encode(["小猫喜欢鱼", "小猫 喜欢"])] == [
        ["小猫喜欢", "鱼"],
        ["小猫", "喜欢"],
    ]


def test_clusters_are_chosen_by_the_sentence():
    sentences, planted = planted_senses()
    vectors = train(sentences, model="cwe+l", sample=0, epochs=5, detect_names=False)
    sample = [sentence for sentence, _ in planted[:40]]
    rows = np.array([it.vectors[4] for it in vectors.encode(sample)])
    np.testing.assert_allclose(rows, [vectors.in_context(it)[4].vector for it in sample])
    assert vectors.is_contextual
    assert len(np.unique(rows, axis=0)) > 1


@pytest.mark.parametrize("layers", [4, -5, [], "last", 1.5])
def test_wrong_layers_are_refused(encoders, layers):
    with pytest.raises(OptionError, match="from 0 to 3"):
        encoders["bert"].encode(TEXTS, layers)


@pytest.mark.parametrize("sentences", ["小猫", [None], [["猫", 1]], ["猫\ud800"]])
def test_wrong_sentences_are_refused(encoder, sentences):
    with pytest.raises(OptionError, match=r"list of"):
        encoder.encode(sentences)


def test_the_mix_starts_as_the_mean_and_learns_the_useful_layer():
    layers, mix = torch.randn(3, 50, 4, generator=torch.manual_seed(0)), hanvec.LayerMix(3)
    torch.testing.assert_close(mix(layers), layers.mean(dim=0))
    optimizer = torch.optim.Adam(mix.parameters(), 0.1)
    for _ in range(100):
        optimizer.zero_grad()
        (mix(layers) - 2 * layers[1]).square().mean().backward()
        optimizer.step()
    assert mix.scores.softmax(0)[1] > 0.9
    assert mix.gain.item() == pytest.approx(2, abs=0.2)


def test_a_model_with_parts_missing_is_refused(bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "bert")
    weights = load_file(bert / "model.safetensors")
    save_file({k: v for k, v in weights.items() if ".1." not in k}, folder / "model.safetensors")
    with pytest.raises(InputError, match="lacks weights"):
        hanvec.load_encoder(folder)
    shutil.copy(bert / "model.safetensors", folder)
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(InputError, match="tokenizer"):
        hanvec.load_encoder(folder)


def test_a_models_own_code_is_never_run(bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "bert")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    names = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": names}))
    with pytest.raises(InputError, match="never run"):
        hanvec.load_encoder(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_explained(bert):
    with pytest.raises(OptionError, match="finds no GPU"):
        hanvec.load_encoder(bert, device="cuda")


_REAL = """
import hanvec, numpy as np
encoder = hanvec.load_encoder("google-bert/bert-base-chinese")
texts = ["我吃了一个苹果。", "果园里的苹果熟了。", "苹果发布了新手机。", "微软和苹果的股价上涨。"]
rows = np.array([it.vectors[it.words.index("苹果")] for it in encoder.encode(texts)])
rows /= np.linalg.norm(rows, axis=1, keepdims=True)
print(encoder.dim, encoder.layer_count, *(rows @ rows.T).ravel())
"""


@pytest.mark.slow
def test_the_real_bert_tells_the_fruit_from_the_company():
    done = run("-c", _REAL, command=[sys.executable], **HUB)
    dim, layers, *numbers = map(float, done.stdout.split())
    cosines = np.reshape(numbers, (4, 4))
    assert (dim, layers) == (768, 13)
    assert min(cosines[0, 1], cosines[2, 3]) > cosines[:2, 2:].mean()
