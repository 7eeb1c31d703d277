"""The integer types: their names, limits, sizes and formats."""

from typing import NamedTuple

from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.layout import CHAR, INT, LONG, LONG_LONG, SHORT, IntType, TypeLayout


class _Spelling(NamedTuple):
    signed: str
    unsigned: str
    constant_suffix: str
    printf_modifier: str


_SPELLINGS = {
    "char": _Spelling("signed char", "unsigned char", "", "hh"),
    "short": _Spelling("short", "unsigned short", "", "h"),
    "int": _Spelling("int", "unsigned int", "", ""),
    "long": _Spelling("long int", "long unsigned int", "L", "l"),
    "long long": _Spelling("long long int", "long long unsigned int", "LL", "ll"),
}
_BY_RANK = (CHAR, SHORT, INT, LONG, LONG_LONG)


def constant_suffix(of: IntType) -> str:
    """A type narrower than int is promoted, so its constants are plain ints."""
    stays_unsigned = not of.signed and of.rank not in ("char", "short")
    return ("U" if stays_unsigned else "") + _SPELLINGS[of.rank].constant_suffix


def define_integers(layout: TypeLayout, release: Release, is_c23: bool, out: MacroBuilder) -> None:
    writer = _Writer(layout, release, is_c23, out)
    writer.basic_types()
    writer.library_types()
    writer.sized_types()


class _Writer:
    def __init__(
        self, layout: TypeLayout, release: Release, is_c23: bool, out: MacroBuilder
    ) -> None:
        self.out = out
        self._layout = layout
        self._release = release
        self._c23 = is_c23

    def basic_types(self) -> None:
        layout, out = self._layout, self.out
        out.define("__CHAR_BIT__", 8)
        for stem, of in zip(("SCHAR", "SHRT", "INT", "LONG", "LONG_LONG"), _BY_RANK, strict=True):
            self._maximum(stem, of)
        for of in _BY_RANK[1:]:
            self._size(of.rank.upper().replace(" ", "_"), of)
        out.define("__POINTER_WIDTH__", layout.pointer_width)
        out.define("__SIZEOF_POINTER__", layout.pointer_width // 8)
        if layout.pointer_width == layout.long_width:
            model = "LP64" if layout.long_width == 64 else "ILP32"
            out.define_all(f"_{model}", f"__{model}__")
        if layout.has_int128:
            out.define("__SIZEOF_INT128__", 16)
        if self._release in rules.ALL_WIDTH_MACROS:
            for stem, of in zip(("SHRT", "INT", "LONG", "LLONG"), _BY_RANK[1:], strict=True):
                self._width(stem, of)
            out.define("__BOOL_WIDTH__", 1 if self._release in rules.BOOL_IS_ONE_BIT_WIDE else 8)
            out.define("__BITINT_MAXWIDTH__", layout.max_bit_int_width)

    def library_types(self) -> None:
        layout = self._layout
        pointer, widest = layout.pointer_sized_type, layout.widest_type
        for stem, of in (
            ("INTMAX", widest),
            ("UINTMAX", widest.unsigned),
            ("INTPTR", pointer),
            ("UINTPTR", pointer.unsigned),
            ("PTRDIFF", pointer),
            ("SIZE", pointer.unsigned),
        ):
            self._describe(stem, of)
            self._width(stem, of)
        self._constants("INTMAX", widest)
        self._constants("UINTMAX", widest.unsigned)
        self._size("PTRDIFF_T", pointer)
        self._size("SIZE_T", pointer)
        self._name("CHAR16", SHORT.unsigned)
        self._name("CHAR32", INT.unsigned)
        if self._c23:
            self._name("CHAR8", CHAR.unsigned)
        for stem, of in (("WCHAR", layout.wchar_type), ("WINT", layout.wint_type)):
            self._name(stem, of)
            self._range(stem, of)
            self._size(f"{stem}_T", of)
            if not of.signed:
                self.out.define(f"__{stem}_UNSIGNED__")
        self._range("SIG_ATOMIC", INT)
        if self._release in rules.MINIMUM_MACROS:
            self._name("SIG_ATOMIC", INT)

    def sized_types(self) -> None:
        """intN_t, int_leastN_t and int_fastN_t."""
        layout = self._layout
        narrowest = {layout.width(of): of for of in reversed(_BY_RANK)}
        for width, of in narrowest.items():
            exact = layout.widest_type if layout.width(layout.widest_type) == width else of
            for stem, signedness in ((f"INT{width}", exact), (f"UINT{width}", exact.unsigned)):
                self._describe(stem, signedness)
                self._constants(stem, signedness)
            for kind in ("LEAST", "FAST") if width <= 64 else ():
                self._describe(f"INT_{kind}{width}", of)
                self._describe(f"UINT_{kind}{width}", of.unsigned)
                if self._release in rules.ALL_WIDTH_MACROS:
                    self._width(f"INT_{kind}{width}", of)

    def _describe(self, stem: str, of: IntType) -> None:
        self._name(stem, of)
        self._maximum(stem, of)
        unsigned_conversions = "ouxXbB" if self._c23 else "ouxX"
        modifier = _SPELLINGS[of.rank].printf_modifier
        for conversion in "di" if of.signed else unsigned_conversions:
            self.out[f"__{stem}_FMT{conversion}__"] = f'"{modifier}{conversion}"'

    def _name(self, stem: str, of: IntType) -> None:
        spelling = _SPELLINGS[of.rank]
        self.out[f"__{stem}_TYPE__"] = spelling.signed if of.signed else spelling.unsigned

    def _maximum(self, stem: str, of: IntType) -> None:
        largest = (1 << (self._layout.width(of) - of.signed)) - 1
        self.out[f"__{stem}_MAX__"] = f"{largest}{constant_suffix(of)}"

    def _range(self, stem: str, of: IntType) -> None:
        self._maximum(stem, of)
        self._width(stem, of)
        if self._release in rules.MINIMUM_MACROS:
            least = f"(-__{stem}_MAX__ - 1)" if of.signed else f"0{constant_suffix(of)}"
            self.out[f"__{stem}_MIN__"] = least

    def _width(self, stem: str, of: IntType) -> None:
        self.out.define(f"__{stem}_WIDTH__", self._layout.width(of))

    def _size(self, stem: str, of: IntType) -> None:
        self.out.define(f"__SIZEOF_{stem}__", self._layout.width(of) // 8)

    def _constants(self, stem: str, of: IntType) -> None:
        suffix = constant_suffix(of)
        self.out[f"__{stem}_C_SUFFIX__"] = suffix
        if self._release in rules.CONSTANT_MACROS:
            self.out.define_function(f"__{stem}_C", ("c",), f"c##{suffix}" if suffix else "c")
