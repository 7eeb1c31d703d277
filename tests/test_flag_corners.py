"""Commands written for the corners that random ones seldom reach, held against clang."""

from collections import Counter
from itertools import combinations

import pytest

from gpudefs import UnsupportedFlagError, from_command
from gpudefs._tables.combinations import COMBINATIONS
from gpudefs.checks.comparison import judge
from gpudefs.releases.release import PINNED, UPSTREAM
from gpudefs.releases.spans import words_for
from tests.judging import compared, disagreements
from tools.answers import macros_beside, macros_of
from tools.compilers import HIPSTDPAR_PATHS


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
        "-cc1 -triple amdgcn -x c++ -std=hip",
        "-cc1 -triple amdgcn-amd-amdhsa -target-cpu gfx900 -fcuda-is-device -x hip",
    ],
)
def test_the_front_ends_own_form(command):
    assert disagreements(command.split()) == []


@pytest.mark.parametrize(
    "flags",
    [
        "-cl-std=CL2.0 -Xclang -cl-ext=+all",
        "-cl-std=CL2.0 -Xclang -cl-ext=+all,-cl_khr_fp64",
        "-cl-std=CL2.0 -Xclang -cl-ext=+all,-__opencl_c_fp64",
        "-cl-std=CL3.0 -Xclang -cl-ext=+__opencl_c_ext_fp64_local_atomic_add",
    ],
)
def test_an_opencl_feature_follows_its_prerequisites(flags):
    words = ["--target=r600", "-xcl", *flags.split()]
    assert disagreements(words) == []


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("-xhip --offload-arch=amdgcnspirv", "-frecord-command-line"),
        (
            "-xc -fopenmp --offload-arch=gfx906 --target=aarch64-linux-gnu --cuda-device-only",
            "-ffixed-x27",
        ),
    ],
)
def test_a_harmless_flag_must_suit_every_tool_chain(command, flag):
    results = [compared(20, words.split()) for words in (command, f"{command} {flag}")]
    assert [result.verdict.name for result in results] == ["SAME", "CANNOT_TELL"]


def test_x86_mitigations_exclude_each_other():
    flags = """-mretpoline -mno-retpoline -mspeculative-load-hardening -mretpoline-external-thunk
        -mlvi-hardening -mlvi-cfi -mseses -mno-seses""".split()
    base = ["-xhip", "--offload-arch=gfx906", "--cuda-host-only"]
    results = [compared(23, [*base, *three]) for three in combinations(flags, 3)]
    assert {result.verdict.name for result in results} == {"SAME", "BOTH_REJECT"}


@pytest.mark.parametrize("language", ["-xhip", "-xc -fopenmp"])
@pytest.mark.parametrize(
    "flags",
    [
        "--offload-arch=gfx906,gfx908",
        "--offload-arch=gfx906 -fsanitize=address -fno-sanitize=address",
        "--offload-arch=gfx906 -fsanitize=address",
        "--offload-arch=gfx906:xnack+ -fsanitize=address",
        "--offload-arch=gfx906:xnack+ -Xarch_host -fsanitize=address",
    ],
)
def test_what_reaches_a_device_pass(language, flags):
    assert disagreements(f"{language} {flags}".split(), (20, 21, 22, 23)) == []


@pytest.mark.parametrize("later", ["-ffast-math", "-fno-fast-math", "-ffp-model=strict"])
def test_a_bad_denormal_mode_that_is_reset(later):
    words = ["--target=amdgcn-amd-amdhsa", "-xc", "-fdenormal-fp-math=dynamic", later]
    assert disagreements(words) == []


NOT_ANSWERED = {"BOTH_REJECT", "CANNOT_TELL", "REFUSED"}
HIP = "-xhip --offload-arch=gfx90a"
WINDOWS = f"{HIP} --target=x86_64-pc-windows-msvc"
OPENMP = "-xc -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target=amdgcn-amd-amdhsa"


@pytest.mark.parametrize(
    "command",
    [
        "-xc -fopenmp --offload-arch=gfx90a --hip-link",
        f"{OPENMP} -march=gfx90a",
        f"{WINDOWS} -Xarch_host -fms-runtime-lib=dll",
        f"{WINDOWS} -fno-ms-compatibility -fno-exceptions -fasync-exceptions",
        f"{HIP} --target=aarch64-linux-gnu -Xarch_host -fshort-enums",
        f"{HIP} -mapxf -mno-apx-features=egpr",
        f"{HIP} -ffile-prefix-map=x",
        f"{HIP} -ffile-prefix-map=x=y -mllvm=-time-passes -Xclang=-DA",
        f"{HIP} -ffat-lto-objects",
        f"{HIP} -flto=thin -fwhole-program-vtables",
        f"{HIP} -fprofile-instr-generate -fcoverage-mapping",
        f"{HIP}:xnack+ -fsanitize=address -fno-gpu-sanitize",
        f"{HIP} -fsanitize=leak",
        f"{HIP} -Xarch_host -fsanitize=thread",
        f"{HIP} --gpu-max-threads-per-block=1024",
        f"{HIP} -march=native",
        f"{HIP} --cuda-host-only -mlong-double-64",
        f"{HIP} --cuda-host-only -fxray-instrument",
        f"{HIP} -mno-soft-float -mbranches-within-32B-boundaries",
        f"{HIP} -fsanitize=undefined -fsanitize-minimal-runtime",
        f"{HIP} -fsanitize=vptr -ffp-eval-method=source",
        f"{HIP} -march=znver3 --gpu-use-aux-triple-only",
        f"{HIP} -ffixed-point -ObjC++",
        f"{HIP} -m32",
        f"{HIP} -Werror -frounding-math -Wno-unsupported-floating-point-opt",
        f"{HIP} -Werror -ffp-model=precise",
        f"{HIP} -Werror -Wno-error -ffp-model=strict",
        f"{HIP} -march=native -mno-avx2",
        f"--driver-mode=cl {HIP} /O2 /EHsc /MD /std:c++20",
        f"--driver-mode=cl {HIP} /nologo /W4 /WX /utf-8 /O2 /EHsc /MD /DNDEBUG /wd4996",
        f"--driver-mode=cl {HIP} /GR- /GS- /Od /LDd /J /DA#2 /clang:-DB",
        f"--driver-mode=cl {HIP} /clang:-msramecc /clang:-fbogus /clang:-O2",
        "-cc1 -triple=amdgcn -target-cpu gfx900",
    ],
)
def test_what_builds_use(command):
    assert disagreements(command.split(), [22]) == []


def test_march_names_one_gpu():
    words = f"{OPENMP} -march=gfx90a,gfx942".split()
    assert [compared(release, words).verdict.name for release in (18, 22)] == [
        "CANNOT_TELL",
        "REFUSED",
    ]


@pytest.mark.parametrize(
    "command",
    [
        "hipcc --offload-arch=gfx90a -c a.cpp -Xarch_device -O1",
        "hipcc --offload-arch=gfx90a -M a.cpp",
        "hipcc --offload-arch=gfx90a -c a.cuh --hipcc-func-supp",
        "hipcc --amdgpu-target=gfx906,gfx908 --amdhsa-code-object-version=4 -use_fast_math a.cu",
        "HCC_AMDGPU_TARGET=gfx908 HIPCC_COMPILE_FLAGS_APPEND=-DA hipcc --genco a.cpp",
    ],
)
def test_hipcc(command):
    assert disagreements(command.split(), [15, 22]) == []


@pytest.mark.parametrize("options", [[], ["--rsp-quoting=windows"]])
@pytest.mark.parametrize(
    "text",
    [
        r"-DP=C:\dir\f",
        "-I '' -DB",
        '-I "" -DB',
        "-DA=1\\\n-DB -DC",
        "-DA=1\\\r\n-DB",
        r'"-DA=\"b c\"" -DC=\d',
    ],
)
def test_response_files_are_read_by_clangs_rules(write, text, options):
    words = ["--target=amdgcn-amd-amdhsa", "-xc", *options, f"@{write('f.rsp', text)}"]
    for release in (13, 22):
        seen = macros_beside(release, words, {"f.rsp": text})
        assert judge(seen, "clang", release, words).verdict.agrees


CL = f"--driver-mode=cl {HIP}"


@pytest.mark.parametrize(
    "command",
    [
        f"{CL} /EHa /O2 /DA#1",
        f"{CL} /EHa /EHs- /GX /Ob1 /Os /arch:SSE2",
        f"{CL} /MTd /fsanitize=address",
        f"{HIP} -fsanitize=thread,leak",
        f"{HIP} -ftemplate-depth=1024 -fconstexpr-steps=100000000 -fno-sanitize-recover",
        f"{HIP} -DA=$b",
        f"{HIP} -mv66",
        f"{WINDOWS} -fuse-ld=bfd",
        "-xc -fopenmp --offload-arch=gfx906 -fopenmp-targets=amdgcn-amd-amdhsa --hip-link",
        "--target=amdgcn-amd-amdhsa -xc++ -fatomic-ignore-denormal-mode",
        "-xc -fopenmp --offload-arch=gfx906 -fno-gpu-sanitize -fsanitize=thread",
        f"{HIP}:xnack+ -fsanitize=address,address",
        f"{HIP} -Werror -frounding-math",
        f"{CL} /fp:strict /WX",
        f"{CL} /LD /WX",
        f"{CL} /Zc:wchar_t- /Zc:wchar_t",
        f"{CL} /GX- /EHc /WX",
        f"{CL} /DA#1 /WX",
        f"{CL} /external:W1 /WX",
        f"{CL} /std:c11 /WX",
        "--target=amdgcn -xclcpp -rewrite-objc",
        f"{WINDOWS} --offload-arch=gfx900:xnack+ -Xarch_device -fsanitize=address,vptr",
        f"{WINDOWS} --offload-arch=gfx900:xnack+ --cuda-device-only -fsanitize=address,vptr",
        "-xc -fopenmp --offload-arch=gfx1030 -Xarch_device -fno-sanitize=null -fsanitize=address",
        "-xc -fopenmp --offload-arch=gfx1031 --cuda-device-only --no-offload-new-driver",
        f"{CL} -no-such-option /WX",
        f"{HIP} -Xarch_device -fsanitize=vptr",
        f"{HIP} -Xarch_host -fsanitize-coverage=trace-cmp",
        f"{WINDOWS} --offload-arch=gfx900:xnack+ --cuda-device-only -fsanitize=address,memory",
        "-xc -fopenmp --offload-arch=gfx906 --hip-link -ffast-math",
        "-xhip --offload-arch=amdgcnspirv --target=aarch64-linux-gnu -cl-std=CLC++",
        "-xc -fopenmp --offload-arch=gfx906 --cuda-device-only -mips5",
        f"{HIP} --cuda-host-only -Xarch_device -EL",
        "-xc -fopenmp --offload-arch=gfx906 -fsanitize=thread",
        "-xc -fopenmp --offload-arch=gfx906 -Xarch_device -mfunction-return=keep",
        "-xc -fopenmp --offload-arch=gfx906 --target=aarch64-linux-gnu -Xarch_host -mno-x87",
    ],
)
def test_never_wrong_where_the_releases_differ(command):
    verdicts = [compared(release, command.split()).verdict.name for release in (18, 19, 22, 23)]
    assert {"WRONG", "ACCEPTED"}.isdisjoint(verdicts), verdicts


def test_hip_link_once_chose_the_standard_of_any_language():
    words = ["--target=r600", "-xcl", "--hip-link"]
    assert [compared(r, words).verdict.name for r in (10, 11, 14, 15)] == [
        *("SAME", "CANNOT_TELL", "CANNOT_TELL", "SAME")
    ]


@pytest.mark.parametrize("base", [HIP, f"{HIP} --cuda-host-only", "-xc++ --offload-arch=gfx90a"])
def test_standard_parallelism(base):
    words = [*base.split(), *HIPSTDPAR_PATHS, "--hipstdpar"]
    verdicts = {compared(release, words).verdict.name for release in (18, 20, 23)}
    assert verdicts == {"SAME"} or "-xhip" not in base
    assert {"WRONG", "ACCEPTED"}.isdisjoint(verdicts)


@pytest.mark.parametrize(
    "command",
    [
        "-xhip --offload-arch=amdgcnspirv --target=x86_64-pc-windows-msvc -fno-short-wchar",
        "-xhip --offload-arch=amdgcnspirv -fshort-wchar",
        f"{HIP}:xnack+ --offload-arch=gfx906 -Xarch_gfx906 -DA -Xarch_gfx90a:xnack+ -DB",
        "-xhip --offload-arch=gfx906 --offload-arch=amdgcnspirv --offload-arch=gfx1030",
        "-xhip --offload-arch=gfx906,",
        "-xhip --cuda-gpu-arch=gfx906,",
        f"{HIP} -Xarch_device -I",
        f"{HIP} -Xarch_amdgcn -DA",
        f"{HIP} -fms-compatibility-version=x",
        f"{HIP} -mtune=nothing",
        f"{HIP} --target=amdgcn",
        f"{HIP} -fsanitize=all",
        f"{CL} /EHx",
        "--target=amdgcn -mcpu=generic -xc",
        "--target=amdgcn -march=gfx906:xnack+ -xc",
        "--target=r600 -mcpu=cypress -xc -Xclang -target-feature -Xclang +wavefrontsize32",
        "--target=amdgcn -xc -DF(a,a)=1",
        "--target=amdgcn -xc -DF(a=1",
        "--target=amdgcn -xc -DF(...,a)=1",
        "--target=amdgcn -xc -DF(a)=#b",
        "--target=amdgcn -xc -DA=/*",
        "--target=amdgcn -xcl -cl-std=CL2.0 -D_OPENCL_BASE_H_",
        "--target=amdgcn -xcl -cl-std=CL2.0 -DV=200 -D__OPENCL_C_VERSION__=V",
        "--target=amdgcn -xcl -cl-std=CL3.0 -Xclang -cl-ext=-cl_khr_fp64",
    ],
)
def test_odd_commands(command):
    assert disagreements(command.split(), (18, 21, 22)) == []


@pytest.mark.parametrize("version", ["18.99", "19", "19.14.99999", "19.15", "19.32.99999", "19.33"])
def test_each_side_of_microsofts_versions(version):
    words = f"{WINDOWS} --cuda-host-only -fms-compatibility-version={version}".split()
    assert disagreements(words, [23]) == []


def test_an_aarch64_host_with_no_floating_point():
    words = f"{HIP} --target=aarch64-linux-gnu -mgeneral-regs-only".split()
    assert disagreements(words, (16, 17, 23)) == []


@pytest.mark.parametrize(
    "command",
    [
        f"{HIP} -fsanitize=address -fsanitize=thread",
        f"{WINDOWS} -Xarch_host -fsanitize=memory",
        f"{HIP} -Xarch_host -fptrauth-calls",
        f"{HIP} -mlong-double-64",
        f"{HIP} -fsanitize-minimal-runtime -fsanitize=hwaddress",
        f"{HIP} --cuda-device-only -mno-soft-float",
        f"{HIP} --cuda-device-only -mavx2 --gpu-use-aux-triple-only",
        f"{HIP} -fsanitize=vptr -fno-rtti",
        f"{HIP} -ffp-eval-method=double -Xarch_device -ffast-math",
        f"{HIP} --target=aarch64-linux-gnu -fsanitize=address -fsanitize-minimal-runtime",
    ],
)
def test_flags_that_are_taken_only_apart_or_elsewhere(command):
    assert compared(22, command.split()).verdict.name in NOT_ANSWERED


@pytest.mark.parametrize(
    "flags", ["-Xarch_host -fopenmp-new-driver", "--target=aarch64-linux -fapple-kext -fPIE"]
)
def test_an_effect_that_its_measurement_does_not_bound(flags):
    assert disagreements(f"{HIP} {flags}".split(), [14]) == []


def test_the_place_of_the_spirv_pass():
    words = f"{HIP} --offload-arch=amdgcnspirv --offload-arch=gfx1030".split()
    assert disagreements(words, range(19, 24)) == []


def test_spirv_beside_other_gpus_with_the_new_driver():
    words = f"{HIP} --offload-arch=amdgcnspirv --offload-new-driver".split()
    for release in (20, 21, 22):
        assert compared(release, words).verdict.name in NOT_ANSWERED
    assert disagreements(words, [23]) == []
    assert disagreements([*words, "--no-offload-new-driver"], [22]) == []


def test_a_comma_list_with_the_new_driver():
    words = ["-xhip", "--offload-arch=gfx90a,gfx1030", "--offload-new-driver"]
    assert compared(21, words).verdict.name == "REFUSED"
    assert disagreements(words, [20, 22, 23]) == []


@pytest.mark.parametrize("arches", ["amdgcnspirv --offload-arch=amdgcnspirv", "amdgcnspirv,"])
def test_spirv_alone_in_other_words(arches):
    assert disagreements(f"-xhip --offload-arch={arches}".split(), range(19, 24)) == []


@pytest.mark.parametrize("removed", ["gfx90a", "amdgcnspirv", "all"])
def test_spirv_and_a_removed_gpu(removed):
    words = f"{HIP} --offload-arch=amdgcnspirv --no-offload-arch={removed}".split()
    assert {compared(release, words).verdict.name for release in (19, 20, 21)} <= NOT_ANSWERED
    assert disagreements(words, [22, 23]) == []


@pytest.mark.parametrize("command", [f"{HIP} -mcpu=gfx90a", "-xc --target=amdgcn -mavx2"])
def test_another_targets_flag_beside_qunused_arguments(command):
    words = [*command.split(), "-Qunused-arguments"]
    assert [compared(each, words).verdict.name for each in (20, 21)] == ["REFUSED", "BOTH_REJECT"]


@pytest.mark.parametrize("flag", ["-mapxf", "-march=diamondrapids"])
def test_apx_on_windows(flag):
    words = [*WINDOWS.split(), flag]
    # The pinned builds: for a Windows host, the name "rocm-7.2" means the HIP SDK's compiler.
    for name in ("21", "22", "23", "rocm-7.2", "rocm-7.14"):
        assert judge(macros_of(name, words), name, PINNED[name], words).verdict.agrees


def test_an_apx_push_by_name_on_windows():
    words = [*WINDOWS.split(), "-mapx-features=ppx"]
    assert [compared(each, words).verdict.name for each in (22, 23)] == ["REFUSED", "SAME"]


def test_no_known_combination_is_answered():
    pairs = [
        [flag, *others.split()]
        for flag, partners in COMBINATIONS.items()
        for others, row in partners.items()
        if "linux" in words_for(row, UPSTREAM[22]) and not {"*", "#"}.intersection(flag + others)
    ]
    verdicts = Counter(compared(22, [*HIP.split(), *pair]).verdict.name for pair in pairs)
    assert verdicts and verdicts.keys() <= NOT_ANSWERED


def test_a_flag_that_chooses_a_language_needs_an_x():
    with pytest.raises(UnsupportedFlagError, match="give -x"):
        from_command("clang --target=amdgcn -ObjC++ -c a.c")


@pytest.mark.parametrize(
    "flags", ["-Xarch_device -fsanitize=address", "-fno-sanitize=address -fsanitize=address"]
)
def test_other_uses_of_sanitizers_are_refused_with_the_rule(flags):
    with pytest.raises(UnsupportedFlagError, match="Give one -fsanitize="):
        from_command(f"{HIP} {flags}")


def test_assembly_with_cl_std_is_opencl_to_a_measured_flag():
    """With -nostdinc, clang 13 and later cannot find OpenCL's header."""
    command = "--target=amdgcn-amd-amdhsa -mcpu=gfx900 -x assembler-with-cpp -nostdinc"
    assert "__ASSEMBLER__" in from_command(command, clang=21)[0].defines
    with pytest.raises(UnsupportedFlagError, match="-nostdinc"):
        from_command(f"{command} -cl-std=CL3.0", clang=21)


def test_an_offload_compile_with_cl_std_needs_opencls_header():
    """clang 22 fails here with "'opencl-c-base.h' file not found"."""
    command = "-x c -fopenmp --offload-arch=gfx906 -cl-std=CL3.0 -nobuiltininc"
    with pytest.raises(UnsupportedFlagError, match="-cl-no-stdinc"):
        from_command(command, clang=22)
    assert disagreements([*command.split(), "-cl-no-stdinc"], [22]) == []
