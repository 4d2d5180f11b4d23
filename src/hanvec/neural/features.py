"""GWE's fixed features of every glyph: from an auto-encoder, or a pre-trained image network."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from hanvec.characters.glyphs import Font, Glyphs, draw_all
from hanvec.errors import InputError, OptionError
from hanvec.neural import autoencoder
from hanvec.neural.running import images
from hanvec.reporting import Reporter
from hanvec.runtime import seeded
from hanvec.settings import Training
from hanvec.storage.cache import cached

MOST_FEATURES, BATCH = 256, 64
LOCAL = "local-dir:"  # how timm names a folder


def glyph_features(fonts: list[Font], settings: Training, reporter: Reporter) -> Glyphs:
    """Return the principal components of each glyph's features, the largest first."""
    name, steps = settings.image_network, settings.network_steps or autoencoder.STEPS

    def make() -> Glyphs:
        reporter.say("Finding the glyphs' features, which takes minutes. Later runs reuse them.")
        with seeded(0, settings.thread_count):
            network = name and _pretrained(name)
            glyphs = draw_all(fonts, autoencoder.SIZE)
            pixels = torch.from_numpy(glyphs.values)
            encode = network or autoencoder.train_autoencoder(pixels, steps, reporter)
            features = _encode(encode, pixels, reporter)
        return glyphs._replace(values=_principal_components(features).numpy())

    if name and name.startswith(LOCAL):  # what a folder holds may change
        return make()
    return Glyphs._make(cached("features", (name or steps, [it.digest for it in fonts]), make))


def check_image_network(name: str) -> None:
    """Refuse a name that timm does not know."""
    import timm

    if ":" not in name and not timm.is_model(name):  # it also takes hf-hub:… and local-dir:…
        raise OptionError(
            f"--image-network {name!r} is not one of timm's. Try resnet18 or vgg11, or see "
            "timm.list_models(pretrained=True)."
        )


def _pretrained(name: str) -> Callable[[Tensor], Tensor]:
    """Return a network that gives the mean of a glyph's features in each font."""
    import timm

    try:
        network = timm.create_model(name, pretrained=True, num_classes=0).eval()
    except Exception as error:  # timm and the Hub's client raise many kinds
        raise InputError(
            f"--image-network {name}: its weights could not be loaded ({error!s:.200}). Check the "
            "name and the connection, or leave the option out."
        ) from error
    about = network.pretrained_cfg
    mean, spread = (torch.tensor(about[it])[:, None, None] for it in ("mean", "std"))
    size = about["input_size"][1:] if about.get("fixed_input_size") else 64

    def encode(glyphs: Tensor) -> Tensor:
        fonts = functional.interpolate(glyphs, size, mode="bilinear").split(1, dim=1)
        return torch.stack([network((font - mean) / spread) for font in fonts]).mean(dim=0)

    return encode


def _encode(encode: Callable[[Tensor], Tensor], pixels: Tensor, reporter: Reporter) -> Tensor:
    found = []
    with torch.no_grad(), reporter.meter("Reading glyphs", len(pixels), "glyphs") as meter:
        for batch in pixels.split(BATCH):
            found.append(encode(images(batch)))
            meter.update(meter.done + len(batch))
    return torch.cat(found)


def _principal_components(features: Tensor) -> Tensor:
    features -= features.mean(dim=0)
    _, axes = torch.linalg.eigh((features.T @ features).double())
    return features @ axes.flip(1)[:, :MOST_FEATURES].float()
