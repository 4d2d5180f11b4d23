"""Every way to hand over a corpus."""

import bz2
import gzip
import json
import lzma
import tarfile
import zipfile
from collections import Counter

import pytest
from helpers import BASE, DATA, counts, train, write

from hanvec.errors import InputError, OptionError
from hanvec.text.files import BLOCK

TEXT = (DATA / "corpus_plain.txt").read_text(encoding="utf-8")
LINES = TEXT.splitlines()


@pytest.mark.parametrize(
    ("name", "options", "sentences"),
    [
        ("plain.txt", {}, 20),
        ("plain.txt.gz", {}, 20),
        ("crlf.txt", {}, 20),
        ("bom.txt", {}, 20),
        ("u3000.txt", {}, 20),
        ("u3000.txt", {"fold_width": False}, 20),
        ("gbk.txt", {"encoding": "gb18030"}, 20),
        ("utf16.txt", {"encoding": "utf-16"}, 20),
        ("one_line.txt", {}, 1),
    ],
)
def test_files_as_people_save_them(name, options, sentences):
    vectors = train(DATA / f"corpus_{name}", **options)
    assert counts(vectors) == BASE
    corpus = {"input": ["segmented"], "tokens": 80, "trained_tokens": 80, "sentences": sentences}
    assert vectors.info()["corpus"] == corpus


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("corpus_gbk.txt", r"line 1: .*--encoding gb18030.*utf-16"),
        ("corpus_utf16.txt", r"line 1: .*--encoding gb18030.*utf-16"),
        ("corpus_bad_byte.txt", r"line 21: .*--encoding-errors replace"),
        ("corpus_empty.txt", "no text"),
        ("corpus_blank.txt", "no text"),
        ("missing.txt", "no such file"),
    ],
)
def test_bad_files_are_named(name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        train(DATA / name)


def test_bad_bytes_can_be_replaced():
    found = counts(train(DATA / "corpus_bad_byte.txt", encoding_errors="replace"))
    assert any("\ufffd" in word for word in found)
    assert all(found[word] >= count for word, count in BASE.items())


def test_a_bad_byte_far_into_a_file_has_its_line(tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT.encode() * 5000 + b"\xff")
    with pytest.raises(InputError, match="line 100001:"):
        train(tmp_path / "a.txt")


def test_utf16_without_a_bom_is_not_taken_for_utf8(tmp_path):
    with pytest.raises(InputError, match="utf-16"):
        train(write(tmp_path / "a.txt", "a b c\n" * 9, "utf-16-le"))


@pytest.mark.parametrize("name", ["a.txt", "a.gz"], ids=["unnamed", "maybe misnamed"])
@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_files_whole_cut_and_damaged(tmp_path, compress, name):
    path, content = tmp_path / name, compress(TEXT.encode())
    path.write_bytes(content)
    assert counts(train(path)) == BASE
    for broken in (content[:-12], content[:30] + bytes(20) + content[50:]):
        path.write_bytes(broken)
        with pytest.raises(InputError, match="cut short or damaged"):
            train(path)


def test_archives_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", TEXT)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(DATA / "corpus_plain.txt", "a.txt")
    for name, kind in [("a.zip", "zip"), ("a.tar.gz", "tar")]:
        with pytest.raises(InputError, match=f"{kind} archive.*Unpack"):
            train(tmp_path / name)


def test_a_folder_is_read_at_every_depth_without_clutter(tmp_path):
    write(tmp_path / "语料/甲.txt", "\n".join(LINES[:10]))  # no final newline
    write(tmp_path / "语料/子/乙", "\n".join(LINES[10:]))
    write(tmp_path / "语料/空.txt", "")
    (tmp_path / "语料/.DS_Store").write_bytes(b"\0\0\1\xff")
    train(LINES).save(tmp_path / "语料/模型")
    vectors = train(tmp_path / "语料")
    assert counts(vectors) == BASE
    assert vectors.info()["corpus"]["sentences"] == 20


@pytest.mark.parametrize(
    "corpus",
    [
        lambda: LINES,
        lambda: [TEXT],
        lambda: (line + "\n" for line in LINES),
        lambda: (line.split() for line in LINES),
        lambda: [iter([" ", *line.split(), ""]) for line in LINES],
        lambda: [line.split() if i % 2 else line for i, line in enumerate(LINES)],
        lambda: [[f"{word}/n" for word in line.split()] for line in LINES],
        lambda: str(DATA / "corpus_plain.txt"),
        lambda: [str(DATA / "corpus_plain.txt"), DATA / "corpus_empty.txt"],
        lambda: str(DATA / "corpus_pl*.txt"),
        lambda: [{"text": line, "label": "好"} for line in LINES],
        lambda: DATA.glob("corpus_plain.txt"),
    ],
)
def test_python_corpora(corpus):
    assert counts(train(corpus())) == BASE


def test_given_tokens_are_kept_as_they_are():
    assert set(train([["New York", "自然语言处理技术"]]).words) == {"New York", "自然语言处理技术"}


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (["小猫 吃 鱼", float("nan")], "item 2: nan is neither"),
        ([["小猫", 3]], "item 1"),
        (["小猫 \ud83d"], "item 1: .*surrogate"),
        (["missing.txt"], "missing.txt: there is no such file"),
        ([DATA / "corpus_plain.txt", "missing"], "missing: there is no such file"),
        ("小猫吃鱼" * 500, "put it in a list"),
        ([], "no text"),
        (None, "must be a path"),
    ],
    ids=range(8),
)
def test_bad_python_corpora(corpus, message):
    with pytest.raises((InputError, OptionError), match=message):
        train(corpus)


def rows(template, header=""):
    return header + "".join(template.format(line) + "\r\n" for line in LINES)


def json_lines(value=str):
    return "".join(json.dumps({"id": 1, "正文": value(line)}) + "\n" for line in LINES)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", rows("1,{}", "\ufeff标签,正文\r\n")),
        ("a.csv", rows('"a,\r\n""b""","{}"', '"标签","正文"\r\n') + ",\r\n\r\n"),
        ("a.csv", rows("1,5;{}", "sep=;\r\n评论数据\r\n\r\n分数; 正文\r\n")),
        ("a.csv", rows("{}", "正文\r\n")),
        ("a.tsv", rows("\t{}\t1", "空\t正文\t标签\r\n")),
        ("a.txt", rows("1\t{}", "标签\t正文\r\n")),
        ("a.jsonl", json_lines() + '\n{"正文": null}\n'),
        ("a.jsonl", json_lines(str.split)),
        ("wiki_00", json_lines()),
    ],
    ids=range(9),
)
def test_a_named_text_field(tmp_path, name, content):
    assert counts(train(write(tmp_path / name, content), text_field="正文")) == BASE


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "label,body\n1,好\n", "line 1: .*--text-field.*'label', 'body'"),
        ("a.txt", '{"body": "好"}\n', "line 1: .*--text-field.*'body'"),
        ("a.csv", "label,text\n1,好\n0,慢,而且凉\n", "line 3: the row has 3 cells"),
        ("a.csv", 'label,text\n1,好\n0,"慢\n1,好\n', "line 3: a quoted cell is not closed"),
        ("a.jsonl", '{"text": "好"}\n{"text": \n', "line 2: this is not a whole JSON"),
        ("a.jsonl", '{"text": {"a": 1}}\n', "line 1: 'text' holds neither"),
        ("a.jsonl", '{"text": "好"}\n{"text": "\\ud83d"}\n', "line 2: .*surrogate"),
        ("a.json", '[{"text": "好"}]\n', "line 1: this is a JSON array"),
    ],
    ids=range(8),
)
def test_bad_records(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}, {message}"):
        train(write(tmp_path / name, content))


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ('a\t"十三五" 规划\nb\t" 开头\nc\t15" 屏幕\n', '"十三五" 规划 " 开头 15" 屏幕'),
        ('a\t"说 ""好"" 吧"\nb\t"两 行\n\n的 话"\n', '说 "好" 吧 两 行 的 话'),
    ],
    ids=["stray quotes", "quoted cells"],
)
@pytest.mark.parametrize(("header", "field"), [("id\tText\n", None), ("", "2")])
def test_quotes_in_tsv(tmp_path, rows, words, header, field):
    vectors = train(write(tmp_path / "a.tsv", header + rows), text_field=field, input="segmented")
    assert set(vectors.words) == set(words.split())


def test_a_text_field_is_never_ignored():
    with pytest.raises(OptionError, match="pass its path"):
        train(iter(['{"review": "好"}']), text_field="review")


def test_the_giant_line():
    vectors = train(DATA / "corpus_giant_line.txt.gz")
    assert (len(vectors), vectors.counts.sum(), vectors.info()["corpus"]["sentences"]) == (
        600,
        20_000,
        1,
    )


@pytest.mark.parametrize("as_file", [True, False])
def test_a_line_of_many_blocks_loses_no_token(tmp_path, as_file):
    tokens = [f"词{i * i % 1009}" for i in range(BLOCK // 2)]
    line = " ".join(tokens)
    vectors = train(
        write(tmp_path / "a.txt", line) if as_file else [line],
        threads=2,
        epochs=1,
        input="segmented",
    )
    assert counts(vectors) == Counter(tokens)
    assert vectors.info()["corpus"]["sentences"] == 1


@pytest.mark.parametrize("sentence", ["我们喜欢学习。", "我们喜欢学习"])
def test_a_raw_line_of_many_blocks_loses_no_character(tmp_path, sentence):
    text = sentence * (BLOCK // 3)
    found = counts(train(write(tmp_path / "a.txt", text), threads=2, epochs=1))
    assert sum(len(word) * count for word, count in found.items()) == len(text)


def test_an_endless_token_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2: a token has over"):
        train(write(tmp_path / "a.txt", "a b\n" + "x" * 4 * BLOCK))
