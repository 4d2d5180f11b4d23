"""The package as users get it: outside the checkout, with no extras."""

import os
import shutil
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from helpers import DATA, run

ROOT = Path(__file__).parent.parent


def install_and_train(requirement, folder):
    venv.create(folder / "venv", with_pip=True, symlinks=os.name != "nt")
    scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    # Wheels alone, since the base install must need no compiler.
    pip = [scripts / "python", "-m", "pip", "install", "--only-binary=:all:", "--no-compile"]
    run(requirement, command=pip, cwd=folder)
    assert not list(folder.rglob("torch-*.dist-info"))
    options = {"command": [scripts / "hanvec"], "cwd": folder}
    run("train", DATA / "corpus_unsegmented.txt", "-o", "模型", **options)
    assert len(run("similar", "模型", "小猫", "-k", "3", **options).stdout.splitlines()) == 3
    assert "[index]" in run("index", "模型", status=1, **options).stderr
    assert "[hub]" in run("info", "owner/name", status=1, **options).stderr
    assert "氵 可" in run("character", "模型", "河", **options).stdout
    glyphs = DATA / "corpus_plain.txt", "-o", "other", "--model", "dwe"
    assert "[glyph]" in run("train", *glyphs, status=1, **options).stderr
    if sys.platform == "linux":
        gpu = DATA / "corpus_plain.txt", "-o", "other", "--device", "cuda"
        assert "[gpu]" in run("train", *gpu, status=1, **options).stderr
    assert "[encoders]" in run("pretrain", *glyphs[:3], status=1, **options).stderr
    assert "[encoders]" in run("distill", "模型", *glyphs[:3], status=1, **options).stderr
    assert "[tasks]" in run("classify", glyphs[0], "模型", status=1, **options).stderr
    assert "[tasks]" in run("translate", glyphs[0], "模型", status=1, **options).stderr
    assert "[demo]" in run("demo", status=1, **options).stderr


def test_from_a_wheel(tmp_path):
    run("-m", "build", "--outdir", tmp_path, ROOT, command=[sys.executable])  # by way of the sdist
    wheel = next(tmp_path.glob("*.whl"))
    static = (ROOT / "src/hanvec/explorer/static").glob("[!.]*")
    with zipfile.ZipFile(wheel) as archive:
        assert {f"hanvec/explorer/static/{it.name}" for it in static} <= set(archive.namelist())
    install_and_train(wheel, tmp_path)


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("git") and (ROOT / ".git").exists()), reason="needs git")
def test_from_a_git_url(tmp_path):
    install_and_train(f"git+{ROOT.as_uri()}", tmp_path)
