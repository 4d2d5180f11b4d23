import csv
import io
import json
import shutil
from collections import namedtuple

import numpy as np
import pytest
from helpers import DATA, TOPICS, run, topical_sentences, write
from networks import pretrain
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

import hanvec
from hanvec.errors import InputError, OptionError

METHODS = ["one-hot", "random", "probe", "frozen", "fine-tuned", "two-channel", "glyce"]
LABELS = list(TOPICS)
ROWS = [(" ".join(it), LABELS[n % 3]) for n, it in enumerate(topical_sentences(240, strays=1))]
TEXTS, ANSWERS = ["小猫 猎狗 花猫", "火车 轮船 卡车", "大雨 暴雪 雷雨"], LABELS


def classify(data, model, methods="one-hot", **options):
    options = {"epochs": 4, "threads": 1, "quiet": True} | options
    return hanvec.classify(data, model, methods=methods, **options)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_and_is_saved_whole(method, model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "vectors")
    result = classify(ROWS, copy, method)
    assert result.best.test > 0.95
    texts = [*TEXTS, "", "白狗 unknown", ["小猫"], "小猫 " * 3000]
    chances = result.classifier.probabilities(texts)
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-5)
    result.classifier.save(tmp_path / "saved")
    shutil.rmtree(copy, ignore_errors=True)
    opened = hanvec.load_classifier(tmp_path / "saved")
    assert opened.predict(TEXTS) == ANSWERS
    assert opened.predict([]) == []
    alone = [opened.probabilities([it])[0] for it in texts]
    np.testing.assert_allclose(alone, chances, atol=1e-5)


def test_vectors_carry_over_to_words_that_training_never_saw(topical):
    random = np.random.default_rng(0)
    train, test = (
        [
            (random.choice(words[half], 6).tolist(), label)
            for label, words in TOPICS.items()
            for _ in range(60)
        ]
        for half in (slice(3), slice(3, 6))
    )
    scores = classify(train, topical, ["frozen", "probe", "one-hot"], test=test).scores
    assert [it.method for it in scores] == ["one-hot", "probe", "frozen"]
    assert scores[0].test < 0.5
    assert all(it.test > 0.9 and it.verdict == "better" for it in scores[1:])


def test_only_tuning_learns_words_that_the_vectors_lack(topical):
    rows = [(["小猫", f"kind{n % 2}", f"w{n}"], n % 2) for n in range(400)]
    scores = classify(rows, topical, ["frozen", "fine-tuned", "two-channel"], epochs=20).scores
    assert [it.test for it in scores] == [0.5, 1, 1]


def test_only_glyce_reads_the_radical_of_a_new_character(topical):
    water, mouth = (np.array([chr(start + it) for it in range(220)]) for start in (0x6C50, 0x5480))
    rows = [([it], label) for label, each in enumerate([water, mouth]) for it in each.tolist()]
    plain, glyce = classify(rows, topical, ["fine-tuned", "glyce"], epochs=25).scores
    assert plain.test < 0.6
    assert glyce.test > 0.8


def test_signs_that_change_the_meaning_make_no_copies(topical):
    texts = ["好😀", "好😡", "+5%", "-5%", "涨1.5", "涨15", "C++", "C#"]
    result = classify(ROWS, topical, test=[(it, "animals") for it in texts])
    assert np.sum(result.best.confusion) == len(texts)


def test_encoders_are_compared_and_elmos_mix_is_learned(bert, tmp_path):
    elmo = pretrain(topical_sentences(300), "elmo")
    scores = classify(ROWS, {"b": bert, "e": elmo}, ["probe", "frozen"], layers="all").scores
    assert [(it.model, it.method) for it in scores] == [
        (m, k) for m in "be" for k in ("probe", "frozen")
    ]
    classifier = classify(ROWS, elmo, "two-channel").classifier
    assert classifier.head.words.mix.scores.std() > 0
    classifier.save(tmp_path)
    assert hanvec.load_classifier(tmp_path).predict(TEXTS) == ANSWERS


def test_scores_are_scikit_learns(topical):
    random = np.random.default_rng(1)
    test = [
        (f"{text} 小猫 大雨", str(random.choice([label, "weather"]))) for text, label in ROWS[:90]
    ]
    result = classify(ROWS, topical, "probe", test=test)
    answers, guesses = [it[1] for it in test], result.classifier.predict(it[0] for it in test)
    best = result.best
    assert best.confusion == confusion_matrix(answers, guesses).tolist()
    assert best.test == pytest.approx(np.mean(np.array(answers) == guesses))
    by_class = [(it.precision, it.recall, it.f1, it.texts) for it in best.classes]
    np.testing.assert_allclose(
        np.transpose(by_class), precision_recall_fscore_support(answers, guesses)
    )
    means = precision_recall_fscore_support(answers, guesses, average="macro")[:3]
    assert (best.precision, best.recall, best.f1) == pytest.approx(means)


def test_the_test_labels_choose_nothing(topical):
    train, test = ROWS[:180], ROWS[180:]
    wrong = [(text, LABELS[LABELS.index(label) - 1]) for text, label in test]
    first, second = (
        classify(train, topical, ["probe", "fine-tuned"], test=it) for it in (test, wrong)
    )
    assert first.best.test > 0.9 > 0.1 > second.best.test
    assert [it.validation for it in first.scores] == [it.validation for it in second.scores]
    np.testing.assert_array_equal(*(it.classifier.probabilities(TEXTS) for it in (first, second)))


def test_copies_cannot_leak_into_the_test(topical):
    random = np.random.default_rng(0)
    noise = [(f"word{n} 汉", str(random.integers(2))) for n in range(300)]
    copies = [(text.upper().replace("汉", "漢！"), label) for text, label in noise]
    result = classify(noise + copies + noise, topical)
    assert np.sum(result.best.confusion) == 60
    assert result.best.test < 0.7
    assert classify(noise, topical, test=copies[:100]).best.test < 0.7


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


FORMS = {
    "plain.csv": table([("text", "label"), *ROWS]),
    "bare.txt": table(ROWS, delimiter="\t"),
    "bare_label_first.csv": table(it[::-1] for it in ROWS),
    "excel.csv": "\ufeffReviews, 2024\n\n"
    + table([("评论", "类别"), *ROWS, ("", "")], delimiter=";"),
    "indexed.csv": table([("", "Label", "Review"), *((n, *it[::-1]) for n, it in enumerate(ROWS))]),
    "pandas.csv": table([(0, 1), *ROWS]),
    "one_name.csv": table([("cat", "review"), *(it[::-1] for it in ROWS)], quoting=csv.QUOTE_ALL),
    "words.jsonl": "\n".join(json.dumps({"id": 1, "text": t.split(), "label": c}) for t, c in ROWS),
    "array.json": json.dumps([{"text": text, "label": label} for text, label in ROWS], indent=1),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_table_gives_the_same(name, topical, tmp_path):
    result = classify(write(tmp_path / name, FORMS[name]), topical)
    expected = classify(ROWS, topical).classifier.probabilities(TEXTS)
    np.testing.assert_array_equal(result.classifier.probabilities(TEXTS), expected)


def test_a_short_test_file_takes_the_columns_of_the_data(topical, tmp_path):
    data = write(tmp_path / "bare.txt", FORMS["bare.txt"])
    assert classify(data, topical, test=write(tmp_path / "one.txt", "小猫\tanimals")).best.test == 1


def test_a_label_that_could_be_a_header_and_tables_in_memory(topical, tmp_path):
    rows = [("评论" if label == "animals" else label, text) for text, label in ROWS]
    result = classify(write(tmp_path / "bare.csv", table(rows)), topical)
    assert result.classifier.predict(TEXTS[:1]) == ["评论"]
    record = namedtuple("Record", "label text")
    assert classify([record(c, np.array(t.split())) for c, t in rows], topical).best.test > 0.9
    with pytest.raises(OptionError, match="one column"):
        result.classifier.predict({"text": TEXTS})


def test_named_fields_and_spellings_of_numbers(topical, tmp_path):
    rows = [
        ("x", text, f"{LABELS.index(c) * 5}{'.0' * (n % 2)}") for n, (text, c) in enumerate(ROWS)
    ]
    path = write(tmp_path / "a.csv", table([("text", "正文", "星"), *rows]), "gb18030")
    result = classify(path, topical, text_field="正文", label_field="星", encoding="gb18030")
    assert result.classifier.classes == ["0", "5", "10"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no records"),
        ("text,label\n猫,a\n狗,\n", "line 3: 'label' needs one value"),
        ("text,label\n猫,a\n狗,#N/A\n", "line 3: 'label' needs one value"),
        (table([*ROWS, *[(it, "Animals") for it in "猫狗鱼"]]), "differ only in case"),
        ('{"text": {"0": "猫"}, "label": {"0": 1}}', "orient"),
        ("text,label\n猫,a\n狗,鱼,b\n", "line 3: the row has 3 cells"),
        ("text,a,b\n猫,1,2\n", "--label-field; the fields are 'text', 'a', 'b'"),
        ("text,label\n猫,a\n狗,a\n", "1 distinct labels"),
        ("text,label\n猫,a\n狗,b\n", "too few texts"),
        (table([("x", "y"), *ROWS]), "line 1: only this row has the label 'y'"),
        ('{"text": "猫", "label": ["a", "b"]}', "line 1: 'label' needs one value"),
    ],
)
def test_bad_tables_are_explained(content, message, topical, tmp_path):
    with pytest.raises(InputError, match=rf"data\.csv.*{message}"):
        classify(write(tmp_path / "data.csv", content), topical)


def test_other_faults_are_found_before_training(topical, bert, model, tmp_path):
    with pytest.raises(InputError, match="'cats'"):
        classify(ROWS, topical, test=[("猫", "cats")])
    with pytest.raises(OptionError, match="--method"):
        classify(ROWS, topical, "lstm")
    with pytest.raises(OptionError, match="--layers"):
        classify(ROWS, bert, layers=9)
    with pytest.raises(InputError, match="no such file"):
        classify(ROWS, [topical, tmp_path / "missing"])
    with pytest.raises(InputError, match="no classifier"):
        hanvec.load_classifier(model)


@pytest.mark.parametrize("name", ["classifier", "classifier_linear"])
def test_stored_classifiers_keep_opening(name):
    expected = json.loads((DATA / "model_format_4/networks.json").read_bytes())
    chances = hanvec.load_classifier(DATA / "model_format_4" / name).probabilities(
        [expected["text"]]
    )
    np.testing.assert_allclose(chances, expected[name], atol=5e-3)


def test_the_commands(model, tmp_path):
    labels = dict(zip(LABELS, ["=动物", "$x^$水果", "-1"], strict=True))
    rows = [("title", "body", "label"), *(("订单", text, labels[label]) for text, label in ROWS)]
    data, saved = write(tmp_path / "data.csv", table(rows)), tmp_path / "saved"
    options = "--method", "one-hot", "probe", "--text-field", "body", "--layers", "all"
    done = run("classify", data, model, *options, "-o", saved, "--plot", tmp_path / "plot.png")
    assert all(it in done.stdout for it in ("one-hot", "probe", "Recall", "=动物"))
    assert "Warning" not in done.stderr
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert "--overwrite" in run("classify", data, model, "-o", saved, status=1).stderr

    lines = run("predict", saved, "-", "--format", "csv", stdin="\n\n".join(TEXTS).encode()).stdout
    found = [(it["line"], it["label"]) for it in csv.DictReader(lines.splitlines())]
    assert found == [("1", "'=动物"), ("3", "$x^$水果"), ("5", "-1")]
    found = json.loads(run("predict", saved, data, "--json").stdout)
    assert [it["text"] for it in found] == [text for text, _ in ROWS]
    other = write(tmp_path / "other.csv", table([("title", "内容"), ("订单", TEXTS[0])]))
    assert json.loads(run("predict", saved, other, "--json").stdout)[0]["text"] == TEXTS[0]
