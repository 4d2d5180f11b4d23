from itertools import product

import numpy as np
import pytest
from helpers import DATA, from_rows, run, topical_sentences, train

import hanvec
from hanvec.arrays import unit_length
from hanvec.errors import InputError, OptionError


def test_hidden_words_are_recovered_better_than_by_their_one_character_words(tmp_path):
    """Here a character means something in a word, a little more by its place, and less alone."""
    random, characters = np.random.default_rng(0), [chr(0x4E00 + i) for i in range(30)]
    meaning, first, last, alone = random.standard_normal((4, 30, 32))
    truth = {
        characters[a] + characters[b]: meaning[a] + meaning[b] + (first[a] + last[b]) / 2 + 0.5
        for a, b in product(range(30), repeat=2)
    }
    hidden = {word: truth.pop(word) for word in list(truth)[::7]}
    known = truth | dict(zip(characters, meaning + alone, strict=True)) | {"零零": np.zeros(32)}
    hanvec.convert(from_rows(known, list(known.values())), tmp_path / "a.bin")
    run("convert", tmp_path / "a.bin", tmp_path / "m", "--fit-characters")
    vectors = hanvec.load(tmp_path / "m")
    assert (vectors.matrix == hanvec.load(tmp_path / "a.bin").matrix).all()

    def cosine(guess):
        guesses, answers = np.array(list(map(guess, hidden))), np.array(list(hidden.values()))
        return np.vecdot(unit_length(guesses), unit_length(answers)).mean()

    assert cosine(lambda word: vectors[word[0]] + vectors[word[1]]) < 0.7
    assert cosine(vectors.__getitem__) > 0.98
    lengths = np.linalg.norm([vectors[word] for word in hidden], axis=1)
    assert 0.5 < lengths.mean() / np.linalg.norm(vectors.matrix, axis=1).mean() < 2
    assert [part.kind for part in vectors.parts(next(iter(truth)))] == ["word", "unit", "unit"]


def test_our_own_plain_words_keep_their_counts_and_folding(tmp_path):
    plain = train(topical_sentences(), model="word", fold_traditional=True, sample=0, epochs=5)
    hanvec.convert(plain, tmp_path / "m", fit_characters=True)
    vectors = hanvec.load(tmp_path / "m")
    assert (vectors.counts == plain.counts).all()
    assert vectors.most_similar("貨車", topn=1)[0][0][-1] in "车船"
    assert vectors.prototypes("车")[0].key == "车/s"


def test_an_unknown_word_points_to_the_option():
    assert "--fit-characters" in run("similar", DATA / "vec_plain.vec", "猫", status=1).stderr
    done = run("similar", DATA / "vec_plain.vec", "猫", "--fit-characters")
    assert done.stdout.split()[1] == "小猫"


def test_what_cannot_be_fitted(topical, tmp_path):
    with pytest.raises(InputError, match="none of its words is written in Han"):
        hanvec.convert(from_rows("ab", np.eye(2)), tmp_path / "m", fit_characters=True)
    with pytest.raises(OptionError, match="already composes"):
        hanvec.convert(topical, tmp_path / "m", fit_characters=True)
    with pytest.raises(OptionError, match="native folder"):
        hanvec.convert(DATA / "vec_plain.vec", tmp_path / "a.vec", fit_characters=True)
