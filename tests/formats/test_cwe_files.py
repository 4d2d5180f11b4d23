"""The two files of the CWE authors' program. With three values, a random start is within ±1/6."""

import pytest
from helpers import DATA, read, run, write

import hanvec
from hanvec.errors import InputError, OptionError

NOISE = "0.126709 -0.103002 0.020131"


def program_file(path, *rows, encoding="utf-8"):
    lines = [f"{len(rows)}\t3", *(row.replace(" ", "\t") + "\t" for row in rows)]
    return write(path, "\n".join(lines) + "\n", encoding)


@pytest.fixture
def words(tmp_path):
    return program_file(tmp_path / "words.txt", f"</s> {NOISE}", "智能 2 2 1", "能力 0 1 4")


def test_positions(words, tmp_path):
    rows = [f"一 {tag} {NOISE}" for tag in "sbem"]
    rows += [f"智 s {NOISE}", "智 b 2 0 0", f"能 s {NOISE}", "能 b 0 0 2", "能 e 0 2 0"]
    characters = program_file(tmp_path / "characters.txt", *rows)
    run("convert", words, tmp_path / "m", "--characters", characters)
    vectors = hanvec.load(tmp_path / "m")
    assert (vectors.info()["model"], vectors.words) == ("cwe+p", ["</s>", "智能", "能力"])
    # The program exports the word's own row plus the mean of its characters'.
    parts = [(it.key, it.weight, it.vector.tolist()) for it in vectors.parts("智能")]
    assert parts == [("智能", 1, [1, 1, 1]), ("智/b", 0.5, [2, 0, 0]), ("能/e", 0.5, [0, 2, 0])]
    assert vectors["能智"].tolist() == [1, 0, 1]
    assert vectors["能"].tolist() == [0, 1, 1]
    assert vectors.in_context(["智能"])[0].prototypes == ["智/b", "能/e"]
    with pytest.raises(KeyError):
        vectors["一"]
    assert list(read(characters))[:5] == ["一/s", "一/b", "一/e", "一/m", "智/s"]


def test_clusters(words, tmp_path):
    rows = ["智 a 1 0 0", "智 a 0 3 0", f"能 a {NOISE}", "能 a 0 0 1"]
    characters = program_file(tmp_path / "characters.txt", *rows)
    vectors = hanvec.load(words, characters=characters)
    assert vectors.info()["model"] == "cwe+l"
    assert vectors["能智"].tolist() == [0, 1.5, 0.5]
    assert [it.key for it in vectors.prototypes("智")] == ["智#1", "智#2"]
    assert list(read(characters)) == ["智", "智#2", "能", "能#2"]


def test_another_encoding(tmp_path):
    words = program_file(tmp_path / "words.txt", "智能 2 2 1", encoding="gb18030")
    characters = program_file(tmp_path / "characters.txt", "智 a 1 0 0", encoding="gb18030")
    assert hanvec.load(words, characters=characters, encoding="gb18030")["智"].tolist() == [1, 0, 0]


def test_files_that_do_not_belong_together(words, model, tmp_path):
    with pytest.raises(InputError, match="not the CWE program's character file"):
        hanvec.load(words, characters=DATA / "vec_plain.vec")
    other = write(tmp_path / "other.txt", "1\t2\n智\ta\t1\t2\t\n")
    with pytest.raises(InputError, match="have 2 values, and the words have 3"):
        hanvec.load(words, characters=other)
    with pytest.raises(OptionError, match="already composes"):
        hanvec.load(model, characters=other)
    cut = program_file(tmp_path / "cut.txt", "智 a 1 0 0", "能 a 1 0")
    with pytest.raises(InputError, match="line 3: the row has 2 values"):
        hanvec.load(words, characters=cut)
