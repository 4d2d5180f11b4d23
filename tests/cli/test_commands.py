"""The command line, as real processes."""

import gzip
import json
import os
import re
import signal
import subprocess
import sys

import pytest
from helpers import (
    BASE,
    DATA,
    HANVEC,
    TOPICS,
    counts,
    environment,
    files,
    run,
    topical_sentences,
    write,
)

import hanvec

SMALL = ["--dim", "8", "--min-count", "1"]
PLAIN = DATA / "corpus_plain.txt"


def test_a_whole_job_under_chinese_paths(tmp_path):
    corpus = write(tmp_path / "语料 库/新闻.txt", "云朵猫窝和星砂狗粮的价格。\n" * 9)
    stop_words, model = write(tmp_path / "停用词.txt", "的"), tmp_path / "输出/模型"
    lists = ["--user-dict", DATA / "userdict_bom_crlf.txt", "--stop-words", stop_words]
    done = run(
        "train", corpus.parent, "-o", model, *SMALL, *lists, "--drop-punctuation", "--model", "cwe"
    )
    assert done.stdout == ""
    assert "raw text" in done.stderr
    facts = json.loads(run("info", model, "--json").stdout)
    assert (facts["model"], facts["words"], facts["dim"]) == ("cwe", 4, 8)
    assert re.search(r"^words +4$", run("info", model).stdout, re.MULTILINE)
    run("convert", model, tmp_path / "向量.bin")
    assert (
        run("similar", tmp_path / "向量.bin", "价格").stdout == run("similar", model, "价格").stdout
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(tmp_path, pack):
    done = run("train", "-", "-o", tmp_path / "m", *SMALL, "-q", stdin=pack(PLAIN.read_bytes()))
    assert done.stderr == ""
    assert counts(hanvec.load(tmp_path / "m")) == BASE


def test_a_list_option_can_be_repeated(tmp_path):
    lists = [f"--stop-words={write(tmp_path / word, word)}" for word in "吃在"]
    run("train", PLAIN, "-o", tmp_path / "m", *SMALL, *lists)
    assert set(hanvec.load(tmp_path / "m")) == set(BASE) - set("吃在")


def test_two_processes_write_the_same_bytes(tmp_path):
    for name in "12":
        options = [*SMALL, "--threads", "1", "--seed", "3", "-o", tmp_path / name]
        run("train", DATA / "corpus_unsegmented.txt", *options, PYTHONHASHSEED=name)
    assert files(tmp_path / "1") == files(tmp_path / "2")


def test_similar_says_when_a_word_was_composed(model):
    seen, unseen = (run("similar", model, word, "-k", "3", "--json") for word in ("火车", "货车"))
    assert (json.loads(seen.stdout)["composed"], seen.stderr) == ([], "")
    answer = json.loads(unseen.stdout)
    assert answer["composed"] == ["货车"]
    assert [each["word"] in TOPICS["vehicles"] for each in answer["results"]] == [True] * 3
    assert "货车 is not in the vocabulary: composed" in run("similar", model, "货车").stderr


def test_analogy(model, topical):
    ((word, cosine),) = topical.analogy("小猫", "火车", "小狗", 1)
    assert (
        run("analogy", model, "小猫", "火车", "小狗", "-k", "1").stdout == f"{cosine:.4f}\t{word}\n"
    )


def test_evaluate(tmp_path):
    questions = write(tmp_path / "q.txt", ": pets\n小猫 小狗 院子 河马\n")
    arguments = ["evaluate", DATA / "vec_plain.vec", DATA / "pairs_spaces.txt", questions]
    pairs, analogies = json.loads(run(*arguments, "--json").stdout)
    assert (pairs["covered"], analogies["accuracy"]) == (3, None)
    text = run(*arguments).stdout
    assert "100.0  on the 3 covered pairs" in text
    assert "missing: 河马" in text


def test_similar_imports_nothing_heavy(model):
    report = run(
        "-X", "importtime", "-m", "hanvec", "similar", model, "货车", command=[sys.executable]
    ).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "llvmlite", "torch", "scipy", "pyarrow", "rjieba", "joblib"}


def test_gbk_output(tmp_path):
    vectors = write(tmp_path / "a.vec", "猫 1 0\n狗 1 1\n𠮷 0 1\n")
    gbk = {"PYTHONIOENCODING": "gbk", "decode": "gbk"}
    assert run("similar", vectors, "猫", **gbk).stdout == "0.7071\t狗\n0.0000\t\\U00020bb7\n"
    answer = json.loads(run("similar", vectors, "猫", "--json", **gbk).stdout)
    assert [each["word"] for each in answer["results"]] == ["狗", "𠮷"]
    assert "--min-count" in run("train", "--help", **gbk).stdout
    assert (
        "tokens/s"
        in run("train", PLAIN, "-o", tmp_path / "模型", *SMALL, TTY_COMPATIBLE=1, **gbk).stderr
    )


def test_words_cannot_steer_the_terminal(tmp_path):
    vectors = write(tmp_path / "a.vec", "猫 1 0\n\x1b[2J[bold] 1 1\n")
    assert run("similar", vectors, "猫").stdout == "0.7071\t\\x1b[2J[bold]\n"


def test_a_warning_is_one_line():
    assert re.fullmatch(r"Warning: .*repeated.*\n", run("info", DATA / "vec_duplicate.vec").stderr)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([PLAIN, "--dim", "0"], 2, "--dim must be"),
        ([PLAIN, "--dim", "many"], 2, "--dim"),
        ([PLAIN, "--epochs", "2.5"], 2, "--epochs must be a whole number"),
        ([PLAIN, "--model", "bert"], 2, "cwe+p"),
        ([PLAIN, "--objective", "sg"], 2, "skipgram"),
        ([PLAIN, "--epoch", "3"], 2, "--epoch"),
        ([], 2, "CORPUS"),
        ([PLAIN, "--stop-words", "absent.txt"], 1, "absent.txt: there is no such file"),
        ([PLAIN, "absent.txt"], 1, "absent.txt: there is no such file"),
        ([DATA / "corpus_blank.txt"], 1, "no text"),
        ([DATA / "corpus_gbk.txt"], 1, "--encoding gb18030"),
    ],
)
def test_bad_input_gets_one_message_and_no_model(tmp_path, arguments, status, message):
    done = run("train", *arguments, "-o", tmp_path / "m", status=status, COLUMNS=500)
    assert done.stderr.startswith("Error: ")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_an_unknown_word_is_an_error(model):
    done = run("similar", model, "龘", status=1)
    assert (done.stdout, done.stderr[:10]) == ("", "Error: '龘'")


def test_the_destination_is_checked_before_any_work(tmp_path, model):
    assert "Read" not in run("train", PLAIN, "-o", model, status=1).stderr
    corpus = write(tmp_path / "corpus.txt", "a b")
    assert "never replaced" in run("train", corpus, "-o", corpus, "--overwrite", status=1).stderr


def test_a_diverged_run_writes_no_model(tmp_path):
    corpus = write(tmp_path / "a.txt", "\n".join(map(" ".join, topical_sentences())))
    assert (
        "--lr" in run("train", corpus, "-o", tmp_path / "m", *SMALL, "--lr", "100", status=1).stderr
    )
    assert not (tmp_path / "m").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize("stage", ["Compiling", "tokens/s"])
def test_ctrl_c_stops_a_run_of_hours_and_shows_the_bar(tmp_path, stage):
    corpus = DATA / "corpus_giant_line.txt.gz"
    command = [*HANVEC, "train", corpus, "-o", tmp_path / "m", *SMALL, "--epochs", "1000000"]
    variables = environment(TTY_COMPATIBLE=1, TERM="xterm", NUMBA_CACHE_DIR=tmp_path / "cache")
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=variables) as process:
        try:
            shown = b""
            while stage.encode() not in shown.partition(b"vocabulary")[2]:
                shown += (more := process.stderr.read1())
                assert more, shown
            process.send_signal(signal.SIGINT)
            rest = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert b"Traceback" not in rest
    assert (tmp_path / "m").exists() == (b"Saved a checkpoint" in rest) == (stage != "Compiling")


def test_the_demo():
    shown = run("demo").stdout
    assert re.search(r"足球: .*球", shown)
    assert " is to " in shown
    assert "composed from its characters" in shown
