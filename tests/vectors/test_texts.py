import numpy as np
import pytest
from helpers import from_rows, run, train, write

from hanvec.errors import OptionError


def test_the_mean_of_the_known_and_composed_words(topical):
    rows = topical.embed(["火车和轮船。", "货车", ["火车", "hello", "轮船"]])
    both = (topical["火车"] + topical["轮船"]) / 2
    assert rows == pytest.approx(np.array([both, topical["货车"], both]))
    assert topical.embed([]).shape == (0, 16)
    assert (topical.embed(iter(["火车", "货车"] * 3000))[-1] == rows[1]).all()


def test_text_is_cut_into_the_words_of_another_programs_vocabulary():
    vectors = from_rows(["云朵猫窝", "云朵", "a", "b", "ab"], np.eye(5))
    rows = vectors.embed(["买云朵猫窝", "云朵，猫窝", "云朵 猫窝", "a b"])
    assert rows.tolist() == [[1, 0, 0, 0, 0], *[[0, 1, 0, 0, 0]] * 2, [0, 0, 0.5, 0.5, 0]]


def test_a_text_with_no_known_word(topical):
    with pytest.raises(KeyError, match="text 2"):
        topical.embed(["火车", "hello"])
    assert topical.embed(["", "火车"], strict=False).any(axis=1).tolist() == [False, True]


@pytest.mark.parametrize(
    "arguments", [["火车"], [[None]], [[np.nan]], [[["\ud83d"]]], [["火车"], "idf"]]
)
def test_bad_arguments(topical, arguments):
    with pytest.raises(OptionError):
        topical.embed(*arguments)


def test_common_words_weigh_less():
    vectors = train([["火车"] * 9 + ["轮船"]] * 10, detect_names=False)
    words = ["火车", "轮船", "火船"]
    weights = [1e-3 / (1e-3 + share) for share in (0.9, 0.1, 0)]
    expected = np.average([vectors[word] for word in words], axis=0, weights=weights)
    assert vectors.embed([words], "frequency")[0] == pytest.approx(expected, abs=1e-6)
    # With no counts, the second word is taken to be half as common as the first.
    first, second = from_rows("ab", np.eye(2)).embed([["a", "b"]], "frequency")[0]
    assert second / first == pytest.approx(2, rel=0.01)


def test_the_command_keeps_a_row_for_each_line(topical, model, tmp_path):
    texts, rows = write(tmp_path / "a.txt", "火车和轮船\r\n\r\n货车\r\n"), tmp_path / "a.npy"
    assert (
        "a.txt, line 2: the text is empty"
        in run("embed", model, texts, "-o", rows, status=1).stderr
    )
    run("embed", model, texts, "-o", rows, "--no-strict", "--weighting", "frequency")
    expected = topical.embed(["火车和轮船", "", "货车"], "frequency", strict=False)
    assert (np.load(rows) == expected).all()
    assert "--overwrite" in run("embed", model, texts, "-o", rows, status=1).stderr
    run("embed", model, "-", "-o", rows, "--overwrite", stdin="火车\n \n".encode())
    assert (np.load(rows) == [topical["火车"]]).all()
    assert "no text" in run("embed", model, "-", "-o", rows, "--overwrite", status=1).stderr
    assert ".npy" in run("embed", model, texts, "-o", texts, "--overwrite", status=1).stderr
    unknown = run("embed", model, "-", "-o", rows, "--overwrite", stdin=b"hello", status=1)
    assert "No word of text 1" in unknown.stderr


@pytest.mark.parametrize("option", ["--encoding", "--list-encoding"])
def test_a_wrong_encoding_names_the_option_that_gave_it(model, tmp_path, option):
    (texts := tmp_path / "a.txt").write_bytes("火车".encode("gb18030"))
    done = run("embed", model, texts, "-o", tmp_path / "a.npy", option, "ascii", status=1)
    assert f"give {option} gb18030" in done.stderr
