"""What hipcc makes of its words before it hands them to clang++.

From the sources of its Perl and C++ versions, ROCm 5.1 and later.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gpudefs.driver.words.quoting import split_command
from gpudefs.errors import NotAMDGPUError, UnsupportedFlagError, quote
from gpudefs.releases import rules
from gpudefs.releases.release import Release

_NAMES_GPUS = ("--offload-arch=", "--amdgpu-target=")
_CODE_OBJECT = "--amdhsa-code-object-version="
_KEPT_FROM_CLANG = (*_NAMES_GPUS, _CODE_OBJECT, "--hipcc", "-use-staticlib", "-use-sharedlib")
_CXX_SUFFIXES = (".cpp", ".cxx", ".cc", ".C")
_STAND_IN_SOURCE = "source.cpp"


class ClangCommand(NamedTuple):
    """The words that clang gets, and what hipcc adds that cannot be written as words."""

    words: Sequence[str]
    adds_native_gpus: bool = False
    may_define_hip_fast_math: bool = False


def hipcc_commands(
    words: Sequence[str], variables: Mapping[str, str], release: Release, on_windows: bool
) -> list[ClangCommand]:
    """There are two commands where the versions of hipcc differ, and nothing says which runs."""
    _check_variables(variables)
    if on_windows and (lost := next((w for w in words if re.match('-[DU].*["\\s]', w)), None)):
        raise UnsupportedFlagError(f"on Windows, hipcc loses the quoting of {quote(lost)}")
    passed, language = _with_languages(words, variables.get("HIP_COMPILE_CXX_AS_HIP") != "0")
    if not language:
        return [ClangCommand(passed)]

    is_old = release.major <= 15 and release.rocm != "5.4"
    wants_fast_math = "-use_fast_math" in words
    added = []
    if not any(word.startswith("-O") for word in _without_output(words)):
        added.append("-O3")
    if wants_fast_math and is_old:
        added.append("-DHIP_FAST_MATH")
    if language != "c":
        added += _cplusplus_flags(words, sets_standard=is_old and not on_windows)
    gpus = _gpus(words, variables) if language == "hip" else []
    added += (f"--cuda-gpu-arch={gpu}" for gpu in gpus or ())

    appended = split_command(variables.get("HIPCC_COMPILE_FLAGS_APPEND", ""), on_windows)
    orders = [[*added, *appended, *passed]]
    if appended and release.rocm not in rules.HIPCC_APPENDS_FIRST:
        orders.append([*added, *passed, *appended])
    may_be_old = not is_old and not release.rocm
    return [ClangCommand(each, gpus is None, wants_fast_math and may_be_old) for each in orders]


def _cplusplus_flags(words: Sequence[str], sets_standard: bool) -> Iterator[str]:
    if sets_standard:
        yield "-std=c++11"
    if "-M" in words:
        yield "--cuda-host-only"
    versions = [word.removeprefix(_CODE_OBJECT) for word in words if word.startswith(_CODE_OBJECT)]
    if versions:
        yield f"-mcode-object-version={versions[-1]}"


def _check_variables(variables: Mapping[str, str]) -> None:
    platform = variables.get("HIP_PLATFORM") or "amd"
    if platform in ("nvidia", "nvcc"):
        raise NotAMDGPUError(f"with HIP_PLATFORM={platform}, hipcc runs nvcc for no AMD GPU")
    usual = {
        "HIP_PLATFORM": ("amd", "hcc"),
        "HIP_COMPILER": ("clang",),
        "HIP_CLANG_HCC_COMPAT_MODE": ("0",),
    }
    for name, values in usual.items():
        if variables.get(name, "") not in ("", *values):
            raise UnsupportedFlagError(
                f"gpudefs does not model hipcc with {name}={variables[name]}; unset it"
            )


def _without_output(words: Sequence[str]) -> list[str]:
    return [word for before, word in zip(("", *words), words, strict=False) if before != "-o"]


def _with_languages(words: Sequence[str], promotes: bool) -> tuple[list[str], str]:
    """hipcc takes any word without a dash for an input, and puts -x before those that it knows."""
    passed: list[str] = []
    stated = language = ""
    is_openmp = has_input = False
    for before, word in zip(("", *words), words, strict=False):
        if before == "-o":
            pass
        elif before == "-x" or word in ("-xc", "-xc++", "-xhip"):
            stated = word.removeprefix("-x")
        elif word.startswith("-"):
            is_openmp |= "-fopenmp-targets=" in word
            word = "--cuda-device-only" if word == "--genco" else word
            if word.startswith(_KEPT_FROM_CLANG):
                continue
        elif stated:
            language, has_input = stated if stated in ("c", "c++", "hip") else "", True
        elif by_suffix := _language_of(word, promotes, is_openmp):
            language, has_input = by_suffix, True
            if language != "c++":
                passed += ["-x", language]
        else:
            has_input |= word.startswith("@") or (not before.startswith("-") or before == "-c")
        passed.append(word)
    if has_input or words[-1:] == [_STAND_IN_SOURCE]:
        return passed, language
    return _with_languages([*words, _STAND_IN_SOURCE], promotes)


def _language_of(path: str, promotes: bool, is_openmp: bool) -> str:
    if path.endswith(_CXX_SUFFIXES):
        return "hip" if promotes and not is_openmp else "c++"
    if path.endswith(".hip") or (promotes and path.endswith((".cu", ".cuh"))):
        return "hip"
    return "c" if path.endswith(".c") else ""


def _gpus(words: Sequence[str], variables: Mapping[str, str]) -> list[str] | None:
    """None if hipcc asks the machine."""
    lists = [word.partition("=")[2] for word in words if word.startswith(_NAMES_GPUS)]
    if not lists and not variables.get("HCC_AMDGPU_TARGET"):
        return None
    named = ",".join(lists or [variables["HCC_AMDGPU_TARGET"]]).split(",")
    return [gpu for gpu in named if gpu not in ("", "gfx000")]
