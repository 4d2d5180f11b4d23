"""The compiled kernel's cache, in real processes."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import DATA, HANVEC, environment, run

import hanvec

TRAIN = ["train", str(DATA / "corpus_plain.txt"), "--dim=8", "--threads=1", "--overwrite"]


def train(folder, **variables):
    """Return whether the kernel was compiled, and the vectors."""
    done = run(*TRAIN, "-o", folder / "model", **variables)
    return "Compiling" in done.stderr, hanvec.load(folder / "model").matrix.tolist()


@pytest.fixture
def install(tmp_path):
    source = Path(hanvec.__file__).parent
    return shutil.copytree(
        source, tmp_path / "site/hanvec", ignore=shutil.ignore_patterns("__pycache__")
    )


def test_a_damaged_cache_is_rebuilt(tmp_path):
    cache = tmp_path / "缓存"
    compiled, vectors = train(tmp_path, NUMBA_CACHE_DIR=cache)
    assert compiled
    assert train(tmp_path, NUMBA_CACHE_DIR=cache) == (False, vectors)
    for pattern, damage in [
        ("*.nbc", lambda content: content[:2000] + bytes(4000) + content[6000:]),  # machine code
        ("*.nbi", lambda content: content[:40]),
    ]:
        assert list(cache.rglob(pattern))
        for path in cache.rglob(pattern):
            path.write_bytes(damage(path.read_bytes()))
        assert train(tmp_path, NUMBA_CACHE_DIR=cache) == (True, vectors)
    assert train(tmp_path, NUMBA_CACHE_DIR=cache) == (False, vectors)


def test_an_edit_to_a_called_file_is_noticed(tmp_path, install):
    variables = {"PYTHONPATH": install.parent, "NUMBA_CACHE_DIR": tmp_path / "cache"}
    _, before = train(tmp_path, **variables)
    step = install / "training/step.py"
    step.write_bytes(step.read_bytes().replace(b"rate * label", b"rate * 0.5 * label"))
    compiled, after = train(tmp_path, **variables)
    assert compiled
    assert after != before


@pytest.mark.skipif(os.name == "nt", reason="the user's cache folder cannot be moved")
def test_a_read_only_install_uses_the_users_cache(tmp_path, install):
    (install / "training/__pycache__").touch()
    variables = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], tmp_path / "home")
    variables |= {"PYTHONPATH": install.parent, "NUMBA_CACHE_DIR": ""}
    assert [train(tmp_path, **variables)[0] for _ in range(2)] == [True, False]
    assert list((tmp_path / "home").rglob("*.nbc"))


def test_an_install_with_nowhere_to_write_trains(tmp_path, install):
    # Files in the way stop even root, whom permissions do not.
    for blocked in (install / "training/__pycache__", tmp_path / "home"):
        blocked.touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], tmp_path / "home")
    compiled, vectors = train(tmp_path, PYTHONPATH=install.parent, **homes)
    assert compiled
    assert len(vectors) == 10
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.slow
def test_first_runs_at_once_share_a_cache(tmp_path):
    variables = environment(NUMBA_CACHE_DIR=tmp_path / "cache")
    commands = [
        [*HANVEC, *TRAIN[:2], f"--dim={dim}", "--overwrite", "-o", tmp_path / str(dim)]
        for dim in (8, 24, 40)
    ]
    for process in [subprocess.Popen(command, env=variables) for command in commands]:
        assert process.wait() == 0
    for command in commands:
        assert "Compiling" not in run(command=command, NUMBA_CACHE_DIR=tmp_path / "cache").stderr
