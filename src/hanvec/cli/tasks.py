"""The commands that judge vectors by a task."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import hanvec
from hanvec.cli.app import ENCODER, Json, Layers, Quiet, Run, Switch, app, check_apart, group
from hanvec.cli.output import Form
from hanvec.settings import Running
from hanvec.settings.tasks import Classifying, Method, Tabular, Texts, Translating
from hanvec.storage.folder import check_destination

Models = Annotated[
    str, Parameter(required=True, help=f"One or more, before the options. {ENCODER}")
]
TableForm = Annotated[Form, Parameter(help="The form of the table. CSV and JSON are unscaled.")]
_DATA = Parameter(name="*", group=group("Data"), negative=())


@app.command(sort_key=23)
def classify(
    data: Path,
    /,
    *models: Models,
    test: Path | None = None,
    validation: Path | None = None,
    method: Annotated[
        tuple[Method, ...], Parameter(consume_multiple=True, show_default=False)
    ] = (),
    layers: Layers = (),
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    plot: Path | None = None,
    overwrite: Switch = False,
    format: TableForm = "table",
    json: Json = False,
    quiet: Quiet = False,
    classifying: Annotated[Classifying, _DATA] = Classifying(),
    running: Run = Running(),
) -> None:
    """Train text classifiers on each model's vectors, and compare them.

    Args:
        data: A CSV, TSV or JSON Lines file of texts and labels.
        test: The texts to score on. By default, a fifth of the data.
        validation: The texts to choose by. By default, a tenth of the rest.
        method: By default all. one-hot and probe are linear, and the others are TextCNN.
        layers: An encoder's layers to use. By default a transformer's last, and all of ELMo's.
        output: A folder to save the classifier in that is best on validation.
        plot: A PNG, SVG or PDF file for that classifier's confusions.
        overwrite: Replace a model in that folder, and the plot.
    """
    from hanvec.cli.task_scores import show_classification
    from hanvec.workflows.classify import check_plot

    if output:
        check_apart(output, models)
        check_destination(output, overwrite=overwrite)
    if plot:
        check_plot(plot, overwrite=overwrite)
    options = asdict(classifying) | asdict(running) | {"test": test, "validation": validation}
    result = hanvec.classify(
        data, models, methods=method, layers=layers or None, quiet=quiet, **options
    )
    try:
        if output:
            result.classifier.save(output, overwrite=overwrite)
        if plot:
            result.plot(plot)
    finally:  # a full disk must not cost the scores too
        show_classification(result, "json" if json else format)
    if output and not quiet:
        print(f"Saved the best classifier in the folder {output}", file=sys.stderr)


@app.command(sort_key=24)
def predict(
    classifier: Path,
    texts: Path,
    /,
    *,
    format: TableForm = "table",
    json: Json = False,
    quiet: Quiet = False,
    reading: Annotated[Texts, _DATA] = Texts(),
    running: Run = Running(),
) -> None:
    """Give each text its likeliest class.

    Args:
        classifier: A folder that classify saved.
        texts: A file with a text on each line; a CSV, TSV or JSON Lines file; or - for standard
            input.
    """
    from hanvec.cli.task_scores import show_predictions
    from hanvec.workflows.classify import predict_file

    predictions = predict_file(classifier, texts, reading, running, quiet=quiet)
    show_predictions(*predictions, "json" if json else format)


@app.command(sort_key=25)
def word_in_context(
    data: Path,
    /,
    *models: Models,
    test: Path | None = None,
    layers: Layers = (),
    format: TableForm = "table",
    json: Json = False,
    quiet: Quiet = False,
    tabular: Annotated[Tabular, _DATA] = Tabular(),
    running: Run = Running(),
) -> None:
    """Score how well models tell whether a word has the same sense in two sentences.

    Args:
        data: The pairs that choose each threshold and layer. A CSV, TSV or JSON Lines file with
            sentence1, sentence2, word and label, or MCL-WiC's .data file.
        test: The pairs to score on. By default, those of half the data's words.
        layers: Average these layers of an encoder, and do not choose.
    """
    from hanvec.cli.task_scores import show_scores

    options = asdict(tabular) | asdict(running) | {"layers": layers or None}
    scores = hanvec.word_in_context(data, models, test=test, quiet=quiet, **options)
    show_scores(scores, "Accuracy", "json" if json else format)


@app.command(sort_key=26)
def translate(
    data: Path,
    /,
    *models: Models,
    test: Path | None = None,
    layers: Layers = (),
    format: TableForm = "table",
    json: Json = False,
    quiet: Quiet = False,
    translating: Annotated[Translating, _DATA] = Translating(),
    running: Run = Running(),
) -> None:
    """Train a small translator on each model's vectors, and compare their BLEU.

    Args:
        data: A CSV, TSV or JSON Lines file of sentences and their translations.
        test: The pairs to score on. By default a tenth of the data, up to 2,000.
        layers: An encoder's layers to use. By default a transformer's last, and all of ELMo's.
        json: Print JSON, with every translation.
    """
    from hanvec.cli.task_scores import show_scores

    options = asdict(translating) | asdict(running) | {"layers": layers or None}
    scores = hanvec.translate(data, models, test=test, quiet=quiet, **options)
    show_scores(scores, "BLEU", "json" if json else format)
