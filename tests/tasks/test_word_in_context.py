import csv
import json

import numpy as np
import pytest
from helpers import planted_senses, run, train, write
from networks import pretrain

import hanvec
from hanvec.errors import InputError
from hanvec.tasks.word_pairs import read_pairs


def words_of(sentences):
    return sorted({word for sentence in sentences[0] for word in sentence})


def score(data, models, **options):
    return hanvec.word_in_context(data, models, quiet=True, threads=1, **options)


@pytest.fixture(scope="module")
def sentences():
    return planted_senses()


@pytest.fixture(scope="module")
def pairs(sentences):
    planted = sentences[1][:400]
    return [
        {"sentence1": " ".join(a), "sentence2": " ".join(b), "word": "花", "label": i == j}
        for (a, i), (b, j) in zip(planted[::2], planted[1::2], strict=True)
    ]


@pytest.fixture(scope="module")
def elmo(sentences):
    return pretrain(sentences[0], "elmo", dim=64, epochs=12, lr=0.01, user_dict=words_of(sentences))


def test_context_tells_senses_apart_and_a_static_vector_cannot(sentences, pairs, elmo):
    words = words_of(sentences)
    options = {"sample": 0, "epochs": 8, "dim": 32, "detect_names": False, "user_dict": words}
    static = train(sentences[0], model="cwe", **options)
    clustered = train(sentences[0], model="cwe+l", clusters=2, **options)
    scores = score(pairs[:100], [static, clustered, elmo], test=pairs[100:])
    found = {(it.model, it.method): it for it in scores}
    is_same = np.mean([it["label"] for it in pairs[100:]])
    assert found["cwe", "word"].test in (pytest.approx(is_same), pytest.approx(1 - is_same))
    assert found["cwe", "sentence mean"].test > 0.8
    assert found["cwe+l", "word"].test > 0.7
    assert found["Elmo", "word, layer 1"].test > 0.9
    assert found["Elmo", "word, layer 1"].verdict == "better"


def test_the_test_labels_choose_nothing(pairs, elmo):
    flipped = [it | {"label": not it["label"]} for it in pairs[100:]]
    (first,), (second,) = (score(pairs[:100], elmo, test=it) for it in (pairs[100:], flipped))
    assert (first.threshold, first.method) == (second.threshold, second.method)
    assert first.test == pytest.approx(1 - second.test)
    assert score(pairs[:100], elmo, test=pairs[100:], layers=0)[0].test < 0.65


def test_mcl_wics_files_and_a_csv_give_the_same(pairs, elmo, tmp_path):
    records, gold = [], []
    for number, it in enumerate(pairs[:100]):
        record = {"id": f"dev.{number}", "lemma": "花"}
        for side in "12":
            start = (text := it[f"sentence{side}"]).index("花")
            record |= {
                f"sentence{side}": text,
                f"start{side}": str(start),
                f"end{side}": str(start + 1),
            }
        records.append(record)
        gold.insert(0, {"id": f"dev.{number}", "tag": "FT"[it["label"]]})
    data = write(tmp_path / "dev.zh-zh.data", json.dumps(records, indent=4))
    write(tmp_path / "dev.zh-zh.gold", json.dumps(gold, indent=4))
    with (tmp_path / "test.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([pairs[0], *(it.values() for it in pairs[100:])])
    elmo.save(tmp_path / "elmo")
    done = run(
        "word-in-context", data, tmp_path / "elmo", "--test", tmp_path / "test.csv", "--json"
    )
    (shown,), (expected,) = json.loads(done.stdout), score(pairs[:100], elmo, test=pairs[100:])
    assert (shown["test"], shown["validation"]) == (expected.test, expected.validation)


def test_a_cells_leading_space_counts_in_offsets(tmp_path):
    header = "sentence1,sentence2,start1,end1,start2,end2,label"
    path = write(tmp_path / "pairs.csv", f'{header}\n 小猫吃鱼,"猫,狗",2,3,0,1,T\n')
    (pair,) = read_pairs(path, "utf-8")[1]
    assert (pair.first.word, pair.second.word) == ("猫", "猫")


def test_without_a_test_file_whole_words_are_held_out(bert):
    pairs = [
        {"sentence1": f"{word}{n}", "sentence2": f"{word}好", "word": word, "label": n % 2}
        for word in "猫狗"
        for n in range(4)
    ]
    assert score(pairs, bert)[0].test in (0, 0.25, 0.5, 0.75, 1)
    with pytest.raises(InputError, match="several words"):
        score(pairs[:4], bert)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"word": "狗"}, "has '狗' 0 times"),
        ({"sentence2": "猫和猫"}, "sentence 2 has '猫' 2 times"),
        ({"label": "maybe"}, "Give T or F"),
        ({"start1": 2, "end1": 3}, "do not mark the word"),
        ({"word": "小猫", "start1": 0, "end1": 1}, "do not mark the word"),
        ({"start1": 1, "end1": 99}, "do not mark the word"),
    ],
)
def test_bad_pairs_are_explained(change, message, bert):
    pair = {"sentence1": "小猫吃鱼", "sentence2": "猫睡觉", "word": "猫", "label": "T"}
    with pytest.raises(InputError, match=f"record 1: .*{message}"):
        score([pair | change], bert)
