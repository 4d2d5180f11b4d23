"""The commands that make or score a model. Each imports its workflow only when it runs."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import hanvec
from hanvec.cli.answers import show_demo
from hanvec.cli.app import (
    AS_IT_IS,
    Cut,
    Json,
    Model,
    Opened,
    Output,
    Quiet,
    Read,
    Switch,
    app,
    group,
)
from hanvec.cli.output import Form
from hanvec.datasets import BENCHMARKS
from hanvec.errors import OptionError
from hanvec.settings import (
    Counting,
    Cutting,
    Drifting,
    Experiment,
    Reading,
    Saving,
    Training,
    Words,
)
from hanvec.vectors.approximate import RECALL
from hanvec.vectors.native import Precision
from hanvec.workflows.convert import Format

BenchmarkEncoding = Annotated[str, Parameter(help="The encoding of benchmark files.")]
Unseen = Annotated[
    Literal["compose", "zero"],
    Parameter(help="Compose a pair's unseen word where the model can, or give the pair cosine 0."),
]
Top = Annotated[
    int | None, Parameter(help="Use only this many of the commonest words for analogies.")
]
_GOING_ON = group("Going on from a model")
_BENCHMARKS = Parameter(
    help=f"Names ({', '.join(BENCHMARKS)}; by default all of them), or files whose lines hold two "
    "words and a score, or the four words of an analogy.",
    show_default=False,
)


@app.command(sort_key=0)
def demo() -> None:
    """Train on a month of People's Daily, in seconds, and show what the vectors know."""
    from hanvec.workflows.demo import train_demo

    show_demo(train_demo())


@app.command(sort_key=1)
def train(
    *corpus: Annotated[Path, Parameter(required=True)],
    output: Output,
    start_from: Annotated[str | None, Parameter(name="--from", group=_GOING_ON)] = None,
    quiet: Quiet = False,
    saving: Annotated[Saving, Parameter(name="*", negative=())] = Saving(),
    drifting: Annotated[Drifting, Parameter(name="*", group=_GOING_ON)] = Drifting(),
    training: Annotated[Training, Parameter(name="*", group=group("Training"))] = Training(),
    words: Annotated[Words, Parameter(name="*", group=group("Vocabulary"))] = Words(),
    reading: Read = Reading(),
) -> None:
    """Train word vectors on raw, segmented or tagged text.

    Args:
        corpus: Files or folders, compressed or not, a prepared corpus, or - for standard input.
        output: The folder to save checkpoints in, and then the model.
        start_from: Go on from this model or vector file, and add the text's new words to it.
    """
    from hanvec.training.team import is_launched

    groups = saving, drifting, training, words, reading
    options = {name: value for it in groups for name, value in it.given().items()}
    hanvec.train(
        corpus, output, start_from=start_from, distributed=is_launched(), quiet=quiet, **options
    )


@app.command(sort_key=2)
def prepare(
    *corpus: Annotated[Path, Parameter(required=True)],
    output: Output,
    overwrite: Switch = False,
    quiet: Quiet = False,
    counting: Annotated[Counting, Parameter(name="*", group=group("Resources"))] = Counting(),
    cutting: Cut = Cutting(),
    reading: Read = Reading(),
) -> None:
    """Read and segment a corpus once, into a folder that train takes in place of the text.

    Args:
        corpus: Files or folders, compressed or not, or - for standard input.
        output: The folder to save it in.
        overwrite: Replace a prepared corpus in that folder. Nothing else is ever replaced.
    """
    options = asdict(counting) | asdict(cutting) | asdict(reading)
    hanvec.prepare(corpus, output, overwrite=overwrite, quiet=quiet, **options)
    if not quiet:
        print(f"Saved the prepared corpus in the folder {output}", file=sys.stderr)


@app.command(sort_key=10)
def evaluate(
    model: Model,
    /,
    *benchmark: Annotated[str, _BENCHMARKS],
    unseen: Unseen = "compose",
    top: Top = None,
    json: Json = False,
    benchmark_encoding: BenchmarkEncoding = "utf-8",
    opening: Opened = AS_IT_IS,
) -> None:
    """Score a model on similarity and analogy benchmarks."""
    from hanvec.cli.scores import show_results
    from hanvec.workflows.evaluate import evaluate_all

    results = evaluate_all(model, benchmark, unseen, top, opening, benchmark_encoding)
    show_results(results, as_json=json)


@app.command(sort_key=11)
def compare(
    *models: Annotated[str, Parameter(required=True)],
    benchmark: Annotated[
        tuple[str, ...], _BENCHMARKS, Parameter(alias="-b", consume_multiple=True)
    ] = (),
    format: Form = "table",
    json: Json = False,
    unseen: Unseen = "compose",
    top: Top = None,
    benchmark_encoding: BenchmarkEncoding = "utf-8",
    opening: Opened = AS_IT_IS,
) -> None:
    """Score several models, and test each one's difference from the first.

    Args:
        models: Two or more folders or vector files, before any -b.
        format: The form of the table. CSV and JSON have every figure, unscaled.
    """
    from hanvec.cli.scores import show_comparison

    options = asdict(opening) | {"benchmark_encoding": benchmark_encoding}
    scores = hanvec.compare(models, benchmark, unseen=unseen, top=top, **options)
    show_comparison(scores, "json" if json else format)


@app.command(sort_key=14)
def reproduce(
    *corpus: Annotated[Path, Parameter(required=True)],
    output: Output,
    quiet: Quiet = False,
    experiment: Annotated[Experiment, Parameter(name="*", group=group("Models"))] = Experiment(),
    reading: Read = Reading(),
) -> None:
    """Run the CWE paper's experiments on a corpus, and print its tables beside the paper's.

    Args:
        corpus: Files or folders, as for train.
        output: The folder for the report and the models. Finished models are not trained again.
    """
    report = hanvec.reproduce(corpus, output, quiet=quiet, **asdict(experiment), **asdict(reading))
    print(report.read_text(encoding="utf-8"), end="")
    if not quiet:
        print(f"Saved the report as {report}", file=sys.stderr)


@app.command(sort_key=12)
def convert(
    source: Model,
    destination: Path,
    /,
    *,
    to: Format | None = None,
    dtype: Precision | None = None,
    overwrite: Switch = False,
    quiet: Quiet = False,
    opening: Opened = AS_IT_IS,
) -> None:
    """Write a vector file as a model, which opens at once, or a model as a vector file.

    Args:
        destination: Where to write. A file is compressed if it ends in .gz, .bz2, .xz or .zst.
        to: By default word2vec for .vec and .txt, word2vec-binary for .bin, glove for .glove,
            and else hanvec. Unseen words need hanvec or, for a fasttext model, fasttext.
        dtype: For a native folder, float16 halves the size.
        overwrite: Replace vectors at the destination. Nothing else is ever replaced.
    """
    written = hanvec.convert(
        source, destination, to, overwrite=overwrite, dtype=dtype, quiet=quiet, **asdict(opening)
    )
    if not quiet:
        print(f"Wrote {destination} in {written} format.", file=sys.stderr)


@app.command(sort_key=13)
def index(model: Model, /, *, recall: float = RECALL, quiet: Quiet = False) -> None:
    """Build an index in a model's folder, for quicker queries with --approximate.

    Args:
        recall: The share of the ten nearest words to find, on a sample of the vocabulary.
    """
    if Path(model).is_file() or not (vectors := hanvec.load(model)).contents.path:
        raise OptionError(
            f"{model}: an index is saved in a model's folder. Make one first, with hanvec convert."
        )
    reached = vectors.build_index(recall, quiet=quiet)
    if not quiet:
        print(f"Saved the index. It finds {reached:.1%} of the ten nearest words.", file=sys.stderr)
