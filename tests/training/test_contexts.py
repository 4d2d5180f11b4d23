"""The sums of the vectors around each word."""

import numpy as np
import pytest

from hanvec.corpus import Corpus, Vocabulary
from hanvec.reporting import Reporter
from hanvec.settings import Settled
from hanvec.training.contexts import sum_contexts
from hanvec.training.driver import Driver


@pytest.mark.parametrize("window", [1, 7])
def test_sums_match_numpy_across_chunks_and_sentences(window):
    random, words = np.random.default_rng(0), list("abcdefghijkl")
    ids = random.integers(-1, len(words), 3000, np.int32)
    counts, none = np.bincount(ids[ids >= 0]), np.zeros(len(words), bool)
    corpus = Corpus(Vocabulary(words, counts, none, none), ids, [], len(ids), 1)
    vectors, sentences = random.standard_normal((len(words), 21), np.float32), (ids < 0).cumsum()
    expected, evidence = np.zeros(vectors.shape), 0 * counts
    for at in np.flatnonzero(ids >= 0):
        near = (sentences == sentences[at]) & (ids >= 0) & (ids != ids[at])
        weights = np.maximum(window + 1 - abs(np.flatnonzero(near) - at), 0)
        expected[ids[at]] += weights @ vectors[ids[near]]
        evidence[ids[at]] += weights.any()
    settings = Settled(window=window, sample=0, threads=1)
    found = sum_contexts(corpus, settings, Driver(Reporter(quiet=True)), vectors)
    assert found.evidence.tolist() == evidence.tolist()
    assert found.sums == pytest.approx(expected, abs=0.02, rel=1e-4)
