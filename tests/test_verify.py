"""`gpudefs verify`, over the recorded answers of a real compiler."""

import json

import pytest

from gpudefs.checks.compiler import Compiler, Run
from tools.answers import macros_of


@pytest.fixture
def compiler(monkeypatch):
    """Make any path a reference build, with some more flags and another version line."""

    def compiler(release, version, *flags):
        class Recorded(Compiler):
            def run(self, args, source=""):
                return Run(0, version, "")

            def observe(self, args):
                return macros_of(release, [*args, *flags])

        monkeypatch.setattr("gpudefs.cli.verify.Compiler", Recorded)

    return compiler


def test_an_upstream_compiler(compiler, run):
    compiler(22, "clang version 22.1.5")
    status, out, _ = run("verify", "cc", "--targets", "gfx1030;cypress")
    assert (status, out) == (0, "0 of 6 commands differ from gpudefs's clang 22.1.5\n")
    status, out, _ = run("verify", "cc", "--targets=gfx1030", "--clang=21", "--format=json")
    assert status == 1
    assert "gfx1030: - __AMDGCN_WAVEFRONT_SIZE 32" in json.loads(out)["differences"][0]["details"]


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ("-U__GCC_DESTRUCTIVE_SIZE", 0),
        ("-D__AMDS_OWN__", 1),
        ("-U__HAS_FMAF__", 1),
        ("-D__GFX8__", 1),
    ],
)
def test_amds_compiler_may_differ_only_in_unknown_macros(compiler, run, change, status):
    numbers = ("-D__clang_minor__=0", "-D__clang_patchlevel__=0")
    compiler(19, "AMD clang version 19.0.0git (roc-6.4.1)", *numbers, change)
    ran = run("verify", "cc", "--targets", "gfx942")
    assert (ran.status, "ROCm 6.4" in ran.out) == (status, True)
