"""GWE's convolutional auto-encoder (Su and Lee 2017), narrower, and trained end to end."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR

from hanvec.neural.running import images
from hanvec.reporting import Reporter

SIZE, STEPS, BATCH, RATE = 60, 5000, 48, 2e-3
# For each layer: its channels, kernel, stride, and the weight of its activations' L1 loss.
LAYERS = (8, 5, 1, 0.002), (16, 4, 2, 0.001), (32, 5, 2, 0.01), (64, 4, 2, 0.1), (256, 5, 1, 0.1)
SPARSITY = 0.1  # of those weights, the paper's. In full, they flatten a net that trains as one
BACKGROUND = -1.5  # the first logit of a pixel, since most are black


def _activate(values: Tensor) -> Tensor:
    return functional.leaky_relu(values, 0.1)  # with the paper's ReLU6, most features die


class AutoEncoder(nn.Module):
    """The decoder has the encoder's kernels, transposed, and biases of its own."""

    def __init__(self, fonts: int) -> None:
        super().__init__()
        inputs = [fonts, *(layer[0] for layer in LAYERS[:-1])]
        self.layers = nn.ModuleList(
            nn.Conv2d(count, *layer[:3]) for count, layer in zip(inputs, LAYERS, strict=True)
        )
        self.biases = nn.ParameterList(map(torch.zeros, inputs))
        nn.init.constant_(self.biases[0], BACKGROUND)
        for layer in self.layers:
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, glyphs: Tensor) -> Tensor:
        """Return the features of some images."""
        return self._activations(glyphs)[-1].flatten(1)

    def loss(self, glyphs: Tensor) -> Tensor:
        """Return the squared error of an image, plus its activations' weighted sum."""
        activations = self._activations(glyphs)
        values = activations[-1]
        for layer, bias in zip(self.layers[::-1], list(self.biases)[::-1], strict=True):
            values = functional.conv_transpose2d(values, layer.weight, bias, layer.stride)
            values = values.sigmoid() if layer is self.layers[0] else _activate(values)
        sparsity = sum(
            layer[3] * it.abs().sum() for layer, it in zip(LAYERS, activations, strict=True)
        )
        return ((values - glyphs).square().sum() + SPARSITY * sparsity) / len(glyphs)

    def _activations(self, values: Tensor) -> list[Tensor]:
        return [values := _activate(layer(values)) for layer in self.layers]


def train_autoencoder(pixels: Tensor, steps: int, reporter: Reporter) -> AutoEncoder:
    """Train one on batches of glyphs that are drawn at random."""
    network = AutoEncoder(pixels.shape[1])
    network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(network.parameters(), RATE)
    # The rate rises for a tenth of the run, and then falls.
    rates = LambdaLR(optimizer, lambda step: min(10 * (step + 1), steps - step) / steps)
    with reporter.meter("Training the auto-encoder", steps, "steps") as meter:
        for step in range(steps):
            loss = network.loss(images(pixels[torch.randint(len(pixels), (BATCH,))]))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            rates.step()
            meter.update(step + 1, loss.item())
    return network
