import json
import os
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from helpers import DATA, files, from_rows, random_vectors, run, topical_sentences, train, write
from huggingface_hub import ModelCard
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

import hanvec
from hanvec.arrays import widen
from hanvec.errors import InputError, OutputError
from hanvec.storage.folder import manifest_checksum
from hanvec.storage.strings import StringTable
from hanvec.vectors.contents import UnitRows


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


def test_a_saved_model_comes_back_whole(topical, model, tmp_path):
    loaded = hanvec.load(model)
    assert (loaded.words, loaded.info()) == (topical.words, topical.info())
    assert (loaded.matrix == topical.matrix).all()
    assert (loaded["货车"] == topical["货车"]).all()
    loaded.save(tmp_path / "again")
    assert files(tmp_path / "again") == files(model)


def test_the_card_describes_the_model_until_the_user_edits_it(copy):
    card, other = copy / "README.md", train(DATA / "corpus_plain.txt")
    assert ModelCard.load(card).data.library_name == "hanvec"
    assert "18 words in 16 dimensions" in card.read_text(encoding="utf-8")
    other.save(copy, overwrite=True, dtype="float16")
    assert all(it in card.read_text(encoding="utf-8") for it in ("10 words", "float16"))
    card.write_bytes(edited := card.read_bytes().replace(b"# Word vectors", b"# Mine"))
    other.save(copy, overwrite=True)
    assert card.read_bytes() == edited


def test_a_model_stored_in_format_1_still_opens():
    """Never write this folder again: it stands for the models that users have."""
    vectors = hanvec.load(DATA / "model_format_1")
    assert vectors.words[:3] == ["小猫", "喜欢", "吃"]
    assert vectors["小猫"] == pytest.approx([-0.9330769, 0.1725103, -0.1531155, 0.8537128])
    assert vectors["猫猫"] == pytest.approx([-1.1569238, 0.3005098, -0.3814319, 0.6884607])
    assert vectors.embed(["猫狗在"])[0] == pytest.approx(vectors["猫狗"])
    assert (vectors.info()["whole_words"], vectors.info()["text"]["fold_case"]) == (2, True)
    assert vectors.prototypes("猫")[0].words == ["小猫"]
    assert (vectors.in_context(["小猫"])[0].vector == vectors["小猫"]).all()


def test_a_model_stored_in_format_2_still_opens():
    """Nor this one, which has clusters, a tree and concatenation."""
    vectors = hanvec.load(DATA / "model_format_2")
    assert vectors["小猫"] == pytest.approx(
        [0.3567824, -1.5595572, -1.0748324, 0.8306476], abs=1e-6
    )
    assert vectors["猫狗"] == pytest.approx([0.1728679, -1.1066247, -0.5288131, 0.404453], abs=1e-6)
    assert [each.key for each in vectors.prototypes("小")] == ["小/b#1", "小/b#2"]
    assert vectors.in_context("小猫喜欢吃鱼")[0].prototypes == ["小/b#2", "猫/e#2"]
    assert vectors.contents.learned.node_rows.shape == (9, 4)


@pytest.mark.parametrize(
    ("name", "known", "unseen", "parts"),
    [
        (
            "clusters",
            [-0.121887, 1.453125, 1.733398, 0.97168],
            [-2.420898, -0.079529, 0.377502, 0.548096],
            ["小猫", "小/b#1", "猫/e#1"],
        ),
        (
            "fasttext",
            [-0.002931, -0.059564, 0.070474, -0.076003],
            [-0.07591, -0.02664, 0.062536, 0.036412],
            ["小猫", "<小", "小", "小猫", "猫", "猫>"],
        ),
        ("fitted", [1.0, 0.0, 0.5], [0.896047, 0.206504, 0.501732], ["小猫", "小/b", "猫/e"]),
        (
            "buckets",
            [0.042808, 0.195279, 0.305194, 1.629705],
            [0.099208, 0.067414, 0.122745, 0.672405],
            ["小猫", "<小", "小", "小猫", "猫", "猫>"],
        ),
        (
            "strokes",
            [-0.476614, 1.105543, 0.403654, 1.418364],
            [-0.376398, 0.048237, 0.128048, 0.390667],
            ["小猫", "<234", "2343", "3435", "4353", "2512", "5121", "121>"],
        ),
    ],
)
def test_the_models_stored_in_format_3_still_open(name, known, unseen, parts):
    """Nor these: float16, a converted fastText model, fitted characters, and trained n-grams."""
    vectors = hanvec.load(DATA / "model_format_3" / name)
    assert vectors["小猫"] == pytest.approx(known, abs=1e-6)
    assert vectors["猫狗"] == pytest.approx(unseen, abs=1e-6)
    assert [part.key for part in vectors.parts("小猫")] == parts


@pytest.mark.parametrize(
    ("name", "known", "unseen"),
    [
        (
            "twins",
            [0.368238, 1.180377, 0.423055, 0.105789],
            [0.260388, 0.496151, 0.240489, 0.024381],
        ),
        (
            "components",
            [0.364148, -0.131821, -0.330899, 0.733738],
            [0.367705, -0.208921, -0.272124, 0.754367],
        ),
        (
            "glyphs",
            [-0.704707, -0.330444, 0.788653, 0.801673],
            [-0.119664, -0.306149, 0.446962, 0.098628],
        ),
    ],
)
def test_the_models_stored_in_format_4_still_open(name, known, unseen):
    """Nor these: n-grams that share rows and the user's tables, JWE, and DWE."""
    vectors = hanvec.load(DATA / "model_format_4" / name)
    assert vectors["小猫"] == pytest.approx(known, abs=1e-6)
    assert vectors["狐猫"] == pytest.approx(unseen, abs=1e-6)
    assert vectors.character("𠮷").components == "士口" * (name == "twins")
    assert vectors.character("𩸽").stroke_classes == "3525" * (name == "twins")


def test_the_folder_is_json_and_safetensors(topical, model):
    manifest = json.loads((model / "hanvec.json").read_bytes())
    assert manifest["format_version"] == 4
    assert set(files(model)) == {"hanvec.json", "README.md", manifest["arrays"]}
    arrays = load_file(model / manifest["arrays"])
    assert (arrays["matrix"] == topical.matrix).all()
    assert arrays["output_rows"].shape == topical.matrix.shape
    assert len({path.stat().st_mode for path in model.glob("[!.]*")}) == 1


def test_the_matrix_is_mapped_read_only(model):
    base = matrix = hanvec.load(model).matrix
    while not isinstance(base, np.memmap):
        base = base.base
    assert not matrix.flags.writeable


def test_a_model_is_replaced_only_when_asked_and_nothing_else_is_lost(copy):
    other, open_model = train(DATA / "corpus_plain.txt"), hanvec.load(copy)
    write(copy / "notes.txt", "mine")
    before, vector = files(copy), open_model["火车"]
    with pytest.raises(OutputError, match="--overwrite"):
        other.save(copy)
    assert files(copy) == before
    other.save(copy, overwrite=True)
    assert hanvec.load(copy).words == other.words
    assert files(copy)["notes.txt"] == b"mine"
    assert (open_model["火车"] == vector).all()
    assert len(files(copy)) == 4 or os.name == "nt"  # where a mapped file cannot be deleted


def test_a_model_can_be_saved_over_itself(copy):
    before = files(copy)
    hanvec.load(copy).save(copy, overwrite=True)
    assert files(copy) == before


@pytest.mark.parametrize("name", ["thesis.txt", "hanvec.json"])
def test_what_is_not_a_model_is_never_replaced(topical, tmp_path, name):
    path = write(tmp_path / name, '{"mine": 1}')
    for destination in (path, tmp_path, path / "inside"):
        with pytest.raises(OutputError):
            topical.save(destination, overwrite=True)
    assert files(tmp_path) == {name: b'{"mine": 1}'}


KILLED_SAVE = """
import os, sys, hanvec
vectors, left = hanvec.load(sys.argv[1]), int(sys.argv[3])
def die(event, arguments):
    global left
    if event in ("open", "os.rename", "os.remove", "os.mkdir") and (left := left - 1) < 0:
        os._exit(0)
sys.addaudithook(die)
vectors.save(sys.argv[2], overwrite=True)
print("finished", flush=True)
"""


def test_a_save_that_dies_at_any_step_leaves_a_whole_model(model, tmp_path):
    new = train(DATA / "corpus_plain.txt")
    new.save(tmp_path / "new")
    outcomes = []
    for step in range(100):
        target = shutil.copytree(model, tmp_path / str(step))
        done = run("-c", KILLED_SAVE, tmp_path / "new", target, step, command=[sys.executable])
        outcomes.append(len(hanvec.load(target)))
        if done.stdout:
            break
    assert outcomes == sorted(outcomes, reverse=True)
    assert set(outcomes[:-1]) == {18, len(new)}


def test_a_first_save_that_was_killed_does_not_block_the_next(topical, tmp_path):
    write(tmp_path / ".hanvec-partial-0123/arrays/.tmpAbCdEf", "half")
    write(tmp_path / "arrays-0123456789abcdef.safetensors", "never named")
    topical.save(tmp_path)
    assert len(files(tmp_path)) == 3
    assert not list(tmp_path.glob(".hanvec-partial-*"))


def test_saves_at_once_leave_a_whole_model(topical, copy):
    models = [topical, train(DATA / "corpus_plain.txt")] * 20
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda vectors: vectors.save(copy, overwrite=True), models))
    assert len(hanvec.load(copy)) in (10, 18)


@pytest.mark.skipif(os.name == "nt", reason="no limit on file sizes to stand for a full disk")
def test_a_full_disk_loses_nothing(model, copy, tmp_path):
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000));"
        "from hanvec.cli import main; main()"
    )
    command = [sys.executable, "-B", "-c", script]
    for destination in (copy, tmp_path / "new", tmp_path / "new.vec"):
        done = run("convert", model, destination, "--overwrite", command=command, status=1)
        assert "cannot be written" in done.stderr
    assert files(copy) == files(model)
    assert list(tmp_path.iterdir()) == [copy]
    done = run(
        "train",
        DATA / "corpus_giant_line.txt.gz",
        "-o",
        tmp_path / "new",
        command=command,
        status=1,
    )
    assert "TMPDIR" in done.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 5}, "Upgrade hanvec"),
        ({"model": "future"}, "Upgrade"),
        ({"arrays": "../other.safetensors"}, "damaged"),
        ({"text": {}}, "damaged"),
        ({"blocks": ""}, "damaged"),
        ({"model": "fasttext"}, "damaged"),
        ({"units": None}, "damaged"),
        ({"format": "other"}, "does not describe a model"),
    ],
)
def test_a_changed_manifest(copy, change, message):
    manifest = copy / "hanvec.json"
    facts = json.loads(manifest.read_bytes()) | change
    write(manifest, json.dumps(facts | {"checksum": manifest_checksum(facts)}))
    with pytest.raises(InputError, match=message):
        hanvec.load(copy)


@pytest.mark.parametrize("keep", [None, 0, 20, -20])
@pytest.mark.parametrize("pattern", ["*.json", "*.safetensors"])
def test_a_cut_or_missing_file(copy, pattern, keep):
    (path,) = copy.glob(pattern)
    path.unlink() if keep is None else path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(InputError, match=r"damaged|not a model"):
        hanvec.load(copy)


@pytest.mark.parametrize(
    "change", [(b"cwe+p", b"cwe+l"), (b"false", b"true"), (b'version": 4', b'version": 2')]
)
def test_a_change_to_the_manifest_is_noticed(copy, change):
    manifest = copy / "hanvec.json"
    manifest.write_bytes(manifest.read_bytes().replace(b"\n", b"\r\n"))  # as git may
    assert len(hanvec.load(copy)) == 18
    manifest.write_bytes(manifest.read_bytes().replace(*change))
    with pytest.raises(InputError, match="has changed"):
        hanvec.load(copy)


def test_a_change_to_any_array_is_noticed(copy):
    (path,) = copy.glob("*.safetensors")
    whole = path.read_bytes()
    for place in range(0, len(whole), 17):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(InputError, match="damaged"):
            hanvec.load(copy)


def test_a_large_matrix_is_checked_as_it_is_used(tmp_path):
    keys = StringTable.of([chr(0x4E00 + i) for i in range(9000)])
    units = UnitRows(keys, random_vectors(9000, 1000, seed=1).matrix)
    vectors = hanvec.Vectors(replace(random_vectors(9000, 1000).contents, model="cwe", units=units))
    vectors.save(tmp_path / "m")
    (path,) = tmp_path.glob("m/*.safetensors")
    for row in (vectors["词5000"], units.rows[4000]):
        path.write_bytes(path.read_bytes().replace(row.tobytes(), (-row).tobytes()))
    opened = hanvec.load(tmp_path / "m")
    assert (opened["词1"] == vectors["词1"]).all()
    for use in (
        lambda: opened["词5000"],
        lambda: opened[keys[4000]],
        lambda: hanvec.load(tmp_path / "m", limit=10)[keys[4000]],
        lambda: pickle.dumps(hanvec.load(tmp_path / "m", limit=10)),
        lambda: opened.most_similar("词1"),
        lambda: opened.to_gensim(),
        lambda: opened.save(tmp_path / "copy"),
        lambda: hanvec.convert(opened, tmp_path / "copy.bin"),
        lambda: hanvec.load(tmp_path / "m", limit=6000),
    ):
        with pytest.raises(InputError, match="damaged"):
            use()


@pytest.mark.parametrize("name", ["cwe+p", "cwe+l"])
def test_float16_halves_a_model_and_changes_little(tmp_path, name):
    full = train(topical_sentences(), model=name, dim=256, detect_names=False)
    full.save(tmp_path / "full")
    run("convert", tmp_path / "full", tmp_path / "half", "--dtype", "float16")
    sizes = [len(max(files(tmp_path / it).values(), key=len)) for it in ("full", "half")]
    assert sizes[1] < 0.55 * sizes[0]
    half = hanvec.load(tmp_path / "half")
    assert (half.matrix == full.matrix.astype(np.float16)).all()
    for word in ("火车", "货车"):
        assert half[word].dtype == np.float32
        assert half[word] == pytest.approx(full[word], abs=2e-3)
        ours, theirs = (dict(it.most_similar(word, topn=20)) for it in (half, full))
        assert ours == pytest.approx(theirs, abs=1e-3)
    hanvec.convert(half, tmp_path / "a.vec")
    assert (hanvec.load(tmp_path / "a.vec").matrix == half.matrix).all()
    hanvec.convert(half, tmp_path / "back", dtype="float32")
    assert hanvec.load(tmp_path / "back").info()["dtype"] == "float32"


def test_every_float16_value_is_widened_exactly():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    assert widen(values).tobytes() == values.astype(np.float32).tobytes()


@pytest.mark.parametrize("value", [1e5, 1e-7])
def test_values_that_float16_cannot_hold_are_refused(tmp_path, value):
    with pytest.raises(OutputError, match="Keep float32"):
        from_rows("ab", [[value, 0], [1, 0]]).save(tmp_path / "m", dtype="float16")
    assert not list(tmp_path.iterdir())


@given(st.lists(st.text(max_size=4), unique=True, max_size=8))
def test_strings_are_found_by_search_and_by_dict(strings):
    strings = [*strings, *(f"filler {i}" for i in range(600))]
    table = StringTable.from_arrays(StringTable.of(strings).to_arrays("a"), "a")
    assert table.find("absent") is None
    assert [table.find(string) for string in strings] == list(range(len(strings)))
    assert table.to_list() == strings
