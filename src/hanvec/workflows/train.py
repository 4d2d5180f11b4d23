"""From text to vectors."""

from dataclasses import replace
from typing import Any

from hanvec import __version__
from hanvec.corpus import Corpus
from hanvec.corpus.build import build_corpus
from hanvec.models import MODELS
from hanvec.models.compatibility import settle
from hanvec.models.selection import Selection, select_whole_words
from hanvec.reporting import Reporter
from hanvec.settings import Reading, Training, Words, sort_options
from hanvec.text.sources import CorpusReader, Source
from hanvec.text.wordlists import read_rules
from hanvec.training.objectives import check_device
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents, Learned
from hanvec.workflows.recipes import recipe_for
from hanvec.workflows.recipes.recipe import Recipe

_WHOLE = "Whole words, trained without their characters"
_GATED = "Names, which owe less to their characters"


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
    training = settle(training)
    check_device(training)
    model, reporter = MODELS[training.model], Reporter(quiet=quiet)
    reader = CorpusReader(corpus, reading)
    rules = read_rules(words, reading)
    words = replace(words, detect_names=words.detect_names and bool(model.names))
    encoding = reading.list_encoding or "utf-8"
    recipe = recipe_for(training.model)(training, rules.tokenizer, encoding, reporter)

    def min_count(tokens: int) -> int:
        return words.min_count or model.min_count(tokens)

    with build_corpus(reader, rules, min_count, training.thread_count, reporter) as coded:
        vocabulary, words = coded.vocabulary, replace(words, min_count=min_count(coded.tokens))
        selection = select_whole_words(model, vocabulary, rules, detect_names=words.detect_names)
        inputs = recipe.prepare(coded, selection)
        _report(reporter, coded, selection, inputs.units, recipe)
        if rules.tokenizer.dictionary and "raw" not in coded.kinds:
            reporter.say("The user dictionary had no raw text to segment. See --input.")
        fitted = recipe.fit(coded, inputs)
        history = _history(recipe.described(), words, coded) | {"losses": fitted.losses}
        del coded  # unmaps the corpus before the served matrix is made

    own_rows = fitted.inputs[: len(vocabulary.words)]
    contents = Contents.of(
        vocabulary.words,
        recipe.served(fitted),
        counts=vocabulary.counts,
        model=training.model,
        tokenizer=rules.tokenizer,
        learned=Learned(own_rows, fitted.outputs, fitted.nodes, fitted.biases),
        tables=recipe.tables,
        history=history,
    )
    return Vectors(recipe.finish(contents, fitted))


def _history(training: dict[str, Any], words: Words, corpus: Corpus) -> dict[str, Any]:
    return {
        "hanvec_version": __version__,
        "training": training | {"min_count": words.min_count, "detect_names": words.detect_names},
        "corpus": {
            "input": corpus.kinds,
            "tokens": corpus.tokens,
            "trained_tokens": int(corpus.vocabulary.counts.sum()),
            "sentences": corpus.sentences,
        },
    }


def _report(
    reporter: Reporter, corpus: Corpus, selection: Selection, units: int, recipe: Recipe
) -> None:
    words, share = len(corpus.vocabulary.words), corpus.vocabulary.counts.sum() / corpus.tokens
    rows = f", with {units:,} {recipe.unit_name} rows" if units else ""
    reporter.say(
        f"The vocabulary has {words:,} words, which cover {share:.1%} of the tokens{rows}."
    )
    names = _GATED if recipe.model.names == "gated" else _WHOLE
    sources = [
        (_WHOLE, "listed", selection.listed),
        (names, "by the corpus's name tags", selection.by_corpus_tags),
        (names, "by rjieba's name tags", selection.by_segmenter),
    ]
    for title in (_WHOLE, _GATED):
        if found := [f"{n:,} {source}" for under, source, n in sources if n and under == title]:
            reporter.say(f"{title}: {', '.join(found)}.")
