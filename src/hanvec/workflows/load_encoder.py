"""Opening anything that gives words vectors in their sentences."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from hanvec.errors import OptionError
from hanvec.reporting import Reporter
from hanvec.settings import StrPath
from hanvec.storage.folder import model_in, read_folder, unpacking
from hanvec.vectors import Vectors
from hanvec.vectors.encoding import Encoder, Layers, choose_layers
from hanvec.workflows.hub import HubName, download, holds_our_model, hub_name
from hanvec.workflows.load import check_exists, load
from hanvec.workflows.names import by_name

AnyEncoder: TypeAlias = Encoder | StrPath
Encoders: TypeAlias = AnyEncoder | Iterable[AnyEncoder] | Mapping[str, AnyEncoder]

_BARE_NAME = re.compile(r"[A-Za-z][\w-]*", re.ASCII)  # the Hub's oldest, such as gpt2


def load_encoder(source: AnyEncoder, *, device: str = "auto", quiet: bool = False) -> Encoder:
    """Open ELMo, a transformer or static vectors. No code is run from the files.

    Args:
        source: A name on the Hugging Face Hub, such as "google-bert/bert-base-chinese"; a folder
            of hanvec's or of the transformers library's; or a vector file.
        device: "cpu", "cuda", or "auto" for a GPU if there is one.
        quiet: Show no progress.
    """
    if isinstance(source, Encoder):
        return source
    if on_hub := _on_hub(source):
        if not (on_hub.file or holds_our_model(on_hub)):
            return _open_network(on_hub.repository, on_hub.revision, None, device, quiet)
        path = download(on_hub, Reporter(quiet=quiet))
    else:
        check_exists(source)
        path = Path(source)
    model = model_in(path)
    if model in ("elmo", "transformer") or (not model and (path / "config.json").is_file()):
        return _open_network(str(path), None, model, device, quiet)
    return load(path, quiet=quiet)


def _on_hub(source: StrPath) -> HubName | None:
    if isinstance(source, str) and _BARE_NAME.fullmatch(source) and not os.path.lexists(source):
        return HubName(source, None, None)
    return hub_name(source)


def _open_network(
    name: str, revision: str | None, model: str | None, device: str, quiet: bool
) -> Encoder:
    from hanvec.encoders.elmo import ElmoEncoder
    from hanvec.runtime import choose_device

    place, stored = choose_device(device), read_folder(Path(name)) if model else None
    if stored and model == "elmo":
        with unpacking(Path(name)):
            return ElmoEncoder.of(stored, place)
    from hanvec.encoders.huggingface import open_transformer

    return open_transformer(name, revision, stored.facts if stored else {}, place, quiet=quiet)


class Lineup:
    """The models of a comparison, by name. All are checked first, and then opened one at a time."""

    def __init__(self, models: Encoders, layers: Layers, device: str, reporter: Reporter) -> None:
        self._models = by_name(models)
        self._layers, self._device, self._reporter = layers, device, reporter
        if not self._models:
            raise OptionError("Give at least one model.")
        for model in self._models.values():
            if not _is_file(model):  # which may take minutes to read
                self._layers_of(load_encoder(model, device=device, quiet=reporter.quiet))

    def _layers_of(self, encoder: Encoder) -> Layers:
        if isinstance(encoder, Vectors) or self._layers is None:
            return None
        return choose_layers(self._layers, encoder.layer_count, [])

    def __iter__(self) -> Iterator[tuple[str, Encoder, Layers]]:
        for name, model in self._models.items():
            self._reporter.say(f"Model: {name}")
            quiet = self._reporter.quiet or not _is_file(model)
            encoder = load_encoder(model, device=self._device, quiet=quiet)
            yield name, encoder, self._layers_of(encoder)


def _is_file(model: AnyEncoder) -> bool:
    if isinstance(model, Encoder):
        return False
    return bool(it.file) if (it := _on_hub(model)) else os.path.isfile(model)  # noqa: PTH113
