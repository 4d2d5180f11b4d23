import gzip
import pickle
import shlex
import sys

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors, Word2Vec
from helpers import DATA, from_rows, random_vectors, read, run, train, write
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hanvec
from hanvec.errors import HanvecWarning, InputError, OutputError

BASE = {"小猫": [1, 0, 0.5], "小狗": [0.75, 0.25, 0.5], "院子": [0, 1, -0.5]}
X = [0.5, 0.5, 0.25]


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
        (b"", "holds no vectors"),
        (b"0 3\n", "holds no vectors"),
        (b"999999999999 300\na " + bytes(1200), "ends inside entry 2"),
        (b"2 2\na 1 2\nb 0.5 1 2\n", "line 3: the row has 3 values, not 2"),
        (b"2 2\na 1 2\nb 1,5 2\n", "line 3: '1,5' is not a number"),
        (b"1 2\na 1 2\nb 1 2\n", "says 1 words?, but the file has 2"),
        (b"a b 9.2\nc d 8\n", "not a vector file"),
        (pickle.dumps({}), "pickle"),
        (b"0.12345\t0.5\t0.25\n", "values but no word"),
        (b"1 999999999\na 1\n", "not credible"),
        (b"1 2\na " + bytes(8) + b"b " + bytes(8), "data follows entry 1"),
        (b"2 2\na " + bytes(2**22), "damaged inside entry 2"),
        (b"a 0.5 1.5\nb 0.5 0.1c 1.5 2.5\n", "line 2: two rows have run together"),
        (b"2 2\na 1 2\n" + bytes(2**24), "line 3: the line has over"),
        (b"2 2\na 1 2\n" + bytes(99) + b" 1 2\n", "line 3: .*damaged"),
        (b"1 2\na 1e39 2\n", "not a finite number"),
        ("1 2\na 1 2\n".encode("utf-16"), "--encoding utf-16"),
        (gzip.compress(b"1 2\na 1 2\n")[:-6], "cut short"),
    ],
    ids=range(18),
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


@settings(max_examples=150)
@given(
    words=st.lists(
        st.text('猫𠮷\ufeff\u3000\xa0\x85\u2028\x1c"#,/1.-ea', min_size=1, max_size=3)
        | st.sampled_from(["nan", "inf", "</s>", "<unk>", "3", "长" * 40]),
        min_size=1,
        max_size=4,
        unique=True,
    ),
    values=arrays(
        np.float32,
        st.tuples(st.just(4), st.integers(1, 3)),
        elements=st.floats(-(2.0**120), 2.0**120, width=32),
    ),
    form=st.sampled_from(["hanvec", "word2vec", "word2vec-binary", "glove", "fasttext"]),
    name=st.sampled_from(["a", "a.gz"]),
)
def test_what_is_written_is_read_back(tmp_path_factory, words, values, form, name):
    path, vectors = tmp_path_factory.mktemp("round") / name, from_rows(words, values[: len(words)])
    if form == "glove" and words[0].startswith("\ufeff"):
        with pytest.raises(OutputError, match="BOM"):
            hanvec.convert(vectors, path, form)
        return
    hanvec.convert(vectors, path, form)
    back = hanvec.load(path)
    assert (back.words, back.matrix.tobytes()) == (words, vectors.matrix.tobytes())


@pytest.mark.parametrize("values", [b"AAAA", b"A AA", b"\nAAA", b"1.5?"])
def test_a_binary_file_that_looks_like_text_is_read_back(tmp_path, values):
    vectors = from_rows(["猫"], np.frombuffer(values, "<f4").reshape(1, 1))
    hanvec.convert(vectors, tmp_path / "a.bin")
    assert hanvec.load(tmp_path / "a.bin").matrix.tobytes() == values


def test_glove_text(tmp_path, topical):
    hanvec.convert(topical, tmp_path / "a.txt", "glove")
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "a.txt", no_header=True)
    assert (theirs.index_to_key, theirs.vectors.tolist()) == (
        topical.words,
        topical.matrix.tolist(),
    )
    hanvec.convert(DATA / "vec_plain.vec", tmp_path / "a.txt", "glove", overwrite=True)
    assert read(tmp_path / "a.txt") == BASE
    # The program's optional header does not count its last row.
    assert list(read(write(tmp_path / "b", "1 2\na 1 2\n<unk> 0 1\n"))) == ["a", "<unk>"]


@pytest.mark.parametrize("end", ["\n", " \n", "\t\r\n", "\r", "\n\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_of_many_blocks_with_odd_rows(tmp_path, end, encoding):
    words = [f"{i} 词" if i % 997 == 5 else f"词{i}" for i in range(6000)]
    rows = [f"{word} {i} {'0.123456789 ' * 39}".strip() for i, word in enumerate(words)]
    path = write(tmp_path / "a.vec", end.join(["6000 40", *rows, ""]), encoding)
    vectors = hanvec.load(path, encoding=encoding)
    assert (vectors.words, vectors.matrix[:, 0].tolist()) == (words, list(range(6000)))
    write(path, end.join(["6000 40", *rows[:5900], "坏 1", *rows[5901:]]), encoding)
    line = 1 + 5901 * max(end.count("\n"), 1)
    with pytest.raises(InputError, match=f"line {line:,}: the row has 1 value"):
        hanvec.load(path, encoding=encoding)


@pytest.mark.parametrize("form", ["word2vec", "glove", "word2vec-binary"])
@pytest.mark.parametrize("skip_bad_rows", [False, True])
def test_a_file_cut_in_its_last_row_is_refused(tmp_path, form, skip_bad_rows):
    path = tmp_path / "a"
    hanvec.convert(from_rows("甲乙丙丁", np.full((4, 8), -0.123456)), path, form)
    whole = path.read_bytes()
    for size in range(whole.index("丁".encode()) + 1, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="ends inside"):
            hanvec.load(path, skip_bad_rows=skip_bad_rows)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_damage_to_a_compressed_file_is_noticed(tmp_path, suffix):
    path = tmp_path / f"a.bin.{suffix}"
    hanvec.convert(random_vectors(500, 64), path)
    whole = path.read_bytes()
    for place in [*range(20, 200, 7), *range(200, len(whole) - 99, 9973)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :])
        with pytest.raises(InputError):
            hanvec.load(path)


@pytest.mark.parametrize("end", [b"", b"\n", b"\r\n", b" \n"])
def test_the_ends_of_binary_entries_and_entries_that_have_shifted(tmp_path, end):
    vectors, path = random_vectors(6, 16), tmp_path / "a"
    entries = [b"%b %b%b" % (it.encode(), vectors[it].tobytes(), end) for it in vectors]
    path.write_bytes(whole := b"6 16\n" + b"".join(entries))
    assert hanvec.load(path).words == vectors.words
    path.write_bytes(whole.replace("词3".encode(), b"new york"))
    with pytest.raises(InputError, match="damaged near entry 5"):
        hanvec.load(path, skip_bad_rows=True)


def test_a_word_that_ends_in_a_number_is_a_guess(tmp_path):
    with pytest.warns(HanvecWarning, match="line 2: took 'iPhone 6' for a word"):
        assert read(write(tmp_path / "a", "1 2\niPhone 6 0.5 1.0\n")) == {"iPhone 6": [0.5, 1]}
    with pytest.raises(InputError, match="has 3 values, not 2"):
        hanvec.load(write(tmp_path / "a", "1 2\n猫 1 0 1\n"))
    assert list(read(write(tmp_path / "a", "new york" + " 0.5" * 8 + "\n"))) == ["new york"]


def test_a_last_line_with_no_end_is_read_with_a_warning(tmp_path):
    (tmp_path / "a").write_bytes((DATA / "vec_plain.vec").read_bytes().rstrip())
    with pytest.warns(HanvecWarning, match="no line break"):
        assert read(tmp_path / "a") == BASE


def test_a_word_cut_inside_a_character_in_a_text_file(tmp_path):
    (tmp_path / "a").write_bytes(b"1 2\n" + ("长" * 33).encode()[:98] + b" 1 2\n")
    with pytest.warns(HanvecWarning, match="half a character"):
        assert read(tmp_path / "a") == {"长" * 32: [1, 2]}


@pytest.mark.parametrize("kind", [Word2Vec, FastText, KeyedVectors])
def test_a_gensim_pickle_is_refused_with_a_line_that_converts_it(tmp_path, topical, kind):
    path = tmp_path / "it's $(a) 模型"
    options = {"bucket": 10} if kind is FastText else {}
    model = (
        topical.to_gensim()
        if kind is KeyedVectors
        else kind([topical.words], min_count=1, **options)
    )
    model.save(str(path))
    with pytest.raises(InputError, match="pickle") as refusal:
        hanvec.load(path)
    _, *arguments = shlex.split(str(refusal.value).splitlines()[-1])
    run(*arguments, command=[sys.executable])
    assert set(hanvec.load(arguments[-1]).words) == set(topical.words)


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
    for text in ["小猫 吃 鱼\n", "2024 12\n小猫 吃 鱼\n", "小猫 12\n", "小猫 3 4\n"]:
        with pytest.raises(OutputError, match="never replaced"):
            hanvec.convert(topical, write(tmp_path / "corpus.txt", text), overwrite=True)
        assert (tmp_path / "corpus.txt").read_bytes() == text.encode()


def test_a_word_with_a_space_is_not_written_as_word2vec(tmp_path):
    with pytest.raises(OutputError, match="'花 园' holds whitespace"):
        hanvec.convert(DATA / "vec_space_in_word.vec", tmp_path / "a.vec")
    assert not list(tmp_path.iterdir())
    with pytest.warns(HanvecWarning, match="left out 1 word with whitespace"):
        hanvec.convert(DATA / "vec_space_in_word.vec", tmp_path / "a.vec", skip_bad_rows=True)
    assert read(tmp_path / "a.vec") == BASE
