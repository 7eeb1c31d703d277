"""Which compiler a command runs, as far as its path says."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from gpudefs.errors import ReleaseError, quote
from gpudefs.files.reading import MEBIBYTE, read_text
from gpudefs.releases.release import SNAPSHOTS
from gpudefs.releases.versions import Version, default_version, parse_version, rocm_build

# "cc" and "c++" may be either clang or GCC. "other" may be a wrapper around one.
Name = Literal["clang", "clang++", "clang-cl", "clang_cc1", "hipcc", "cc", "c++", "gcc", "other"]

_LONGEST_PATH = 4096
# As in lib/llvm/bin/clang, and one for the installation's own directory.
_DEEPEST_IN_INSTALLATION = 5
_SUFFIXES = re.compile(r"(?:\.exe|\.bat|\.bin|\.pl)+$")
_TRIPLE = r"(?:(?P<triple>[\w.]+-[\w.-]+)-)?"
_CLANG = re.compile(
    rf"{_TRIPLE}(?:amd|%)?(?P<name>clang\+\+|clang-cl|clang_cc1|clang|hipcc|cc|c\+\+)"
    r"(?:-?(?P<number>[0-9]+(?:\.[0-9]+\.[0-9]+)?)(?:\.[0-9]+)?)?"
)
_GCC = re.compile(r"(?:[\w.-]+-)?(?:gcc|g\+\+|gfortran)(?:-[0-9.]+)?|cl")
# CMake on Windows writes the 8.3 form of a path that has spaces.
_DOS_NAMES = {"clang_~": "clang++", "amdcla~": "amdclang++"}
# As AMD's installers, Spack and Nix name their directories.
_ROCM_DIRECTORY = re.compile(
    r"(?:\brocm(?:-llvm(?:-clang)?|/core)?|\bllvm-amdgpu|/hip(?:cc)?|-clr)[-_/]([0-9]{1,2}\.[0-9]{1,2})\b"
)
_LLVM_DIRECTORY = re.compile(
    r"\b(?:llvm|clang)(?:pkg|org)?[-@/]?([12][0-9](?:\.[0-9]+\.[0-9]+)?)(?![0-9])"
)
_AMDS = re.compile(r"(?:^|/)(?:rocm|_rocm_sdk\w*)/|(?:^|/)amdcla[^/]*$")


class Program(NamedTuple):
    """`path` is as it was written, and empty if the command starts with its flags."""

    path: str = ""
    name: Name = "clang"
    triple: str = ""
    number: str = ""
    runs_on_windows: bool = False


class Recorded(NamedTuple):
    """What a build system noted of a compiler: its number, and any ROCm release that it names."""

    number: str
    rocm: str = ""


def program_name(path: str) -> str:
    """In lower case, without its directory and its suffixes."""
    name = path[-_LONGEST_PATH:].replace("\\", "/").rpartition("/")[2].lower()
    return _SUFFIXES.sub("", name) if "." in name else name


@lru_cache(maxsize=256)
def identify(path: str) -> Program:
    name = program_name(path)
    match = _CLANG.fullmatch(_DOS_NAMES.get(name.rstrip("123456789"), name))
    on_windows = re.search(r"(?i)^[a-z]:[\\/]|\\|\.(?:exe|bat)$", path) is not None
    if match is None or _GCC.fullmatch(name):
        return Program(path, "gcc" if _GCC.fullmatch(name) else "other", runs_on_windows=on_windows)
    triple, number = match["triple"] or "", match["number"] or ""
    return Program(path, match["name"], triple, number, on_windows)  # type: ignore[arg-type]


def version_of(
    program: Program, variables: Mapping[str, str], recorded: Recorded | None
) -> Version | None:
    """None if nothing says, which leaves the newest upstream release."""
    told = ("HIP_CLANG_PATH", "ROCM_PATH") if program.name == "hipcc" else ()
    place = next((f"{variables[name]}/" for name in told if variables.get(name)), program.path)
    return _version_at(place, program.number, recorded)


@lru_cache(maxsize=256)
def _installed_rocm(place: str) -> str:
    """The release in `.info/version` of the installation that a path leads into, if it is there."""
    path = os.path.realpath(place) if os.path.isabs(place) and "\0" not in place else ""
    for _ in range(_DEEPEST_IN_INSTALLATION if path else 0):
        if os.path.isfile(record := os.path.join(path, ".info", "version")):
            number = re.match(r"\s*([0-9]+\.[0-9]+)", read_text(record, MEBIBYTE))
            return number[1] if number else ""
        path = os.path.dirname(path)
    return ""


def _version_at(place: str, number: str, recorded: Recorded | None) -> Version | None:
    path = place[-_LONGEST_PATH:].replace("\\", "/").lower()
    if rocm := _ROCM_DIRECTORY.findall(path):
        return rocm_build(rocm[-1])
    if installed := _installed_rocm(place):
        return rocm_build(installed)
    is_amds = _AMDS.search(path) is not None
    number = number or "".join(_LLVM_DIRECTORY.findall(path.rpartition("/")[0])[-1:])
    if recorded and not number:
        number = recorded.number
    if recorded and recorded.rocm and (is_amds or number.endswith(".0.0")):
        build = rocm_build(recorded.rocm)
        if number.partition(".")[0] == str(build.release.major):
            return build
    if not number and is_amds:
        raise ReleaseError(
            f"{quote(place)} is AMD's compiler, but nothing says which; "
            "give --rocm, such as --rocm 7.2 (clang='rocm-7.2' in Python)"
        )
    if not number:
        return None
    version = parse_version(number)
    if version.release.is_upstream and not is_amds:
        return version
    return default_version(SNAPSHOTS[version.release.major])
