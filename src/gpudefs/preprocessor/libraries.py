"""What a header that is not there may define."""

import re
from functools import cache, lru_cache

from gpudefs.preprocessor.vocabulary import is_compiler_macro

# Any header that is of no known family.
ANY = "any"
HIP_WRAPPER = "__clang_hip_runtime_wrapper.h"

# Each family may include those beside it.
_INCLUDES = {
    "c": ("clang",),
    "posix": ("c", "clang"),
    "c++": ("posix", "c", "clang"),
    "hip": ("c++", "posix", "c", "clang"),
    "clang": (),
    "intrinsics": ("c", "clang"),
}
# The names that are left to a family's other versions and other implementations.
_RESERVED = {
    "clang": r"__CLANG_\w+|__clang_\w+",
    "intrinsics": r"_mm\w+|_MM_\w+|__\w+INTRIN_H",
    "c": r"__(?:GLIBC|glibc|USE|STDC|UCLIBC|NEWLIB|BIONIC)_\w*|_(?:CRT|UCRT|ISOC|BITS|SYS)\w+",
    "posix": r"_(?:POSIX|XOPEN|SC|PC|CS)\w+|(?:MAP|MADV|O|F|SO|AT|CLOCK|RLIMIT|SYS|PR)_[A-Za-z_]+",
    "c++": r"_(?:GLIBCXX|LIBCPP|PSTL|MSVC_STL|HAS|CPPLIB|ITERATOR)_\w+|__(?:cpp_lib|glibcxx)_\w+",
    "hip": r"_*(?:HIP|hip|ROCM|OCML|OCKL|ocml|ockl)\w+|__\w*[a-z]\w*(?<!\d)__",
}
_ROCM_LIBRARY = re.compile(
    r"((?:roc|hip)(?:blas|blaslt|cub|fft|prim|rand|solver|sparse|sparselt|tensor|wmma|alution"
    r"|tracer|tx|m_smi)|miopen|rccl|hsa|thrust|amd_smi)[-/._]"
)


def family_of(header: str) -> str:
    """A ROCm library is a family of its own, named after it."""
    from gpudefs._tables.libraries import HEADERS

    if family := next((name for name in HEADERS if header in _headers(name)), None):
        return family
    if header.startswith(("hip/", "rocm-core/", "__clang_hip")) or header == "rocm_version.h":
        return "hip"
    library = _ROCM_LIBRARY.match(header)
    return library[1] if library else ANY


@lru_cache(maxsize=65536)
def may_define(family: str, name: str) -> bool:
    """No header defines a reserved name that is a compiler's."""
    if name[0] == "_" and is_compiler_macro(name):
        return False
    if family == ANY:
        return True
    if family not in _INCLUDES:
        stem = {"rccl": "ccl"}.get(family, family)
        # The hip libraries are layers over the roc ones, and those build on rocPRIM.
        words = (stem, "roc" + stem.removeprefix("hip"), "rocprim")
        return (
            any(word in name.lower() for word in words)
            or any(name in _names(each) for each in (family, "rocprim"))
            or may_define("hip", name)
        )
    return any(
        name in _names(each)
        or (re.fullmatch(_RESERVED[each], name) and not name.startswith("__gfx"))
        for each in (family, *_INCLUDES[family])
    )


def may_override(family: str, name: str) -> bool:
    """A library overrides the names that it is seen to set. Its users' settings it only reads."""
    if not may_define(family, name):
        return False
    is_set = any(name in _names(each) for each in (*_INCLUDES, "rocprim"))
    return is_set or may_undefine(family, name)


def may_undefine(family: str, name: str) -> bool:
    return family == ANY or name in _undefined_names()


class Definable(frozenset[str]):
    """Some families, as a container of the names that they may define."""

    def __contains__(self, name: object) -> bool:
        return any(may_define(family, str(name) or "?") for family in self)


def surely_defined_by(header: str) -> list[str]:
    from gpudefs._tables.libraries import WRAPPER_DEFINES

    return WRAPPER_DEFINES.split() if header == HIP_WRAPPER else []


@cache
def _headers(family: str) -> frozenset[str]:
    from gpudefs._tables.libraries import HEADERS

    return frozenset(HEADERS[family].split())


@cache
def _names(family: str) -> frozenset[str]:
    from gpudefs._tables.libraries import NAMES

    return frozenset(" ".join(NAMES.get(family, ())).split())


@cache
def _undefined_names() -> frozenset[str]:
    from gpudefs._tables.libraries import UNDEFINED

    return frozenset(" ".join(UNDEFINED).split())
