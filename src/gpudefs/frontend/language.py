"""The macros of the language and its standard."""

from operator import attrgetter

from gpudefs._tables.standards import FEATURE_TESTS, VERSION_VALUES
from gpudefs.frontend.integers import constant_suffix
from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span, words_for
from gpudefs.targets.layout import TypeLayout
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import Standard

# The `__cpp_*` macros that a flag can turn on or off, each with the option that says so.
_OPTIONAL_FEATURES = {
    "__cpp_rtti": attrgetter("rtti"),
    "__cpp_exceptions": attrgetter("cxx_exceptions"),
    "__cpp_threadsafe_static_init": attrgetter("threadsafe_statics"),
    "__cpp_sized_deallocation": attrgetter("sized_deallocation"),
    "__cpp_aligned_new": attrgetter("aligned_allocation"),
    "__cpp_char8_t": attrgetter("char8"),
}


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
    for value in words_for(VERSION_VALUES.get((standard.language, standard.year), {}), release):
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
        _define_gnu_macros(lang.gnuc_version, lang, out)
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
        for name, is_enabled in _OPTIONAL_FEATURES.items():
            if is_enabled(lang):
                _define_feature_test(name, standard, release, out)
        if lang.ms_extensions:
            out.define_all("_WCHAR_T_DEFINED", "_NATIVE_WCHAR_T_DEFINED")


def define_blocks(out: MacroBuilder) -> None:
    out.define("__BLOCKS__")
    out.define("__block", "__attribute__((__blocks__(byref)))")


def _define_gnu_macros(version: tuple[int, int, int], lang: LangOptions, out: MacroBuilder) -> None:
    standard = lang.standard
    out["__GNUC__"], out["__GNUC_MINOR__"], out["__GNUC_PATCHLEVEL__"] = map(str, version)
    out["__GXX_ABI_VERSION"] = "1002"
    out["__GNUC_STDC_INLINE__" if standard.at_least("c", 1999) else "__GNUC_GNU_INLINE__"] = "1"
    if standard.cplusplus:
        out.define("__GNUG__", version[0])
        out.define("__GXX_WEAK__")
        if lang.rtti:
            out.define("__GXX_RTTI")
        if standard.year >= 2011:
            out.define("__GXX_EXPERIMENTAL_CXX0X__")


def define_feature_tests(standard: Standard, release: Release, out: MacroBuilder) -> None:
    """The `__cpp_*` macros that follow from the standard alone."""
    if standard.cplusplus:
        for name in FEATURE_TESTS.keys() - _OPTIONAL_FEATURES.keys():
            _define_feature_test(name, standard, release, out)


def _define_feature_test(
    name: str, standard: Standard, release: Release, out: MacroBuilder
) -> None:
    """The value for the latest year up to the standard's counts. An empty one means none."""
    for (since, value), where in reversed(FEATURE_TESTS[name].items()):
        if since <= standard.year and release in span(where):
            if value:
                out[name] = value
            return
