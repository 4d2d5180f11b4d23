"""From text to vectors."""

from dataclasses import replace
from typing import Any

from hanvec import __version__
from hanvec.arrays import Counts
from hanvec.corpus import Corpus, Vocabulary
from hanvec.corpus.build import build_corpus
from hanvec.models import MODELS, cw2vec
from hanvec.models.compatibility import check_compatible, options_in_effect
from hanvec.models.model import Model
from hanvec.models.prototypes import census, rank_prototypes
from hanvec.models.selection import Selection, select_whole_words
from hanvec.models.table import RowTable, build_table, share_by_code
from hanvec.reporting import Reporter, counted
from hanvec.settings import FROM_CORPUS, Reading, Training, Words, sort_options
from hanvec.storage.strings import StringTable
from hanvec.text.han import is_han
from hanvec.text.sources import CorpusReader, Source
from hanvec.text.wordlists import read_rules
from hanvec.training.fitted import Fitted
from hanvec.training.objectives import fit
from hanvec.training.rows import Inputs
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents, Learned, UnitRows
from hanvec.workflows.ngrams import set_up, strokes_for
from hanvec.workflows.pretrain import Characters, read_characters, train_characters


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
    training, words, reading = sort_options(options, Training, Words, Reading)
    check_compatible(training)
    training = replace(training, threads=training.thread_count)
    model, reporter = MODELS[training.model], Reporter(quiet=quiet)
    reader = CorpusReader(corpus, reading)
    rules = read_rules(words, reading)
    words = replace(words, detect_names=words.detect_names and model.has_whole_names)
    strokes = strokes_for(training, reading)
    characters: Characters = {}
    if (source := training.pretrained_characters) not in (None, FROM_CORPUS):
        encoding = reading.list_encoding or "utf-8"
        characters = read_characters(str(source), training, rules.tokenizer, encoding)

    with build_corpus(reader, rules, words.min_count, training.thread_count, reporter) as coded:
        vocabulary = coded.vocabulary
        training = replace(training, epochs=training.epochs_for(len(coded.ids)))
        model, training = set_up(model, training, vocabulary, strokes, reporter)
        selection = select_whole_words(model, vocabulary, rules, detect_names=words.detect_names)
        table, keys, codes = _tabulate(model, vocabulary, selection, training)
        unit_count = len(keys if codes is None else codes)
        _report(reporter, coded, selection, unit_count, "n-gram" if model.ngrams else "character")
        if rules.tokenizer.dictionary and "raw" not in coded.kinds:
            reporter.say("The user dictionary had no raw text to segment. See --input.")
        if source == FROM_CORPUS and keys:
            characters = train_characters(coded, training, reporter)
        spellings = enumerate(map(model.spelling, keys))
        given = {unit: characters[text] for unit, text in spellings if text in characters}
        if source is not None:
            reporter.say(f"{len(given):,} of the {len(keys):,} character rows start pre-trained.")
        fitted = fit(coded, Inputs(table, unit_count, given), training, reporter)
        history = _history(training, words, coded) | {"losses": fitted.losses}
        del coded  # unmaps the corpus before the served matrix is made

    if fitted.uses is not None:
        rows = fitted.inputs[len(vocabulary.words) :]
        found = census(fitted.uses, rows, training.clusters, growing=model.clusters == "growing")
        history["clusters"] = found
        reporter.say(
            f"Of {counted(found['prototypes'], 'prototype')}, {found['dead']:,} are dead: hardly "
            "used, or all but equal to another of their character's."
        )
    serves_outputs = training.serve == "outputs"
    served = fitted.outputs if serves_outputs and fitted.outputs is not None else fitted.served()
    units, learned = _learned(fitted, selection, keys, training)
    contents = Contents.of(
        vocabulary.words,
        served,
        counts=vocabulary.counts,
        model=training.model,
        tokenizer=rules.tokenizer,
        units=None if serves_outputs else units._replace(ngrams=model.ngrams, codes=codes),
        learned=learned,
        history=history,
    )
    if serves_outputs and any(map(is_han, vocabulary.words)):  # the n-grams lie in another space
        from hanvec.workflows.fit_characters import fit_characters  # SciPy's solvers load slowly

        contents = fit_characters(contents, "The corpus")
    return Vectors(contents)


def _tabulate(
    model: Model, vocabulary: Vocabulary, selection: Selection, run: Training
) -> tuple[RowTable, list[str], Counts | None]:
    """Return the table, and either the keys of the units' rows or their codes."""
    clusters, concatenate = run.clusters if model.clusters else 1, run.composition == "concat"
    table, keys = build_table(
        model, vocabulary.words, selection.whole, clusters, concatenate=concatenate
    )
    if not model.codes:
        return table, keys, None
    table, codes = share_by_code(table, model.codes(keys), merge_private=model.merges_private)
    return table, [], codes


def _learned(
    fitted: Fitted, selection: Selection, keys: list[str], run: Training
) -> tuple[UnitRows, Learned]:
    """Gather what the model keeps. This reorders the rows of clusters in place."""
    inputs, words, choices = fitted.inputs, len(selection.whole), None
    if fitted.uses is not None:
        rows, keys, choices = rank_prototypes(fitted.table, keys, fitted.uses, run.clusters)
        inputs[words : words + len(rows)] = inputs[words + rows]
        inputs = inputs[: words + len(rows)]
    added = run.composition == "concat"
    units = UnitRows(StringTable.of(keys), inputs[words:], added, selection.whole, choices)
    return units, Learned(inputs[:words], fitted.outputs, fitted.nodes, fitted.biases)


def _history(training: Training, words: Words, corpus: Corpus) -> dict[str, Any]:
    """Say how a model was made. Models get shared, so no path is kept."""
    if training.pretrained_characters not in (None, FROM_CORPUS):
        training = replace(training, pretrained_characters="file")
    choice: dict[str, Any] = {"min_count": words.min_count, "detect_names": words.detect_names}
    if training.model == cw2vec.NAME:
        choice["strokes"] = "file" if training.strokes else "packaged"
    return {
        "hanvec_version": __version__,
        "training": options_in_effect(training) | choice,
        "corpus": {
            "input": corpus.kinds,
            "tokens": corpus.tokens,
            "trained_tokens": int(corpus.vocabulary.counts.sum()),
            "sentences": corpus.sentences,
        },
    }


def _report(
    reporter: Reporter, corpus: Corpus, selection: Selection, units: int, kind: str
) -> None:
    words, share = len(corpus.vocabulary.words), corpus.vocabulary.counts.sum() / corpus.tokens
    rows = f", with {units:,} {kind} rows" if units else ""
    reporter.say(
        f"The vocabulary has {words:,} words, which cover {share:.1%} of the tokens{rows}."
    )
    if kind == "n-gram" and not units:
        reporter.say("The model has no n-gram, so it composes no word. Check --model and --min-n.")
    sources = {
        "listed": selection.listed,
        "by the corpus's name tags": selection.by_corpus_tags,
        "by rjieba's name tags": selection.by_segmenter,
    }
    if found := [f"{count:,} {source}" for source, count in sources.items() if count]:
        reporter.say(f"Whole words, trained without their characters: {', '.join(found)}.")
