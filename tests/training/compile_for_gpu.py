"""Compile a run's kernels, given a GPU's compute capability, a corpus and options in JSON."""

import json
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
    if compiled.name == "train_plans":
        json.dump({"ptx": compiled.asm["ptx"], "shared": compiled.metadata.shared}, sys.stdout)
        raise SystemExit


_, capability, corpus, options = sys.argv
launch = triton.JITFunction.run
triton.runtime.driver.set_active(
    SimpleNamespace(
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget("cuda", int(capability), 32),
    )
)
with (
    patch.object(triton.JITFunction, "run", compile_only),
    patch.object(device, "find_device", lambda: torch.device("cpu")),
):
    hanvec.train(corpus, device="cuda", min_count=1, **json.loads(options))
