"""Which names are the compiler's own."""

from functools import cache

from gpudefs._tables.vocabulary import COMPUTED, NAMES, OTHER_NAMES
from gpudefs.gpus.macro_names import CLANG_TARGET_MACROS, MATH_MACROS
from gpudefs.macros.expressions.expansion import Builtin
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span

_OTHER_COMPILERS = """__NVCC__ __CUDACC__ __CUDACC_RTC__ __CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__
    __CUDA_ARCH_LIST__ __MUSACC__ __MUSA_ARCH__ __INTEL_COMPILER __INTEL_LLVM_COMPILER __PGI
    __NVCOMPILER __HCC__ __HCC_ACCELERATOR__ __HIPCC_RTC__ __clang_analyzer__"""


@cache
def _known() -> frozenset[str]:
    return CLANG_TARGET_MACROS.union(
        NAMES, OTHER_NAMES, COMPUTED, _OTHER_COMPILERS.split(), MATH_MACROS
    )


def is_compiler_macro(name: str) -> bool:
    """Whether some compiler defines it, for some target."""
    return name in _known()


@cache
def computed_macros(release: Release, cplusplus: bool) -> dict[str, Builtin]:
    """The macros whose values the compiler works out as it goes, which `-dM` does not list."""
    return {
        name: Builtin(takes_operand=not name.isupper())
        for name, row in COMPUTED.items()
        if release in span(row.get("c++" if cplusplus else "c", ""))
    }
