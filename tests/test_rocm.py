"""AMD's compiler, and other snapshots of LLVM."""

import json

import pytest

import gpudefs
from gpudefs import CannotTellError, ReleaseError, UnknownGPUError, defines, from_command
from gpudefs.releases.release import PINNED
from gpudefs.releases.versions import parse_version, parse_versions
from tests.judging import disagreements
from tools.answers import macros_of
from tools.compare_derived import BUILDS, compare_left_out
from tools.rocm_libraries import WHEELS, amds_gpus

HIP = "-x hip --offload-arch=gfx90a"
# LLVM's `ArchFeatureKind`
WAVE32, XNACK, SRAMECC = 1 << 6, 1 << 7, 1 << 8
# clang adds the size itself, and keeps the others out of the IR.
SET_LATER = {"wavefrontsize32", "wavefrontsize64", "gws", "image-insts", "vmem-to-lds-load-insts"}
each_measured = pytest.mark.parametrize("rocm", WHEELS)


@each_measured
def test_the_gpus_are_those_of_amds_library(rocm):
    clang, theirs = f"rocm-{rocm}", amds_gpus(rocm)["names"]
    infos = [gpudefs.gpu_info(gpu, clang=clang) for gpu in gpudefs.list_gpus(clang=clang)]
    ours = {name: info for info in infos for name in (info.name, *info.aliases)}
    assert ours.keys() == theirs.keys()
    for name, (arch, gpu, bits, _) in theirs.items():
        features = ("sramecc",) * bool(bits & SRAMECC) + ("xnack",) * bool(bits & XNACK)
        assert (ours[name].arch, ours[name].name) == (arch, gpu)
        assert ours[name].target_id_features == features
        assert arch == "r600" or ours[name].wavefront_size == (32 if bits & WAVE32 else 64)


@each_measured
def test_the_feature_maps_are_those_of_amds_library(rocm):
    for name, (arch, _, _, features) in amds_gpus(rocm)["names"].items():
        if arch == "amdgcn":
            options = gpudefs.TargetOptions("amdgcn-amd-amdhsa", name)
            ours = gpudefs.TargetInfo.create(options, clang=f"rocm-{rocm}").init_feature_map()
            assert ours.keys() - SET_LATER == set(features) - SET_LATER


@each_measured
def test_the_target_only_set_is_wholly_known(rocm):
    for gpu in gpudefs.list_gpus(clang=f"rocm-{rocm}"):
        lang = "hip" if gpu.family not in ("r600", "gfx6") else "c"
        macros = defines(gpu, lang=lang, clang=f"rocm-{rocm}").target_only()
        assert f"-D{gpu.macro}=1" in macros.flags()


@pytest.mark.parametrize("build", BUILDS)
def test_a_measured_build_can_be_derived_from_the_others(build):
    answered, known, total, wrong = compare_left_out(build, 1, 60)
    assert (wrong, answered > 20) == ([], True)
    assert total > known > 0.9 * total


@pytest.mark.parametrize(
    ("name", "llvm", "hip", "is_measured"),
    [
        ("rocm-7.2", 22, "7.2", True),
        ("rocm-7.9", 20, "7.1", False),
        ("rocm-10.0", 23, "7.15", False),
    ],
)
def test_the_table_of_releases(run, name, llvm, hip, is_measured):
    row = next(line for line in run("releases").out.splitlines() if line.startswith(f"{name} "))
    assert row.split()[1:3] == [f"{llvm}.0.0git", hip]
    assert row.endswith("measured") == is_measured


def test_an_installation_names_its_release(write, tmp_path):
    write("rocm/.info/version", "7.2.0-43\n")
    device, _ = from_command(f"{tmp_path}/rocm/bin/amdclang++ {HIP} -c k.cpp")
    assert device.clang == "rocm-7.2"


def test_version_macros_and_cited_facts():
    assert defines("gfx950", lang="hip", clang="rocm-6.4")["__clang_major__"] == "19"
    assert defines("gfx1100", clang="rocm-7.1")["__AMDGCN_WAVEFRONT_SIZE"] == "32"
    assert "__AMDGCN_WAVEFRONT_SIZE" not in defines("gfx1100", clang="rocm-7.2")
    assert not defines("gfx1100", clang="22.0.0git").is_known("__AMDGCN_WAVEFRONT_SIZE")


def test_a_built_in_default_is_unknown_unless_a_flag_sets_it():
    host = {"lang": "hip", "side": "host", "clang": "rocm-6.4"}
    assert not defines("gfx90a", **host).is_known("__PIE__")
    assert "__PIE__" not in defines("gfx90a", **host, flags="-fPIC")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("rocm-6.4.1", "rocm-6.4"),
        ("ROCm 6.2", "rocm-6.2"),
        ("AMD clang version 19.0.0git (https://example.org/llvm roc-6.4.1 25184 c87)", "rocm-6.4"),
        ("AMD clang version 20.0.0git (compute-mirrors)\nTarget: x86_64", "20.0.0git"),
        ("Debian clang version 14.0.6", "14"),
        ("clang version 21.1.0-rc2", "21.1.0-rc2"),
        ("19.0.0", "19.0.0git"),
        ("17.0.0", "17.0.0"),
    ],
)
def test_ways_to_name_a_compiler(text, name):
    assert parse_version(text).name == name


@pytest.mark.parametrize("text", ["rocm-4.5", "rocm>=99", "rocm>=x", "Apple clang version 15.0.0"])
def test_compilers_that_are_not_covered(text):
    with pytest.raises(ReleaseError):
        parse_versions(text)


def test_a_range_of_rocm_releases():
    names = [version.name for version in parse_versions("rocm>=6.3,<7.2")]
    assert names == ["rocm-6.3", "rocm-6.4", "rocm-7.0", "rocm-7.1"]
    assert [v.name for v in parse_versions("rocm>=7.9,<7.11")] == ["rocm-7.9", "rocm-7.10"]


def test_a_gpu_on_which_the_neighbours_disagree():
    with pytest.raises(CannotTellError, match=r"cannot tell whether.*ROCm 6\.4"):
        defines("gfx950", lang="hip", clang="19.0.0git")
    with pytest.raises(UnknownGPUError, match=r"ROCm 6\.3 does not know 'gfx950'"):
        defines("gfx950", lang="hip", clang="rocm-6.3")


def test_flags_that_upstream_lacks():
    plain = from_command(HIP, clang="rocm-6.4")
    assert from_command(f"{HIP} -parallel-jobs=8", clang="rocm-6.4") == plain
    with pytest.raises(gpudefs.RejectedFlagError):
        from_command(f"{HIP} -parallel-jobs=8", clang=19)
    with pytest.raises(CannotTellError, match="add --harmless="):
        from_command(f"{HIP} -famd-whatever", clang="rocm-6.4")


def test_the_target_model_of_a_snapshot():
    device = gpudefs.get_pass("gfx950", lang="hip", clang="rocm-6.4")
    assert (device.clang, device.wavefront_size) == ("rocm-6.4", 64)
    assert "__gfx950__" in device.target_info.get_target_defines(gpudefs.LangOptions())
    assert (device.target_info.long_width, device.target_info.aux_target.cpu) == (64, "x86-64")
    assert device.target_info.has_builtin("__builtin_amdgcn_mfma_f32_4x4x1f32")
    with pytest.raises(CannotTellError, match="clang 18"):
        device.target_info.hardware_interference_sizes()


@pytest.mark.parametrize(
    ("program", "clang"),
    [
        ("/opt/rocm-6.2.0/lib/llvm/bin/amdclang++", "rocm-6.2"),
        ("/opt/rocm-6.4.1/bin/hipcc", "rocm-6.4"),
        ("ROCM_PATH=/opt/rocm-7.0.2 hipcc", "rocm-7.0"),
        (r"C:\PROGRA~1\AMD\ROCm\6.1\bin\CLANG_~1.EXE", "rocm-6.1"),
        ("/usr/lib/llvm-17/bin/clang++", "17.0.6"),
        ("/usr/lib/llvm/16/bin/clang++", "16.0.6"),
        ("/opt/rocm/llvm/bin/clang-19", "19.0.0git"),
        ("hipcc", "23.1.3"),
    ],
)
def test_the_path_names_the_compiler(program, clang):
    device, _ = from_command(f"{program} {HIP} -c k.cpp")
    assert (device.clang, "_WIN32" in device.defines) == (clang, "EXE" in program)
    assert from_command(f"{program} {HIP} -c k.cpp", clang=20)[0].clang == "20.1.8"


def test_amds_compiler_with_no_version():
    with pytest.raises(ReleaseError, match="give --rocm"):
        from_command(f"/opt/rocm/bin/amdclang++ {HIP}")


@pytest.mark.parametrize(
    ("program", "number", "root", "clang"),
    [
        ("/opt/rocm/llvm/bin/clang++", "19.0.0", "/opt/rocm-6.4.1", "rocm-6.4"),
        ("/opt/rocm/llvm/bin/clang++", "19.0.0", "/opt/rocm-6.2.0", "19.0.0git"),
        ("/usr/bin/clang++", "18.1.3", "/usr", "18.1.3"),
    ],
)
def test_what_cmake_recorded(write, program, number, root, clang):
    settings = {"": program, "_ID": "Clang", "_VERSION": number, "_ROCM_ROOT": root}
    text = "".join(f'set(CMAKE_HIP_COMPILER{name} "{value}")\n' for name, value in settings.items())
    write("build/CMakeFiles/3.28.3/CMakeHIPCompiler.cmake", text)
    entry = {"directory": ".", "file": "k.hip", "command": f"{program} {HIP} -c k.hip"}
    write("build/compile_commands.json", json.dumps([entry]))
    (command,) = gpudefs.read_compile_commands("build")
    assert command.passes[0].clang == clang


def test_the_commands(run):
    status, out, _ = run("check", "gfx942;gfx950", "--rocm", ">=6.2")
    assert (status, "ROCm 6.4 is the first" in out) == (1, True)
    hip = ("defines", "gfx950", "--lang", "hip", "--rocm", "6.4")
    assert "-D__gfx950__=1\n" in run(*hip, "--target-only").out
    assert "-D__clang_major__=19\n" in run(*hip, "--known-only").out
    assert "--known-only" in run(*hip).err
    assert "gfx950" in run("list", "--rocm", "6.4").out
    assert "gfx950" not in run("list", "--rocm", "6.3").out
    assert "ROCm 6.4" in run("info", "gfx950", "--rocm", "6.4").out
    assert "unknown" in run("diff", "gfx90a", "--clang", "19", "--clang", "rocm-6.4").out


@pytest.mark.parametrize("build", BUILDS)
def test_the_place_of_the_spirv_pass(build):
    assert disagreements(f"{HIP} --offload-arch=amdgcnspirv".split(), [build]) == []


@pytest.mark.parametrize(
    "command",
    [
        "--target=amdgcn-amd-amdhsa -x cl -cl-std=CL3.0",
        "-x c -fopenmp --offload-arch=gfx906 -fgpu-approx-transcendentals",
    ],
)
def test_where_amds_builds_differ_from_their_llvm_number(command):
    assert disagreements(command.split(), BUILDS) == []


def test_the_sdk_for_windows_by_name_and_a_version_after_a_warning():
    assert gpudefs.release_info("rocm-6.4-windows").llvm_version == "20.0.0git"
    assert gpudefs.release_info("warning: x\nclang version 19.1.7\nTarget: y").name == "19"


@pytest.mark.parametrize("rocm", ["7.2", "7.14"])
@pytest.mark.parametrize("names", ["address,undefined", "undefined,address"])
def test_a_list_of_sanitizers_that_amds_driver_may_drop(rocm, names):
    """For this GPU, 7.2 drops the second list and 7.14 both. Upstream keeps the address one."""
    command = f"-x hip --offload-arch=gfx906:xnack+ -fsanitize={names}"
    with pytest.raises(CannotTellError, match="-fsanitize=address alone"):
        from_command(command, clang=f"rocm-{rocm}")
    assert disagreements(command.split(), [22]) == []
    assert disagreements(command.replace(":xnack+", "").split(), ["rocm-7.2"]) == []


@pytest.mark.parametrize("standard", ["c++latest", "c++26preview"])
def test_the_newest_standard_of_amds_clang_cl(standard):
    words = ["--driver-mode=cl", *HIP.split(), f"/std:{standard}"]
    seen = macros_of("rocm-7.14", words).passes[0]["__cplusplus"]
    assert from_command(words, clang=PINNED["rocm-7.14"])[0].defines["__cplusplus"] == seen
