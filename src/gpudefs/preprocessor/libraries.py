"""What a header that is not there may define. Headers that define alike are a *family*."""

import re
from functools import cache, lru_cache

from gpudefs._tables.libraries import HEADERS, NAMES, UNDEFINED, WRAPPER_DEFINES
from gpudefs.gpus.macro_names import WAVEFRONT_MACROS
from gpudefs.macros.expressions.expansion import Meaning, Unknown
from gpudefs.preprocessor.vocabulary import is_compiler_macro
from gpudefs.releases.rocm import hip_version, version_key

# A header of no measured library.
ANY = "any"
# Stands for whatever sets a project's options: the build's -D flags, or a generated header.
OPTIONS = "options"
HIP_WRAPPER = "__clang_hip_runtime_wrapper.h"
STANDARD_FAMILIES = ("c", "posix", "c++", "intrinsics")

# Each family may include those beside it.
_INCLUDES = {
    "c": ("clang",),
    "posix": ("c", "clang"),
    "c++": ("posix", "c", "clang"),
    "hip": ("c++", "posix", "c", "clang"),
    "rocprim": ("hip", "c++", "posix", "c", "clang"),
    "clang": (),
    "intrinsics": ("c", "clang"),
}
FAMILIES = tuple(_INCLUDES)
# The names that are left to a family's other versions and other implementations.
_RESERVED = {
    "clang": r"__CLANG_\w+|__clang_\w+",
    "intrinsics": r"_mm\w+|_MM_\w+|__\w+INTRIN_H",
    "c": r"__(?:GLIBC|glibc|USE|STDC|UCLIBC|NEWLIB|BIONIC)_\w*|_(?:CRT|UCRT|ISOC|BITS|SYS)\w+",
    "posix": r"_(?:POSIX|XOPEN|SC|PC|CS)\w+|(?:MAP|MADV|O|F|SO|AT|CLOCK|RLIMIT|SYS|PR)_[A-Za-z_]+",
    "c++": r"_(?:GLIBCXX|LIBCPP|PSTL|MSVC_STL|HAS|CPPLIB|ITERATOR)_\w+|__(?:cpp_lib|glibcxx)_\w+",
    "hip": r"_*(?:HIP|hip|ROCM|OCML|OCKL|ocml|ockl)\w+|__\w*[a-z]\w*(?<!\d)__",
    "rocprim": r"\w*(?:ROCPRIM|rocprim)\w*",
}
_HIP_VERSION_HEADERS = ("hip/hip_version.h", "hip/hip_runtime.h", "hip/hip_runtime_api.h")
_ROCM_VERSION_HEADERS = ("rocm-core/rocm_version.h", "rocm_version.h")
_BUILD_NUMBERS = 100_000


def family_of(header: str) -> str:
    if family := _families_of_headers().get(header):
        return family
    if header.startswith(("hip/", "__clang_hip")) or header in _ROCM_VERSION_HEADERS:
        return "hip"
    return "rocprim" if header.startswith("rocprim/") else ANY


@lru_cache(maxsize=65536)
def may_define(family: str, name: str) -> bool:
    if name[0] == "_" and is_compiler_macro(name):
        # rocPRIM defines the wavefront macro where the compiler does not.
        return name in WAVEFRONT_MACROS and family in (ANY, "rocprim")
    if family == OPTIONS:
        return not name.startswith("__")
    return family == ANY or any(
        name in _names(each)
        or (re.fullmatch(_RESERVED[each], name) and not name.startswith("__gfx"))
        for each in (family, *_INCLUDES[family])
    )


def may_override(family: str, name: str) -> bool:
    """A library overrides the names that it is seen to set. Its users' settings it only reads."""
    return may_define(family, name) and (is_library_name(name) or may_undefine(family, name))


def may_undefine(family: str, name: str) -> bool:
    return family == ANY or name in _undefined_names()


def is_library_name(name: str) -> bool:
    """Whether a measured library defines or undefines it. C++ undefines all of C's functions."""
    return name in _undefined_names() or any(name in _names(family) for family in _INCLUDES)


class Definable(frozenset[str]):
    """Some families, as a container of the names that they may define."""

    def __contains__(self, name: object) -> bool:
        return any(may_define(family, str(name) or "?") for family in self)


def surely_defined_by(header: str, rocm: str) -> dict[str, Meaning]:
    """The macros of a missing header that are known all the same. `rocm` may be empty."""
    if header == HIP_WRAPPER:
        return {name: _unknown(name) for name in WRAPPER_DEFINES.split()}
    macros: dict[str, Meaning] = {}
    if header in _HIP_VERSION_HEADERS:
        macros["__HIP_PLATFORM_AMD__"] = _unknown("__HIP_PLATFORM_AMD__")
        macros |= _hip_versions(rocm)
    elif header in _ROCM_VERSION_HEADERS:
        macros |= _rocm_versions(rocm)
    return macros


def likely_defined_in_hip(rocm: str) -> dict[str, Meaning]:
    """What nearly any HIP file has, through one header or another, or from its build's flags."""
    macros: dict[str, Meaning] = {"__HIP_PLATFORM_AMD__": "1"}
    if rocm:
        major, minor = version_key(rocm)
        lowest = major * 10_000 + minor * 100
        # PyTorch's name, which its extensions use too.
        macros["ROCM_VERSION"] = _unknown("ROCM_VERSION", (lowest, lowest + 99))
    return macros | _hip_versions(rocm) | _rocm_versions(rocm)


def _hip_versions(rocm: str) -> dict[str, Meaning]:
    if not rocm:
        return {}
    major, minor = hip_version(rocm)
    lowest = (major * 100 + minor) * _BUILD_NUMBERS
    return {
        "HIP_VERSION_MAJOR": str(major),
        "HIP_VERSION_MINOR": str(minor),
        "HIP_VERSION_PATCH": _unknown("HIP_VERSION_PATCH", (0, _BUILD_NUMBERS - 1)),
        "HIP_VERSION": _unknown("HIP_VERSION", (lowest, lowest + _BUILD_NUMBERS - 1)),
    }


def _rocm_versions(rocm: str) -> dict[str, Meaning]:
    if not rocm:
        return {}
    major, minor = version_key(rocm)
    return {
        "ROCM_VERSION_MAJOR": str(major),
        "ROCM_VERSION_MINOR": str(minor),
        "ROCM_VERSION_PATCH": _unknown("ROCM_VERSION_PATCH", (0, 99)),
    }


def _unknown(name: str, bounds: tuple[int, int] | None = None) -> Unknown:
    return Unknown(frozenset((name,)), is_defined=True, bounds=bounds)


@cache
def _families_of_headers() -> dict[str, str]:
    return {header: family for family in reversed(HEADERS) for header in HEADERS[family].split()}


@cache
def _names(family: str) -> frozenset[str]:
    return frozenset(" ".join(NAMES.get(family, ())).split())


@cache
def _undefined_names() -> frozenset[str]:
    return frozenset(" ".join(UNDEFINED).split())
