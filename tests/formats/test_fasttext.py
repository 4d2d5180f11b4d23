"""Models that the fasttext package trained, against that package's own vectors."""

import gzip
import struct
import sys

import numpy as np
import pytest
from helpers import run, topical_sentences, train, write

import hanvec
from hanvec.errors import HanvecWarning, InputError

fasttext = pytest.importorskip("fasttext")

UNSEEN = ["货车", "𠮷野家", "哈哈哈哈", "T恤", "where", "猫", "a b"]
# Each in its own process: the package starts part of its rows from whatever memory held.
TRAIN = """
import ast, sys, fasttext
corpus, path, options = sys.argv[1], sys.argv[2], ast.literal_eval(sys.argv[3])
quantise, supervised = options.pop("quantise", False), options.pop("supervised", False)
train = fasttext.train_supervised if supervised else fasttext.train_unsupervised
small = dict(dim=8, minCount=1, bucket=997, epoch=1, thread=12, verbose=0)
model = train(corpus, **small | options)
if quantise:
    model.quantize()
model.save_model(path)
"""


def trained(folder, extra=b"", **options):
    sentences = enumerate(topical_sentences(300))
    text = "".join(f"__label__{i % 3} {' '.join(words)} 猫 the 词{i}\n" for i, words in sentences)
    corpus = write(folder / "corpus.txt", text)
    corpus.write_bytes(corpus.read_bytes() + extra)
    run("-c", TRAIN, corpus, folder / "model.bin", options, command=[sys.executable])
    return folder / "model.bin"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("fasttext"), minn=1, maxn=3)


def assert_same(ours, path, unseen=UNSEEN):
    theirs = fasttext.load_model(str(path))
    for word in [*ours.words, *unseen]:
        assert ours[word] == pytest.approx(theirs.get_word_vector(word), rel=1e-4, abs=1e-7)
        assert ours[word].any()
    return theirs


@pytest.mark.parametrize(
    ("options", "unseen"),
    [
        ({"minn": 1, "maxn": 3}, UNSEEN),
        ({"model": "cbow", "loss": "hs"}, UNSEEN),
        ({"minn": 5, "maxn": 5}, ["哈哈哈哈"]),
        ({"maxn": 0}, []),
        ({"supervised": True, "minn": 2, "maxn": 2}, UNSEEN),
        ({"supervised": True, "wordNgrams": 2}, []),
    ],
    ids=str,
)
def test_the_vectors_are_the_packages(tmp_path, options, unseen):
    path = trained(tmp_path, **options)
    ours = hanvec.load(path)
    words, counts = assert_same(ours, path, unseen).get_words(include_freq=True)
    assert (ours.words, ours.counts.tolist()) == (words, counts.tolist())
    if "货车" not in unseen:
        with pytest.raises(KeyError):  # where the package gives zeros
            ours["货车"]


def test_the_ngrams_survive_compression_a_limit_and_conversion(path, tmp_path):
    (tmp_path / "a").write_bytes(gzip.compress(path.read_bytes()))
    run("convert", tmp_path / "a", tmp_path / "m", "--limit", "10")
    ours = hanvec.load(tmp_path / "m")
    assert (len(ours), ours.info()["model"], ours.info()["ngrams"]) == (10, "fasttext", [1, 3])
    theirs = assert_same(ours, path)
    assert ours.composed_from("货车") == theirs.get_subwords("货车")[0]
    own = ours.parts(ours.words[3])[0]
    assert own.vector == pytest.approx(theirs.get_input_vector(3), abs=1e-6)


def test_a_word_that_is_not_utf8(tmp_path):
    path = trained(tmp_path, extra=b"\xe7\x8cx\n")
    with pytest.warns(HanvecWarning, match="escaped"):
        ours = hanvec.load(path)
    theirs = fasttext.load_model(str(path))
    assert ours[r"\xe7\x8cx"] == pytest.approx(theirs.get_word_vector(b"\xe7\x8cx"), abs=1e-6)


def test_a_quantised_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="quantised"):
        hanvec.load(trained(tmp_path, supervised=True, quantise=True))


def test_a_file_cut_anywhere_is_refused(path, tmp_path):
    whole = path.read_bytes()
    for size in [4, 50, *range(100, len(whole), 499), len(whole) - 1]:
        (tmp_path / "a").write_bytes(whole[:size])
        with pytest.raises(InputError, match="download it again"):
            hanvec.load(tmp_path / "a")


@pytest.mark.parametrize("value", [-1, 2**31 - 1])
@pytest.mark.parametrize("offset", [4, 8, 40, 64, 68])  # version, dim, buckets, entries, words
def test_damaged_settings_are_refused(path, tmp_path, offset, value):
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, offset, value)
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError):
        hanvec.load(tmp_path / "a")


def test_an_ngram_that_is_not_finite_is_refused(path, tmp_path):
    row = fasttext.load_model(str(path)).get_input_matrix()[-1].tobytes()
    (tmp_path / "a").write_bytes(path.read_bytes().replace(row, np.full(8, np.nan, "f4").tobytes()))
    with pytest.raises(InputError, match="not a finite number"):
        hanvec.load(tmp_path / "a")


@pytest.mark.parametrize(
    "options",
    [
        {"model": "fasttext", "buckets": 5000},
        {"model": "fasttext", "buckets": 7, "whole_words": ["火车"], "objective": "glove"},
        {"model": "cwe+p", "hs": True, "negative": 0},
    ],
    ids=str,
)
def test_the_package_loads_what_we_write(tmp_path, options):
    ours, path = train(topical_sentences(300, strays=1), **options), tmp_path / "a.bin"
    hanvec.convert(ours, path, "fasttext")
    theirs, back = fasttext.load_model(str(path)), hanvec.load(path)
    assert theirs.words == back.words == ours.words
    for word in ours.words + ["货车", "𠮷野猫"] * (options["model"] == "fasttext"):
        assert theirs.get_word_vector(word) == pytest.approx(ours[word], abs=1e-5)
        assert back[word] == pytest.approx(ours[word], abs=1e-5)
    assert theirs.get_nearest_neighbors("火车")[0][1] == ours.most_similar("火车")[0][0]


def test_part_of_the_packages_model_goes_back_to_it(path, tmp_path):
    for _ in range(2):
        run("convert", path, tmp_path / "a.bin", "--to", "fasttext", "--limit", "9", "--overwrite")
    before, after = (fasttext.load_model(str(it)) for it in (path, tmp_path / "a.bin"))
    assert after.words == before.words[:9]
    for word in after.words + UNSEEN[:2]:
        assert after.get_word_vector(word) == pytest.approx(before.get_word_vector(word), abs=1e-6)
