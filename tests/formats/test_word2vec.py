import gzip
import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import DATA, train, write
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hanvec
from hanvec.errors import HanvecWarning, InputError, OutputError
from hanvec.vectors.contents import Contents

BASE = {"小猫": [1, 0, 0.5], "小狗": [0.75, 0.25, 0.5], "院子": [0, 1, -0.5]}
X = [0.5, 0.5, 0.25]


def read(path, **options):
    vectors = hanvec.load(path, **options)
    return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))


@pytest.mark.parametrize(
    ("name", "extra"),
    [
        *(
            (name, None)
            for name in ["plain.vec", "plain.bin", "crlf.vec", "bom.vec", "no_header.vec"]
        ),
        ("u3000_in_word.vec", "花\u3000园"),
        ("space_in_word.vec", "花 园"),
        ("u3000_word.vec", "\u3000"),
        ("space_word.vec", " "),
        ("space_word.bin", " "),
    ],
)
def test_awkward_files(name, extra):
    assert read(DATA / f"vec_{name}") == BASE | ({extra: X} if extra else {})


def test_another_encoding():
    assert read(DATA / "vec_gbk.vec", encoding="gb18030") == BASE


def test_flaws_that_are_worked_around():
    with pytest.warns(HanvecWarning, match="repeated words, such as '小猫'"):
        assert read(DATA / "vec_duplicate.vec") == BASE
    with pytest.warns(HanvecWarning, match="half a character"):
        assert read(DATA / "vec_cut_utf8.bin") == BASE | {"长" * 32: X}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("plain.tar.gz", "tar archive"),
        ("gbk.vec", "--encoding gb18030"),
        ("count_high.vec", "says 4 words, but the file has 3.*cut download"),
        ("nan.vec", "line 3: .*not a finite number"),
        ("short_row.vec", "line 3: the row has 2 values, not 3"),
        ("truncated.bin", "ends inside entry 3 of 3"),
        ("sparse_ppmi.vec", "sparse"),
        ("html_page.vec", "not a vector file"),
        ("missing.vec", "no such file"),
    ],
)
def test_bad_files(name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        hanvec.load(DATA / f"vec_{name}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a vector file"),
        (b"0 3\n", "holds no vectors"),
        (b"999999999999 300\na " + bytes(1200), "ends inside entry 2"),
        (b"2 2\na 1 2\nb 0.5 1 2\n", "line 3: the row has 3 values, not 2"),
        (b"2 2\na 1 2\nb 1,5 2\n", "line 3: '1,5' is not a number"),
        (b"1 2\na 1 2\nb 1 2\n", "says 1 words?, but the file has 2"),
        (b"a b 9.2\nc d 8\n", "not a vector file"),
        (pickle.dumps({}), "pickle"),
    ],
    ids=range(8),
)
def test_more_bad_files(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match=message):
        hanvec.load(tmp_path / "a")


def test_other_programs_vectors_are_never_folded(tmp_path):
    hanvec.convert(write(tmp_path / "a.vec", "２ 1 0\n2 0 1\nA\t1\t1\t\n"), tmp_path / "native")
    for vectors in map(hanvec.load, [tmp_path / "a.vec", tmp_path / "native"]):
        assert (vectors["２"].tolist(), vectors["2"].tolist()) == ([1, 0], [0, 1])
        assert "Ａ" not in vectors


@pytest.mark.parametrize("name", ["a.vec", "a.bin", "a.txt.gz", "a.bin.bz2"])
def test_gensim_and_hanvec_read_each_other(tmp_path, name):
    ours, path, binary = train(DATA / "corpus_long_word.txt"), tmp_path / name, ".bin" in name
    hanvec.convert(ours, path)
    theirs = KeyedVectors.load_word2vec_format(path, binary=binary)
    theirs.save_word2vec_format(str(path), binary=binary)
    back = hanvec.load(path)
    assert ours.words == theirs.index_to_key == back.words
    assert ours.matrix.tolist() == theirs.vectors.tolist() == back.matrix.tolist()


@given(
    words=st.lists(
        st.text('猫𠮷\ufeff\u3000\xa0\x85\u2028"#1.-e', min_size=1, max_size=3),
        min_size=1,
        max_size=4,
        unique=True,
    ),
    values=arrays(np.float32, (4, 3), elements=st.floats(-(2.0**60), 2.0**60, width=32)),
    name=st.sampled_from(["a.vec", "a.bin", "a"]),
)
def test_what_is_written_is_read_back(tmp_path_factory, words, values, name):
    path = tmp_path_factory.mktemp("round") / name
    hanvec.convert(hanvec.Vectors(Contents.of(words, values[: len(words)])), path)
    assert read(path) == dict(zip(words, values.tolist(), strict=False))


def test_the_format_can_be_named(tmp_path):
    hanvec.convert(DATA / "vec_plain.vec", tmp_path / "a.gz", "word2vec-binary")
    assert (
        gzip.decompress((tmp_path / "a.gz").read_bytes()) == (DATA / "vec_plain.bin").read_bytes()
    )


def test_convert_replaces_only_vectors_and_only_when_asked(tmp_path, topical):
    hanvec.convert(DATA / "vec_plain.vec", tmp_path / "a.txt")
    with pytest.raises(OutputError, match="--overwrite"):
        hanvec.convert(topical, tmp_path / "a.txt")
    hanvec.convert(topical, tmp_path / "a.txt", overwrite=True)
    assert hanvec.load(tmp_path / "a.txt").words == topical.words
    for text in ["小猫 吃 鱼\n", "2024 12\n小猫 吃 鱼\n"]:
        with pytest.raises(OutputError, match="never replaced"):
            hanvec.convert(topical, write(tmp_path / "corpus.txt", text), overwrite=True)
        assert (tmp_path / "corpus.txt").read_bytes() == text.encode()


def test_a_word_with_a_space_is_not_written_as_word2vec(tmp_path):
    with pytest.raises(OutputError, match="'花 园' holds whitespace"):
        hanvec.convert(DATA / "vec_space_in_word.vec", tmp_path / "a.vec")
    assert not list(tmp_path.iterdir())
