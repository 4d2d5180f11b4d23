"""Keeping what is tested apart from what is trained on."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from hanvec.text.folding import narrow, simplify
from hanvec.vectors.texts import Text

# Not emoji, nor the signs in -5%, 1.5 and C++, which change the meaning.
_IDLE = re.compile(r"""[\s,;:!?'"()\[\]~。、…—·“”‘’《》「」『』【】]|[.-](?!\d)""")


def duplicate_key(text: Text) -> str:
    """Return what a text's copies share, whatever their script, case, spacing and punctuation."""
    folded = simplify(narrow("".join(text))).casefold()
    return _IDLE.sub("", folded) or "".join(folded.split())


def grouped(keys: Sequence[Hashable]) -> list[list[int]]:
    """List the items' numbers for each key."""
    groups = defaultdict[Hashable, list[int]](list)
    for number, key in enumerate(keys):
        groups[key].append(number)
    return list(groups.values())


def take_groups(
    keys: Sequence[Hashable], size: int, random: np.random.Generator
) -> tuple[list[int], list[int]]:
    """Draw up to `size` items, and return them and the rest. Items with one key stay together."""
    groups, taken, rest = grouped(keys), list[int](), list[int]()
    for group in (groups[it] for it in random.permutation(len(groups))):
        (taken if len(taken) + len(group) <= size else rest).extend(group)
    return sorted(taken), sorted(rest)


def take_from_each(
    keys: Sequence[Hashable], share: float, random: np.random.Generator
) -> tuple[list[int], list[int]]:
    """Draw a share of each key's items, and return them and the rest, which has every key."""
    taken, rest = list[int](), list[int]()
    for group in grouped(keys):
        count = min(max(round(share * len(group)), 1), len(group) - 1)
        shuffled = random.permutation(group).tolist()
        taken += shuffled[:count]
        rest += shuffled[count:]
    return sorted(taken), sorted(rest)
