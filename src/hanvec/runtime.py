"""What every PyTorch job needs: a seed, threads, a device, and weights as plain arrays."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import nn

from hanvec.errors import OptionError
from hanvec.settings import Running

FULL_GPU = "The GPU has too little free memory. Give --device cpu."


@contextmanager
def seeded(seed: int, threads: int) -> Iterator[None]:
    """Set PyTorch up for a run, and then leave it as the user had it."""
    before, dtype = torch.get_num_threads(), torch.get_default_dtype()
    with torch.random.fork_rng([]), torch.device("cpu"), torch.inference_mode(False):
        torch.default_generator.manual_seed(seed)
        torch.set_num_threads(threads)
        torch.set_default_dtype(torch.float32)
        try:
            with torch.enable_grad():
                yield
        finally:
            torch.set_num_threads(before)
            torch.set_default_dtype(dtype)


def choose_device(name: str) -> torch.device:
    """Return the GPU if there is one, unless the user has chosen."""
    if name not in ("auto", "cpu", "cuda"):
        raise OptionError(f"--device must be one of auto, cpu, cuda, not {name!r}.")
    has_gpu = name != "cpu" and torch.cuda.is_available()
    if name == "cuda" and not has_gpu:
        raise OptionError(
            f"--device cuda cannot be used: PyTorch {torch.__version__} finds no GPU. Check "
            "nvidia-smi and that PyTorch is a CUDA build, or leave the option out."
        )
    return torch.device("cuda" if has_gpu else "cpu")


@contextmanager
def session(running: Running) -> Iterator[torch.device]:
    """Yield the device of a seeded run. Networks are built on the CPU, and then moved."""
    device = choose_device(running.device)
    gpus = [torch.cuda.current_device()] if device.type == "cuda" else []
    threads = running.thread_count
    with seeded(running.seed, threads), threadpool_limits(threads), torch.random.fork_rng(gpus):
        if gpus:
            torch.cuda.manual_seed(running.seed)
        try:
            yield device
        except torch.OutOfMemoryError as error:
            raise OptionError(FULL_GPU) from error


def device_of(network: nn.Module) -> torch.device:
    """Return the device that holds a network's weights."""
    return next(network.parameters()).device


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    """Return a network's weights, to be saved."""
    return {name: it.cpu().numpy() for name, it in network.state_dict().items()}


def set_weights(network: nn.Module, arrays: Mapping[str, np.ndarray]) -> None:
    """Undo `weights_of`. Other arrays are passed over."""
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
