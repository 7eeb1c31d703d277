"""The macros of the language and its standard."""

from functools import cache, lru_cache

from gpudefs._tables.standards import FEATURE_TESTS, VERSION_VALUES
from gpudefs.frontend.integers import constant_suffix
from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import rows_for, span
from gpudefs.targets.layout import TypeLayout
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import Standard


def define_environment(lang: LangOptions, out: MacroBuilder) -> None:
    """The standard's macros that follow flags. -undef leaves them in place."""
    if not lang.ms_compatibility:
        out.define("__STDC__")
    out.define("__STDC_HOSTED__", "0" if lang.freestanding else "1")
    if lang.assembly:
        out.define("__ASSEMBLER__")


def define_standard(
    standard: Standard, layout: TypeLayout, release: Release, out: MacroBuilder
) -> None:
    """The rest of what the standard requires, which -undef leaves in place too."""
    out.define_all("__STDC_UTF_16__", "__STDC_UTF_32__")
    for value in rows_for(VERSION_VALUES.get((standard.language, standard.year), {}), release):
        out.define("__cplusplus" if standard.cplusplus else "__STDC_VERSION__", value)
    if standard.cplusplus:
        alignment = layout.new_alignment or max(layout.long_double_width, layout.long_long_width)
        suffix = constant_suffix(layout.pointer_sized_type.unsigned)
        out.define("__STDCPP_DEFAULT_NEW_ALIGNMENT__", f"{alignment // 8}{suffix}")
        if release in rules.THREADS_MACRO:
            out.define("__STDCPP_THREADS__")
    if release in rules.EMBED_MACROS:
        out.define_numbered("__STDC_EMBED_", ("NOT_FOUND__", "FOUND__", "EMPTY__"))


def define_dialect(lang: LangOptions, release: Release, out: MacroBuilder) -> None:
    standard = lang.standard
    if lang.gnuc_version:
        out.update(_gnu_macros(lang.gnuc_version, standard, lang.rtti))
    if not lang.ms_compatibility:
        if not standard.gnu:
            out.define("__STRICT_ANSI__")
        if lang.exceptions:
            out.define("__EXCEPTIONS")
        if standard.cplusplus:
            out.define("__private_extern__", "extern")
    if lang.deprecated_macro:
        out.define("__DEPRECATED")
    if not lang.signed_char:
        out.define("__CHAR_UNSIGNED__")
    if standard.cplusplus:
        _define_feature_tests(lang, release, out)
        if lang.ms_extensions:
            out.define_all("_WCHAR_T_DEFINED", "_NATIVE_WCHAR_T_DEFINED")


def define_blocks(out: MacroBuilder) -> None:
    out.define("__BLOCKS__")
    out.define("__block", "__attribute__((__blocks__(byref)))")


@lru_cache(maxsize=128)
def _gnu_macros(version: tuple[int, int, int], standard: Standard, rtti: bool) -> MacroBuilder:
    names = ("__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__")
    out = MacroBuilder(zip(names, map(str, version), strict=True))
    out.define("__GXX_ABI_VERSION", 1002)
    out.define("__GNUC_STDC_INLINE__" if standard.at_least("c", 1999) else "__GNUC_GNU_INLINE__")
    if standard.cplusplus:
        out.define("__GNUG__", version[0])
        out.define("__GXX_WEAK__")
        if rtti:
            out.define("__GXX_RTTI")
    if standard.at_least("c++", 2011):
        out.define("__GXX_EXPERIMENTAL_CXX0X__")
    return out


def _define_feature_tests(lang: LangOptions, release: Release, out: MacroBuilder) -> None:
    out.update(_feature_tests(lang.standard.year, release))
    optional = {
        "__cpp_rtti": lang.rtti,
        "__cpp_exceptions": lang.cxx_exceptions,
        "__cpp_threadsafe_static_init": lang.threadsafe_statics,
        "__cpp_sized_deallocation": lang.sized_deallocation,
        "__cpp_aligned_new": lang.aligned_allocation,
        "__cpp_char8_t": lang.char8,
    }
    for name, on in optional.items():
        if not on:
            del out[name]


@cache
def _feature_tests(year: int, release: Release) -> dict[str, str]:
    values = {
        name: value
        for name, row in FEATURE_TESTS.items()
        for (since, value), where in row.items()
        if since <= year and release in span(where)
    }
    return {name: value for name, value in values.items() if value}
