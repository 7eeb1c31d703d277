"""Random commands from where faults have hidden: each function gives the words of one."""

from collections.abc import Callable
from functools import cache
from random import Random

from gpudefs._tables.harmless import HARMLESS, SUSPECTS
from gpudefs.driver.options.parsing import option_table
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.lookup import list_gpus
from gpudefs.gpus.target_id import id_features
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import words_for
from gpudefs.targets.triple import DEFAULT_HOST, WINDOWS_HOST
from tools import flag_samples
from tools.compilers import FILE_VALUES

_HOSTS = (DEFAULT_HOST, DEFAULT_HOST, WINDOWS_HOST, "aarch64-unknown-linux-gnu")
_SIDES = ([], [], [], ["--cuda-device-only"], ["--cuda-host-only"])
_SANITIZERS = "address address address undefined leak thread memory vptr integer".split()
_VALUES = {
    "*=*": ("a=b", "/x/y=.", "="),
    "*": FILE_VALUES,
    "#": ("2", "8", "500"),
}
_CL_FLAGS = """/O1 /O2 /Od /Os /Ot /Ox /Ob0 /Ob1 /Ob2 /O2b0 /Oi /Oy- -O2 -Od /MD /MDd /MT /MTd /LD
    /LDd -MD -fms-runtime-lib=dll /EHsc /EHa /EHs-c- /EHs /EHc /GX /GX- /GR /GR- /GS /GS- /J
    /std:c++14 /std:c++17 /std:c++20 -std:c++17 /std:c++latest /std:c++23preview /std:c11 /arch:AVX
    /arch:AVX2 /arch:AVX512 /arch:SSE2
    /fp:fast /fp:precise /fp:strict /fp:except /fp:contract /volatile:ms
    /volatile:iso /Zc:char8_t /Zc:char8_t- /Zc:sizedDealloc /Zc:sizedDealloc- /Zc:alignedNew
    /Zc:threadSafeInit- /Zc:wchar_t- /Zc:__STDC__ /Zc:__cplusplus /permissive- /Zl /Z7 /Zi /W4 /WX-
    /wd4996 /nologo /bigobj /utf-8 /openmp /DA /DB=2 /DC#3 /UA /U_MT /D_DEBUG -DWIN32 /Iinclude
    /fsanitize=address /RTC1 /showIncludes -fms-compatibility-version=19.40 -fgpu-rdc -mavx2
    -march=znver3 -fno-ms-compatibility -fgnuc-version=9 -fvisibility=hidden -ffast-math"""
_HIPCC_FLAGS = """-O0 -O1 -Os -Xarch_device·-O1 -Xarch_host·-O2 -fPIC -std=c++17 -M --genco -DA=1
    -fgpu-rdc -fopenmp --hipcc-func-supp --hipcc-no-func-supp -use-staticlib -use_fast_math
    --amdhsa-code-object-version=4 -ffast-math -o·-Ofile -munsafe-fp-atomics -DS=a\\b$c -pthread"""
_HIPCC_VARIABLES = (
    "HIP_COMPILE_CXX_AS_HIP=0",
    "HIP_COMPILE_CXX_AS_HIP=1",
    "HCC_AMDGPU_TARGET=gfx908",
    "HIPCC_COMPILE_FLAGS_APPEND=-DB -fno-rtti",
    "HIPCC_COMPILE_FLAGS_APPEND=-O1",
)


def _gpus(random: Random, release: Release, most: int) -> list[str]:
    gpus = [g for g in list_gpus(clang=release) if GPUFeature.HIP in g.features(release)]
    return [
        f"{gpu}:xnack+"
        if "xnack" in id_features(gpu, release) and random.random() < 0.5
        else str(gpu)
        for gpu in random.sample(gpus, random.randint(1, most))
    ]


def _offload(random: Random, release: Release, openmp: bool, most: int = 1) -> list[str]:
    openmp = openmp and release in rules.OPENMP_OFFLOAD
    host = random.choice([host for host in _HOSTS if not (openmp and host == WINDOWS_HOST)])
    gpus = _gpus(random, release, most)
    if release in rules.ARCH_LISTS and random.random() < 0.3:
        gpus = [",".join(gpus)]
    option = "--offload-arch=" if release in rules.OFFLOAD_ARCH_FLAG else "--cuda-gpu-arch="
    language = ["-x", random.choice(("c", "c++")), "-fopenmp"] if openmp else ["-x", "hip"]
    return [*language, f"--target={host}", *(option + gpu for gpu in gpus), *random.choice(_SIDES)]


def _modelled(random: Random, most: int) -> list[str]:
    samples = (
        random.choice(random.choice(flag_samples.GENERAL)) for _ in range(random.randint(0, most))
    )
    return [word for sample in samples for word in flag_samples.words(sample)]


@cache
def _measured(release: Release) -> list[list[str]]:
    """The flags without a rule that a release has, as keys of the tables, by family."""
    families: dict[str, list[str]] = {}
    for flag, row in sorted((HARMLESS | SUSPECTS).items()):
        kinds = {mode.partition("/")[0] for mode in words_for(row, release)}
        if kinds & {"linux", "windows", "aarch64"}:
            stem = flag.replace("no-", "").lstrip("-").replace("=", "-").split("-")[0]
            families.setdefault(stem, []).append(flag)
    return list(families.values())


def _written(random: Random, key: str) -> list[str]:
    pattern = next((pattern for pattern in _VALUES if key.endswith(pattern)), "")
    spelling, value = key.removesuffix(pattern), random.choice(_VALUES.get(pattern, ("",)))
    is_apart = option_table("gcc").get(spelling, ("",))[0] == "separate"
    return [spelling, value] if is_apart else [spelling + value]


def openmp_with_several_gpus(random: Random, release: Release) -> list[str]:
    base = _offload(random, release, True, most=3)
    more = random.choice(([], [], ["--hip-link"], ["-fopenmp-targets=amdgcn-amd-amdhsa"]))
    return [*base, *more, *_modelled(random, 2)]


def sanitizers(random: Random, release: Release) -> list[str]:
    words = _offload(random, release, random.random() < 0.3, most=2)
    for _ in range(random.randint(1, 3)):
        names = ",".join(random.sample(_SANITIZERS, random.choice((1, 1, 2))))
        flag = random.choice(
            (*[f"-fsanitize={names}"] * 5, f"-fno-sanitize={names}", "-fno-gpu-sanitize")
        )
        words += [*random.choice(([], [], [], ["-Xarch_host"], ["-Xarch_device"])), flag]
    return [*words, *random.choice(([], [], ["-fno-exceptions"]))]


def xarch(random: Random, release: Release) -> list[str]:
    words = _offload(random, release, random.random() < 0.2)
    for _ in range(random.randint(1, 2)):
        roll = random.random()
        suspects = [key for family in _measured(release) for key in family if key in SUSPECTS]
        keys = suspects if roll < 0.3 else random.choice(_measured(release))
        flag = _written(random, random.choice(keys)) if roll < 0.6 else _modelled(random, 1)
        words += [random.choice(("-Xarch_host", "-Xarch_device")), *flag] if len(flag) == 1 else []
    return [*words, *_modelled(random, 1)]


def flags_with_values(random: Random, release: Release) -> list[str]:
    keys = [key for family in _measured(release) for key in family if "=" in key or key[-1] in "*#"]
    base = _offload(random, release, random.random() < 0.15)
    return [*base, *_modelled(random, 2), *_written(random, random.choice(keys))]


def pairs_of_one_family(random: Random, release: Release) -> list[str]:
    families = [family for family in _measured(release) if len(family) > 1]
    (family,) = random.choices(families, weights=list(map(len, families)))
    first, second = random.sample(family, 2)
    base = _offload(random, release, random.random() < 0.15)
    return [*base, *_modelled(random, 1), *_written(random, first), *_written(random, second)]


def hipcc(random: Random, release: Release) -> list[str]:
    if release not in rules.OFFLOAD_ARCH_FLAG:
        return xarch(random, release)
    gpus = _gpus(random, release, 2)
    option = random.choice(("--offload-arch=", "--offload-arch=", "--amdgpu-target="))
    named = [option + ",".join(gpus)] if random.random() < 0.4 else [option + gpu for gpu in gpus]
    flags = [
        word
        for f in random.sample(_HIPCC_FLAGS.split(), random.randint(0, 3))
        for word in f.split("·")
    ]
    source = random.choice("a.cpp a.cpp a.cc a.hip a.cu a.cuh a.c -x·hip·a.c -x·c++·a.cpp".split())
    variables = [random.choice(_HIPCC_VARIABLES)] * (random.random() < 0.3)
    return [*variables, "hipcc", *named, *flags, "-c", *source.split("·")]


def clang_cl(random: Random, release: Release) -> list[str]:
    if release not in rules.CLANG_CL_COMPILES_HIP:
        return pairs_of_one_family(random, release)
    words = [
        "--driver-mode=cl",
        "-xhip",
        *(f"--offload-arch={g}" for g in _gpus(random, release, 1)),
    ]
    listed = [
        name for name, row in option_table("cl").items() if row[0] == "flag" and name[0] == "/"
    ]
    for _ in range(random.randint(1, 4)):
        roll = random.random()
        passed = [f"/clang:{word}" for word in _modelled(random, 1)]
        words += (
            passed if roll < 0.15 else [random.choice(listed if roll < 0.3 else _CL_FLAGS.split())]
        )
    return words


_CORNERS: tuple[Callable[[Random, Release], list[str]], ...] = (
    openmp_with_several_gpus,
    sanitizers,
    xarch,
    flags_with_values,
    pairs_of_one_family,
    hipcc,
    clang_cl,
)


def any_corner(random: Random, release: Release) -> list[str]:
    return random.choice(_CORNERS)(random, release)
