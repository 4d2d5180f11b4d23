"""The kernels on CPUs other than this one."""

import platform
import sys
from pathlib import Path

import pytest
from helpers import run
from llvmlite.binding import get_host_cpu_features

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
