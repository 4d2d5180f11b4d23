"""Vectors in the hands of their real consumers."""

import pickle
import sys

import numpy as np
import pytest
import spacy
import torch
from gensim.models import KeyedVectors
from helpers import DATA, TOPICS, random_vectors, run, topical_sentences, train
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import hanvec
from hanvec.errors import HanvecWarning, InputError, OptionError


def test_to_gensim(topical, tmp_path):
    keyed = topical.to_gensim()
    assert dict(keyed.most_similar("火车")) == pytest.approx(dict(topical.most_similar("火车")))
    assert keyed.get_vecattr("火车", "count") == topical.counts[topical.index("火车")]
    keyed.unit_normalize_all()
    keyed["新词"] = np.ones(16)
    assert keyed.index_to_key == [*topical.words, "新词"]
    plain = hanvec.load(DATA / "vec_plain.vec")
    plain.to_gensim().save_word2vec_format(str(tmp_path / "a.vec"))
    assert KeyedVectors.load_word2vec_format(tmp_path / "a.vec").index_to_key == plain.words


@pytest.mark.parametrize(("name", "form"), [("a.txt.gz", "word2vec"), ("a.txt", "glove")])
def test_spacy_makes_a_pipeline_of_our_file(tmp_path, name, form):
    ours = train([["小猫", "𠮷野家", "长" * 40, "1", "é"]] * 5)
    hanvec.convert(ours, tmp_path / name, form)
    arguments = "-m", "spacy", "init", "vectors", "zh", tmp_path / name, tmp_path / "nlp"
    run(*arguments, command=[sys.executable])
    vocabulary = spacy.load(tmp_path / "nlp").vocab
    assert [vocabulary[word].vector.tolist() for word in ours.words] == ours.matrix.tolist()


def test_to_torch_keeps_the_users_ids(topical):
    with pytest.warns(HanvecWarning, match="1 word, such as 'hello'"):
        layer = topical.to_torch(["火车", "货车", "hello"])
    mean = (topical["火车"] + topical["货车"]) / 2
    expected = np.array([topical["火车"], topical["货车"], mean, np.zeros(16), mean])
    assert layer.weight.detach().numpy() == pytest.approx(expected)
    assert (layer.padding_idx, layer.unknown_idx) == (3, 4)
    layer(torch.tensor([0, 3])).sum().backward()
    assert layer.weight.grad.any(dim=1).tolist() == [True, False, False, False, False]

    ids = {"火车": 2, "[PAD]": 0, "[UNK]": 1}
    layer = topical.to_torch(ids, padding="[PAD]", unknown="[UNK]", freeze=True)
    assert (layer.num_embeddings, layer.padding_idx, layer.unknown_idx) == (3, 0, 1)
    assert (layer.weight.numpy()[2] == topical["火车"]).all()
    for words in ("火车", {"火车"}, {"火车": 5}):
        with pytest.raises(OptionError):
            topical.to_torch(words)


@pytest.mark.parametrize("given", ["path", "mapped", "in memory"])
def test_the_transformer_in_a_parallel_grid_search(topical, model, given):
    source = {"path": model, "mapped": hanvec.load(model), "in memory": topical}[given]
    texts = ["，".join(words) for words in topical_sentences(60)]
    labels = list(TOPICS) * 20
    steps = [("vectors", hanvec.TextVectorizer(source)), ("classify", LogisticRegression())]
    grid = {"vectors__weighting": ["mean", "frequency"], "vectors__normalize": [False, True]}
    search = GridSearchCV(Pipeline(steps), grid, cv=2, n_jobs=2, error_score="raise")
    search.fit(np.array(texts), labels)
    assert search.cv_results_["mean_test_score"].tolist() == [1] * 4
    assert pickle.loads(pickle.dumps(search)).predict(["货车", "hello"])[0] == "vehicles"


def test_the_transformer_alone(topical):
    transformer = clone(hanvec.TextVectorizer(topical, normalize=True))
    with pytest.raises(NotFittedError):
        transformer.transform(["火车"])
    rows = transformer.fit_transform(["火车", ""])
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 0])
    assert len(transformer.get_feature_names_out()) == 16


def test_a_mapped_model_is_pickled_by_its_path(tmp_path, monkeypatch):
    original = random_vectors(1000, 100)
    original.save(tmp_path / "m")
    monkeypatch.chdir(tmp_path)
    vectors = hanvec.load("m")
    pickled = pickle.dumps(vectors)
    monkeypatch.chdir(DATA)
    assert len(pickled) < 1000
    assert (pickle.loads(pickled).matrix == original.matrix).all()
    assert len(pickle.loads(pickle.dumps(hanvec.load(tmp_path / "m", limit=5)))) == 5
    (old,) = tmp_path.glob("m/*.safetensors")
    content = old.read_bytes()
    random_vectors(1000, 100, seed=1).save(tmp_path / "m", overwrite=True)
    if not old.exists():
        assert (pickle.loads(pickle.dumps(vectors)).matrix == original.matrix).all()
        old.write_bytes(content)  # as on Windows, which keeps a mapped file
    with pytest.raises(InputError, match="moved or replaced"):
        pickle.loads(pickled)
