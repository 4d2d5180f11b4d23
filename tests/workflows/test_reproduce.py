import hashlib
import json
import os
import shutil
from itertools import combinations
from pathlib import Path

import pytest
from filelock import FileLock
from helpers import TOPICS, run, topical_sentences, write

import hanvec
from hanvec.datasets import BENCHMARKS, WORD_LISTS
from hanvec.errors import InputError, OutputError
from hanvec.evaluation.comparison import Score
from hanvec.workflows.reproduce import paper
from hanvec.workflows.reproduce.claims import Claim

OPTIONS = {"dim": 16, "epochs": 1, "threads": 1, "quiet": True}
CORPUS = [[*words, "法律", "办法"] for words in topical_sentences(2500)]


@pytest.fixture
def stand_ins(monkeypatch):
    """Put small files in the place of the published ones, and shrink Figure 4's sizes."""
    topic_of = {word: topic for topic, words in TOPICS.items() for word in words} | {
        "货车": "vehicles"
    }
    pairs = "".join(
        f"{a} {b} {int(topic_of[a] == topic_of[b])}\n" for a, b in combinations(topic_of, 2)
    )
    questions = "".join(f": {title}\n小猫 小狗 火车 汽车\n" for title in paper.SECTIONS.values())
    texts = dict.fromkeys(paper.SIMILARITY, pairs) | {paper.ANALOGY: questions}
    for name, text in (texts | {paper.WHOLE_WORDS: "火车\n"}).items():
        table = BENCHMARKS if name in BENCHMARKS else WORD_LISTS
        write(Path(os.environ["HANVEC_DATA"], Path(table[name].place).name), text)
        digest = hashlib.sha256(text.encode()).hexdigest()
        monkeypatch.setitem(table, name, table[name]._replace(sha256=digest))
    monkeypatch.setattr(paper, "MEGABYTES", (0.05, 3))


def test_a_reproduction_is_written_resumed_and_guarded(stand_ins, tmp_path):
    folder = tmp_path / "out"
    with pytest.raises(InputError, match="the corpus: fewer than two words occur 99999 times"):
        hanvec.reproduce(CORPUS, folder, **OPTIONS, min_count=99_999)
    report = hanvec.reproduce(iter(CORPUS), folder, **OPTIONS).read_text(encoding="utf-8")
    assert (folder / "figure4.png").read_bytes().startswith(b"\x89PNG")
    clustered = hanvec.load(folder / "models/cwe+l-cbow")
    facts, scores = clustered.info(), hanvec.evaluate(clustered, "wordsim-296")
    assert (
        f"| {100 * scores.spearman_covered:.1f} (64.53) | {100 * scores.spearman:.1f} (63.58) |"
        in report
    )
    assert f"| CWE+L | (W + L C) T | {(facts['words'] + facts['units']) * 16:,} |" in report
    assert "| 道/b | not trained | 道行 道经 道法 |" in report
    assert (facts["whole_words"], facts["corpus"]["tokens"], facts["corpus"]["sentences"]) == (
        1,
        25_000,
        2500,
    )
    assert facts["text"]["fold_width"]
    assert (facts["training"]["hs"], facts["training"]["negative"]) == (True, 10)
    assert hanvec.load(folder / "models/characters").info()["corpus"]["tokens"] == 50_000
    results = json.loads((folder / "results.json").read_bytes())
    (sample,) = results["samples"].values()
    assert sample["CWE"]["info"]["corpus"]["tokens"] == pytest.approx(50_000 / 7, rel=0.2)

    def stamps():
        return {path.parent.name: path.stat().st_mtime_ns for path in folder.rglob("hanvec.json")}

    before = stamps()
    assert len(before) == 13 + 1 + 3
    shutil.rmtree(folder / "models/cwe-glove")
    assert hanvec.reproduce(CORPUS, folder, **OPTIONS).read_text(encoding="utf-8") == report
    assert [name for name, time in stamps().items() if time != before[name]] == ["cwe-glove"]

    with (
        FileLock(folder / ".hanvec-lock"),
        pytest.raises(OutputError, match="Another run is writing"),
    ):
        hanvec.reproduce(CORPUS, folder, **OPTIONS)
    with pytest.raises(OutputError, match="with another corpus"):
        hanvec.reproduce(CORPUS[::-1], folder, **OPTIONS)
    with pytest.raises(OutputError, match="with --dim 16"):
        hanvec.reproduce(CORPUS, folder, **OPTIONS | {"dim": 8})


def test_the_command_fails_before_it_trains(tmp_path):
    corpus = write(tmp_path / "mine/report.md", "小猫 吃 鱼\n")
    assert (
        "nothing in it is replaced"
        in run("reproduce", corpus, "-o", corpus.parent, status=1).stderr
    )
    assert (
        "240.txt could not be fetched"
        in run("reproduce", corpus, "-o", tmp_path / "new", status=1).stderr
    )
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["better", "better"], "Holds"),
        (["better", "unclear"], "Holds in part"),
        (["better", "worse"], "Does not hold"),
        (["unclear", None], "Not shown"),
        (["unclear", "worse"], "Does not hold"),
    ],
)
def test_a_claim_holds_only_if_every_gain_is_clear(verdicts, expected):
    assert Claim("", [Score(*[None] * 9, verdict) for verdict in verdicts]).verdict == expected
