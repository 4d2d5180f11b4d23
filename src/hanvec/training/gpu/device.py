"""Finding the GPU, and saying why it cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
import triton

from hanvec.errors import OptionError

OLDEST = (8, 0)  # the compute capability that Triton needs


def find_device() -> torch.device:
    """Return the GPU, or the CPU under Triton's interpreter."""
    if triton.knobs.runtime.interpret:
        return torch.device("cpu")
    if not torch.version.cuda:
        cause = f"PyTorch {torch.__version__} was built without CUDA. Install a build that has it"
    elif not torch.cuda.is_available():
        cause = "PyTorch finds no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES"
    elif torch.cuda.get_device_capability() < OLDEST:
        cause = f"the {torch.cuda.get_device_name()} is too old. Use an Ampere GPU or a later one"
    else:
        return torch.device("cuda", torch.cuda.current_device())
    raise OptionError(f"--device cuda cannot be used: {cause}, or train with --device cpu.")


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
            "The GPU has too little free memory for the rows and the corpus. Raise --min-count, "
            "lower --dim, or train with --device cpu."
        ) from error
