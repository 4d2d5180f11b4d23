"""The commands. Each imports its workflow when it runs, so that a query starts at once."""

import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, ArgumentCollection, Group, Parameter

import hanvec
from hanvec.cli import output
from hanvec.datasets import BENCHMARKS
from hanvec.errors import OptionError
from hanvec.settings import Experiment, Reading, Training, Words
from hanvec.storage.folder import check_destination
from hanvec.workflows.convert import Format

app = App(
    name="hanvec",
    help=hanvec.__doc__,
    version=hanvec.__version__,
    default_parameter=Parameter(negative_iterable=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
    error_formatter=lambda error: output.usage_error(str(error)),
)

Switch = Annotated[bool, Parameter(negative=())]
Model = Annotated[Path, Parameter(help="A model's folder, or a word2vec text or binary file.")]
Json = Annotated[bool, Parameter(negative=(), help="Print JSON.")]
Count = Annotated[int, Parameter(name="-k", help="How many words to list.")]
Encoding = Annotated[str, Parameter(help="The encoding of a vector file, such as gb18030.")]
BenchmarkEncoding = Annotated[str, Parameter(help="The encoding of benchmark files.")]
Unseen = Annotated[
    Literal["compose", "zero"],
    Parameter(help="Compose a pair's unseen word where the model can, or give the pair cosine 0."),
]
Top = Annotated[
    int | None, Parameter(help="Use only this many of the commonest words for analogies.")
]
_BENCHMARKS = Parameter(
    help=f"Names ({', '.join(BENCHMARKS)}; by default all of them), or files whose lines hold two "
    "words and a score, or the four words of an analogy.",
    show_default=False,
)


def _refuse_fractions(arguments: ArgumentCollection) -> None:
    """Cyclopts would round `--epochs 0.6` to 1."""
    for argument in arguments:
        for token in argument.tokens if type(argument.value) is int else ():
            if re.search(r"\.\d*[1-9]\d*$|e-", token.value):
                raise OptionError(f"{argument.name} must be a whole number, not {token.value}.")


def _group(name: str) -> Group:
    return Group.create_ordered(name, validator=_refuse_fractions)


@app.command(sort_key=0)
def demo() -> None:
    """Train on a month of People's Daily, in seconds, and show what the vectors know."""
    from hanvec.workflows.demo import train_demo

    output.show_demo(train_demo())


@app.command(sort_key=1)
def train(
    *corpus: Annotated[Path, Parameter(required=True)],
    output: Annotated[Path, Parameter(alias="-o")],
    overwrite: Switch = False,
    quiet: Annotated[Switch, Parameter(alias="-q")] = False,
    training: Annotated[Training, Parameter(name="*", group=_group("Training"))] = Training(),  # noqa: B008
    words: Annotated[Words, Parameter(name="*", group=_group("Vocabulary"))] = Words(),  # noqa: B008
    reading: Annotated[Reading, Parameter(name="*", group=_group("Input"))] = Reading(),  # noqa: B008
) -> None:
    """Train word vectors on raw, segmented or tagged text.

    Args:
        corpus: Files or folders, compressed or not, or - for standard input.
        output: The folder to save the model in.
        overwrite: Replace a model in that folder. Nothing else is ever replaced.
        quiet: Show no progress or messages.
    """
    check_destination(output, overwrite=overwrite)
    options = asdict(training) | asdict(words) | asdict(reading)
    vectors = hanvec.train(corpus, quiet=quiet, **options)
    vectors.save(output, overwrite=overwrite)
    if not quiet:
        print(f"Saved the model in the folder {output}", file=sys.stderr)


@app.command(sort_key=2)
def info(model: Model, /, *, json: Json = False, encoding: Encoding = "utf-8") -> None:
    """Show a model's size, and how it was made."""
    output.show_info(hanvec.load(model, encoding=encoding).info(), as_json=json)


@app.command(sort_key=3)
def similar(
    model: Model, word: str, /, *, k: Count = 10, json: Json = False, encoding: Encoding = "utf-8"
) -> None:
    """List the words nearest to a word.

    Args:
        word: If it is not in the vocabulary, it is composed from its characters.
    """
    vectors = hanvec.load(model, encoding=encoding)
    output.show_neighbours(vectors, [word], vectors.most_similar(word, topn=k), as_json=json)


@app.command(sort_key=4)
def analogy(
    model: Model,
    a: str,
    b: str,
    c: str,
    /,
    *,
    k: Count = 10,
    json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Answer "A is to B as C is to what?".

    Args:
        a: For example 男人.
        b: For example 女人.
        c: For example 父亲.
    """
    vectors = hanvec.load(model, encoding=encoding)
    output.show_neighbours(vectors, [a, b, c], vectors.analogy(a, b, c, k), as_json=json)


@app.command(sort_key=5)
def prototypes(model: Path, character: str, /, *, k: Count = 8, json: Json = False) -> None:
    """List a character's vectors, each with its nearest words.

    Args:
        model: A cwe model's folder.
        character: For example 法.
    """
    output.show_prototypes(hanvec.load(model).prototypes(character, k), as_json=json)


@app.command(sort_key=6)
def context(
    model: Path, sentence: str, /, *, segmented: Switch = False, json: Json = False
) -> None:
    """Show which of its characters' vectors each word of a sentence chooses.

    Args:
        model: A cwe model's folder. Only cwe+l, cwe+lp and cwe+n choose by context.
        sentence: Raw text.
        segmented: The sentence is words with spaces between them, so cut it no further.
    """
    tokens = hanvec.load(model).in_context(sentence.split() if segmented else sentence)
    output.show_tokens(tokens, as_json=json)


@app.command(sort_key=7)
def evaluate(
    model: Model,
    /,
    *benchmark: Annotated[str, _BENCHMARKS],
    unseen: Unseen = "compose",
    top: Top = None,
    json: Json = False,
    encoding: Encoding = "utf-8",
    benchmark_encoding: BenchmarkEncoding = "utf-8",
) -> None:
    """Score a model on similarity and analogy benchmarks."""
    from hanvec.cli.scores import show_results
    from hanvec.workflows.evaluate import evaluate_all

    results = evaluate_all(model, benchmark, unseen, top, encoding, benchmark_encoding)
    show_results(results, as_json=json)


@app.command(sort_key=8)
def compare(
    *models: Annotated[Path, Parameter(required=True)],
    benchmark: Annotated[
        tuple[str, ...], _BENCHMARKS, Parameter(alias="-b", consume_multiple=True)
    ] = (),
    format: Literal["table", "markdown", "csv", "json"] = "table",
    json: Json = False,
    unseen: Unseen = "compose",
    top: Top = None,
    encoding: Encoding = "utf-8",
    benchmark_encoding: BenchmarkEncoding = "utf-8",
) -> None:
    """Score several models, and test each one's difference from the first.

    Args:
        models: Two or more folders or vector files, before any -b.
        format: The form of the table. CSV and JSON have every figure, unscaled.
    """
    from hanvec.cli.scores import show_comparison

    options = {"encoding": encoding, "benchmark_encoding": benchmark_encoding}
    scores = hanvec.compare(models, benchmark, unseen=unseen, top=top, **options)
    show_comparison(scores, "json" if json else format)


@app.command(sort_key=10)
def reproduce(
    *corpus: Annotated[Path, Parameter(required=True)],
    output: Annotated[Path, Parameter(alias="-o")],
    quiet: Annotated[Switch, Parameter(alias="-q")] = False,
    experiment: Annotated[Experiment, Parameter(name="*", group=_group("Models"))] = Experiment(),  # noqa: B008
    reading: Annotated[Reading, Parameter(name="*", group=_group("Input"))] = Reading(),  # noqa: B008
) -> None:
    """Run the CWE paper's experiments on a corpus, and print its tables beside the paper's.

    Args:
        corpus: Files or folders, as for train.
        output: The folder for the report and the models. Finished models are not trained again.
        quiet: Show no progress or messages.
    """
    report = hanvec.reproduce(corpus, output, quiet=quiet, **asdict(experiment), **asdict(reading))
    print(report.read_text(encoding="utf-8"), end="")
    if not quiet:
        print(f"Saved the report as {report}", file=sys.stderr)


@app.command(sort_key=9)
def convert(
    source: Model,
    destination: Path,
    /,
    *,
    to: Format | None = None,
    overwrite: Switch = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a model as word2vec text or binary, or a vector file as a model.

    Args:
        destination: Where to write. A file is compressed if it ends in .gz, .bz2, .xz or .zst.
        to: By default word2vec for .vec and .txt, word2vec-binary for .bin, and else hanvec.
        overwrite: Replace vectors at the destination. Nothing else is ever replaced.
    """
    written = hanvec.convert(source, destination, to, overwrite=overwrite, encoding=encoding)
    print(f"Wrote {destination} in {written} format.", file=sys.stderr)
