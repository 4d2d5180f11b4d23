"""Reading part of a model, skipping bad rows, and converting in bounded memory."""

import sys

import numpy as np
import pytest
from helpers import DATA, random_vectors, read, run, topical_sentences, train, write

import hanvec
from hanvec.errors import HanvecWarning, InputError, OptionError


@pytest.fixture(scope="module")
def many():
    return random_vectors(5000, 64)


@pytest.fixture(scope="module", params=["a.vec", "a.bin", "a.vec.gz", "a"])
def path(many, request, tmp_path_factory):
    path = tmp_path_factory.mktemp("many") / request.param
    hanvec.convert(many, path)
    return path


@pytest.mark.parametrize("limit", [1, 3000, 10**9])
def test_limit(many, path, limit):
    vectors = hanvec.load(path, limit=limit)
    assert vectors.words == many.words[:limit]
    assert (vectors.matrix == many.matrix[:limit]).all()


def test_a_word_list_keeps_the_order_of_the_source(many, path, tmp_path):
    expected = [(word, many[word].tolist()) for word in ("词7", "词4999")]
    assert list(read(path, words=["词4999", "词7"]).items()) == expected
    listed = write(tmp_path / "list.txt", "\ufeff词4999\r\n词7\r\n没有\r\n")
    done = run("convert", path, tmp_path / "b", "--words", listed)
    assert "lacks 1 of the listed words, such as '没有'" in done.stderr
    assert list(read(tmp_path / "b").items()) == expected
    with pytest.warns(HanvecWarning, match="词4999"):
        assert list(read(path, words=["词4999", "词7"], limit=100)) == ["词7"]
    with pytest.raises(InputError, match="none of the listed words"):
        hanvec.load(path, words=["没有"])


@pytest.mark.parametrize("name", ["nan.vec", "short_row.vec", "count_high.vec", "truncated.bin"])
def test_what_lies_past_the_limit_is_not_judged(name):
    assert list(read(DATA / f"vec_{name}", limit=1)) == ["小猫"]


@pytest.mark.parametrize("options", [{"limit": 0}, {"words": []}, {"limt": 3}, {"words": 3}])
def test_bad_options(options):
    with pytest.raises(OptionError):
        hanvec.load(DATA / "vec_plain.vec", **options)


@pytest.mark.parametrize("name", ["cwe+p", "cwe+lp"])
def test_part_of_a_model_keeps_its_characters(tmp_path, name):
    whole = train(topical_sentences(), model=name, detect_names=False)
    words = whole.words[3::4]
    hanvec.convert(whole, tmp_path / "m", words=words)
    part = hanvec.load(tmp_path / "m")
    assert (part.words, part.counts.tolist()) == (words, whole.counts[3::4].tolist())
    assert (part["货车"] == whole["货车"]).all()
    for word in words:
        assert [it.key for it in part.parts(word)] == [it.key for it in whole.parts(word)]


def test_bad_rows_are_skipped_and_counted(tmp_path):
    good = b"".join(b"w%d 1 2\n" % i for i in range(4))
    (tmp_path / "a").write_bytes(b"8 2\n" + good + b"b 1\nc nan 1\nd x 1\n\xff 1 2\n")
    with pytest.raises(InputError, match=r"line 6: .*--skip-bad-rows"):
        hanvec.load(tmp_path / "a")
    done = run("convert", tmp_path / "a", tmp_path / "b", "--skip-bad-rows")
    assert "skipped 4 bad rows, first at line 6" in done.stderr
    assert list(read(tmp_path / "b")) == ["w0", "w1", "w2", "w3"]
    rows = b"3 1\na %b\nb %b\nc %b\n" % tuple(np.float32(it).tobytes() for it in (1, np.nan, 2))
    (tmp_path / "a").write_bytes(rows)
    with pytest.warns(HanvecWarning, match="skipped 1 bad row, first at entry 2"):
        assert read(tmp_path / "a", skip_bad_rows=True) == {"a": [1], "c": [2]}


@pytest.mark.parametrize("name", ["count_high.vec", "truncated.bin", "sparse_ppmi.vec", "gbk.vec"])
def test_skipping_never_hides_a_fault_of_the_whole_file(tmp_path, name):
    with pytest.raises(InputError):
        hanvec.convert(DATA / f"vec_{name}", tmp_path / "m", skip_bad_rows=True)
    assert not list(tmp_path.iterdir())


PEAK = """
import re, sys, hanvec
hanvec.convert(*sys.argv[1:])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_conversion_never_holds_the_matrix(tmp_path):
    steps, peaks = [("a.bin", "b"), ("b", "c.vec"), ("c.vec", "d.bin")], []
    for words in (10_000, 40_000):
        folder = tmp_path / str(words)
        hanvec.convert(random_vectors(words, 1000), folder / "a.bin")
        runs = (run("-c", PEAK, folder / a, folder / b, command=[sys.executable]) for a, b in steps)
        peaks.append(np.array([int(done.stdout) / 1000 for done in runs]))
        assert (folder / "a.bin").read_bytes() == (folder / "d.bin").read_bytes()
    assert (peaks[1] - peaks[0] < 60).all(), "the matrix grew by 120 MB"
