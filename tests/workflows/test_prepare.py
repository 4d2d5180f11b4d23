"""Prepared corpora, counting within a limit, and the estimate of memory."""

import re
import sys

import numpy as np
import pytest
from helpers import BASE, DATA, counts, files, run, topical_sentences, train, write

import hanvec
from hanvec.errors import InputError, OptionError, OutputError
from hanvec.workflows.prepare import open_prepared

PLAIN = DATA / "corpus_plain.txt"


def many_tokens(lines=30_000):
    """Tagged and plain text with a long tail, in which variants of a word lie far apart."""
    random = np.random.default_rng(0)
    numbers = (random.zipf(1.15, (lines, 12)) % 10**6).tolist()
    forms = ["w{}", "ｗ{}", "w{}/nr", "w{}/v"]
    return [" ".join(map(forms[4 * i // lines].format, it)) for i, it in enumerate(numbers)]


@pytest.mark.parametrize(
    "options",
    [{}, {"min_count": 6, "keep_words": ["鱼"]}, {"stop_words": ["在"]}, {"objective": "glove"}],
)
@pytest.mark.parametrize("name", ["corpus_pos.txt", "corpus_unsegmented.txt"])
def test_a_prepared_corpus_trains_as_its_text_does(tmp_path, name, options):
    hanvec.prepare(DATA / name, tmp_path / "prepared", quiet=True)
    before = files(tmp_path / "prepared")
    train(tmp_path / "prepared", output=tmp_path / "a", **options)
    train(DATA / name, output=tmp_path / "b", **options)
    assert files(tmp_path / "a") == files(tmp_path / "b")
    assert files(tmp_path / "prepared") == before


def test_the_memory_limit_changes_nothing(tmp_path):
    text, options = many_tokens(), {"model": "word", "min_count": 2, "epochs": 1}
    options |= {"stop_words": ["w2"], "keep_words": [f"w{it}" for it in range(9000)]}
    hanvec.prepare(text, tmp_path / "prepared", memory=1, quiet=True)
    assert len(open_prepared(tmp_path / "prepared")[0].edges) > 4
    train(text, output=tmp_path / "ample", **options)
    for name, corpus in (("text", text), ("folder", tmp_path / "prepared")):
        train(corpus, output=tmp_path / name, memory=1, **options)
        assert files(tmp_path / name) == files(tmp_path / "ample")
    assert counts(hanvec.load(tmp_path / "ample"))["w1"] == sum(
        len(re.findall(r"[wｗ]1\b", line)) for line in text
    )


def test_the_command_from_standard_input_and_its_cutting_is_kept(tmp_path):
    words = write(tmp_path / "words.txt", "云朵猫窝 100 n\n")
    options = [
        "-o",
        tmp_path / "语料",
        "--user-dict",
        words,
        "--fold-traditional",
        "--no-fold-width",
    ]
    run("prepare", "-", *options, stdin="云朵猫窝的價格很高。\n".encode() * 9)
    run("train", tmp_path / "语料", "-o", tmp_path / "model", "--dim", 8)
    vectors = hanvec.load(tmp_path / "model")
    assert {"云朵猫窝", "价格"} <= set(vectors.words)
    assert vectors.contents.tokenizer.words("云朵猫窝價格Ａ") == ["云朵猫窝", "价格", "Ａ"]
    refused = run("train", tmp_path / "语料", "-o", tmp_path / "m", "--fold-width", status=2)
    assert "has --no-fold-width" in refused.stderr


def test_what_a_prepared_corpus_is_not(tmp_path, model):
    hanvec.prepare(PLAIN, folder := tmp_path / "prepared", quiet=True)
    with pytest.raises(OptionError, match="segmented already"):
        train(folder, user_dict=["小猫"])
    with pytest.raises(OptionError, match="Give --input to"):
        train(folder, input="raw")
    with pytest.raises(InputError, match="with no other path"):
        train([folder, PLAIN])
    with pytest.raises(InputError, match="after --from"):
        train(model)
    with pytest.raises(InputError, match="but a prepared corpus"):
        hanvec.load(folder)
    with pytest.raises(OutputError, match="holds a prepared corpus, which stays"):
        train(folder, output=folder, overwrite=True)
    with pytest.raises(OutputError, match="holds a model, which stays"):
        hanvec.prepare(PLAIN, model, overwrite=True)
    with pytest.raises(OutputError, match="--overwrite"):
        hanvec.prepare(PLAIN, folder)
    hanvec.prepare(["甲 乙"], folder, overwrite=True, quiet=True)
    assert train(folder).words == ["甲", "乙"]


def test_a_damaged_corpus_is_refused(tmp_path):
    hanvec.prepare(PLAIN, tmp_path, quiet=True)
    (path,) = tmp_path.glob("*.safetensors")
    path.write_bytes(path.read_bytes()[:-100] + b"\x7f" * 100)
    with pytest.raises(InputError, match="damaged"):
        train(tmp_path)


def test_a_stored_corpus_still_trains():
    assert counts(train(DATA / "model_format_4/corpus")) == BASE


def test_counts_past_two_to_the_32_stay_exact(tmp_path, monkeypatch):
    hanvec.prepare(PLAIN, tmp_path, quiet=True)
    text, tokenizer = open_prepared(tmp_path)
    tokens = text.lexicon.tokens.copy()
    tokens["count"] *= 2**31 + 1
    text = text._replace(lexicon=text.lexicon._replace(tokens=tokens))
    monkeypatch.setattr("hanvec.workflows.train.open_prepared", lambda _: (text, tokenizer))
    train(tmp_path, hs=True, sample=0).save(tmp_path / "model")
    assert counts(hanvec.load(tmp_path / "model")) == {w: n * (2**31 + 1) for w, n in BASE.items()}


def test_a_run_that_cannot_fit_is_refused_with_advice_that_works(monkeypatch):
    monkeypatch.setattr("hanvec.workflows.footprint.usable_memory", lambda _: 400 * 10**6)
    text, options = many_tokens(5000), {"model": "word", "dim": 4000, "epochs": 1}
    with pytest.raises(OptionError, match=r"needs about .* there is 400 MB") as refusal:
        train(text, **options)
    min_count, dim = re.search(r"--min-count (\d+) or --dim (\d+)", str(refusal.value)).groups()
    assert train(text, **options | {"min_count": int(min_count)}).dim == 4000
    assert train(text, **options | {"dim": int(dim)}).dim == int(dim)


def test_a_vocabulary_that_cannot_fit_is_refused_while_it_is_counted(monkeypatch):
    monkeypatch.setattr("hanvec.corpus.vocabulary.usable_memory", lambda: 10**6)
    with pytest.raises(OptionError, match=r"too many for 1 MB of memory. Raise --min-count"):
        train(many_tokens(5000))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
def test_the_command_knows_the_limit_of_its_process(tmp_path):
    corpus = write(tmp_path / "text.txt", " ".join(f"w{it}" for it in range(10**6)))
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (16 * 10**9,) * 2);"
        "from hanvec.cli import main; main()"
    )
    options = ["-o", tmp_path / "m", "--min-count", 1, "--dim", 4096, "--model", "word"]
    refused = run("train", corpus, *options, command=[sys.executable, "-c", script], status=2)
    assert float(re.search(r"there is ([\d.]+) GB. Give --dim", refused.stderr)[1]) <= 16
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("form", [" ".join, list])
def test_a_token_past_the_limit_is_refused(form):
    sentences = [*topical_sentences(9), ["猫", "a" * 600_000, "狗"]]
    with pytest.raises(InputError, match="10: a token has over 524,288 characters"):
        train(list(map(form, sentences)), input="segmented")
