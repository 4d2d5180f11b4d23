"""The experiments of the CWE paper, on the user's corpus."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from hanvec import datasets
from hanvec.corpus.build import build_whole_corpus
from hanvec.errors import InputError
from hanvec.evaluation.files import open_benchmark
from hanvec.extras import require
from hanvec.reporting import Reporter
from hanvec.settings import Experiment, Reading, StrPath, Words
from hanvec.settings.options import sort_options
from hanvec.storage.atomic import check_writable, write_file
from hanvec.storage.folder import locked
from hanvec.text.sources import CorpusReader, Source
from hanvec.text.wordlists import read_rules
from hanvec.workflows.reproduce import figure, paper, report
from hanvec.workflows.reproduce.claims import judge
from hanvec.workflows.reproduce.findings import gather
from hanvec.workflows.reproduce.runs import Runs, read_record
from hanvec.workflows.reproduce.samples import Samples


def reproduce(corpus: Source, output: StrPath, *, quiet: bool = False, **options: Any) -> Path:
    """Train the paper's models, and write its tables and figure beside the published numbers.

    Models that an earlier call finished in the same folder are not trained again.

    Args:
        corpus: As for `train`, but not prepared.
        output: The folder for the models, report.md, results.json and figure4.png.
        quiet: Write no progress or messages to standard error.
        **options: The fields of `Experiment` and `Reading` in `hanvec.settings`.

    Returns:
        The path of report.md.
    """
    experiment, reading = sort_options(options, Experiment, Reading)
    folder, reporter, reader = Path(output), Reporter(quiet=quiet), CorpusReader(corpus, reading)
    require("plot", "Figure 4")  # now, and not after the training
    read_record(folder)
    check_writable(folder)
    benchmarks = {name: open_benchmark(name) for name in (*paper.SIMILARITY, paper.ANALOGY)}
    datasets.fetch(datasets.WORD_LISTS[paper.WHOLE_WORDS])

    rules = read_rules(Words(), reading)
    with build_whole_corpus(reader, rules, experiment.threads, reporter) as coded:
        if np.count_nonzero(coded.vocabulary.counts >= experiment.min_count) < 2:
            raise InputError(
                f"{reader.name}: fewer than two words occur {experiment.min_count} times. Give "
                "more text, or a lower --min-count."
            )
        with locked(folder):
            findings = gather(Runs(folder, Samples(coded), experiment, reporter), benchmarks)
    claims = judge(findings)
    data = json.dumps(report.as_data(findings, claims), ensure_ascii=False, indent=1)
    write_file(folder / "results.json", data.encode())
    write_file(folder / report.FIGURE, figure.draw(report.curves(findings)))
    write_file(folder / "report.md", report.write_report(findings, claims).encode())
    return folder / "report.md"
