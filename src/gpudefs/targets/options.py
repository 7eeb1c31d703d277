"""The options that describe one pass, named after clang's."""

from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from gpudefs.targets.standards import Standard

IEEE = "ieee"
PRESERVE_SIGN = "preserve-sign"


_GNU17 = Standard("c", 2017, gnu=True)


class _TargetFields(NamedTuple):
    triple: str
    cpu: str
    features: tuple[str, ...]
    amd_compat: bool
    # `adjust_target_options` fills this in.
    denormal_mode_f32: str | None


class TargetOptions(_TargetFields):
    """Which target to create. `features` are signed names such as "+xnack"; the last one wins.

    They may be one string too, in clang's own comma-separated form.
    """

    __slots__ = ()

    def __new__(
        cls,
        triple: str,
        cpu: str = "",
        features: str | Iterable[str] = (),
        amd_compat: bool = False,
        denormal_mode_f32: str | None = None,
    ) -> "TargetOptions":
        listed = features.replace(",", " ").split() if isinstance(features, str) else features
        return tuple.__new__(cls, (triple, cpu, tuple(listed), amd_compat, denormal_mode_f32))


class CodeGenOptions(NamedTuple):
    """The code generation settings that reach the target.

    `denormal_mode_f32` is a value of -fdenormal-fp-math; None leaves it to the GPU's default.
    """

    flush_denorm: bool = False
    denormal_mode_f32: str | None = None


class LangOptions(NamedTuple):
    """The front end's settings. Give them by name; the defaults are those of plain C."""

    standard: Standard = _GNU17
    assembly: bool = False
    predefines: bool = True
    freestanding: bool = False

    hip: bool = False
    # The pass compiles the device side of HIP or OpenMP offload.
    is_device: bool = False
    openmp_version: int = 0
    relocatable_device_code: bool = False
    per_thread_default_stream: bool = False
    standard_parallelism: bool = False
    approx_transcendentals: bool = False
    unsafe_fp_atomics: bool = False
    opencl_header: bool = False
    opencl_extensions: tuple[str, ...] = ()

    optimize: bool = False
    optimize_size: bool = False
    no_inline: bool = True
    pic_level: int = 0
    pie: bool = False
    code_model: str = "small"
    stack_protector: int = 0
    # 1 for branches and 2 for returns, as in __CET__.
    cf_protection: int = 0
    sanitize_address: bool = False
    dwarf_cfi_asm: bool = False
    posix_threads: bool = False

    fast_math: bool = False
    fast_relaxed_math: bool = False
    finite_math_only: bool = False
    unsafe_math: bool = False
    # Any relaxation of IEEE arithmetic at all.
    imprecise_math: bool = False
    math_errno: bool = False
    fp_contract: bool = True
    rounding_math: bool = False
    strict_fp_exceptions: bool = False

    exceptions: bool = False
    cxx_exceptions: bool = False
    rtti: bool = False
    rtti_data: bool = True
    threadsafe_statics: bool = True
    char8: bool = False
    sized_deallocation: bool = False
    aligned_allocation: bool = False
    deprecated_macro: bool = False
    blocks: bool = False
    signed_char: bool = True
    # "short", "int" or "unsigned"; empty leaves wchar_t to the target.
    wchar_type: str = ""

    gnuc_version: tuple[int, int, int] | None = (4, 2, 1)
    ms_extensions: bool = False
    ms_compatibility: bool = False
    ms_version: int = 0
    ms_volatile: bool = False


def as_gpus_heed(lang: LangOptions) -> LangOptions:
    """With defaults for all that no GPU's target reads, so that more passes share its answers."""
    return _for_gpus(*_HEEDED_BY_GPUS(lang))


_NAMES_HEEDED = ("standard", "predefines", "hip", "is_device", "unsafe_fp_atomics", "wchar_type")
_HEEDED_BY_GPUS = attrgetter(*_NAMES_HEEDED)


@lru_cache(maxsize=256)
def _for_gpus(*values: Any) -> LangOptions:
    return LangOptions(**dict(zip(_NAMES_HEEDED, values, strict=True)))
