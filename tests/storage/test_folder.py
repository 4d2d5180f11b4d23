import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import DATA, files, run, train, write
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

import hanvec
from hanvec.errors import InputError, OutputError
from hanvec.storage.strings import StringTable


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


def test_the_folder_is_json_and_safetensors(topical, model):
    manifest = json.loads((model / "hanvec.json").read_bytes())
    assert manifest["format_version"] == 3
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
        ({"format_version": 4}, "Upgrade hanvec"),
        ({"model": "future"}, "Upgrade"),
        ({"arrays": "../other.safetensors"}, "damaged"),
        ({"text": {}}, "damaged"),
        ({"format": "other"}, "does not describe a model"),
    ],
)
def test_a_changed_manifest(copy, change, message):
    manifest = copy / "hanvec.json"
    write(manifest, json.dumps(json.loads(manifest.read_bytes()) | change))
    with pytest.raises(InputError, match=message):
        hanvec.load(copy)


@pytest.mark.parametrize("keep", [None, 0, 20, -20])
@pytest.mark.parametrize("pattern", ["*.json", "*.safetensors"])
def test_a_cut_or_missing_file(copy, pattern, keep):
    (path,) = copy.glob(pattern)
    path.unlink() if keep is None else path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(InputError, match=r"damaged|not a model"):
        hanvec.load(copy)


@given(st.lists(st.text(max_size=4), unique=True, max_size=8))
def test_strings_are_found_by_search_and_by_dict(strings):
    strings = [*strings, *(f"filler {i}" for i in range(600))]
    table = StringTable.of(strings)
    assert table.find("absent") is None
    assert [table.find(string) for string in strings] == list(range(len(strings)))
    assert table.to_list() == strings
