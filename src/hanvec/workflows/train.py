"""From text to vectors."""

from dataclasses import asdict, replace
from typing import Any

from hanvec import __version__
from hanvec.corpus import Corpus
from hanvec.corpus.build import build_corpus
from hanvec.models import model_named
from hanvec.models.selection import Selection, select_whole_words
from hanvec.models.table import build_table, compose_words
from hanvec.reporting import Reporter
from hanvec.settings import Settings, Training, Words
from hanvec.storage.strings import StringTable
from hanvec.text.sources import CorpusReader, Source
from hanvec.text.wordlists import read_rules
from hanvec.training.driver import fit
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents, Learned


def train(corpus: Source, *, quiet: bool = False, **options: Any) -> Vectors:
    """Train word vectors.

    Args:
        corpus: The path of a file or folder ("-" is standard input), several paths, or an
            iterable of strings or of token lists. It is read once.
        quiet: Write no progress or messages to standard error.
        **options: As for `hanvec train`, with underscores: `model`, `objective`, `dim`,
            `min_count` and the other fields of the classes in `hanvec.settings`.

    Raises:
        HanvecError: An option or the input is wrong, or training diverged.
    """
    training, words, reading = Settings.from_options(options)
    training = replace(training, threads=training.thread_count)
    model = model_named(training.model)
    reporter = Reporter(quiet=quiet)
    reader = CorpusReader(corpus, reading)
    rules = read_rules(words, reading)

    with build_corpus(reader, rules, words.min_count, training.thread_count, reporter) as coded:
        vocabulary = coded.vocabulary
        training = replace(training, epochs=training.epochs_for(len(coded.ids)))
        selection = select_whole_words(model, vocabulary, rules, detect_names=words.detect_names)
        table, keys = build_table(model, vocabulary.words, selection.whole)
        _report(reporter, coded, selection, len(keys))
        if rules.tokenizer.dictionary and "raw" not in coded.kinds:
            reporter.say("The user dictionary had no raw text to segment. See --input.")
        inputs, outputs, losses = fit(coded, table, training, reporter)
        history = _history(training, words, coded) | {"losses": losses}
        del coded  # unmaps the corpus before the served matrix is made

    learned = Learned(vocabulary.counts, selection.whole, StringTable.of(keys), inputs, outputs)
    contents = Contents.of(
        vocabulary.words,
        compose_words(table, inputs),
        model=training.model,
        tokenizer=rules.tokenizer,
        learned=learned,
        history=history,
    )
    return Vectors(contents)


def _history(training: Training, words: Words, corpus: Corpus) -> dict[str, Any]:
    """Say how a model was made. Models get shared, so no path is kept."""
    choice = {"min_count": words.min_count, "detect_names": words.detect_names}
    return {
        "hanvec_version": __version__,
        "training": asdict(training) | choice,
        "corpus": {
            "input": corpus.kinds,
            "tokens": corpus.tokens,
            "trained_tokens": int(corpus.vocabulary.counts.sum()),
            "sentences": corpus.sentences,
        },
    }


def _report(reporter: Reporter, corpus: Corpus, selection: Selection, units: int) -> None:
    words, share = len(corpus.vocabulary.words), corpus.vocabulary.counts.sum() / corpus.tokens
    rows = f", with {units:,} character rows" if units else ""
    reporter.say(
        f"The vocabulary has {words:,} words, which cover {share:.1%} of the tokens{rows}."
    )
    sources = {
        "listed": selection.listed,
        "by the corpus's name tags": selection.by_corpus_tags,
        "by rjieba's name tags": selection.by_segmenter,
    }
    if found := [f"{count:,} {source}" for source, count in sources.items() if count]:
        reporter.say(f"Whole words, trained without their characters: {', '.join(found)}.")
