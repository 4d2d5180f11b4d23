"""Labelled texts: read, freed of duplicates, and split three ways."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hanvec.errors import InputError
from hanvec.reporting import Reporter, counted
from hanvec.settings.tasks import Classifying
from hanvec.tasks.reading import Data, read_table
from hanvec.tasks.splits import duplicate_key, grouped, take_from_each
from hanvec.tasks.table import Field, Table
from hanvec.tasks.texts import TEXT_NAMES
from hanvec.text.folding import narrow

LABEL_NAMES = ("label", "class", "category", "sentiment", "tag", "标签", "类别", "分类", "情感")
TEST_SHARE, VALIDATION_SHARE = 0.2, 0.1
MOST_CLASSES, FEW_RARE_CLASSES = 1000, 3


class Example(NamedTuple):
    """A text or a list of words, and its class."""

    text: str | list[str]
    label: str


class Labelled(NamedTuple):
    """Texts, their classes' numbers, and the texts' numbers in each part."""

    texts: list[str | list[str]]
    classes: list[str]
    labels: np.ndarray
    training: list[int]
    validation: list[int]
    test: list[int]
    text_field: str


def read_labelled(
    data: Data,
    validation: Data | None,
    test: Data | None,
    options: Classifying,
    random: np.random.Generator,
    reporter: Reporter,
) -> Labelled:
    """Cut from `data` the parts that are not given. A text is kept in the last part that has it."""
    name, examples, columns = _read(data, options, None)
    reporter.say(f"{name}: learning field {columns[1]!r:.40} from {columns[0]!r:.40}.")
    seen, parts = set[str](), {}
    for part, given in (("test", test), ("validation", validation)):
        if given is not None:
            source, held_out, _ = _read(given, options, columns)
            _check_labels(source, held_out, {it.label for it in examples})
            parts[part] = _distinct(source, held_out, seen, reporter)
    parts["training"] = _distinct(name, examples, seen, reporter)
    for part, share in (("test", TEST_SHARE), ("validation", VALIDATION_SHARE)):
        if part not in parts:
            pool = parts["training"]
            taken, rest = take_from_each([it.label for it in pool], share, random)
            parts[part], parts["training"] = [pool[i] for i in taken], [pool[i] for i in rest]
    ordered = [parts[it] for it in ("training", "validation", "test")]
    classes = _classes(name, ordered)
    examples = [it for part in ordered for it in part]
    numbers = {label: number for number, label in enumerate(classes)}
    labels = np.array([numbers[it.label] for it in examples])
    edges = np.cumsum([len(part) for part in ordered])[:-1]
    first, second, third = (it.tolist() for it in np.split(np.arange(len(examples)), edges))
    sizes = "{:,} texts to train on, {:,} to choose by and {:,} to test".format(*map(len, ordered))
    reporter.say(f"There are {len(classes):,} classes, with {sizes}.")
    return Labelled([it.text for it in examples], classes, labels, first, second, third, columns[0])


def _classes(name: str, parts: list[list[Example]]) -> list[str]:
    classes = {it.label for it in parts[0]}
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(
            f"{name}: {len(classes):,} distinct labels are left to train on, where 2 to "
            f"{MOST_CLASSES:,} are needed. Check --label-field, and that the files' texts differ."
        )
    if not all(parts):
        raise InputError(
            f"{name}: there are too few texts to hold some out. "
            "Check the fields, or give more of each class."
        )
    _check_labels(name, parts[1] + parts[2], classes)
    spellings = grouped([narrow(it).casefold() for it in sorted(classes)])
    if alike := next((it for it in spellings if it[1:]), None):
        shown = " and ".join(repr(sorted(classes)[it]) for it in alike)
        raise InputError(
            f"{name}: the labels {shown:.100} differ only in case or width. Rename one."
        )
    return sorted(classes, key=lambda label: (len(label) * label.isdecimal(), label))


def _check_labels(name: str, held_out: list[Example], classes: set[str]) -> None:
    if new := next((it.label for it in held_out if it.label not in classes), None):
        raise InputError(
            f"{name}: no text to train on has the label {new!r:.60}. Give all the files the same "
            "header and columns, and spell their labels alike."
        )


def _read(
    data: Data, options: Classifying, known: list[str] | None
) -> tuple[str, list[Example], list[str]]:
    """Return a name, the examples and their two columns. A short file takes the `known` ones."""
    fields = (
        Field(TEXT_NAMES, "text_field", options.text_field),
        Field(LABEL_NAMES, "label_field", options.label_field),
    )
    table = read_table(data, fields, options.encoding)
    text, label = map(table.find, fields)
    if known and set(known) <= set(table.keys):
        text, label = known
    others = [key for key in table.keys if key not in (text, label)]
    if len(others) == [text, label].count(None):
        # Of two unnamed columns, the labels are the shorter.
        others.sort(key=table.variety)
        label, text = label or others[0], text or others[-1]
    if not (text and label):
        raise table.lacks(fields[bool(text)])
    labels = table.values(label)
    if not known:
        _refuse_unknown_header(table, label, labels)
    return table.name, list(map(Example, table.texts(text), labels)), [text, label]


def _refuse_unknown_header(table: Table, key: str, labels: list[str]) -> None:
    counts = Counter(labels)
    is_alone = counts[labels[0]] == 1 and list(counts.values()).count(1) <= FEW_RARE_CLASSES
    if key.isdecimal() and table.unit == "line" and is_alone and len(counts) > 2:
        raise table.fault(
            table.rows[0][0],
            f"only this row has the label {labels[0]!r:.60}. If it is a header, give its names as "
            "--text-field and --label-field. If not, move it down.",
        )


def _distinct(
    name: str, examples: Iterable[Example], seen: set[str], reporter: Reporter
) -> list[Example]:
    """Keep one copy of each text that is not `seen`, with its commonest label."""
    listed = list(examples)
    keys, kept, disputed = [duplicate_key(it.text) for it in listed], [], 0
    for group in grouped(keys):
        if (key := keys[group[0]]) and key not in seen:
            seen.add(key)
            labels = Counter(listed[it].label for it in group)
            disputed += len(labels) > 1
            kept.append(Example(listed[group[0]].text, labels.most_common(1)[0][0]))
    if dropped := len(listed) - len(kept):
        note = f" Copies of {counted(disputed, 'text')} disagree on the label." * bool(disputed)
        reporter.say(f"{name}: left out {counted(dropped, 'empty or repeated text')}.{note}")
    return kept
