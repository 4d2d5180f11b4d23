"""Shared by the tests: sample data, and short ways to train and to run the command."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import hanvec

DATA = Path(__file__).parent / "data"
HANVEC = [sys.executable, "-m", "hanvec"]
BASE = dict.fromkeys(["小猫", "小狗", "喜欢", "吃", "在", "院子"], 10) | dict.fromkeys(
    ["鱼", "骨头", "睡觉", "跑步"], 5
)
TOPICS = {
    "animals": ["小猫", "小狗", "野猫", "猎狗", "花猫", "狼狗"],
    "vehicles": ["火车", "汽车", "轮船", "货船", "卡车", "帆船"],
    "weather": ["大雨", "暴雪", "阵雨", "积雪", "雷雨", "飞雪"],
}


def train(corpus, **options):
    defaults = {"dim": 16, "min_count": 1, "threads": 1, "epochs": 2, "quiet": True}
    return hanvec.train(corpus, **defaults | options)


def counts(vectors):
    return dict(zip(vectors.words, vectors.counts.tolist(), strict=True))


def topical_sentences(count=1500):
    """Sentences that each keep to one topic."""
    random, topics = np.random.default_rng(0), list(TOPICS.values())
    return [random.choice(topics[i % len(topics)], 8).tolist() for i in range(count)]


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
