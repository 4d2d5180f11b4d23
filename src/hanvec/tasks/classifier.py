"""A trained classifier with its encoder: predicting, saving and opening."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from hanvec.arrays import Floats
from hanvec.errors import InputError
from hanvec.reporting import Reporter
from hanvec.runtime import choose_device
from hanvec.settings import StrPath
from hanvec.settings.tasks import Method
from hanvec.storage.folder import model_in, read_folder, unpacking, write_folder
from hanvec.storage.strings import StringTable
from hanvec.tasks.features import features_of
from hanvec.tasks.linear import Linear
from hanvec.tasks.textcnn import TextCNN
from hanvec.vectors import Vectors
from hanvec.vectors.card import network_card
from hanvec.vectors.encoding import AnySentence, Encoder, Layers, listed_sentences

MODEL, ENCODER = "classifier", "encoder"  # in the manifest; the folder of its copy
FEW_TEXTS = 500  # they are encoded before progress would be of use


@dataclass(frozen=True, repr=False)
class Classifier:
    """Gives texts their classes.

    Attributes:
        classes: The labels, in the order of the columns of `probabilities`.
        history: How it was made, and what it scored.
    """

    classes: list[str]
    method: Method
    head: Linear | TextCNN
    encoder: Encoder | None
    layers: Layers
    history: dict[str, Any]

    def __repr__(self) -> str:
        return f"<hanvec classifier: {self.method}, {len(self.classes):,} classes>"

    def probabilities(self, texts: Iterable[AnySentence], *, quiet: bool = False) -> Floats:
        """Return the chance of each class, for each raw text or list of words."""
        listed = listed_sentences(texts)
        reporter = Reporter(quiet=quiet or len(listed) < FEW_TEXTS)
        features = features_of(listed, self.encoder, self.layers, reporter)
        if not listed:
            return np.zeros((0, len(self.classes)), np.float32)
        return self.head.probabilities(features, range(len(listed)))

    def predict(self, texts: Iterable[AnySentence], *, quiet: bool = False) -> list[str]:
        """Return the likeliest label of each raw text or list of words."""
        return [self.classes[it] for it in self.probabilities(texts, quiet=quiet).argmax(axis=1)]

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write a folder for `load_classifier`. It holds a copy of the vectors or the encoder."""
        shape, vocabulary, arrays = self.head.stored()
        facts = {"model": MODEL, "history": self.history, "method": self.method}
        facts |= {"classes": self.classes, "layers": self.layers, "network": shape}  # type: ignore[dict-item]
        arrays = arrays | StringTable.of(vocabulary).to_arrays("words")
        card = network_card("A text classifier", "load_classifier", self.history)
        write_folder(Path(folder), facts, arrays, {}, card, self._copy_encoder, overwrite=overwrite)

    def _copy_encoder(self, stage: Path) -> None:
        encoder = self.encoder
        if isinstance(encoder, Vectors):  # without the rows that only training needs
            encoder = Vectors(encoder.contents.subset(np.arange(len(encoder))))
        if encoder is not None:
            encoder.save(stage / ENCODER)

    @classmethod
    def open(cls, folder: Path, device: str, open_encoder: Callable[[Path], Encoder]) -> Self:
        """Undo `save`."""
        if model_in(folder) != MODEL:
            raise InputError(
                f"{folder} is no classifier. Check the path, or make one with `hanvec classify -o`."
            )
        stored, place = read_folder(folder), choose_device(device)
        facts, arrays = stored.facts, stored.checked_arrays()
        encoder = open_encoder(folder / ENCODER) if "files" in facts else None
        with unpacking(folder):
            method, words = facts["method"], StringTable.from_arrays(arrays, "words").to_list()
            head: Linear | TextCNN
            if method in ("one-hot", "probe"):
                head = Linear.restored(words, arrays)
            else:
                head = TextCNN.restored(method, facts["network"], words, arrays).to(place)
            return cls(facts["classes"], method, head, encoder, facts["layers"], facts["history"])
