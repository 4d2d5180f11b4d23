"""One more pass over the corpus, which sums the vectors around each word."""

import operator
from dataclasses import replace
from functools import partial

import numpy as np

from hanvec.arrays import Floats
from hanvec.corpus import Corpus
from hanvec.reporting import Reporter
from hanvec.settings import Settled
from hanvec.training.driver import run_batches
from hanvec.training.huffman import no_paths
from hanvec.training.jit import Caller, compiler, kernel
from hanvec.training.losses import Tally
from hanvec.training.prediction import MARGIN_IN_WINDOWS, schedule_for
from hanvec.training.sampling import Plan, draw_plan, empty_plan, make_sampler
from hanvec.training.schedule import EMPTY_CHUNK, Chunk


def sum_contexts(corpus: Corpus, settings: Settled, reporter: Reporter, vectors: Floats) -> Floats:
    """Sum each word's neighbours, subsampled as in training. Threads share the sums unlocked."""
    counts, sums = corpus.vocabulary.counts, np.zeros_like(vectors)
    schedule = schedule_for(replace(settings, epochs=1), len(corpus.ids), 1)
    margin = MARGIN_IN_WINDOWS * settings.window
    rules = make_sampler(counts, settings.sample), settings.window, 0, no_paths(len(counts))

    def work(plan: Plan, call: Caller, batch: list[Chunk]) -> list[Tally]:
        (chunk,) = batch
        length = call(
            draw_plan, corpus.ids, chunk.start, chunk.stop, margin, *rules, chunk.key, plan
        )
        call(add_neighbours, plan, length, settings.window, vectors, sums)
        return [Tally()]

    plans = [
        empty_plan(schedule.chunk_length + 2 * margin, 0) for _ in range(settings.thread_count)
    ]
    work(plans[0], compiler(reporter), [EMPTY_CHUNK])
    with reporter.meter("Summing contexts", int(counts.sum())) as meter:
        run_batches(schedule, [partial(work, it, operator.call) for it in plans], 1, meter)
    return sums


@kernel
def add_neighbours(plan: Plan, length: int, window: int, vectors: Floats, sums: Floats) -> None:
    """Weigh each neighbour by the chance that a random window reaches it."""
    for at in range(length):
        if plan.spans[at, 1] - plan.spans[at, 0] < 2:  # alone, or in the chunk's margin
            continue
        word, total = plan.words[at], sums[plan.words[at]]
        for other in range(max(at - window, 0), min(at + window + 1, length)):
            if plan.sentences[other] == plan.sentences[at] and plan.words[other] != word:
                weight = np.float32(window + 1 - abs(other - at))
                vector = vectors[plan.words[other]]
                for k in range(len(total)):
                    total[k] += weight * vector[k]
