"""The memory that a run will take, and advice if there is not so much."""

import numpy as np
import psutil

from hanvec.arrays import Counts
from hanvec.corpus.vocabulary import BYTES_FOR_WORD
from hanvec.errors import OptionError
from hanvec.memory import size_of, usable_memory
from hanvec.training.inputs import Inputs
from hanvec.training.ring import count_slots
from hanvec.training.schedule import LONGEST_CHUNK
from hanvec.training.simd import LINE
from hanvec.workflows.recipes.recipe import Recipe

LIBRARIES = 300e6  # Python, Numba and the rest
LONGEST_PATH = 30  # in the tree of hierarchical softmax


def check_memory(recipe: Recipe, inputs: Inputs, counts: Counts) -> None:
    """Refuse a run that cannot fit, and report one that can."""
    rows, rest = _estimate(recipe, inputs, len(counts))
    processes, dim = recipe.driver.team.neighbours, recipe.settings.dim
    needed, usable = rows + rest, usable_memory(processes)
    each = " for each process" * (processes > 1)
    if needed <= usable:
        free = psutil.virtual_memory().available / processes + psutil.Process().memory_info().rss
        more = f" Other programs leave only {size_of(free)}." if free < needed else ""
        recipe.reporter.say(f"Training needs about {size_of(needed)} of memory{each}.{more}")
        return
    share = max(0.9 * (usable - rest) / rows, 0)
    highest_dropped = counts[int(share * len(counts))]
    ways = [f"--min-count {highest_dropped + 1}"] if highest_dropped < counts[0] else []
    ways += [f"--dim {int(share * dim) // LINE * LINE}"] if share * dim >= LINE else []
    advice = " or ".join(ways) or "a higher --min-count, or a lower --dim, --window or --threads"
    raise OptionError(
        f"Training {len(counts):,} words at --dim {dim} needs about {size_of(needed)} of memory"
        f"{each}, and there is {size_of(usable)}. Give {advice}, or allow it more memory."
    )


def _estimate(recipe: Recipe, inputs: Inputs, words: int) -> tuple[float, float]:
    """Return the peak's bytes: those that grow with the vocabulary, and the others."""
    settings, threads = recipe.settings, recipe.settings.thread_count
    row = 4 * LINE * np.ceil(settings.dim / LINE)
    learned = words + inputs.units + words * (bool(settings.negative) + settings.hs)
    frozen = bool(recipe.model.has_network) * (1 + threads) * inputs.units
    # AdaGrad's sums, or the rows as they were last merged, are gone before the vectors are made.
    twins = learned * (settings.objective == "glove" or recipe.driver.team.size > 1)
    rows = learned + frozen + max(twins, recipe.served_copies * words)
    outputs = 1 + settings.negative + LONGEST_PATH * settings.hs
    scratch = 2 * count_slots(settings.window) * row + 8 * LONGEST_CHUNK * outputs
    tables = BYTES_FOR_WORD * words + (2 + (threads > 1)) * inputs.table.entries.nbytes
    return rows * row + tables, LIBRARIES + threads * scratch + recipe.other_bytes
