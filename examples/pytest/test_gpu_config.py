"""What a project that cross-compiles for AMD GPUs might assert about its configuration."""

from pathlib import Path

import pytest

import gpudefs
from gpudefs.guards import analyze

GPU_TARGETS = "gfx90a:xnack+;gfx942;gfx1100"
FLAGS = ["-O3", "-std=c++17", "-munsafe-fp-atomics"]
COMPILERS = ">=19,<24"


@pytest.mark.gpu_targets(GPU_TARGETS, lang="hip", clang=COMPILERS, flags=FLAGS)
def test_arithmetic(gpu_defines):
    assert "FP_FAST_FMAF" in gpu_defines
    assert "__AMDGCN_UNSAFE_FP_ATOMICS__" in gpu_defines
    assert "__FAST_MATH__" not in gpu_defines


@pytest.mark.gpu_targets(GPU_TARGETS)
def test_the_header_knows_the_wavefront_size(gpu_target):
    header = Path(__file__).parents[1] / "warp.h"
    says_32, _ = analyze(header, targets=[gpu_target], flags=FLAGS).branches
    assert (32 if says_32.taken else 64) == gpudefs.wavefront_size(
        gpu_target, lang="hip", flags=FLAGS
    )
