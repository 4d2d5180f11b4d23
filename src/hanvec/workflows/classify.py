"""Judging vectors by the classifiers that are trained on them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np
import torch

from hanvec import __version__
from hanvec.arrays import Floats
from hanvec.errors import OptionError
from hanvec.reporting import Reporter, either
from hanvec.runtime import session
from hanvec.settings import Running, StrPath
from hanvec.settings.options import sort_options
from hanvec.settings.tasks import Classifying, Method, Texts
from hanvec.storage.atomic import check_file_destination, write_file
from hanvec.tasks import confusion
from hanvec.tasks.classifier import Classifier
from hanvec.tasks.features import Features, features_of
from hanvec.tasks.labelled import Labelled, read_labelled
from hanvec.tasks.linear import Linear
from hanvec.tasks.reading import Data
from hanvec.tasks.scores import Standings, TaskScore, accuracy
from hanvec.tasks.textcnn import TextCNN
from hanvec.tasks.texts import read_texts
from hanvec.vectors.encoding import Encoder, Layers
from hanvec.workflows.load_encoder import Encoders, Lineup, load_encoder

BASELINES = ("one-hot", "random")  # the methods that use no vectors
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class ClassifierScore(TaskScore):
    """A classifier's accuracy, and more of its scores on the test texts.

    Attributes:
        precision: The mean over `classes`, as are `recall` and `f1`.
        confusion: The number of texts by true class and predicted class.
    """

    precision: float
    recall: float
    f1: float
    classes: list[confusion.ClassScore]
    confusion: list[list[int]]


@dataclass(frozen=True)
class Classification:
    """Every method's scores, and the `classifier` that did `best` on the validation texts."""

    scores: list[ClassifierScore]
    best: ClassifierScore
    classifier: Classifier

    def plot(self, path: StrPath, score: ClassifierScore | None = None) -> None:
        """Draw the confusions of the best classifier, or of another row, as PNG, SVG or PDF."""
        check_plot(path := Path(path), overwrite=True)
        score = score or self.best
        title = f"{Path(score.model).name} {score.method}: accuracy {score.test:.1%}".strip()
        counts, classes = np.array(score.confusion), self.classifier.classes
        write_file(path, confusion.draw(classes, counts, title, path.suffix[1:].lower()))


def check_plot(path: Path, *, overwrite: bool) -> None:
    """Refuse a place where no plot can be written."""
    if path.suffix.lower() not in PLOT_SUFFIXES or path.is_dir():
        raise OptionError(f"{path}: a plot needs a file name that ends in {either(PLOT_SUFFIXES)}.")
    check_file_destination(path, overwrite=overwrite)


def classify(
    data: Data,
    models: Encoders,
    *,
    test: Data | None = None,
    validation: Data | None = None,
    methods: Method | Iterable[Method] = (),
    layers: Layers = None,
    quiet: bool = False,
    **options: Any,
) -> Classification:
    """Train classifiers on each model's vectors, and on none, and score them.

    Args:
        data: A CSV, TSV or JSON Lines file, (text, label) pairs, dicts, or a DataFrame.
        models: Vectors, encoders or what `load_encoder` takes; one, a list, or a dict of names.
        test: Like `data`. By default, a fifth of it.
        validation: Like `data`. By default, a tenth of the rest.
        methods: By default all of "one-hot", "probe" and the TextCNNs: "random", "frozen",
            "fine-tuned", "two-channel" and "glyce".
        layers: As for `encode`, for the models that have layers. TextCNN learns a mix of them.
        quiet: Write no progress or messages to standard error.
        **options: As for `hanvec classify`: `text_field`, `label_field`, `epochs`, `seed`...
    """
    given, running = sort_options(options, Classifying, Running)
    chosen, reporter = _methods(methods), Reporter(quiet=quiet)
    random = np.random.default_rng(running.seed)
    labelled = read_labelled(data, validation, test, given, random, reporter)
    lineup = Lineup(models, layers, running.device, reporter)
    standings, scores = Standings(), list[ClassifierScore]()
    for name, encoder, own_layers, own_methods in _contestants(lineup, chosen):
        with session(running):
            features = features_of(labelled.texts, encoder, own_layers, reporter)
        for method in own_methods:
            with session(running) as device:  # anew, so that no row depends on those before it
                head = _train(method, features, labelled, given.epochs, device, reporter)
                score = _score(standings, name, method, head, features, labelled)
            if all(score.validation > it.validation for it in scores):
                history = _history(score, labelled, running.seed)
                best = (
                    score,
                    Classifier(labelled.classes, method, head, encoder, own_layers, history),
                )
            scores.append(score)
    return Classification(scores, *best)


def _methods(methods: Method | Iterable[Method]) -> list[Method]:
    known, listed = get_args(Method), [methods] if isinstance(methods, str) else list(methods or ())
    if wrong := [it for it in listed if it not in known]:
        raise OptionError(f"--method must be {either(known)}, not {wrong[0]!r}.")
    return [it for it in known if it in listed or not listed]


def _contestants(
    lineup: Lineup, methods: list[Method]
) -> Iterator[tuple[str, Encoder | None, Layers, list[Method]]]:
    if baselines := [it for it in methods if it in BASELINES]:
        yield "", None, None, baselines
    if others := [it for it in methods if it not in BASELINES]:
        yield from ((*entry, others) for entry in lineup)


def _train(
    method: Method,
    features: Features,
    data: Labelled,
    epochs: int | None,
    device: torch.device,
    reporter: Reporter,
) -> Linear | TextCNN:
    if method == "one-hot" or method == "probe":
        return Linear.trained(features, data, one_hot=method == "one-hot")
    return TextCNN.trained(method, features, data, epochs, device, reporter)


def _score(
    standings: Standings,
    name: str,
    method: Method,
    head: Linear | TextCNN,
    features: Features,
    data: Labelled,
) -> ClassifierScore:
    on_validation = head.probabilities(features, data.validation).argmax(axis=1)
    guesses, answers = (
        head.probabilities(features, data.test).argmax(axis=1),
        data.labels[data.test],
    )
    validation = float(np.mean(on_validation == data.labels[data.validation]))
    counts = confusion.count_confusions(answers, guesses, len(data.classes))
    classes = confusion.score_classes(data.classes, counts)
    precision, recall, f1 = np.mean(
        [(it.precision, it.recall, it.f1) for it in classes], axis=0
    ).tolist()
    row = standings.row(name, method, validation, accuracy(guesses == answers))
    return ClassifierScore(
        **row, precision=precision, recall=recall, f1=f1, classes=classes, confusion=counts.tolist()
    )


def _history(score: ClassifierScore, data: Labelled, seed: int) -> dict[str, Any]:
    return {
        "hanvec_version": __version__,
        "training": {
            "method": score.method,
            "text_field": data.text_field,
            "texts": len(data.training),
            "seed": seed,
        },
        "accuracy": {"validation": score.validation, "test": score.test},
    }


def predict_file(
    folder: Path, texts: Path, reading: Texts, running: Running, *, quiet: bool
) -> tuple[dict[int, str | list[str]], list[str], Floats]:
    """Return a file's texts by their lines, the classes, and each text's chance of each."""
    classifier = load_classifier(folder, device=running.device)
    numbered = read_texts(texts, reading, classifier.history["training"]["text_field"])
    with session(running):
        return (
            numbered,
            classifier.classes,
            classifier.probabilities(numbered.values(), quiet=quiet),
        )


def load_classifier(folder: StrPath, *, device: str = "auto") -> Classifier:
    """Open what `Classifier.save` or `hanvec classify -o` wrote. No code is run from the files."""
    return Classifier.open(Path(folder), device, lambda it: load_encoder(it, device=device))
