"""Sentences and their translations: read, and split so that no sentence is on two sides."""

import re
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hanvec.errors import InputError
from hanvec.reporting import Reporter, counted
from hanvec.settings.tasks import Translating
from hanvec.tasks.reading import Data, read_table
from hanvec.tasks.splits import duplicate_key, grouped, take_groups
from hanvec.tasks.table import Field
from hanvec.text.folding import simplify
from hanvec.text.han import HAN

SOURCE_NAMES = ("source", "src", "zh", "cmn", "chinese", "中文", "汉语", "原文")
TARGET_NAMES = ("target", "tgt", "en", "eng", "english", "translation", "英文", "英语", "译文")
TEST_SHARE, MOST_TESTED = 0.1, 2000  # and half as many for validation
LONGEST_SENTENCE = 2000  # characters
_HAN = re.compile(f"[{HAN}]")


class Pair(NamedTuple):
    """A sentence or a list of words, and one translation."""

    source: str | list[str]
    target: str


class Parallel(NamedTuple):
    """Pairs, and their numbers in each part."""

    pairs: list[Pair]
    training: list[int]
    validation: list[int]
    test: list[int]

    def references(self, part: list[int]) -> dict[int, list[str]]:
        """Give each distinct source of a part, by its first pair's number, all its translations."""
        groups = grouped([duplicate_key(self.pairs[it].source) for it in part])
        return {part[it[0]]: [self.pairs[part[each]].target for each in it] for it in groups}


def read_parallel(
    data: Data,
    test: Data | None,
    options: Translating,
    random: np.random.Generator,
    reporter: Reporter,
) -> Parallel:
    """Hold out whole families of pairs: those that are linked by a sentence in either language."""
    name, pairs = _read(data, options, reporter)
    given = [] if test is None else _read(test, options, reporter)[1]
    families, size = _families(pairs + given), min(round(TEST_SHARE * len(pairs)), MOST_TESTED)
    if test is None:
        tested, rest = take_groups(families, size, random)
    else:
        held_out, tested = set(families[len(pairs) :]), list(range(len(pairs), len(families)))
        rest = [it for it in range(len(pairs)) if families[it] not in held_out]
        if shared := len(pairs) - len(rest):
            reporter.say(
                f"{name}: left out {counted(shared, 'pair')} linked to the test sentences."
            )
    parts = take_groups([families[it] for it in rest], size // 2, random)
    validation, training = ([rest[it] for it in part] for part in parts)
    if not (training and validation and tested):
        raise InputError(
            f"{name}: there are too few distinct sentences to hold some out. Give more."
        )
    sizes = map(len, (training, validation, tested))
    reporter.say(
        "There are {:,} pairs to train on, {:,} to choose by and {:,} to test.".format(*sizes)
    )
    return Parallel(pairs + given, training, validation, tested)


def _families(pairs: list[Pair]) -> list[int]:
    numbers: dict[str, int] = {}
    ends = np.array(
        [[numbers.setdefault(duplicate_key(it), len(numbers)) for it in pair] for pair in pairs]
    )
    links = coo_array((np.ones(len(pairs)), tuple(ends.T)), (len(numbers), len(numbers)))
    return list(connected_components(links, directed=False)[1][ends[:, 0]].tolist())


def _read(data: Data, options: Translating, reporter: Reporter) -> tuple[str, list[Pair]]:
    fields = (
        Field(SOURCE_NAMES, "source_field", options.source_field),
        Field(TARGET_NAMES, "target_field", options.target_field),
    )
    table = read_table(data, fields, options.encoding)
    source, target = map(table.find, fields)
    if not (source and target):
        cells = {
            key: "".join(str(row.get(key)) for _, row in table.rows[:1000]) for key in table.keys
        }
        han = {key: len(_HAN.findall(text)) for key, text in cells.items() if key != target}
        source = source or max(filter(han.get, han), key=han.__getitem__, default=None)
        # Not a column of ids: sentences have letters, and spaces or Han characters.
        others = (
            key
            for key, it in cells.items()
            if key != source and re.search(f"[^\\W\\d] |[{HAN}]", it)
        )
        only = next((key for key in cells if key != source and len(cells) == 2), None)
        target = target or next(others, only)
    if not (source and target) or source == target:
        raise table.lacks(fields[bool(source)])
    pairs: dict[tuple[str, str], Pair] = {}
    for (number, _), text, words in zip(
        table.rows, table.texts(source), table.texts(target), strict=True
    ):
        translation = " ".join(words.split() if isinstance(words, str) else words)
        if max(len("".join(text)), len(translation)) > LONGEST_SENTENCE:
            raise table.fault(
                number, f"a sentence has over {LONGEST_SENTENCE:,} characters. Split it."
            )
        if options.fold_traditional:
            text = simplify(text) if isinstance(text, str) else list(map(simplify, text))
        if all(key := (duplicate_key(text), duplicate_key(translation))):
            pairs.setdefault(key, Pair(text, translation))
    if not pairs:
        raise InputError(f"{table.name}: every pair has an empty side. Check the fields.")
    if dropped := len(table.rows) - len(pairs):
        reporter.say(f"{table.name}: left out {counted(dropped, 'empty or repeated pair')}.")
    reporter.say(f"{table.name}: translating field {source!r:.40} into {target!r:.40}.")
    return table.name, list(pairs.values())
