import json

import numpy as np
import pytest
from helpers import DATA, planted_senses, run, topical_sentences, write
from networks import pretrain

import hanvec
from hanvec.arrays import unit_length
from hanvec.errors import InputError, OptionError
from hanvec.vectors import Vectors

QUIET = {"quiet": True, "threads": 1}


class Counting(Vectors):
    """Real vectors that count the words that they are asked to encode."""

    words_seen = 0

    def encode(self, sentences, layers=None, *, quiet=False):
        self.words_seen += sum(len(it.spans) for it in sentences)
        return super().encode(sentences, layers)


@pytest.fixture(scope="module")
def planted():
    sentences, planted = planted_senses(shares=[0.7, 0.3])
    encoder = pretrain(sentences, "elmo", dim=64, epochs=4, lr=0.01)
    return encoder, sentences, {"".join(sentence): topic for sentence, topic in planted}


def test_planted_senses_are_found(planted):
    encoder, sentences, topics = planted
    found = hanvec.senses(encoder, "花", sentences, **QUIET)
    assert [it.share for it in found] == pytest.approx([0.7, 0.3], abs=0.08)
    assert sum(len(it.examples) for it in found) == 300
    for topic, sense in enumerate(found):
        assert np.mean([topics[it.text] == topic for it in sense.examples]) > 0.9
        assert all(it.text[it.start : it.stop] == "花" for it in sense.examples)
        others = "".join(text for text, it in topics.items() if it != topic)
        assert sense.cues
        assert not any(cue in others for cue in sense.cues)
    assert len(hanvec.senses(encoder, "花", sentences, senses=4, **QUIET)) == 4


@pytest.mark.parametrize(
    "lines",
    [
        ["小猫喜欢吃苹果。", "苹果手机很好。", "我们的苹果树。", "苹果手机很好。"],
        ["小猫 喜欢 吃 苹果 。", "苹果 手机 很 好 。", "我们 的 苹果树 。"],
        ["小猫/n 喜欢/v 吃/v 苹果/n 。/w", "苹果/nz 手机/n 很/d 好/a 。/w", "苹果树/n 。/w"],
    ],
)
def test_only_whole_words_count_in_any_kind_of_text(bert, lines):
    (sense,) = hanvec.senses(bert, "苹果", lines, **QUIET)
    assert set(sense.examples) == {("小猫喜欢吃苹果。", 5, 7), ("苹果手机很好。", 0, 2)}


def test_senses_refuses_what_has_none(bert, topical):
    with pytest.raises(OptionError, match="same vector everywhere"):
        hanvec.senses(topical, "小猫", topical_sentences(5), **QUIET)
    with pytest.raises(InputError, match="'苹果' does not occur"):
        hanvec.senses(bert, "苹果", topical_sentences(5), **QUIET)


def test_a_distilled_vector_is_the_centred_mean_of_its_contexts(bert):
    words = ["小猫", "小狗", "喜欢", "吃", "鱼", "骨头"]
    sentences = np.random.default_rng(0).choice(words, (30, 5)).tolist()
    vectors = hanvec.distill(bert, sentences, layers=[1, 2], min_count=1, min_contexts=100, **QUIET)
    sums = dict.fromkeys(vectors.words, 0)
    for encoded in hanvec.load_encoder(bert).encode(sentences, [1, 2]):
        for word, row in zip(encoded.words, unit_length(encoded.vectors), strict=True):
            sums[word] += row
    means = unit_length(np.array(list(sums.values())))
    np.testing.assert_allclose(vectors.matrix, means - means.mean(axis=0), atol=1e-5)


def test_a_word_that_bert_cannot_read_is_lowered_or_left_out(bert):
    sentences = [["小猫", word] for word in ("play", "PLAY", "NBA", "小雨")]
    vectors = hanvec.distill(bert, sentences, min_count=1, **QUIET)
    assert set(vectors.words) == {"小猫", "play", "PLAY", "小雨"}
    np.testing.assert_allclose(vectors["PLAY"], vectors["play"], atol=1e-6)


def test_the_work_is_bounded_by_the_vocabulary_and_not_the_corpus(topical):
    encoder = Counting(topical.contents)
    corpus = [*topical_sentences(3000), *[["小猫", "黑狗"]] * 5, ["小猫", "白狗"]]
    vectors = hanvec.distill(encoder, corpus, min_contexts=2, **QUIET)
    assert set(vectors.words) == {*topical.words, "黑狗"}
    assert 0 < encoder.words_seen <= 2 * len(vectors) * 8
    assert hanvec.distill(encoder, corpus, limit=4, **QUIET).words == vectors.words[:4]


def test_the_commands(planted, tmp_path):
    encoder, sentences, _ = planted
    encoder.save(tmp_path / "elmo")
    corpus = write(tmp_path / "corpus.txt", "\n".join(map(" ".join, sentences)))
    done = run("senses", tmp_path / "elmo", "花", corpus, "-k", 2, "--layers", -1, "--senses", 2)
    assert [line.count("【花】") for line in done.stdout.splitlines()] == [0, 1, 1, 0, 1, 1]

    run("distill", tmp_path / "elmo", corpus, "-o", tmp_path / "model")
    word = next(it for it in sentences[0] if len(it) == 2)
    assert "composed" in run("similar", tmp_path / "model", word[::-1]).stderr
    facts = json.loads(run("info", tmp_path / "model", "--json").stdout)
    assert (facts["training"]["encoder"], facts["training"]["layers"]) == ("elmo", [0])


def test_too_little_text_is_refused(bert):
    with pytest.raises(InputError, match="lower --min-count"):
        hanvec.distill(bert, DATA / "corpus_plain.txt", min_count=100, **QUIET)
