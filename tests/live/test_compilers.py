"""A slice of each comparison, on commands that are not among the recordings."""

import json

import pytest

from tools import commands, compare

SEED = 2


@pytest.mark.parametrize(
    ("suite", "count"),
    [
        ("gpus", 100),
        ("standards", 100),
        ("hosts", 100),
        ("core", 200),
        ("flags", 400),
        ("listed", 600),
    ],
)
def test_suite(clang, suite, count):
    results = compare.run(commands.cases(suite, SEED, count))
    assert len(results) == count
    assert [str(result) for result in compare.failures(suite, results)] == []


@pytest.mark.parametrize(
    "command",
    [
        "-cc1 -triple amdgcn-unknown-unknown -target-cpu gfx900",
        "-cc1 -triple r600 -target-cpu cypress -x cl -cl-std=CL1.2 -cl-ext=-all,+cl_khr_fp64",
        "-cc1 -triple amdgcn -target-cpu gfx1010 -target-feature +wavefrontsize64 -x c++",
        "-cc1 -triple amdgcn -x c++ -O2 -ffast-math -fgnuc-version=4.2.1 -DA -pic-level 2",
        "-cc1 -triple amdgcn-amd-amdhsa -aux-triple x86_64-linux-gnu -fcuda-is-device -x hip",
        "-cc1 -triple x86_64-linux-gnu -aux-triple amdgcn-amd-amdhsa -target-cpu znver2 -x hip",
        "-cc1 -triple amdgcn -target-cpu gfx900:xnack+",
    ],
)
def test_the_front_ends_own_form(clang, command):
    results = compare.run((release, command.split()) for release in commands.RELEASES)
    assert [str(result) for result in results if not result.verdict.agrees] == []


def test_verify(clang, run):
    assert run("verify", clang(22), "--targets", "gfx90a:xnack+;cypress").out.startswith("0 of 6")
    status, out, _ = run(
        "verify", clang(22), "--targets", "gfx1030", "--clang", "21", "--format", "json"
    )
    assert status == 1
    assert "gfx1030: - __AMDGCN_WAVEFRONT_SIZE 32" in json.loads(out)["differences"][0]["details"]
