"""sacreBLEU's corpus score, in a form that can be resampled."""

import numpy as np
from sacrebleu.metrics import BLEU

from hanvec.evaluation.bootstrap import Estimate, estimate
from hanvec.text.han import is_han


def bleu(translations: list[str], references: list[list[str]]) -> Estimate:
    """Score translations from 0 to 1, each against all its references, with case kept."""
    letters = [it for each in references for it in each[0] if it.isalpha()]
    is_chinese = 2 * sum(map(is_han, letters)) > len(letters)
    metric = BLEU(tokenize="zh" if is_chinese else "13a", effective_order=True)
    scored = map(metric.sentence_score, translations, references)
    counts = np.array([[*it.counts, *it.totals, it.sys_len, it.ref_len] for it in scored])

    def statistic(samples: np.ndarray) -> np.ndarray:
        sums = (counts[items].sum(axis=0).tolist() for items in samples)
        scores = (BLEU.compute_bleu(it[:4], it[4:8], *it[8:], smooth_method="exp") for it in sums)
        return np.array([it.score / 100 for it in scores])

    return estimate(statistic, len(translations))
