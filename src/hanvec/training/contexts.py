"""One more pass over the corpus, which sums the vectors around each word."""

import operator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from hanvec.arrays import Counts, Floats
from hanvec.corpus import Corpus
from hanvec.settings import Settled
from hanvec.training.crew import Crew
from hanvec.training.driver import Driver
from hanvec.training.huffman import no_paths
from hanvec.training.jit import Caller, compiler, kernel
from hanvec.training.losses import Tally
from hanvec.training.progress import Progress
from hanvec.training.sampling import Plan, draw_plan, empty_plan, make_sampler
from hanvec.training.schedule import EMPTY_CHUNK, Chunk, Schedule


class Contexts(NamedTuple):
    """For each word. Threads share them without locks, as they do the weights."""

    sums: Floats
    evidence: Counts  # its tokens that had another word near


def sum_contexts(corpus: Corpus, settings: Settled, driver: Driver, vectors: Floats) -> Contexts:
    """Sum each word's neighbours, subsampled as in training."""
    counts = corpus.vocabulary.counts
    contexts = Contexts(np.zeros_like(vectors), np.zeros_like(counts))
    schedule = Schedule.of_windows(replace(settings, epochs=1), len(corpus.ids), 1)
    rules = make_sampler(counts, settings.sample), settings.window, 0, no_paths(len(counts))

    def work(plan: Plan, call: Caller, batch: list[Chunk]) -> list[Tally]:
        (chunk,) = batch
        text = corpus.ids, chunk.start, chunk.stop, schedule.margin
        length = call(draw_plan, *text, *rules, chunk.key, plan)
        call(add_neighbours, plan, length, settings.window, vectors, contexts)
        return [Tally()]

    plans = [empty_plan(schedule.room, 0) for _ in range(settings.thread_count)]
    work(plans[0], compiler(driver.reporter), [EMPTY_CHUNK])
    workers, team = [partial(work, it, operator.call) for it in plans], driver.team
    progress = Progress(schedule)
    with (
        driver.reporter.meter("Summing contexts", int(counts.sum())) as meter,
        Crew(workers, 1, partial(progress.watch, meter, corpus.ids)) as crew,
    ):
        crew.train(islice(schedule, team.rank, None, team.size), progress.add)
        for part in contexts:
            team.add_up(part)
        meter.update(int(counts.sum()))
    return contexts


@kernel
def add_neighbours(
    plan: Plan, length: int, window: int, vectors: Floats, contexts: Contexts
) -> None:
    """Weigh each neighbour by the chance that a random window reaches it."""
    for at in range(length):
        if plan.spans[at, 1] - plan.spans[at, 0] < 2:  # alone, or in the chunk's margin
            continue
        word, total, has_other = plan.words[at], contexts.sums[plan.words[at]], False
        for other in range(max(at - window, 0), min(at + window + 1, length)):
            if plan.sentences[other] == plan.sentences[at] and plan.words[other] != word:
                weight, has_other = np.float32(window + 1 - abs(other - at)), True
                vector = vectors[plan.words[other]]
                for k in range(len(total)):
                    total[k] += weight * vector[k]
        contexts.evidence[word] += has_other
