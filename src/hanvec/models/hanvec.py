"""The default model: CWE with a gate for each word, and settings that follow the corpus's size."""

from typing import Any

import numpy as np

from hanvec.arrays import Counts, Flags
from hanvec.models.cwe import BEGIN, END, position_key
from hanvec.models.model import Model, Unit, shared_units
from hanvec.models.table import OWN, RowTable
from hanvec.settings import MIN_COUNT
from hanvec.text.han import is_han

GATE = 0.25  # an own row's share of a word
# A name's gate opens with its count, but not far: taggers take many common nouns for names.
NAME_GATE, NAME_COUNT = 0.6, 20
OWN_STEP = 0.6  # at a whole step, a rare word's own row learns its few contexts by heart


def _units(word: str) -> list[Unit]:
    """List the characters, and the first and last again as affixes."""
    affixes = [position_key(word[0], BEGIN), position_key(word[-1], END)] if word else []
    return shared_units([*word, *affixes], 1.0)


def gated(table: RowTable, counts: Counts, names: Flags) -> RowTable:
    """Give each word's own row its share, the *gate*. The units divide the rest."""
    sizes, entries = np.diff(table.starts), table.entries.copy()
    gates = np.clip(names * counts / (counts + NAME_COUNT), GATE, NAME_GATE)
    rest = ((1 - gates) * (sizes > 1)).repeat(sizes)
    is_own = entries["part"] == OWN
    entries["read"] = np.where(is_own, 1 - rest, entries["read"] * rest)
    entries["step"] = np.where(is_own, np.where(rest, OWN_STEP, 1), rest)
    return RowTable(table.starts, entries)


def _defaults(tokens: int) -> dict[str, Any]:
    passes = min(max(50e6 / tokens, 10), 300e6 / tokens)
    return {
        "window": 7,
        "negative": 11,
        "lr": round(min(max(0.03 * (tokens / 30e6) ** -0.25, 0.03), 0.05), 3),
        "sample": min(max(900 / tokens, 1e-5), 1e-3),
        "epochs": min(max(round(passes), 5), 20),
    }


MODEL = Model(
    units=_units,
    composes=is_han,
    spelling=lambda key: key if is_han(key) else None,
    names="gated",
    noise_exponent=0.5,
    objectives=("mixed", "skipgram", "cbow"),
    why_no_other="its vectors blend the rows that predicting words leaves",
    defaults=_defaults,
    min_count=lambda tokens: 2 if tokens < 10_000_000 else MIN_COUNT,
)
