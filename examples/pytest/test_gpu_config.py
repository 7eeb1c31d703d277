"""What a project that cross-compiles for AMD GPUs might assert about its configuration."""

from pathlib import Path

import pytest

import gpudefs
from gpudefs.guards import analyze

PROJECT = Path(__file__).parents[1] / "hip_project"
GPU_TARGETS = "gfx90a:xnack+;gfx942;gfx1100"
FLAGS = ["-O3", "-std=c++17", "-munsafe-fp-atomics", "-include", str(PROJECT / "config.h")]
COMPILERS = ">=19,<24"


@pytest.mark.gpu_targets(GPU_TARGETS, lang="hip", clang=COMPILERS, flags=FLAGS)
def test_arithmetic(gpu_defines):
    assert "FP_FAST_FMAF" in gpu_defines
    assert "__AMDGCN_UNSAFE_FP_ATOMICS__" in gpu_defines
    assert "__FAST_MATH__" not in gpu_defines


@pytest.mark.gpu_targets(GPU_TARGETS, lang="hip", clang="rocm-7.2", flags=FLAGS)
def test_a_tile_is_one_wavefront(gpu_target, gpu_defines):
    assert gpu_defines.evaluate("TILE") == gpudefs.wavefront_size(gpu_target)


def test_nothing_breaks_for_the_gpus_that_we_ship_for():
    assert analyze(PROJECT, targets="gfx90a;gfx942", clang="rocm>=6.4,<=7.2").ok
