"""The target model against what the compilers generate."""

import re
from random import Random

import pytest

import gpudefs
from gpudefs import AddressSpace
from tools import compare_ir
from tools.compilers import in_parallel, reference
from tools.tables.common import emit_ir, macros

QUALIFIERS = (
    "generic",
    "global",
    "__attribute__((address_space(2)))",
    "local",
    "constant",
    "private",
)


def test_features_denormals_and_layouts(clang):
    cases = Random(0).sample([*compare_ir.every_gpu(), *compare_ir.with_flags()], 300)
    assert list(filter(None, in_parallel(compare_ir.difference, cases))) == []


@pytest.mark.parametrize("release", gpudefs.RELEASES)
@pytest.mark.parametrize(("triple", "cpu"), [("amdgcn-amd-amdhsa", "gfx900"), ("r600", "cypress")])
def test_address_spaces_and_extensions(clang, release, triple, cpu):
    target = gpudefs.TargetInfo.create(gpudefs.TargetOptions(triple, cpu), clang=release)
    args = ["-triple", triple, "-target-cpu", cpu]
    for space, qualifier in zip(AddressSpace, QUALIFIERS, strict=True):
        source = f"int size() {{ return sizeof({qualifier} char *); }}"
        source += f"int null() {{ {qualifier} char *p = 0; return (int)(long)p; }}"
        ir = emit_ir(release, [*args, "-x", "cl", "-cl-std=CL2.0", "-O1"], source)
        size, null = re.findall(r"ret i32 (\w+)", ir)
        assert target.get_pointer_width(space) == int(size) * 8
        # A null that is not 0 stays a cast of the flat one until the back end.
        assert target.get_null_pointer_value(space) == {"0": 0, "ptrtoint": -1}[null]
    defined = {
        name
        for standard in ("CL1.1", "CL1.2", "CL2.0", "CL3.0")
        for name in macros(release, [*args, "-x", "cl", f"-cl-std={standard}"]) or ()
        if re.match("cl_|__cl_|__opencl_c_", name)
    }
    assert defined - {"__opencl_c_int64"} == target.supported_opencl_extensions()


@pytest.mark.parametrize("release", [13, 15, 19, 22, 23])
@pytest.mark.parametrize(
    "flags", ["--cuda-device-only", "--cuda-device-only -mwavefrontsize64", "--cuda-host-only"]
)
def test_has_builtin(clang, release, flags):
    from gpudefs._tables.builtins import GROUP_OF

    names = [f"__builtin_amdgcn_{name}" for name in GROUP_OF]
    probe = "".join(f'#if __has_builtin({name})\n"{name}"\n#endif\n' for name in names)
    for gpu in ("gfx90a:xnack+", "gfx1030"):
        args = ["-xhip", f"--offload-arch={gpu}", *flags.split()]
        run = reference(release).run([*args, "-nogpulib", "-nogpuinc", "-E", "-P", "-"], probe)
        target = gpudefs.from_command(args, clang=release)[0].target_info
        assert run.status == 0
        assert {name: target.has_builtin(name) for name in names} == {
            name: f'"{name}"' in run.stdout for name in names
        }
