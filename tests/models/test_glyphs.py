"""GWE, DWE and Glyce, with the packaged fonts and with flawed ones."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from helpers import GLYPH_MODELS, NETWORK_STEPS, TOPICS, run, topical_sentences, train, write

import hanvec
from hanvec.characters.glyphs import Font, draw_all, fonts_with
from hanvec.characters.tables import Tables
from hanvec.errors import InputError, OptionError
from hanvec.neural.autoencoder import SIZE, train_autoencoder
from hanvec.neural.running import CharacterNetwork, images
from hanvec.reporting import Reporter
from hanvec.runtime import seeded
from hanvec.storage.cache import cached

HUB = os.environ.get("HF_ENDPOINT", "https://huggingface.co")  # before the tests go offline
BOX, EMPTY = 900, 0


def make_font(path, widths):
    """Write a font in which each character is a bar of some width."""

    def bar(width):
        pen = TTGlyphPen(None)
        if width:
            pen.moveTo((0, 0))
            for corner in (0, 700), (width, 700), (width, 0):
                pen.lineTo(corner)
            pen.closePath()
        return pen.glyph()

    names = {ord(it): f"u{ord(it):X}" for it in widths}
    glyphs = {".notdef": bar(BOX)} | {names[ord(it)]: bar(n) for it, n in widths.items()}
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(names)
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=880, descent=-120)
    font.setupNameTable({"familyName": "Bars", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return path


@pytest.mark.parametrize("model", GLYPH_MODELS)
def test_a_stored_model_has_every_character_and_needs_no_network(tmp_path, model):
    trained = train(topical_sentences(), model=model, sample=0, detect_names=False)
    trained.save(tmp_path)
    script = (
        "import sys; sys.modules.update(torch=None, PIL=None, pylopdf_fonts_zh_cn=None);"
        "import hanvec; print(*hanvec.load(sys.argv[1])['鱷魚'].tolist())"
    )
    printed = run("-c", script, tmp_path, command=[sys.executable]).stdout
    assert list(map(float, printed.split())) == trained["鱷魚"].tolist()
    assert not np.allclose(trained["鱷"], trained["魚"])
    assert len(set(trained.contents.units.keys.to_list()) & set(Tables().components)) > 20_000
    assert trained.most_similar("货车", topn=1)[0][0] in TOPICS["vehicles"]

    own, *characters = trained.parts("火车")
    assert [it.weight for it in characters] == [0.5 if model == "dwe" else 0.25] * 2
    learned = trained.contents.learned.own_rows[trained.index("火车")]
    assert own.vector == pytest.approx(learned, abs=1e-5)


@pytest.mark.parametrize("model", GLYPH_MODELS)
def test_a_character_of_whole_words_or_without_strokes_has_a_row(tmp_path, model):
    trained = train([*topical_sentences(99), ["鳄鱼", "小猫"]], model=model, whole_words=["鳄鱼"])
    trained.save(tmp_path)
    vectors = hanvec.load(tmp_path, limit=2)
    assert vectors["鱼"] == pytest.approx(trained["鳄鱼"])
    assert (vectors.character("㐀").strokes, vectors.composed_from("㐀")) == ("", ["㐀"])


def by_radical():
    """Sentences whose characters share a radical, and the characters that are kept out of them."""
    tables, random = Tables(), np.random.default_rng(0)
    common = [it for it in tables.listed_strokes if it in tables.components]
    groups = [[it for it in common if tables.components[it][0] == part][:70] for part in "氵木钅"]
    sentences = [random.choice(groups[i % 3][:60], 8).tolist() for i in range(3000)]
    return sentences, groups


@pytest.mark.parametrize("model", [*GLYPH_MODELS, "jwe", "cw2vec"])
def test_an_unseen_character_joins_those_that_look_like_it(model):
    sentences, groups = by_radical()
    vectors = train(sentences, model=model, sample=0, epochs=3)
    hits = [vectors.most_similar(it, topn=1)[0][0] in each for each in groups for it in each[60:]]
    assert sum(hits) >= 24  # of 30, where chance gives 10


@pytest.mark.parametrize("model", ["dwe", "glyce"])
def test_a_run_takes_500_steps_each_on_distinct_characters(model, monkeypatch):
    asked, rows = [], CharacterNetwork.rows
    monkeypatch.setattr(
        CharacterNetwork, "rows", lambda it, units: asked.append(units) or rows(it, units)
    )
    vectors = train(topical_sentences(99), model=model, network_steps=None)
    assert len(asked) == vectors.info()["training"]["network_steps"] == 500
    assert all(len(set(units)) == len(units) for units in asked)


@pytest.mark.parametrize("model", ["dwe", "glyce"])
def test_a_seed_repeats_and_pytorch_is_left_as_it_was(model):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first = train(topical_sentences(99), model=model)
    with torch.no_grad():
        again = train(topical_sentences(99), model=model)
    assert first.contents.units.rows.tobytes() == again.contents.units.rows.tobytes()
    assert (torch.get_rng_state() == state).all()
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize("model", GLYPH_MODELS)
@pytest.mark.parametrize("words", [["cats", "eat"], ["\U000323af", "eat"]])
def test_text_with_no_glyphs(model, words, capsys):
    vectors = train([words] * 9, model=model, quiet=False)
    assert np.isfinite(vectors.matrix).all()
    said = capsys.readouterr().err
    assert "no glyph is used" in said or "Glyphs are known for 0 of 1 character" in said


def test_empty_missing_and_placeholder_glyphs_are_noticed(tmp_path):
    alike = dict.fromkeys(map(chr, range(0x5000, 0x5020)), 500)
    flawed = make_font(tmp_path / "a.ttf", {"一": 100, "丁": EMPTY, "七": BOX, "万": EMPTY} | alike)
    other = make_font(tmp_path / "b.ttf", {"一": 200, "丁": 300, "七": 400, "三": 600})
    glyphs = draw_all([Font(flawed), Font(other)], 28)
    assert glyphs.characters == ["一", "丁", "七", "三"]
    assert glyphs.drawn.tolist() == [[True, True]] + [[False, True]] * 3
    same = (glyphs.values[:, 0] == glyphs.values[:, 1]).all(axis=(1, 2))
    assert same.tolist() == [False, True, True, True]
    pixels, drawn = glyphs.of(["万", "三", "龍"])
    assert pixels.any(axis=(1, 2, 3)).tolist() == drawn.any(axis=1).tolist() == [False, True, False]


def test_the_users_font_adds_characters(tmp_path):
    font = make_font(tmp_path / "my font.ttf", {"猫": 100, "狗": EMPTY, "\U000323af": 300})
    corpus = write(tmp_path / "corpus.txt", "猫 狗 \U000323ae\n" * 9)
    options = "--model", "glyce", "--network-steps", NETWORK_STEPS, "--font", font, "--font", font
    said = run("train", corpus, "-o", tmp_path / "m", "--dim", 16, *options).stderr
    assert "Glyphs are known for 2 of 3 characters" in said
    assert "Bars Regular lacks 1 glyph" in said
    vectors = hanvec.load(tmp_path / "m")
    assert vectors.composed_from("\U000323af") == ["\U000323af"]
    assert vectors.info()["training"]["font"][2:] == ["Bars Regular"]


def test_a_file_that_is_no_chinese_font_is_refused_before_the_corpus_is_read(tmp_path):
    whole = make_font(tmp_path / "whole.ttf", {"猫": 100}).read_bytes()
    (tmp_path / "cut.ttf").write_bytes(whole[:300])
    write(tmp_path / "page.ttf", "<html>")
    make_font(tmp_path / "latin.ttf", {"a": 100})
    for name in ("cut.ttf", "page.ttf", "latin.ttf", "absent.ttf"):
        with pytest.raises(InputError, match=f"{name}: "):
            train([None], model="glyce", font=[tmp_path / name])
    with pytest.raises(InputError, match="draws no Han character"):
        draw_all([Font(make_font(tmp_path / "blank.ttf", {"猫": EMPTY}))], 13)


def test_the_cache_is_reused_and_survives_damage(tmp_path, monkeypatch):
    made = []

    def get(recipe=1):
        return cached("a", recipe, lambda: made.append(recipe) or [np.arange(999)])[0].tolist()

    monkeypatch.setenv("HANVEC_CACHE", str(tmp_path))
    assert get() == get() == list(range(999))
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    for content in b"", whole[:500], whole[:500] + b"x" + whole[501:]:
        path.write_bytes(content)
        assert get() == get() == list(range(999))
    monkeypatch.setenv("HANVEC_CACHE", str(path / "not a folder"))
    assert get(2) == list(range(999))
    assert made == [1, 1, 1, 1, 2]


def test_the_autoencoder_learns_more_than_the_mean_glyph():
    pixels = torch.tensor(fonts_with()[0].draw(list("一口森國"), SIZE)[0][:, None])
    with seeded(0, 1):
        network = train_autoencoder(pixels, 200, Reporter(quiet=True))
    glyphs = images(pixels)
    assert network.loss(glyphs) < 0.8 * (glyphs - glyphs.mean(dim=0)).square().sum() / 4


@pytest.mark.slow
def test_features_from_a_pretrained_image_network(tmp_path):
    pytest.importorskip("timm")
    with pytest.raises(OptionError, match="not one of timm's"):
        train([None], model="gwe", image_network="resnet")
    sentences, groups = by_radical()
    corpus = write(tmp_path / "corpus.txt", "\n".join(map(" ".join, sentences)))
    options = "--model", "gwe", "--image-network", "resnet18", "--dim", 16, "--sample", 0
    run("train", corpus, "-o", tmp_path / "m", *options, HF_ENDPOINT=HUB)
    vectors = hanvec.load(Path(tmp_path, "m"))
    hits = [vectors.most_similar(it, topn=1)[0][0] in each for each in groups for it in each[60:]]
    assert sum(hits) >= 20
