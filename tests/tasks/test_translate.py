import json
from itertools import product, zip_longest

import numpy as np
import pytest
import sacrebleu
from helpers import TOPICS, run, write
from hypothesis import given
from hypothesis import strategies as st

import hanvec
from hanvec.errors import InputError
from hanvec.reporting import Reporter
from hanvec.settings.tasks import Translating
from hanvec.tasks.bleu import bleu
from hanvec.tasks.parallel import read_parallel
from hanvec.tasks.seq2seq import TargetTokens

GLOSSES = {words[0]: topic for topic, words in TOPICS.items()} | {"轮船": "ships", "野猫": "cats"}
PAIRS = [
    (" ".join(words), " ".join(GLOSSES[it] for it in reversed(words)) + ".")
    for words in product(GLOSSES, repeat=4)
]


def read(pairs, test=None, **options):
    random = np.random.default_rng(0)
    return read_parallel(pairs, test, Translating(**options), random, Reporter(quiet=True))


def test_it_beats_copying_and_scores_as_sacrebleu_does(topical):
    scores = hanvec.translate(PAIRS, topical, epochs=8, quiet=True, threads=1)
    assert [it.method for it in scores] == ["random", "fine-tuned", "nearest sentence"]
    assert min(it.test for it in scores[:2]) > scores[2].test + 0.2
    for score in scores:
        outputs = [it.output for it in score.translations]
        references = [[it.references[0] for it in score.translations]]
        assert 100 * score.test == pytest.approx(sacrebleu.corpus_bleu(outputs, references).score)


def test_bleu_takes_several_references_and_chinese():
    outputs = ["我喜欢吃红苹果。", "他在院子里睡觉"]
    references = [["我爱吃红苹果。", "我喜欢吃苹果"], ["他正在院子里面睡觉。"]]
    streams = list(zip_longest(*references))
    expected = sacrebleu.corpus_bleu(outputs, streams, tokenize="zh").score
    assert 100 * bleu(outputs, references).score == pytest.approx(expected)


def test_no_sentence_of_either_language_is_in_two_parts():
    pairs = [(f"猫{n // 2}", f"Cat {(n + 1) // 2 + n // 6 * 1000}.") for n in range(600)]
    pairs += [
        (source.replace("猫", "貓") + "。", target.upper()[:-1] + " too")
        for source, target in pairs
    ]
    data = read(pairs)
    for side in (lambda it: it.source.replace("貓", "猫").strip("。"), lambda it: it.target):
        parts = [{side(data.pairs[it]) for it in part} for part in data[1:]]
        assert all(parts)
        assert sum(map(len, parts)) == len(set().union(*parts))
    assert {len(it) for it in data.references(data.test).values()} == {4}


def test_a_test_files_sentences_leave_the_training_data():
    data = read(PAIRS, test=[(PAIRS[0][0], "Something else."), ("别的", PAIRS[1][1])])
    assert {data.pairs[it] for it in data.training + data.validation} == set(PAIRS[2:])


def test_columns_are_found_by_their_script(tmp_path):
    lines = (f"{n}\t{english}\t{chinese}\tCC-BY 2.0" for n, (chinese, english) in enumerate(PAIRS))
    path = write(tmp_path / "pairs.tsv", "\n".join(lines))
    assert read(path).pairs == PAIRS
    assert read(path, source_field="2").pairs == [it[::-1] for it in PAIRS]


@given(st.text("ab É,.'’1猫。-", max_size=20))
def test_target_tokens_restore_their_text(text):
    text = " ".join(text.split())
    tokens = TargetTokens([text, text])
    assert tokens.text(tokens.ids(text)[1:].tolist()) == text


def test_bad_pairs_are_explained():
    with pytest.raises(InputError, match="too few distinct sentences"):
        read(PAIRS[:3])
    with pytest.raises(InputError, match="record 2: a sentence has over 2,000"):
        read([PAIRS[0], ("猫" * 3000, "cats")])


def test_the_command_takes_an_encoder(bert, tmp_path):
    lines = (json.dumps({"zh": chinese, "en": english}) for chinese, english in PAIRS[:100])
    path = write(tmp_path / "pairs.jsonl", "\n".join(lines))
    done = run("translate", path, bert, "--epochs", 1, "--freeze", "--format", "markdown")
    rows = [line.split(" | ") for line in done.stdout.splitlines()]
    assert [it[1] for it in rows[2:]] == ["random", "frozen", "nearest sentence"]
    assert rows[0][3] == "BLEU"
