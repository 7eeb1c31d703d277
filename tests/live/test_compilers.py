"""A slice of each comparison, on commands that are not among the recordings."""

import json
from pathlib import Path

import pytest

from gpudefs import from_command
from gpudefs.checks.compiler import Compiler
from gpudefs.driver.options.spellings import OTHER_OUTPUTS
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
        ("corners", 300),
    ],
)
def test_suite(clang, suite, count):
    results = compare.run(suite, commands.cases(suite, SEED, count))
    assert len(results) > 0.9 * count
    assert [str(result) for result in compare.failures(suite, results)] == []


def test_verify(clang, run):
    assert run("verify", clang(22), "--targets", "gfx90a:xnack+;cypress").out.startswith("0 of 6")
    status, out, _ = run(
        "verify", clang(22), "--targets", "gfx1030", "--clang", "21", "--format", "json"
    )
    assert status == 1
    assert "gfx1030: - __AMDGCN_WAVEFRONT_SIZE 32" in json.loads(out)["differences"][0]["details"]


WRAPPER = """#!/bin/sh
[ "$1" = --version ] && exec echo "AMD clang version 19.0.0git (llvm-project roc-6.4.1 25184)"
exec {} "$@" {}
"""


@pytest.mark.parametrize(
    ("change", "status"),
    [("-U__GCC_DESTRUCTIVE_SIZE", 0), ("-U__HAS_FMAF__", 1), ("-D__GFX8__", 1)],
)
def test_verify_holds_amds_compiler_against_the_known_macros(clang, run, write, change, status):
    version = (
        "-U__clang_minor__ -D__clang_minor__=0 -U__clang_patchlevel__ -D__clang_patchlevel__=0"
    )
    path = Path(write("amdclang", WRAPPER.format(clang(19), f"{version} {change}"))).resolve()
    path.chmod(0o755)
    ran = run("verify", path, "--targets", "gfx942")
    assert (ran.status, "ROCm 6.4" in ran.out) == (status, True), ran.out


@pytest.mark.parametrize("flag", OTHER_OUTPUTS)
@pytest.mark.parametrize("release", [12, 23])
def test_a_flag_that_chooses_the_output_leaves_a_compiles_macros_alone(clang, write, release, flag):
    """The reference command leaves these out, so a compile checks the macros itself."""
    words = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib", flag, "-c", "-o", "a.o"]
    (ours,) = from_command([*words, "a.c"], clang=release)
    tests = [f"{name} == {text}" for name, text in ours.defines.items() if text.isdigit()]
    tests += [f"defined({name})" for name in ours.defines]
    source = "".join(f"#if !({test})\n#error\n#endif\n" for test in tests)
    compiler = Compiler(str(clang(release)))
    assert compiler.run([*words, write("a.c", source)]).status == 0
    assert compiler.run([*words, write("b.c", f"{source}#error\n")]).status != 0
