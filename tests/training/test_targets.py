"""The kernels on CPUs other than this one, and for a GPU that need not be here."""

import json
import platform
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from helpers import DATA, run
from llvmlite.binding import get_host_cpu_features

from hanvec.models.compatibility import WIDEST_GPU_WINDOW

HAS_AVX2 = platform.machine() in ("x86_64", "AMD64") and get_host_cpu_features().get("avx2")
SCRIPT = """
import sys, pytest
from hanvec.training.simd import LANES
print("lanes", LANES)
sys.exit(pytest.main(sys.argv[1:]))
"""


@pytest.mark.parametrize(
    ("cpu", "features", "lanes"),
    [
        ("generic", {}, 4),
        pytest.param(
            "haswell",
            {"NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"},  # or Numba would add the host's
            8,
            marks=pytest.mark.skipif(not HAS_AVX2, reason="this CPU cannot run AVX2"),
        ),
    ],
)
def test_the_kernel_is_right_on(cpu, features, lanes):
    tests = [
        Path(__file__).with_name(f"test_{name}.py") for name in ("kernel", "glove", "clusters")
    ]
    done = run(*tests, "-q", command=[sys.executable, "-c", SCRIPT], NUMBA_CPU_NAME=cpu, **features)
    assert f"lanes {lanes}\n" in done.stdout
    assert " passed" in done.stdout


needs_triton = pytest.mark.skipif(not find_spec("triton"), reason="needs the gpu extra")


@pytest.mark.slow
@needs_triton
def test_the_gpus_kernels_are_right_under_the_interpreter():
    tests, command = Path(__file__).with_name("test_gpu.py"), [sys.executable, "-m", "pytest"]
    done = run(tests, "-q", command=command, TRITON_INTERPRET="1")
    assert " passed" in done.stdout
    assert "skipped" not in done.stdout


def compile_for(capability, cache, **options):
    command = [sys.executable, Path(__file__).with_name("compile_for_gpu.py")]
    arguments = capability, DATA / "corpus_plain.txt", json.dumps(options)
    return json.loads(run(*arguments, command=command, TRITON_CACHE_DIR=str(cache)).stdout)


@pytest.mark.slow
@needs_triton
@pytest.mark.parametrize("model", ["cwe+p", "hanvec", "jwe"])
def test_the_gpus_kernels_compile_for_an_h100(model, tmp_path):
    assembly = compile_for(90, tmp_path, model=model)["ptx"]
    assert ".target sm_90" in assembly
    assert "wgmma.mma_async" in assembly, "the products must use the matrix units"
    assert "add.v4.f32" in assembly, "an atomic update must take four values"


@pytest.mark.slow
@needs_triton
@pytest.mark.parametrize("window", [7, WIDEST_GPU_WINDOW])
def test_the_gpus_kernels_fit_the_smallest_shared_memory(window, tmp_path):
    assert compile_for(86, tmp_path, window=window)["shared"] <= 99 * 1024


@pytest.mark.slow
@needs_triton
def test_a_missing_gpu_is_reported_before_the_corpus_is_read(tmp_path):
    arguments = "train", "-", "-o", tmp_path / "model", "--device", "cuda"
    message = run(*arguments, status=2, CUDA_VISIBLE_DEVICES="").stderr
    assert message.count("\n") == 1
    assert "or train with --device cpu" in message
