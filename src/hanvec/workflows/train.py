"""From text to vectors."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hanvec import __version__
from hanvec.corpus import Corpus
from hanvec.corpus.build import build_corpus
from hanvec.corpus.coding import CodedText
from hanvec.errors import OptionError
from hanvec.models.compatibility import check_several_processes, settle
from hanvec.models.selection import Selection, select_whole_words
from hanvec.reporting import Reporter
from hanvec.settings import (
    FILE_SUFFIXES,
    Counting,
    Drifting,
    Reading,
    Saving,
    StrPath,
    Training,
    Words,
    usable_cpus,
)
from hanvec.settings.options import sort_options
from hanvec.text.files import format_suffix
from hanvec.text.sources import CorpusReader, Source
from hanvec.text.wordlists import WordRules
from hanvec.training.driver import Driver
from hanvec.training.objectives import check_device
from hanvec.training.team import joined
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents
from hanvec.workflows.footprint import check_memory
from hanvec.workflows.identity import digest, settings_of, sources_of
from hanvec.workflows.inheriting import check_prepared, open_start, options_after, rules_after
from hanvec.workflows.output import Output, opened_output
from hanvec.workflows.prepare import open_prepared
from hanvec.workflows.recipes import recipe_for
from hanvec.workflows.recipes.continuing import Continuing
from hanvec.workflows.recipes.recipe import Recipe

_WHOLE = "Whole words, trained without their characters"
_GATED = "Names, which owe less to their characters"


def train(
    corpus: Source,
    output: StrPath | None = None,
    *,
    start_from: Vectors | StrPath | None = None,
    distributed: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Vectors:
    """Train word vectors.

    Args:
        corpus: The path of a file, a folder or a prepared corpus ("-" is standard input), several
            paths, or an iterable of strings or of token lists. It is read once.
        output: A folder for checkpoints, and then for the model. With none, nothing is saved.
        start_from: Vectors to go on from, or their folder or file: the command's `--from`.
        distributed: Share the work with the other processes that torchrun started, each of which
            makes the same call. Only the first writes to `output`.
        quiet: Write no progress or messages to standard error.
        **options: As for `hanvec train`, with underscores: `model`, `objective`, `dim`,
            `min_count`, `resume` and the other fields of the classes in `hanvec.settings`.

    Raises:
        HanvecError: An option or the input is wrong, or training diverged.
    """
    groups = Training, Words, Reading, Saving, Drifting
    sort_options(options, *groups)  # before a large model is opened
    old = None if start_from is None else open_start(start_from, quiet=quiet)
    if old:
        options = options_after(old, options)
    elif "drift" in options:
        raise OptionError("--drift says how far the vectors of --from move. Give that too.")
    given, words, reading, saving, drifting = sort_options(options, *groups)
    training = settle(given)
    if distributed:
        check_several_processes(training)
    check_device(training)
    text, rules = _open_text(corpus, old, words, options, reading)

    folder = None if output is None else Path(output)
    if folder and format_suffix(folder) in FILE_SUFFIXES and not folder.exists():
        raise OptionError(
            f"{folder}: training saves a folder. Give a name such as model, and then make the file "
            "with `hanvec convert`."
        )
    start = old.path.parent if old and old.path else None
    with joined(distributed=distributed) as team:
        reporter = Reporter(quiet=quiet or team.rank > 0)
        threads = given.threads or max(usable_cpus() // team.neighbours, 1)
        with opened_output(folder, start, saving, team, reporter) as out:
            make = partial(Continuing, old, drifting.drift) if old else recipe_for(training.model)
            recipe = make(
                replace(training, threads=threads),
                rules.tokenizer,
                reading.list_encoding or "utf-8",
                Driver(reporter, out.checkpoints, team),
            )
            return _run(recipe, text, rules, words, options, out)


def _open_text(
    corpus: Source, old: Contents | None, words: Words, given: dict[str, Any], reading: Reading
) -> tuple[CorpusReader | CodedText, WordRules]:
    earlier = {"the model of --from": old.tokenizer} if old else {}
    text: CorpusReader | CodedText
    if prepared := open_prepared(corpus):
        text, earlier[text.name] = prepared
        check_prepared(text, earlier[text.name], old, given)
    else:
        text = CorpusReader(corpus, reading)
    rules = rules_after(earlier, words, given, reading)
    if old:  # its words are kept, and have their vectors already
        known = old.words.to_list()
        rules = rules._replace(known_words=known, whole_words=rules.whole_words.difference(known))
    return text, rules


def _run(
    recipe: Recipe,
    text: CorpusReader | CodedText,
    rules: WordRules,
    words: Words,
    given: dict[str, Any],
    output: Output,
) -> Vectors:
    model, reporter = recipe.model, recipe.reporter
    words = replace(words, detect_names=words.detect_names and bool(model.names))
    sources, settings = sources_of(recipe, rules), settings_of(recipe, words)
    # What does not depend on the corpus is checked before that is read.
    output.check({it: settings[it] for it in settings if given.get(it) is not None} | sources)
    counting = Counting(threads=recipe.settings.threads, memory=recipe.settings.memory)

    def min_count(tokens: int) -> int:
        return words.min_count or model.min_count(tokens)

    with build_corpus(text, rules, min_count, counting, reporter) as coded:
        vocabulary, words = coded.vocabulary, replace(words, min_count=min_count(coded.tokens))
        selection = select_whole_words(model, vocabulary, rules, detect_names=words.detect_names)
        inputs = recipe.prepare(coded, selection)
        _report(reporter, coded, selection, inputs.units, recipe)
        if words.user_dict and "raw" not in coded.kinds:
            reporter.say("The user dictionary had no raw text to segment. See --input.")
        read = {"corpus": digest([vocabulary.words, selection.names, coded.ids])}
        if finished := output.begin(settings_of(recipe, words) | sources | read, text.name):
            return finished
        check_memory(recipe, inputs, vocabulary.counts)
        output.make_way()
        fitted = recipe.fit(coded, inputs)
        history = _history(recipe, words, coded) | {"losses": fitted.losses, "run": output.run}
        del coded  # unmaps the corpus before the served matrix is made
    vectors = Vectors(recipe.contents(vocabulary, fitted, history))
    output.finish(vectors)
    return vectors


def _history(recipe: Recipe, words: Words, corpus: Corpus) -> dict[str, Any]:
    return {
        "hanvec_version": __version__,
        "training": settings_of(recipe, words),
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
