"""A target's types: their widths, formats and alignments."""

from enum import Enum
from typing import NamedTuple

from gpudefs.targets.options import LangOptions


class IntType(NamedTuple):
    """`rank` is "char", "short", "int", "long" or "long long"."""

    rank: str
    signed: bool = True

    @property
    def unsigned(self) -> "IntType":
        return IntType(self.rank, signed=False)


CHAR, SHORT, INT, LONG, LONG_LONG = map(IntType, ("char", "short", "int", "long", "long long"))
_WCHAR_TYPES = {"short": SHORT.unsigned, "int": INT, "unsigned": INT.unsigned}
_FIXED_WIDTHS = {"char": 8, "short": 16, "int": 32}


class FloatFormat(Enum):
    """A binary format: the bits of its significand, and its largest exponent."""

    HALF = (11, 16)
    SINGLE = (24, 128)
    DOUBLE = (53, 1024)
    X87_EXTENDED = (64, 16384)
    QUAD = (113, 16384)

    # Layouts are keys of caches, and an enum's own hash is slow.
    __hash__ = object.__hash__


class TypeLayout(NamedTuple):
    """Widths and alignments are in bits."""

    pointer_width: int = 64
    long_width: int = 64
    long_long_width: int = 64
    long_double_width: int = 64
    long_double_format: FloatFormat = FloatFormat.DOUBLE
    # The signed type of size_t, ptrdiff_t and intptr_t.
    pointer_sized_type: IntType = LONG
    # The type of intmax_t and int64_t.
    widest_type: IntType = LONG_LONG
    wchar_type: IntType = INT
    wint_type: IntType = INT
    biggest_alignment: int = 64
    # 0 leaves it to the widest scalar.
    new_alignment: int = 0
    max_atomic_width: int = 64
    max_bit_int_width: int = 128
    has_int128: bool = True
    has_float16: bool = True
    excess_float_precision: bool = False
    is_elf: bool = True
    interference_sizes: tuple[int, int] = (64, 64)

    def width(self, of: IntType) -> int:
        """The width in bits of an integer type."""
        if of.rank in _FIXED_WIDTHS:
            return _FIXED_WIDTHS[of.rank]
        return self.long_width if of.rank == "long" else self.long_long_width


def adjusted(layout: TypeLayout, lang: LangOptions, max_pointer_width: int) -> TypeLayout:
    """The layout with the changes that a language makes, as OpenCL and -fshort-wchar do."""
    if lang.wchar_type:
        layout = layout._replace(wchar_type=_WCHAR_TYPES[lang.wchar_type])
    if lang.standard.opencl:
        layout = layout._replace(
            long_width=64,
            long_long_width=128,
            long_double_width=128,
            long_double_format=FloatFormat.QUAD,
            pointer_sized_type=LONG if max_pointer_width == 64 else INT,
            widest_type=LONG_LONG,
        )
    return layout


def under_host(own: TypeLayout, host: TypeLayout) -> TypeLayout:
    """A device takes its host's integer types, so that both sides lay out data alike."""
    return own._replace(
        pointer_width=host.pointer_width,
        long_width=host.long_width,
        long_long_width=host.long_long_width,
        pointer_sized_type=host.pointer_sized_type,
        widest_type=host.widest_type,
        wchar_type=host.wchar_type,
        wint_type=host.wint_type,
        biggest_alignment=host.biggest_alignment,
        new_alignment=host.new_alignment,
    )
