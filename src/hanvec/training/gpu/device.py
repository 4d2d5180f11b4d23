"""Finding the GPU, and saying why it cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import CalledProcessError

import torch
import triton

from hanvec.errors import OptionError

OLDEST_GPU, OLDEST_TRITON = (8, 0), (3, 6)  # the first is a compute capability


def find_device() -> torch.device:
    """Return the GPU, or the CPU under Triton's interpreter."""
    if tuple(map(int, triton.__version__.split(".")[:2])) < OLDEST_TRITON:
        raise _refusal(f"Triton {triton.__version__} is too old. Upgrade torch and triton")
    if triton.knobs.runtime.interpret:
        return torch.device("cpu")
    if not torch.version.cuda:
        raise _refusal(f"PyTorch {torch.__version__} has no CUDA. Install a build that has")
    if not torch.cuda.is_available():
        raise _refusal("PyTorch finds no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES")
    if torch.cuda.get_device_capability() < OLDEST_GPU:
        raise _refusal(f"the {torch.cuda.get_device_name()} is too old. Use Ampere or later")
    try:
        triton.runtime.driver.active.get_current_target()  # builds Triton's launcher
        return torch.zeros(1, device="cuda").device
    except (RuntimeError, CalledProcessError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        advice = "Check that the GPU is free, and that Triton has a C compiler and Python.h"
        raise _refusal(f"{cause}. {advice}") from error


def _refusal(cause: str) -> OptionError:
    return OptionError(f"--device cuda cannot be used: {cause}, or train with --device cpu.")


def count_processors(device: torch.device) -> int:
    """Count a GPU's multiprocessors. The interpreter has one."""
    if device.type != "cuda":
        return 1
    return int(torch.cuda.get_device_properties(device).multi_processor_count)


@contextmanager
def memory_explained() -> Iterator[None]:
    """Turn a full GPU into advice."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise OptionError(
            "The GPU has too little free memory for the rows and the corpus, at 4 bytes a token. "
            "Raise --min-count, lower --dim, or train with --device cpu."
        ) from error
