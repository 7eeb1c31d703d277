"""OpenCL's version, extension and feature macros."""

from collections.abc import Mapping
from functools import lru_cache

from gpudefs._tables.opencl import ALWAYS, FOLLOWS, NEEDS, OPTIONAL
from gpudefs.errors import FeatureError
from gpudefs.frontend.language import define_blocks
from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import words_for
from gpudefs.targets.base import supported_extensions
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import Standard


def define_opencl(
    lang: LangOptions, profile: str, aux_profile: str | None, release: Release, out: MacroBuilder
) -> None:
    _define_version(lang, release, out)
    extensions = _extension_macros(lang.standard, profile, lang.opencl_extensions, release)
    if lang.predefines:
        if aux_profile:
            out.define_all(*_extension_macros(lang.standard, aux_profile, (), release))
        out.define_all(*extensions)
        if _has_blocks(lang, extensions, release):
            define_blocks(out)


def _define_version(lang: LangOptions, release: Release, out: MacroBuilder) -> None:
    standard = lang.standard
    if standard.cplusplus:
        out.define("__OPENCL_CPP_VERSION__", standard.opencl)
        out.define("__CL_CPP_VERSION_1_0__", 100)
        if release in rules.OPENCL_CPP_2021:
            out.define("__CL_CPP_VERSION_2021__", 202100)
    else:
        out.define("__OPENCL_C_VERSION__", standard.opencl)
    for version, releases in rules.OPENCL_C_VERSIONS.items():
        if release in releases:
            out.define(f"CL_VERSION_{version // 100}_{version // 10 % 10}", version)
    out.define("__ENDIAN_LITTLE__")
    if lang.fast_relaxed_math:
        out.define("__FAST_RELAXED_MATH__")


@lru_cache(maxsize=512)
def _extension_macros(
    standard: Standard, profile: str, changed: tuple[str, ...], release: Release
) -> tuple[str, ...]:
    """The extensions and features that have a macro, with the `changed` ones of -cl-ext applied."""
    enabled = set(supported_extensions(profile, release))
    for change in changed:
        name = change[1:] if change.startswith(("+", "-")) else change
        named = {*OPTIONAL, *enabled} if name == "all" else {name}
        enabled = enabled - named if change.startswith("-") else enabled | named
    if standard.opencl_level >= 300:
        _check_dependencies(enabled, release)
    enabled -= {n for n, row in FOLLOWS.items() if not enabled.issuperset(words_for(row, release))}
    optional = _in_dialect(OPTIONAL, standard, release)
    return (*_in_dialect(ALWAYS, standard, release), *enabled.intersection(optional))


def _has_blocks(lang: LangOptions, extensions: tuple[str, ...], release: Release) -> bool:
    if lang.standard.opencl_level >= 300 and release in rules.BLOCKS_FOLLOW_DEVICE_ENQUEUE:
        return "__opencl_c_device_enqueue" in extensions
    return lang.blocks or lang.standard.opencl == 200


def _in_dialect(
    table: Mapping[str, Mapping[str, str]], standard: Standard, release: Release
) -> list[str]:
    dialect = f"{'CLC++' if standard.cplusplus else 'CL'}{standard.opencl}"
    return [name for name, row in table.items() if dialect in words_for(row, release)]


def _check_dependencies(enabled: set[str], release: Release) -> None:
    for name in sorted(enabled.intersection(NEEDS)):
        for needed in words_for(NEEDS[name], release):
            if needed not in enabled:
                raise FeatureError(
                    f"from OpenCL 3.0, {name} needs {needed}; use -cl-ext to turn both on or off"
                )
