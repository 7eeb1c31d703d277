"""The floating-point types, whose limits follow from their formats."""

from math import ceil, floor, log10

from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.layout import FloatFormat, TypeLayout

_DIGITS_PER_BIT = log10(2)
# Enough to write each limit of the half format exactly, as clang does.
_EXACT_HALF_DIGITS = 17
# In the order of their bits.
_CLASSES = (
    "SNAN",
    "QNAN",
    "NEGINF",
    "NEGNORMAL",
    "NEGSUBNORMAL",
    "NEGZERO",
    "POSZERO",
    "POSSUBNORMAL",
    "POSNORMAL",
    "POSINF",
)


def define_floats(layout: TypeLayout, release: Release, out: MacroBuilder) -> None:
    has_norm_max = release in rules.NORM_MAX_MACROS
    if layout.has_float16:
        out.update(_limits("FLT16", FloatFormat.HALF, "F16", has_norm_max))
    out.update(_limits("FLT", FloatFormat.SINGLE, "F", has_norm_max))
    out.update(_limits("DBL", FloatFormat.DOUBLE, "", has_norm_max))
    out.update(_limits("LDBL", layout.long_double_format, "L", has_norm_max))
    out.define("__FLT_RADIX__", 2)
    out.define("__DECIMAL_DIG__", "__LDBL_DECIMAL_DIG__")
    out.define("__SIZEOF_FLOAT__", 4)
    out.define("__SIZEOF_DOUBLE__", 8)
    out.define("__SIZEOF_LONG_DOUBLE__", layout.long_double_width // 8)
    if release in rules.EVAL_METHOD_MACRO:
        out.define("__FLT_EVAL_METHOD__", 2 if layout.excess_float_precision else 0)
    if release in rules.FP_CLASS_MACROS:
        out.update({f"__FPCLASS_{name}": f"0x{1 << bit:04x}" for bit, name in enumerate(_CLASSES)})


def _limits(stem: str, of: FloatFormat, suffix: str, has_norm_max: bool) -> dict[str, str]:
    bits, max_exponent = of.value
    min_exponent = 3 - max_exponent
    decimal_digits = ceil(1 + bits * _DIGITS_PER_BIT)

    def constant(significand: int, exponent: int) -> str:
        exact = of is FloatFormat.HALF
        digits, power = _decimal(
            significand, exponent, _EXACT_HALF_DIGITS if exact else decimal_digits
        )
        return f"{digits[0]}.{digits[1:].rstrip('0' if exact else '')}e{power:+}{suffix}"

    limits = {
        "MANT_DIG": bits,
        "DIG": floor((bits - 1) * _DIGITS_PER_BIT),
        "DECIMAL_DIG": decimal_digits,
        "MAX_EXP": max_exponent,
        "MAX_10_EXP": floor(max_exponent * _DIGITS_PER_BIT),
        "MIN_EXP": f"({min_exponent})",
        "MIN_10_EXP": f"({ceil((min_exponent - 1) * _DIGITS_PER_BIT)})",
        "MAX": constant((1 << bits) - 1, max_exponent - bits),
        "MIN": constant(1, min_exponent - 1),
        "DENORM_MIN": constant(1, min_exponent - bits),
        "EPSILON": constant(1, 1 - bits),
        "HAS_DENORM": 1,
        "HAS_INFINITY": 1,
        "HAS_QUIET_NAN": 1,
    }
    if has_norm_max:
        limits["NORM_MAX"] = limits["MAX"]
    return {f"__{stem}_{name}__": str(value) for name, value in limits.items()}


def _decimal(significand: int, exponent: int, count: int) -> tuple[str, int]:
    """The first digits of `significand * 2**exponent`, rounded, and its power of ten."""
    power = floor(log10(significand) + exponent * _DIGITS_PER_BIT)
    shift = count - 1 - power
    numerator = (significand << max(exponent, 0)) * 10 ** max(shift, 0)
    denominator = 10 ** max(-shift, 0) << max(-exponent, 0)
    return str((2 * numerator + denominator) // (2 * denominator)), power
