"""Checkpoints: nothing is lost, however a run stops."""

import itertools
import os
import shutil
import signal
import sys
import threading
import time

import numpy as np
import pytest
from helpers import (
    DATA,
    HANVEC,
    TOPICS,
    crash,
    files,
    read_until,
    run,
    started,
    topical_sentences,
    train,
    write,
)

import hanvec
from hanvec.errors import DivergenceError, InputError, OptionError, OutputError
from hanvec.models import MODELS
from hanvec.storage.checkpoint import read_checkpoint

SENTENCES = topical_sentences(strays=2)
CHECKPOINT = "hanvec-checkpoint"
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX's signals and limits")


RUNS = [{"model": name, "objective": it} for name in MODELS for it in MODELS[name].objectives]
RUNS += [{"hs": True}, {"hs": True, "negative": 0}, {"composition": "concat"}]


@pytest.mark.parametrize("options", RUNS, ids=lambda it: "-".join(map(str, it.values())))
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, options):
    options = options | ({"epochs": 20} if options.get("objective") == "glove" else {})
    first = crash(tmp_path / "resumed", 8, **options)
    second = crash(tmp_path / "resumed", 11, resume=True, **options)
    assert 0 < first["share"] < second["share"] < 1
    train(SENTENCES, output=tmp_path / "resumed", resume=True, **options)
    train(SENTENCES, **options).save(tmp_path / "unbroken")
    assert files(tmp_path / "resumed") == files(tmp_path / "unbroken")


@pytest.mark.parametrize(("after", "stage"), [(5, "characters"), (65, "words")])
def test_pre_training_characters_resumes_in_either_stage(tmp_path, after, stage):
    options = {"pretrained_characters": "corpus"}
    assert crash(tmp_path, after, **options)["stage"] == stage
    resumed = train(SENTENCES, output=tmp_path, resume=True, **options)
    assert (resumed.matrix == train(SENTENCES, **options).matrix).all()


def test_going_on_from_a_model_resumes(tmp_path, topical):
    options = {"start_from": topical, "drift": 0.3}
    crash(tmp_path, **options)
    with pytest.raises(OptionError, match="another --from"):
        train(SENTENCES, output=tmp_path, resume=True, drift=0.3, start_from=train(SENTENCES))
    resumed = train(SENTENCES, output=tmp_path, resume=True, **options)
    assert (resumed.matrix == train(SENTENCES, **options).matrix).all()


@pytest.mark.parametrize("options", [{"hs": True}, {"model": "glyce"}])
def test_the_threads_may_change(tmp_path, options):
    crash(tmp_path, 12, threads=3, epochs=4, sample=0, **options)
    vectors = train(SENTENCES, output=tmp_path, resume=True, epochs=4, sample=0, **options)
    assert len(vectors.info()["losses"]) == 4
    assert vectors.most_similar("小猫", topn=1)[0][0] in TOPICS["animals"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"dim": 8}, "--dim 16, not 8"),
        ({"window": 3}, "--window 5, not 3"),
        ({"seed": 2}, "--seed 1, not 2"),
        ({"model": "cwe"}, r"--model cwe\+p, not cwe"),
        ({"epochs": None}, "--epochs 2, not 15"),
        ({"min_count": 2}, "--min-count 1, not 2"),
        ({"fold_case": True}, "--no-fold-case"),
        ({"stop_words": ["小猫"]}, "another --stop-words"),
        ({"whole_words": ["小猫"]}, "another --whole-words"),
        ({"pretrained_characters": "corpus"}, "another --pretrained-characters"),
        ({"corpus": SENTENCES[::-1]}, "another corpus"),
        ({"corpus": [*SENTENCES[:-1], SENTENCES[-1][::-1]]}, "another corpus"),
    ],
)
def test_a_change_is_refused_by_name(tmp_path, change, named):
    crash(tmp_path)
    before = files(tmp_path / CHECKPOINT)
    with pytest.raises(OptionError, match=f"cannot resume.*{named}"):
        train(**{"corpus": SENTENCES} | change, output=tmp_path, resume=True, overwrite=True)
    assert files(tmp_path / CHECKPOINT) == before


def test_a_changed_option_is_refused_before_the_corpus_is_read(tmp_path):
    crash(tmp_path)
    with pytest.raises(OptionError, match="--dim"):
        train(DATA / "corpus_bad_byte.txt", output=tmp_path, resume=True, dim=8)


def test_a_run_that_cannot_fit_leaves_the_checkpoint(tmp_path, monkeypatch):
    crash(tmp_path)
    before = files(tmp_path / CHECKPOINT)
    monkeypatch.setattr("hanvec.workflows.footprint.usable_memory", lambda _: 10**6)
    with pytest.raises(OptionError, match="of memory"):
        train(SENTENCES, output=tmp_path, overwrite=True)
    assert files(tmp_path / CHECKPOINT) == before


def test_an_unfinished_run_is_never_dropped_unasked(tmp_path):
    crash(tmp_path)
    with pytest.raises(OutputError, match=r"unfinished run.*--resume"):
        train(SENTENCES, output=tmp_path)
    with pytest.raises(OutputError, match="unfinished run"):
        train(SENTENCES).save(tmp_path)
    with pytest.raises(OutputError, match="unfinished run"):
        hanvec.prepare(SENTENCES, tmp_path, overwrite=True)
    with pytest.raises(InputError, match=r"no model yet.*--resume"):
        hanvec.load(tmp_path)
    assert train(SENTENCES, output=tmp_path, overwrite=True, dim=8).dim == 8
    assert not (tmp_path / CHECKPOINT).exists()


def test_resuming_starts_a_new_run_and_leaves_a_finished_one(tmp_path, capsys):
    first = train(SENTENCES, output=tmp_path, resume=True, threads=2)
    again = train(SENTENCES, output=tmp_path, resume=True, threads=2, quiet=False)
    assert "finished already" in capsys.readouterr().err
    assert (again.matrix == first.matrix).all()
    with pytest.raises(OutputError, match="finished model, made with --dim 16, not 8"):
        train(SENTENCES, output=tmp_path, resume=True, dim=8)
    with pytest.raises(OptionError, match="Give output"):
        train(SENTENCES, resume=True)


def test_resuming_replaces_only_the_model_that_it_was_allowed_to(tmp_path, topical):
    for folder in (tmp_path / "allowed", tmp_path / "swapped"):
        train(SENTENCES, dim=8).save(folder)
        crash(folder, overwrite=True)
    assert train(SENTENCES, output=tmp_path / "allowed", resume=True).dim == 16
    topical.save(tmp_path / "swapped", overwrite=True)
    with pytest.raises(OutputError, match="--overwrite"):
        train(SENTENCES, output=tmp_path / "swapped", resume=True)


def test_a_damaged_checkpoint_is_refused(tmp_path):
    crash(tmp_path)
    (path,) = (tmp_path / CHECKPOINT).glob("*.safetensors")
    path.write_bytes(path.read_bytes()[:-4] + b"\1\2\3\4")
    with pytest.raises(InputError, match=r"damaged.*--overwrite"):
        train(SENTENCES, output=tmp_path, resume=True)


def test_a_run_that_diverges_keeps_its_checkpoint(tmp_path):
    with pytest.raises(DivergenceError):
        train(SENTENCES, output=tmp_path, lr=1000, checkpoint_every=1e-6)
    assert read_checkpoint(tmp_path).facts["run"]["lr"] == 1000


def test_what_is_left_of_a_checkpoint_is_cleared(tmp_path):
    write(tmp_path / CHECKPOINT / "README.md", "half removed")
    assert crash(tmp_path)["chunks"]


def test_a_long_run_is_saved_at_its_end_and_may_stop_after_its_model(tmp_path, monkeypatch):
    monkeypatch.setattr("hanvec.training.driver.WORTH_SAVING", -1)
    with monkeypatch.context() as patch:
        patch.setattr("hanvec.workflows.output.remove_checkpoint", lambda _: None)
        first = train(SENTENCES, output=tmp_path / "a")
    assert read_checkpoint(tmp_path / "a").facts["progress"]["share"] == 1
    shutil.copytree(tmp_path / "a" / CHECKPOINT, tmp_path / "b" / CHECKPOINT)
    for name in "ab":
        assert (train(SENTENCES, output=tmp_path / name, resume=True).matrix == first.matrix).all()
        assert not (tmp_path / name / CHECKPOINT).exists()


def test_going_on_in_place_is_done_once(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    crash(folder, start_from=folder, overwrite=True)
    for overwrite in (False, False, True):
        new = train(SENTENCES, output=folder, start_from=folder, resume=True, overwrite=overwrite)
        assert len(new.info()["continued"]) == 1


def test_a_checkpoint_inside_the_corpus_is_not_read_as_text(tmp_path):
    shutil.copy(DATA / "corpus_plain.txt", tmp_path)
    crash(tmp_path / "model", 2, tmp_path)
    assert len(train(tmp_path, output=tmp_path / "model", resume=True)) == 10


def test_training_off_the_main_thread(tmp_path):
    thread = threading.Thread(target=train, args=[SENTENCES], kwargs={"output": tmp_path})
    thread.start()
    thread.join()
    assert len(hanvec.load(tmp_path)) == 18


def test_a_programs_own_handler_stays(tmp_path, monkeypatch):
    def save(*_):
        signal.raise_signal(signal.SIGTERM)

    heard, interrupt = [], signal.getsignal(signal.SIGINT)
    monkeypatch.setattr("hanvec.training.checkpoints.write_checkpoint", save)
    before = signal.signal(signal.SIGTERM, lambda number, _: heard.append(number))
    try:
        train(SENTENCES, output=tmp_path, checkpoint_every=1e-6)
    finally:
        signal.signal(signal.SIGTERM, before)
    assert heard
    assert signal.getsignal(signal.SIGINT) == interrupt


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """A command of some thousand chunks, and the files of its model."""
    folder = tmp_path_factory.mktemp("job")
    corpus = write(folder / "text.txt", "\n".join(map(" ".join, SENTENCES)))
    command = ["train", corpus, "--dim", "200", "--threads", "1", "--epochs", "300"]
    run(*command, "-o", folder / "unbroken")
    return command, files(folder / "unbroken")


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_saves_a_checkpoint(job, tmp_path, name):
    (command, unbroken), number = job, signal.Signals[name]
    with started(*HANVEC, *command, "-o", tmp_path, TTY_COMPATIBLE=1, TERM="xterm") as process:
        read_until(process, "loss")
        process.send_signal(number)
        assert b"--resume" in process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number
    assert "Resuming" in run(*command, "-o", tmp_path, "--resume").stderr
    assert files(tmp_path) == unbroken


@posix
@pytest.mark.parametrize("kills", [5, pytest.param(50, marks=pytest.mark.slow)])
def test_killing_at_any_moment_loses_nothing(job, model, tmp_path, kills):
    (command, unbroken), folder = job, shutil.copytree(model, tmp_path / "model")
    command, random, done = [*command, "-o", folder, "--resume"], np.random.default_rng(kills), 0
    for _ in range(kills):  # so short a timer spends most of the time on saving
        with started(*HANVEC, *command, "--overwrite", "--checkpoint-every", 1e-4) as process:
            read_until(process, "Saved a checkpoint", times=2)  # the first may be where it began
            time.sleep(random.uniform(0, 0.05))
        assert process.returncode == -signal.SIGKILL
        assert hanvec.load(folder).info() == hanvec.load(model).info()
        assert done < (done := read_checkpoint(folder).facts["progress"]["chunks"])
    run(*command)
    assert files(folder) == unbroken


_KILLED_AT_A_CALL = """
import itertools, os, sys
from hanvec.cli import main
folder, last, calls = sys.argv[sys.argv.index("-o") + 1], int(os.environ["CALL"]), itertools.count()
def watch(event, about):
    if event in ("os.rename", "os.remove", "shutil.rmtree") and str(about[0]).startswith(folder):
        if next(calls) == last:
            os.kill(os.getpid(), 9)
sys.addaudithook(watch)
main()
"""


@posix
@pytest.mark.slow
def test_killing_at_each_step_of_saving_loses_nothing(model, tmp_path):
    command = ["train", DATA / "corpus_plain.txt", "--dim", "8", "--threads", "1", "--epochs", "2"]
    run(*command, "-o", tmp_path / "unbroken")
    command += ["--resume", "--overwrite", "--checkpoint-every", 1e-6]
    for call in itertools.count():
        folder = shutil.copytree(model, tmp_path / str(call))
        killed = [sys.executable, "-c", _KILLED_AT_A_CALL]
        with started(*killed, *command, "-o", folder, CALL=call) as process:
            process.communicate(timeout=120)
        if process.returncode == 0:
            break
        assert hanvec.load(folder).dim in (8, 16)
        train(DATA / "corpus_plain.txt", output=folder, resume=True, overwrite=True, **_AS_COMMAND)
        assert hanvec.load(folder).info() == hanvec.load(tmp_path / "unbroken").info()
        assert not (folder / CHECKPOINT).exists()
    assert call > 15


_AS_COMMAND = {"model": "hanvec", "dim": 8, "min_count": None}


@posix
def test_a_full_disk_keeps_the_last_checkpoint_and_the_old_model(model, tmp_path):
    folder, options = shutil.copytree(model, tmp_path / "m"), {"dim": 200, "epochs": 9}
    corpus = DATA / "corpus_plain.txt"
    crash(folder, 3, corpus, overwrite=True, **options)
    before = files(folder / CHECKPOINT)
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000));"
        "from hanvec.cli import main; main()"
    )
    command = ["train", corpus, "-o", folder, "--resume", "--model", "cwe+p", "--min-count", 1]
    command += ["--dim", 200, "--epochs", 9, "--threads", 1, "--checkpoint-every", 1e-6]
    full = run(*command, command=[sys.executable, "-B", "-c", script], status=1).stderr
    assert "No checkpoint was saved" in full
    assert "Error: " in full.partition("Training 100%")[2]  # training went on
    assert files(folder / CHECKPOINT) == before
    assert hanvec.load(folder).info() == hanvec.load(model).info()
    run(*command)
    assert (hanvec.load(folder).matrix == train(corpus, **options).matrix).all()


def test_two_runs_cannot_write_to_one_folder(job, tmp_path, topical, monkeypatch):
    monkeypatch.setattr("hanvec.storage.folder.PATIENCE", 0.1)
    with started(*HANVEC, *job[0][:2], "-o", tmp_path, "--epochs", 10**6) as process:
        read_until(process, "The vocabulary")
        with pytest.raises(OutputError, match="Another run is writing"):
            train(SENTENCES, output=tmp_path, overwrite=True)
        with pytest.raises(OutputError, match="Another run is writing"):
            topical.save(tmp_path, overwrite=True)
    topical.save(tmp_path)  # the lock died with its process
