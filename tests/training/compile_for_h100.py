"""Print the PTX of the kernels that a run would launch, given its corpus and model."""

import sys
from types import SimpleNamespace
from unittest.mock import patch

import torch
import triton
from triton.backends.compiler import GPUTarget

import hanvec
from hanvec.training.gpu import device


def compile_only(kernel, *arguments, warmup, **options):
    compiled = launch(kernel, *arguments, warmup=True, **options)
    assert compiled.asm["cubin"]
    sys.stdout.write(compiled.asm["ptx"])
    if compiled.name == "train_plans":
        raise SystemExit


launch = triton.JITFunction.run
triton.runtime.driver.set_active(
    SimpleNamespace(
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget("cuda", 90, 32),
    )
)
with (
    patch.object(triton.JITFunction, "run", compile_only),
    patch.object(device, "find_device", lambda: torch.device("cpu")),
):
    hanvec.train(sys.argv[1], model=sys.argv[2], device="cuda", min_count=1)
