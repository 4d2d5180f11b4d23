"""From text to vectors."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from hanvec import __version__
from hanvec.arrays import in_blocks
from hanvec.corpus import Corpus
from hanvec.corpus.build import build_corpus
from hanvec.corpus.coding import CodedText
from hanvec.errors import OptionError
from hanvec.models.compatibility import check_several_processes, settle
from hanvec.models.selection import Selection, select_whole_words
from hanvec.reporting import Reporter
from hanvec.settings import (
    Counting,
    Drifting,
    Reading,
    Saving,
    StrPath,
    Training,
    Words,
    sort_options,
    usable_cpus,
)
from hanvec.text.sources import CorpusReader, Source
from hanvec.text.wordlists import WordRules
from hanvec.training.driver import Driver
from hanvec.training.objectives import check_device
from hanvec.training.team import joined
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents
from hanvec.workflows.footprint import check_memory
from hanvec.workflows.inheriting import open_start, options_after, rules_after
from hanvec.workflows.load import load
from hanvec.workflows.output import Identity, Output, digest, opened_output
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
    with joined(distributed=distributed) as team:
        threads = given.threads or max(usable_cpus() // team.neighbours, 1)
        training, reporter = (
            replace(training, threads=threads),
            Reporter(quiet=quiet or team.rank > 0),
        )
        with opened_output(folder, saving, team, reporter) as out:
            driver = Driver(reporter, out.checkpoints, team)
            start = training, rules.tokenizer, reading.list_encoding or "utf-8", driver
            recipe = (
                Continuing(*start, old, drifting.drift)
                if old
                else recipe_for(training.model)(*start)
            )
            words = replace(words, detect_names=words.detect_names and bool(recipe.model.names))
            files, settings = _files(recipe, rules), _settings(recipe, words)
            out.check({it: settings[it] for it in settings if options.get(it) is not None} | files)
            if contents := _make(recipe, text, rules, words, files, out):
                out.finish(vectors := Vectors(contents))
                return vectors
    return load(str(output))


def _open_text(
    corpus: Source, old: Contents | None, words: Words, given: dict[str, Any], reading: Reading
) -> tuple[CorpusReader | CodedText, WordRules]:
    earlier = {"The model of --from": old.tokenizer} if old else {}
    text: CorpusReader | CodedText
    if prepared := open_prepared(corpus):
        text, earlier[text.name] = prepared
        if words.user_dict:
            raise OptionError(
                f"{text.name} is segmented already. Give --user-dict to `hanvec prepare` instead."
            )
    else:
        text = CorpusReader(corpus, reading)
    rules = rules_after(earlier, words, given, reading)
    return text, rules._replace(known_words=old.words.to_list() if old else ())


def _make(
    recipe: Recipe,
    text: CorpusReader | CodedText,
    rules: WordRules,
    words: Words,
    files: Identity,
    output: Output,
) -> Contents | None:
    """Return the model, or None if it is in the output already."""
    model, reporter = recipe.model, recipe.reporter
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
        check_memory(recipe, inputs, vocabulary.counts)
        read = [vocabulary.words, selection.names, *(digest(it) for _, it in in_blocks(coded.ids))]
        if not output.begin(_settings(recipe, words) | files | {"corpus": digest(read)}, text.name):
            return None
        fitted = recipe.fit(coded, inputs)
        history = _history(recipe, words, coded) | {"losses": fitted.losses, "run": output.run}
        del coded  # unmaps the corpus before the served matrix is made
    return recipe.contents(vocabulary, fitted, history)


def _settings(recipe: Recipe, words: Words) -> dict[str, Any]:
    return recipe.described() | {"min_count": words.min_count, "detect_names": words.detect_names}


def _files(recipe: Recipe, rules: WordRules) -> Identity:
    """Return the rules for text, and a digest of each file's content under its option's name."""
    cutting = rules.tokenizer.to_json()
    files = {"user_dict": cutting.pop("dictionary"), "stop_words": cutting.pop("stop_words")}
    files |= {"keep_words": sorted(rules.keep_words), "whole_words": sorted(rules.whole_words)}
    files |= {"from": None} | recipe.sources()
    return cutting | {name: digest(it) for name, it in files.items()}


def _history(recipe: Recipe, words: Words, corpus: Corpus) -> dict[str, Any]:
    return {
        "hanvec_version": __version__,
        "training": _settings(recipe, words),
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
