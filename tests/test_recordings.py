"""Whole macro sets, against the real compilers' answers."""

from collections import defaultdict

import pytest

import gpudefs
from gpudefs.checks.comparison import comparable, judge
from gpudefs.checks.configurations import direct_command, hip_command
from gpudefs.releases.release import PINNED
from tools import comgr
from tools.answers import suite_with_macros
from tools.compare import failures, judge_case

# suite: how many of its cases, or 0 for all
SUITES = {"gpus": 0, "standards": 1500, "hosts": 500, "core": 500, "flags": 2000}
# These may be refused now and then.
OPEN_SUITES = {"corners": 2500, "listed": 1000, "werror": 1500}


@pytest.fixture(scope="module")
def recordings():
    by_release = defaultdict(dict)
    for suite, count in SUITES.items():
        for release, args, seen in suite_with_macros(suite, 1, count):
            by_release[release][tuple(args)] = seen
    return by_release


@pytest.mark.parametrize("release", PINNED)
def test_commands(recordings, release):
    results = [judge_case("", seen, release, args) for args, seen in recordings[release].items()]
    assert len(results) > 300
    assert [str(result) for result in failures("flags", results)] == []


@pytest.mark.parametrize(("suite", "count"), OPEN_SUITES.items())
def test_any_flag(suite, count):
    results = [
        judge_case(suite, seen, release, args)
        for release, args, seen in suite_with_macros(suite, 1, count)
        if comgr.could_run(release, seen)
    ]
    assert [str(result) for result in failures(suite, results)] == []


@pytest.mark.parametrize("release", gpudefs.RELEASES)
def test_defines_for_every_gpu(recordings, release):
    for gpu in gpudefs.list_gpus(clang=release):
        triple = "r600" if gpu.arch == "r600" else "amdgcn-amd-amdhsa"
        for lang in ("c", "cl"):
            (expected,) = recordings[str(release)][
                tuple(direct_command(gpu.value, lang, triple))
            ].passes
            assert comparable(gpudefs.defines(gpu, lang=lang, clang=release)) == gpudefs.Defines(
                expected
            )
        hip = recordings[str(release)][tuple(hip_command(gpu.value))]
        for side, expected in zip(("device", "host"), hip.passes, strict=False):
            actual = gpudefs.defines(gpu, lang="hip", clang=release, side=side)
            assert comparable(actual) == gpudefs.Defines(expected)


def test_a_changed_macro_is_noticed(recordings):
    args = hip_command("gfx906")
    seen = recordings["22"][tuple(args)]
    device, host = seen.passes
    tampered = seen._replace(passes=({**device, "__GFX9__": "2"}, host))
    assert judge(tampered, "clang", "22", args).details == ("gfx906: ~ __GFX9__ 1 -> 2",)
