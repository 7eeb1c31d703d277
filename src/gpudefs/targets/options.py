"""The options that describe one pass, named after clang's."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from attrs import Attribute, field, fields, frozen

from gpudefs.errors import QueryError, quote
from gpudefs.targets.standards import Standard

IEEE = "ieee"
PRESERVE_SIGN = "preserve-sign"
DENORMAL_MODES = (IEEE, PRESERVE_SIGN, "positive-zero", "dynamic")
_Validator = Callable[[object, "Attribute[Any]", Any], None]


def _invalid(options: object, name: str, value: object, expected: str) -> QueryError:
    return QueryError(f"{type(options).__name__}.{name} must be {expected}, not {quote(value)}")


def _is_a(kind: type) -> _Validator:
    def validate(options: object, attribute: "Attribute[Any]", value: object) -> None:
        if type(value) is not kind:
            raise _invalid(options, attribute.name, value, f"of type {kind.__name__}")

    return validate


def _one_of(*choices: object) -> _Validator:
    def validate(options: object, attribute: "Attribute[Any]", value: object) -> None:
        if value not in choices:
            raise _invalid(options, attribute.name, value, f"one of {choices}")

    return validate


def _is_denormal_mode(options: object, attribute: "Attribute[Any]", value: object) -> None:
    """The modes for output and input may differ, as in "preserve-sign,ieee"."""
    if value is not None and not set(str(value).split(",", 1)).issubset(DENORMAL_MODES):
        raise _invalid(options, attribute.name, value, f"None or one of {DENORMAL_MODES}")


def _as_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """One string is a list in clang's own form, such as "+xnack,-cumode"."""
    if isinstance(names, str):
        return tuple(names.replace(",", " ").split())
    try:
        return tuple(map(str, names))
    except TypeError:
        raise QueryError(f"{quote(names)} is neither a string nor a list of names") from None


def _as_version(version: Iterable[int] | None) -> tuple[int, int, int] | None:
    if version is None:
        return None
    try:
        major, minor, patch = version
        if type(major) is type(minor) is type(patch) is int:
            return major, minor, patch
    except (TypeError, ValueError):
        pass
    raise QueryError(f"a GCC version is three numbers or None, not {quote(version)}")


@frozen(cache_hash=True)
class TargetOptions:
    """Which target to create.

    `features` are signed names such as "+xnack", as a list or one comma-separated string. Of two
    for one name, the last wins. `adjust_target_options` returns options with `denormal_mode_f32`.
    """

    triple: str = field(validator=_is_a(str))
    cpu: str = field(default="", converter=str)
    features: tuple[str, ...] = field(default=(), converter=_as_names)
    amd_compat: bool = field(default=False, validator=_is_a(bool))
    denormal_mode_f32: str | None = field(default=None, validator=_is_denormal_mode)


@frozen
class CodeGenOptions:
    """The code generation options that reach the target.

    `denormal_mode_f32` is a value of -fdenormal-fp-math; None leaves it to the GPU's default.
    """

    flush_denorm: bool = field(default=False, validator=_is_a(bool))
    denormal_mode_f32: str | None = field(default=None, validator=_is_denormal_mode)


@frozen(cache_hash=True, kw_only=True, slots=False)
class LangOptions:
    """The front end's language options. Give them by name; the defaults are those of plain C."""

    standard: Standard = field(default=Standard("c", 2017, gnu=True), validator=_is_a(Standard))
    assembly: bool = False
    # False under -undef.
    predefines: bool = True
    freestanding: bool = False
    hip: bool = False
    # The pass compiles the device side of HIP or OpenMP offload.
    is_device: bool = False
    openmp_version: int = field(default=0, validator=_is_a(int))
    relocatable_device_code: bool = False
    per_thread_default_stream: bool = False
    standard_parallelism: bool = False
    approx_transcendentals: bool = False
    unsafe_fp_atomics: bool = False
    opencl_header: bool = False
    opencl_extensions: tuple[str, ...] = field(default=(), converter=_as_names)

    optimize: bool = False
    optimize_size: bool = False
    no_inline: bool = True
    pic_level: int = field(default=0, validator=_is_a(int))
    pie: bool = False
    code_model: str = field(default="small", validator=_is_a(str))
    stack_protector: int = field(default=0, validator=_one_of(0, 1, 2, 3))
    # 1 for branches and 2 for returns, as in __CET__.
    cf_protection: int = field(default=0, validator=_one_of(0, 1, 2, 3))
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
    # Empty leaves wchar_t to the target.
    wchar_type: str = field(default="", validator=_one_of("", "short", "int", "unsigned"))

    gnuc_version: tuple[int, int, int] | None = field(default=(4, 2, 1), converter=_as_version)
    ms_extensions: bool = False
    ms_compatibility: bool = False
    ms_version: int = field(default=0, validator=_is_a(int))
    ms_volatile: bool = False

    def __attrs_post_init__(self) -> None:
        # One test for all the switches is much quicker than a validator on each.
        if set(map(type, _get_switches(self))) != {bool}:
            name = next(name for name in _SWITCHES if type(getattr(self, name)) is not bool)
            raise _invalid(self, name, getattr(self, name), "True or False")


_SWITCHES = [attribute.name for attribute in fields(LangOptions) if attribute.type is bool]
_get_switches = attrgetter(*_SWITCHES)
