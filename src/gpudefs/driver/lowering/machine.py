"""The macros that depend on the user's machine, or on how the compiler was built."""

from functools import lru_cache

from gpudefs.driver.lowering import microsoft
from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Args
from gpudefs.driver.options.request import DriverFlags
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.macros.defines import known_macros
from gpudefs.macros.unknowns import UnknownMacro
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span, words_for
from gpudefs.targets.base import TargetInfo
from gpudefs.targets.options import LangOptions, TargetOptions

PIC_MACROS = ("__PIC__", "__pic__", "__PIE__", "__pie__")
_BY_MSVC = "it follows the Visual Studio on the machine; set -fms-compatibility-version"
# Newer versions of Microsoft's compiler define these, and older ones do not.
_IN_NEWER_MSVC = {
    "_MSVC_CONSTEXPR_ATTRIBUTE": rules.MSVC_CONSTEXPR_MACRO,
    "_MSVC_TRADITIONAL": rules.MSVC_TRADITIONAL_MACRO,
}


def unknown_macros(
    flags: DriverFlags, args: Args, toolchain: Toolchain, lang: LangOptions
) -> dict[str, UnknownMacro]:
    unknown: dict[str, UnknownMacro] = {}
    release = toolchain.release
    if flags.may_define_hip_fast_math:
        cause = "hipcc defines it for -use_fast_math only up to ROCm 5.3; name the ROCm release"
        unknown["HIP_FAST_MATH"] = UnknownMacro(cause)
    if not lang.predefines:
        return unknown
    has_build_default = toolchain.triple.os == "linux" and not release.is_reference
    if has_build_default and not args.has_any(*spellings.PIC_FLAGS, *spellings.NO_PIC_FLAGS):
        cause = f"it is a default chosen when {release.parent} was built; set -fPIC or -fPIE"
        unknown |= dict.fromkeys(PIC_MACROS, UnknownMacro(cause))
    if (
        flags.runs_on_windows
        and lang.ms_version
        and toolchain.kind == "windows"
        and not microsoft.stated_version(args, toolchain)
    ):
        for name in ("_MSC_VER", "_MSC_FULL_VER"):
            unknown[name] = UnknownMacro(_BY_MSVC, is_defined=True)
        for name, releases in _IN_NEWER_MSVC.items():
            if release in releases:
                unknown[name] = UnknownMacro(_BY_MSVC)
    return unknown


@lru_cache(maxsize=64)
def native_cpu_macros(host: TargetOptions, release: Release) -> dict[str, UnknownMacro]:
    """What -march=native may change: all that differs between the x86-64 CPUs, given the flags."""
    from gpudefs._tables.x86 import CPU_MACROS, FEATURES

    def macros(features: tuple[str, ...]) -> set[str]:
        target = TargetInfo.create(TargetOptions(host.triple, host.cpu, features), clang=release)
        return set(known_macros(target.get_target_defines(LangOptions())))

    every = tuple(f"+{name}" for name, where in FEATURES.items() if release in span(where))
    # The machine's features come before the flags, so a feature that a flag names is known.
    with_fewest, with_most = macros(host.features), macros(every + host.features)
    by_cpu = (name for row in CPU_MACROS.values() for name in words_for(row, release))
    names = (with_fewest ^ with_most).union(by_cpu)
    unknown = UnknownMacro("-march=native depends on the machine; name the CPU")
    return dict.fromkeys(sorted(names), unknown)
