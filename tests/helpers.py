"""Shared by the tests: sample data, and short ways to train and to run the command."""

import ctypes
import itertools
import mmap
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import hanvec
from hanvec.storage.checkpoint import read_checkpoint
from hanvec.training.checkpoints import Checkpoints
from hanvec.vectors.contents import Contents

DATA = Path(__file__).parent / "data"
HANVEC = [sys.executable, "-m", "hanvec"]
BASE = dict.fromkeys(["小猫", "小狗", "喜欢", "吃", "在", "院子"], 10) | dict.fromkeys(
    ["鱼", "骨头", "睡觉", "跑步"], 5
)
GLYPH_MODELS, NETWORK_STEPS = ["gwe", "dwe", "glyce"], 20
TOPICS = {
    "animals": ["小猫", "小狗", "野猫", "猎狗", "花猫", "狼狗"],
    "vehicles": ["火车", "汽车", "轮船", "货船", "卡车", "帆船"],
    "weather": ["大雨", "暴雪", "阵雨", "积雪", "雷雨", "飞雪"],
}


def train(corpus, **options):
    defaults = {"dim": 16, "min_count": 1, "threads": 1, "epochs": 2, "quiet": True}
    defaults["model"] = "cwe+p"  # whose vectors are plain sums of rows
    if options.get("model") in GLYPH_MODELS and "image_network" not in options:
        defaults["network_steps"] = NETWORK_STEPS
    return hanvec.train(corpus, **defaults | options)


class CrashError(Exception):
    pass


def crash(output, after=5, corpus=None, **options):
    """Train until a checkpoint is due for the `after`th time of asking, save it, and fail."""
    asked, save = itertools.count(1), Checkpoints.save

    def save_and_fail(*arguments):
        assert save(*arguments)
        raise CrashError

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Checkpoints, "is_due", property(lambda _: next(asked) >= after))
        patch.setattr(Checkpoints, "save", save_and_fail)
        with pytest.raises(CrashError):
            train(corpus or topical_sentences(strays=2), output=output, **options)
    return read_checkpoint(output).facts["progress"]


def from_rows(words, matrix):
    return hanvec.Vectors(Contents.of(list(words), np.array(matrix, np.float32)))


def random_vectors(count, dim, seed=0):
    matrix = np.random.default_rng(seed).standard_normal((count, dim), np.float32)
    return from_rows((f"词{i}" for i in range(count)), matrix)


def read(path, **options):
    vectors = hanvec.load(path, **options)
    return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))


def counts(vectors):
    return dict(zip(vectors.words, vectors.counts.tolist(), strict=True))


def topical_sentences(count=1500, strays=0):
    """Sentences that each keep to one topic, but for some stray words at the end."""
    random, topics = np.random.default_rng(0), list(TOPICS.values())
    sentences = [random.choice(topics[i % len(topics)], 8).tolist() for i in range(count)]
    return [words + random.choice(np.ravel(topics), strays).tolist() for words in sentences]


def planted_senses(senses=2, seed=0, words=("花",), shares=None):
    """Sentences on six topics. In the first few, some hold an ambiguous word at place 4.

    Returns the sentences, and the (sentence, topic) pairs that hold such a word.
    """
    random, characters = np.random.default_rng(seed), map(chr, range(0x5000, 0x6000))
    topics = [[next(characters) + next(characters) for _ in range(30)] for _ in range(6)]
    common = [next(characters) for _ in range(8)]
    sentences, planted = [], []
    for _ in range(4000):
        is_planted = random.random() < 0.3
        topic = int(random.choice(senses, p=shares) if is_planted else random.integers(6))
        pool = topics[topic] + common
        sentences.append([pool[i] for i in random.integers(len(pool), size=10)])
        if is_planted:
            sentences[-1][4] = words[topic % len(words)]
            planted.append((sentences[-1], topic))
    return sentences, planted


def _fenced(array, at_end):
    """Copy an array to the edge of a page that crashes the process if touched."""
    page = mmap.PAGESIZE
    size = -(-array.nbytes // page) * page
    memory = np.frombuffer(mmap.mmap(-1, size + 2 * page), np.uint8)
    for fence in (0, page + size):
        address = ctypes.c_void_p(memory.ctypes.data + fence)
        assert ctypes.CDLL(None).mprotect(address, page, 0) == 0
    start = page + (size - array.nbytes) * at_end
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def fence(value, at_end):
    """Fence an array, or every array in a named tuple."""
    if isinstance(value, tuple):
        return type(value)(*(fence(part, at_end) for part in value))
    return _fenced(value, at_end) if isinstance(value, np.ndarray) else value


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def environment(**variables):
    return os.environ | {"PYTHONIOENCODING": "utf-8"} | {k: str(v) for k, v in variables.items()}


def run(*arguments, status=0, stdin=b"", command=HANVEC, cwd=None, decode="utf-8", **variables):
    """Run a process, check its exit status, and return it with its output as text."""
    done = subprocess.run(
        [*command, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        cwd=cwd,
        env=environment(**variables),
    )
    done.stdout, done.stderr = (
        each.decode(decode).replace("\r\n", "\n") for each in (done.stdout, done.stderr)
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


@contextmanager
def started(*command, **variables):
    """Start a process whose messages can be read, and kill it at the end."""
    options = {"stderr": subprocess.PIPE, "env": environment(**variables)}
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, text, times=1):
    """Wait until a process says something."""
    shown = b""
    while shown.count(text.encode()) < times:
        shown += (more := process.stderr.read1())
        assert more, shown.decode()
