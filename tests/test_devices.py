"""Which entry of an arch list a device loads. The rules are cited in `api/loading.py`."""

import json

import pytest

import gpudefs
from gpudefs import ArchListError, CannotTellError, parse_targets, select_target

ROCMINFO = """\
  Name:                    AMD EPYC 7763
  Name:                    gfx90a
      Name:                    amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-
  Name:                    gfx1100
      Name:                    amdgcn-amd-amdhsa--gfx1100
      Name:                    amdgcn-amd-amdhsa--gfx11-generic
"""


@pytest.mark.parametrize(
    ("targets", "device", "rocm", "expected"),
    [
        ("amdgcnspirv;gfx11-generic;gfx1100", "gfx1100", "7.2", "gfx1100"),
        ("amdgcnspirv;gfx11-generic;gfx1100", "gfx1151", "7.2", "gfx11-generic"),
        ("amdgcnspirv;gfx11-generic;gfx1100", "gfx942", "7.2", "amdgcnspirv"),
        ("gfx11-generic", "gfx1100", "6.3", None),
        ("gfx9-generic;gfx9-4-generic", "gfx90a", "7.2", None),
        ("gfx9-4-generic", "AMD Instinct MI300X", "7.0", "gfx9-4-generic"),
        ("gfx12-5-generic", "gfx1250", "10.0", None),
        ("gfx90a:xnack+;gfx90a:xnack-", "gfx90a:sramecc+:xnack-", "7.2", "gfx90a:xnack-"),
        ("gfx90a:xnack+", "gfx90a:xnack-", "7.2", None),
        ("gfx90a", "gfx90a:sramecc+:xnack+", "7.2", "gfx90a"),
        ("gfx942:xnack+;gfx9-4-generic", "gfx942:xnack-", "7.2", "gfx9-4-generic"),
        ("gfx1100", "gfx1101", "7.2", None),
    ],
)
def test_what_a_device_loads(targets, device, rocm, expected):
    chosen = select_target(targets, device, clang=f"rocm-{rocm}")
    assert (chosen and str(chosen)) == expected


def test_what_cannot_be_told():
    with pytest.raises(CannotTellError, match="mode"):
        select_target("gfx90a:xnack+", "MI250")
    with pytest.raises(CannotTellError, match="refuse generic"):
        select_target("gfx11-generic", "gfx1100", clang="rocm-6.4")
    with pytest.raises(gpudefs.UnknownGPUError, match="not a device"):
        select_target("gfx11-generic", "gfx11-generic")


def test_the_command(run):
    ask = ("check", "gfx90a:xnack+;gfx11-generic", "--rocm", "7.2", "--runs-on")
    status, out, _ = run(*ask, "-", stdin=ROCMINFO.encode())
    assert (status, "add gfx90a:xnack-" in out, "gfx1100 loads gfx11-generic" in out) == (
        1,
        True,
        True,
    )
    assert run(*ask, "Radeon RX 7900 XTX").status == 0
    assert run(*ask, "gfx90a").status == 2
    loads = json.loads(run(*ask, "gfx1101;gfx942", "--format=json").out)["loads"]
    assert loads == {"rocm-7.2": {"gfx1101": ["gfx11-generic"], "gfx942": []}}


def test_one_file_that_lacks_a_gpu_fails_a_database(run, write):
    gpus = [("a", "gfx942,gfx1100"), ("b", "gfx942"), ("c", "gfx942"), ("c", "gfx1100")]
    entries = [
        {
            "directory": ".",
            "file": f"{name}.hip",
            "command": f"clang++ --offload-arch={arch} -c {name}.hip",
        }
        for name, arch in gpus
    ]
    write("build/compile_commands.json", json.dumps(entries))
    assert run("check", "build", "--runs-on", "MI300X").status == 0
    status, out, _ = run("check", "build", "--runs-on", "gfx1100")
    assert (status, "b.hip: there is no code for gfx1100; add gfx1100" in out) == (1, True)


@pytest.mark.parametrize(
    ("family", "rocm", "members"),
    [
        ("gfx110X-all", "7.14", "gfx1100 gfx1101 gfx1102 gfx1103"),
        ("gfx115X-all", "7.10", "gfx1150 gfx1151"),
        ("gfx115X-all", "7.11", "gfx1150 gfx1151 gfx1152 gfx1153"),
        ("gfx90X-dcgpu", "7.11", "gfx906 gfx908 gfx90a"),
        ("gfx125X-dcgpu", "7.14", "gfx1250"),
    ],
)
def test_a_family_expands_to_its_members(family, rocm, members):
    assert " ".join(map(str, parse_targets(family, clang=f"rocm-{rocm}"))) == members


@pytest.mark.parametrize(
    ("family", "clang"),
    [("gfx90X-all", "rocm-7.12"), ("gfx125X-all", "rocm-7.13"), ("gfx110X-all", 22)],
)
def test_a_family_that_the_release_lacks(family, clang):
    with pytest.raises(ArchListError, match="family"):
        parse_targets(family, clang=clang)


def test_a_family_in_a_compilers_flags_is_an_error():
    with pytest.raises(gpudefs.UnknownGPUError, match="no compiler takes"):
        gpudefs.from_command("-xhip --offload-arch=gfx110X-all", clang="rocm-7.14")
