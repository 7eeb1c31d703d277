"""`gpudefs check` passes only what builds, and keeps "broken" apart from "cannot tell"."""

import json

import pytest

from gpudefs import RELEASES
from tools.answers import compiles

A = "--offload-arch=gfx90a"
OK, BROKEN, CANNOT_TELL = 0, 1, 2


@pytest.fixture
def check(run, write):
    def check(*commands, options=()):
        entries = [{"directory": ".", "file": c.split()[-1], "command": c} for c in commands]
        return run("check", write("compile_commands.json", json.dumps(entries)), *options)

    return check


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        (f"clang++-22 {A} -c k.cu", BROKEN, "for CUDA"),
        (f"c++ {A} -c a.cpp", BROKEN, "GCC rejects it"),
        ("clang++ --config=hip.cfg -c a.cpp", CANNOT_TELL, "--config"),
        ("clang++-22 --hipstdpar --offload-arch=gfx9999 -c a.cpp", BROKEN, "gfx9999"),
        ("clang -fopenmp --offload-arch=sm_80,gfx90a -c a.c", CANNOT_TELL, "sm_80"),
        ("hipcc --offload-arch=gfx9999 -c a.cuh", BROKEN, "gfx9999"),
        ("clang++ --offload-arch=gfx9999 -fplugin=a.so -c a.hip", BROKEN, "gfx9999"),
        (f"clang++ {A} -fplugin=a.so -c a.hip", CANNOT_TELL, "-fplugin"),
        (f"clang++ {A} -Werror -Wno-maybe-uninitialized -c a.hip", BROKEN, "maybe-uninit"),
        (f"clang++ {A} -Werror -lm -c a.hip", CANNOT_TELL, "-lm"),
        ("clang++ --offload-arch=gfx9999 -c a.cpp", BROKEN, "gfx9999"),
        ("clang++ --offload-arch=GFX906 -c a.hip", BROKEN, "gfx906"),
        (f"/opt/rocm/bin/hipcc {A} -c a.hip", CANNOT_TELL, "--rocm"),
        (f"/opt/rocm-6.4.0/bin/hipcc {A} -fno-such-thing -c a.hip", CANNOT_TELL, "harmless"),
        ("clang++ --offload-arch=gfx12-generic -mcode-object-version=5 a.hip", BROKEN, "object 6"),
        (f"clang++ {A} '-DA -c a.hip", CANNOT_TELL, "unbalanced"),
        ("hipcc -c a.cpp", CANNOT_TELL, "asks the machine"),
        ("/opt/rocm/bin/amdclang++ -c a.cpp", OK, "1 of them not for an AMD GPU"),
    ],
)
def test_an_entry(check, command, status, message):
    ran = check(f"clang++ {A} -c fine.hip", command)
    assert (ran.status, message in ran.out) == (status, True), ran.out


def test_nothing_was_checked(check):
    status, _, err = check("g++ -c a.cpp")
    assert (status, "nothing was checked" in err) == (CANNOT_TELL, True)


def test_an_assumed_release_is_named(check):
    assert "checked for clang 23" in check(f"hipcc {A} -c a.cpp").out
    assert "held against" not in check(f"clang++-19 {A} -c a.hip").out


def test_a_vouched_flag(check):
    assert check(f"clang++ {A} -fmine=1 a.hip", options=["--harmless", "-fmine=*"]).status == OK


def test_entries_that_look_alike_are_told_apart(check):
    commands = [f"clang++ {A} -o o/{name}.o -c src/{name}" for name in ("a.hip", "b.hip", "c.cu")]
    report = json.loads(
        check(*commands, "clang++ -fplugin=a.so d.hip", options=["--format=json"]).out
    )
    assert list(report["problems"]["23"].values()) == [["src/c.cu"]]
    assert list(report["undecided"]["23"].values()) == [["d.hip"]]


@pytest.mark.parametrize("flag", ["", "-mcode-object-version=5", "-mcode-object-version=6"])
@pytest.mark.parametrize("release", [r for r in RELEASES if r >= 19])
def test_generic_targets_and_the_code_object(check, release, flag):
    words = f"-xhip --cuda-device-only --offload-arch=gfx12-generic {flag} -S".split()
    builds = compiles(release, words, "__attribute__((global)) void kernel() {}")
    assert check(f"clang++-{release} {' '.join(words)} a.hip").status == (OK if builds else BROKEN)


def test_lists(run, write):
    assert "write 'gfx90a'" in run("check", "gfx90A").out
    assert run("check", "gfx12-generic", "--clang", "20").status == BROKEN
    assert run("check", "gfx950", "--clang", "19.0.0git").status == CANNOT_TELL
    assert run("check", write("gpus.txt", "gfx90a\n")).status == OK
    assert run("check", ";").status == BROKEN
    for missing in ("missing.txt", "."):
        status, _, err = run("check", missing)
        assert (status, "cannot read" in err) == (CANNOT_TELL, True)


def test_annotations(check):
    commands = ("clang++ --offload-arch=gfx9999 a,b.hip", f"clang++ {A} -fplugin=a.so c.hip")
    first, second = check(*commands, options=["--format=github"]).out.splitlines()
    assert first.startswith("::error file=a%2Cb.hip,line=1,title=gpudefs broken::")
    assert "title=gpudefs cannot-tell::" in second
    (sarif,) = json.loads(check(*commands, options=["--format=sarif"]).out)["runs"]
    assert [result["ruleId"] for result in sarif["results"]] == ["broken", "cannot-tell"]


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("-fopenmp --offload-arch=gfx908 --cuda-device-only -c k.cpp", 2),
        ("--target=amdgcn-amd-amdhsa -mcpu=gfx908 -c k.S", 2),
        ("--target=amdgcn-amd-amdhsa -mcpu=gfx908 -save-temps -c k.c", 2),
        ("--target=amdgcn-amd-amdhsa -mcpu=gfx908 -c k.c", 1),
    ],
)
def test_a_flag_that_only_preprocessing_rejects_is_not_called_broken(run, flags, status):
    """clang 19 rejects each of these with -E, but only the last with -c."""
    assert run("check", "--clang=19", "--", f"clang -mno-sse3 {flags}").status == status
