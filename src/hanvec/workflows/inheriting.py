"""The options that an earlier model, or a prepared corpus, has already fixed."""

import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from hanvec.corpus.coding import CodedText
from hanvec.errors import InputError, OptionError
from hanvec.models import MODELS
from hanvec.settings import Opening, Reading, StrPath, Words
from hanvec.settings.options import flag
from hanvec.text.tokenizer import Tokenizer
from hanvec.text.wordlists import WordRules, read_rules
from hanvec.vectors import Vectors
from hanvec.vectors.contents import Contents
from hanvec.workflows.load import open_source

_FOLDS = ("fold_width", "fold_case", "fold_traditional")
_OF_MODELS = {"model"} | {option for model in MODELS.values() for option in model.own_options}


def open_start(source: Vectors | StrPath, *, quiet: bool) -> Contents:
    """Open the vectors to go on from."""
    try:
        return open_source(source, Opening(), quiet=quiet)
    except InputError as error:
        if isinstance(source, Vectors) or not os.path.isfile(source):  # noqa: PTH113
            raise
        raise InputError(
            f"{error} Options for reading the file of --from belong to `hanvec convert`: make a "
            "model of it first."
        ) from error


def options_after(old: Contents, options: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse options that would make another kind of model, and return those of the training."""
    fixed = old.settings | {"model": old.model, "dim": old.matrix.shape[1]}
    for option in sorted(options.keys() & {"dim", *_OF_MODELS}):
        if options[option] not in (None, (), fixed.get(option)):
            has = f", which has {flag(option)} {fixed[option]}" if fixed.get(option) else ""
            raise OptionError(
                f"{flag(option)} cannot change the model of --from{has}. Leave the option out."
            )
    if options.get("objective") == "glove":
        raise OptionError(
            "--from goes on by predicting words, whatever made the model. Leave out --objective."
        )
    kept = {option: value for option, value in options.items() if option not in _OF_MODELS}
    return kept | {"dim": fixed["dim"], "detect_names": False}


def check_prepared(
    text: CodedText, cutting: Tokenizer, old: Contents | None, given: Mapping[str, Any]
) -> None:
    """Refuse what would have had to change the reading of a prepared corpus."""
    for option in ("user_dict", "input", "text_field", "encoding_errors"):
        if given.get(option) not in (None, (), getattr(Reading, option, None)):
            raise OptionError(
                f"{text.name} is segmented already. Give {flag(option)} to `hanvec prepare`."
            )
    lacking = set(old.tokenizer.dictionary if old else ()) - set(cutting.dictionary)
    if lacking and "raw" in text.kinds:
        raise OptionError(
            f"{text.name} was segmented without the user dictionary of --from, which has "
            f"{min(it.word for it in lacking)}. Prepare it with that --user-dict, or give the text."
        )


def rules_after(
    earlier: Mapping[str, Tokenizer], words: Words, given: Collection[str], reading: Reading
) -> WordRules:
    """Fold words as some things, each by its name, have. Their lists join the user's."""
    folds = {option: getattr(words, option) for option in _FOLDS if option in given}
    for option in _FOLDS:
        has = {name: getattr(it, option) for name, it in earlier.items()}
        spelled = [
            f"{name} has {flag(option if it else f'no_{option}')}" for name, it in has.items()
        ]
        if len(set(has.values())) > 1:
            raise OptionError(
                f"Words must fold alike, but {' and '.join(spelled)}. Prepare the corpus to match."
            )
        if any(folds.setdefault(option, it) != it for it in has.values()):
            raise OptionError(f"Folding cannot change now: {spelled[0]}. Leave the option out.")
    rules = read_rules(replace(words, **folds), reading)
    every = [*earlier.values(), rules.tokenizer]
    tokenizer = replace(
        rules.tokenizer,
        drop_punctuation=any(it.drop_punctuation for it in every),
        stop_words=frozenset().union(*(it.stop_words for it in every)),
        dictionary=tuple(dict.fromkeys(entry for it in every for entry in it.dictionary)),
    )
    return rules._replace(tokenizer=tokenizer) if earlier else rules
