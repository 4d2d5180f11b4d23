"""Setting up a model of n-grams for a corpus: their lengths, and the strokes that they need."""

import math
from collections import Counter
from dataclasses import replace

from hanvec.corpus import Vocabulary
from hanvec.models import cw2vec, fasttext
from hanvec.models.model import Model, Ngrams
from hanvec.reporting import Reporter, counted
from hanvec.settings import Reading, Training
from hanvec.text.han import is_han
from hanvec.text.strokes import packaged_strokes, read_strokes, stroke_table
from hanvec.text.wordlists import list_decoding


def strokes_for(settings: Training, reading: Reading) -> str:
    """Return the packaged table, then the user's; or nothing for a model that has no strokes."""
    if settings.model != cw2vec.NAME:
        return ""
    decoding = list_decoding(reading.list_encoding or "utf-8")
    return packaged_strokes() + (
        read_strokes(settings.strokes, decoding) if settings.strokes else ""
    )


def set_up(
    model: Model, settings: Training, vocabulary: Vocabulary, strokes: str, reporter: Reporter
) -> tuple[Model, Training]:
    """Return the model with its n-grams, and the settings with their lengths."""
    if not (model.ngrams and model.with_ngrams):
        return model, settings
    shortest, longest = model.ngrams[:2]
    if strokes:
        _report_coverage(vocabulary, strokes, reporter)
    elif not _is_mostly_han(vocabulary):
        shortest, longest = fasttext.ALPHABETIC_LENGTHS
    shortest = settings.min_n or min(shortest, settings.max_n or shortest)
    longest = settings.max_n or max(longest, shortest)
    reporter.say(
        f"The n-grams have {shortest} to {longest} {'strokes' if strokes else 'characters'}."
    )
    ngrams = Ngrams(shortest, longest, 0 if strokes else settings.buckets, strokes)
    return model.with_ngrams(ngrams), replace(settings, min_n=shortest, max_n=longest)


def _is_mostly_han(vocabulary: Vocabulary) -> bool:
    han, letters = (
        vocabulary.counts[list(map(test, vocabulary.words))].sum() for test in (is_han, str.isalpha)
    )
    return bool(2 * han >= letters)


def _report_coverage(vocabulary: Vocabulary, strokes: str, reporter: Reporter) -> None:
    uses, table = Counter[str](), stroke_table(strokes)
    for word, count in zip(vocabulary.words, vocabulary.counts.tolist(), strict=True):
        for character in word if is_han(word) else "":
            uses[character] += count
    lacking = [character for character, _ in uses.most_common() if character not in table]
    share = 1 - sum(uses[character] for character in lacking) / max(uses.total(), 1)
    message = (
        f"Strokes are known for {len(uses) - len(lacking):,} of {counted(len(uses), 'character')}"
    )
    if lacking:
        share = math.floor(share * 1e5) / 1e5  # or it could show as 100%
        message += f", or {share:.3%} of their uses. Add {' '.join(lacking[:10])} with --strokes"
    reporter.say(f"{message}.")
