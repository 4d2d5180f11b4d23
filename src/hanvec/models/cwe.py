"""CWE (Chen et al. 2015): a word is half its own row and half the mean of its characters'."""

from dataclasses import replace

from hanvec.models.model import Model, Unit, shared_units
from hanvec.text.han import is_han

SINGLE, BEGIN, MIDDLE, END = POSITIONS = "sbme"


def _units(keys: list[str]) -> list[Unit]:
    return shared_units(keys, 0.5)


def position_key(character: str, position: str) -> str:
    """Name a character's row for one position."""
    return f"{character}/{position}"


def _by_position(word: str) -> list[Unit]:
    positions = SINGLE if len(word) == 1 else BEGIN + MIDDLE * (len(word) - 2) + END
    return _units(list(map(position_key, word, positions)))


def _character(key: str) -> str | None:
    return key[0] if is_han(key[0]) else None


PLAIN = Model(
    units=lambda word: _units(list(word)),
    composes=is_han,
    spelling=_character,
    names="whole",
    own_options=("composition", "pretrained_characters"),
)
BY_POSITION = replace(
    PLAIN,
    units=_by_position,
    stand_ins=lambda key: [position_key(key[0], position) for position in POSITIONS],
)
CLUSTERS = replace(
    PLAIN,
    clusters="fixed",
    objectives=("skipgram", "cbow", "mixed"),
    why_no_other="a cluster is chosen by a token's context, and counts of pairs keep none",
    own_options=(*PLAIN.own_options, "clusters"),
)
POSITION_CLUSTERS = replace(CLUSTERS, units=_by_position, stand_ins=BY_POSITION.stand_ins)
NONPARAMETRIC = replace(
    CLUSTERS, clusters="growing", own_options=(*CLUSTERS.own_options, "cluster_threshold")
)
