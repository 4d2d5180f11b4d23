"""Several real processes, on loopback."""

import os
import signal
import socket
import sys
from contextlib import ExitStack

import numpy as np
import psutil
import pytest
from helpers import TOPICS, read_until, run, started, topical_sentences, train, write

import hanvec
from hanvec.errors import OptionError
from hanvec.storage.checkpoint import read_checkpoint
from hanvec.training.distributed.merging import Replica
from hanvec.training.simd import aligned_rows
from hanvec.training.team import Team

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback")
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo", "MASTER_ADDR": "127.0.0.1"}
OPTIONS = ["--dim", 16, "--sample", 0, "--no-detect-names"]


def free_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        return reserved.getsockname()[1]


def torchrun(ranks):
    place = ["--master-addr", "127.0.0.1", "--master-port", str(free_port())]
    return [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={ranks}", *place]


def by_hand(stack, *commands):
    """Start processes as on separate machines, with no launcher to stop the others."""
    variables = LOOPBACK | {"MASTER_PORT": free_port(), "WORLD_SIZE": len(commands)}
    return [
        stack.enter_context(started(sys.executable, "-m", "hanvec", *it, RANK=rank, **variables))
        for rank, it in enumerate(commands)
    ]


@pytest.fixture
def corpus(tmp_path):
    return write(tmp_path / "text.txt", "\n".join(map(" ".join, topical_sentences(3000))))


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def assert_finds_the_topics(vectors):
    for topic in TOPICS.values():
        assert {word for word, _ in vectors.most_similar(topic[0], topn=5)} == set(topic[1:])


def test_torchrun_trains_the_default_model(corpus, tmp_path):
    command = [*torchrun(2), "-m", "hanvec"]
    said = run("train", corpus, "-o", tmp_path / "m", *OPTIONS, command=command, **LOOPBACK).stderr
    assert said.count("The vocabulary") == said.count("bytes for each token") == 1
    assert_finds_the_topics(hanvec.load(tmp_path / "m"))


_EVERY_KIND = """
import os, sys, numpy as np, torch.distributed, hanvec
torch.distributed.init_process_group("gloo")  # the program's own, which must survive
rank = torch.distributed.get_rank()
base = {"dim": 16, "sample": 0, "detect_names": False, "threads": 1 + rank % 2}
kinds = [{}, {"hs": True}, {"model": "jwe"}, {"model": "fasttext", "negative": 0, "hs": True}]
kinds += [{"model": "cwe", "pretrained_characters": "corpus", "composition": "concat"}]
for number, kind in enumerate([*kinds, {"start_from": f"{sys.argv[2]}/0-{rank}"}]):
    vectors = hanvec.train(sys.argv[1], distributed=True, **base | kind)
    vectors.save(f"{sys.argv[2]}/{number}-{rank}")
torch.distributed.barrier()
"""


@pytest.mark.slow
def test_four_ranks_of_unequal_threads_end_with_the_same_vectors(corpus, tmp_path):
    script = write(tmp_path / "job.py", _EVERY_KIND)
    run(script, corpus, tmp_path, command=torchrun(4), **LOOPBACK)
    for number in range(6):
        first, *others = (hanvec.load(tmp_path / f"{number}-{rank}") for rank in range(4))
        assert_finds_the_topics(first)
        for other in others:
            assert other.matrix == pytest.approx(first.matrix, abs=1e-4)


@pytest.mark.slow
def test_a_killed_rank_fails_torchrun(corpus, tmp_path):
    command = ["-m", "hanvec", "train", corpus, "-o", tmp_path / "m", "--epochs", 10**5]
    with started(*torchrun(2), *command, "--checkpoint-every", 0.05, **LOOPBACK) as process:
        read_until(process, "Saved a checkpoint", times=2)
        workers = psutil.Process(process.pid).children()
        workers[-1].kill()
        process.communicate(timeout=60)
    assert process.returncode == 1
    assert not psutil.wait_procs(workers, 10)[1]
    assert read_checkpoint(tmp_path / "m").facts["progress"]["chunks"]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM] if os.name == "posix" else [])
def test_a_stopped_rank_stops_the_job_which_resumes(corpus, tmp_path, stack, number):
    command = ["train", corpus, *OPTIONS, "--epochs", 150, "--resume", "-o"]
    commands = [[*command, tmp_path / name] for name in ("m", "never made")]
    first, second = by_hand(stack, *([*it, "--checkpoint-every", 0.02] for it in commands))
    read_until(first, "Saved a checkpoint")
    second.send_signal(number)
    said = first.communicate(timeout=60)[1].decode()
    assert "--resume" in said
    assert "Traceback" not in said
    assert first.returncode == (1 if number == signal.SIGKILL else 128 + number)

    if number == signal.SIGKILL:
        first, second = by_hand(stack, *commands)
        assert b"Resuming" in first.communicate(timeout=120)[1]
        assert second.wait(60) == first.returncode == 0
    else:  # the number of processes may change
        assert "Resuming" in run(*commands[0]).stderr
    assert_finds_the_topics(hanvec.load(tmp_path / "m"))
    assert len(hanvec.load(tmp_path / "m").info()["losses"]) == 150
    assert not (tmp_path / "never made").exists()


_ONE_WISHES_TO_SAVE = """
import os, sys, torch.distributed, hanvec, hanvec.training.driver
torch.distributed.init_process_group("gloo")
if (rank := os.environ["RANK"]) == "1":
    hanvec.training.driver.WORTH_SAVING = -1
options = {"dim": 16, "detect_names": False, "resume": True, "distributed": True}
first, again = (hanvec.train(sys.argv[1], sys.argv[2] + rank, **options) for _ in range(2))
assert abs(first.matrix - again.matrix).max() < 1e-4
"""


def test_ranks_agree_on_the_last_checkpoint_and_on_having_finished(corpus, tmp_path):
    script = write(tmp_path / "job.py", _ONE_WISHES_TO_SAVE)
    with started(*torchrun(2), script, corpus, tmp_path / "m", **LOOPBACK) as process:
        said = process.communicate(timeout=120)[1].decode()
    assert process.returncode == 0, said
    assert "Saved a checkpoint at 100.0%" in said
    assert "finished already" in said
    assert not (tmp_path / "m1").exists()


def test_ranks_with_other_texts_are_refused(corpus, tmp_path, stack):
    other = write(tmp_path / "other.txt", corpus.read_text(encoding="utf-8")[:-3])
    processes = by_hand(stack, *(["train", it, "-o", tmp_path / "m"] for it in (corpus, other)))
    assert b"The first process has another corpus" in processes[1].communicate(timeout=60)[1]
    assert [it.wait(60) for it in processes] == [1, 2]


@pytest.mark.parametrize(
    "options", [{"objective": "glove"}, {"model": "cwe+l"}, {"model": "dwe"}, {"device": "cuda"}]
)
def test_what_cannot_be_merged_is_refused(options):
    with pytest.raises(OptionError, match="cannot train on several processes"):
        train(topical_sentences(9), distributed=True, **options)


def test_no_launcher(monkeypatch):
    monkeypatch.delenv("RANK", raising=False)
    with pytest.raises(OptionError, match="with torchrun"):
        train(topical_sentences(9), distributed=True)


def test_the_rule_adds_changes_at_right_angles_and_averages_equal_ones():
    ours = np.array([[3, 0], [3, 0], [0, 0], [0, 0], [3, 0], [1, 0]], np.float32)
    theirs = np.array([[0, 4], [3, 0], [0, 4], [0, 0], [-1, 0], [5, 5]], np.float32)

    class Pair(Team):
        def add_up(self, array):
            if array.ndim == 1:
                array += np.square(theirs[:5]).sum(axis=1)
            else:  # only the rows that changed are sent
                array[:, :2] += theirs[[0, 1, 2, 4]]

    rows = aligned_rows(6, 2)
    rows["floats"][:, :2] = 10
    replica = Replica(rows, 1, Pair(), lambda kernel, *arguments: kernel(*arguments))
    rows["floats"][:, :2] += ours
    replica.merge(np.arange(5))
    merged = [[3, 4], [3, 0], [0, 4], [0, 0], [2, 0], [1, 0]]
    assert rows["floats"][:, :2] - 10 == pytest.approx(np.array(merged))
