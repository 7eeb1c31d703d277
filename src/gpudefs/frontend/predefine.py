"""Putting the whole macro set of one pass together, in layers that passes share."""

from functools import lru_cache

from gpudefs.basic import changes
from gpudefs.basic.macro import MacroBuilder
from gpudefs.basic.options import LangOptions, TargetOptions
from gpudefs.basic.releases import ClangVersion
from gpudefs.basic.standards import Standard
from gpudefs.frontend import compiler, language, offload
from gpudefs.frontend.atomics import define_atomics
from gpudefs.frontend.floats import define_floats
from gpudefs.frontend.integers import integer_macros
from gpudefs.macro_set import Defines
from gpudefs.targets import TargetInfo
from gpudefs.targets.layout import TypeLayout


@lru_cache(maxsize=1024)
def shared_target(options: TargetOptions, release: int) -> TargetInfo:
    """A target for reading only; callers of the library get their own."""
    return TargetInfo.create(options, clang=release)


def predefine(
    version: ClangVersion,
    lang: LangOptions,
    gpu: TargetOptions,
    host: TargetOptions | None,
    macro_flags: tuple[str, ...],
) -> Defines:
    """With a host, `lang.is_device` says which of the two the pass compiles for."""
    release = version.release
    target = shared_target(gpu, release)
    profile = target.opencl_profile if lang.standard.opencl else ""
    out = MacroBuilder(_all_but_the_gpu(version, lang, gpu.triple, profile, host))
    if lang.predefines and (host is None or lang.is_device or lang.hip):
        target.define_macros(lang, out)
    if lang.hip and lang.is_device and not target.has_hip_image_support:
        out.define_all("__HIP_NO_IMAGE_SUPPORT", "__HIP_NO_IMAGE_SUPPORT__")
    if macro_flags:
        from gpudefs.frontend.command_line import dialect_of, read_macro_flag

        dialect = dialect_of(lang, release)
        for flag in macro_flags:
            name, definition = read_macro_flag(flag, dialect)
            if definition is None:
                out.pop(name, None)
            else:
                out[name] = definition
    if lang.opencl_header and lang.standard.opencl:
        from gpudefs.frontend.opencl_header import include_base_header

        include_base_header(release, bool(macro_flags), out)
    return Defines._adopt(out)


@lru_cache(maxsize=256)
def _all_but_the_gpu(
    version: ClangVersion,
    lang: LangOptions,
    gpu_triple: str,
    gpu_profile: str,
    host_options: TargetOptions | None,
) -> MacroBuilder:
    release = version.release
    gpu = shared_target(TargetOptions(gpu_triple), release)
    host = shared_target(host_options, release) if host_options else None
    own, other = (host, gpu if lang.hip else None) if host and not lang.is_device else (gpu, host)
    layout = own.layout_for(lang, other)
    out = MacroBuilder()
    if lang.predefines:
        sides = (other.layout_as_aux(own), layout) if other else (layout,)
        out.update(_type_macros(sides, lang.standard, lang.char8, bool(lang.gnuc_version), release))
        compiler.define_identity(version, out)
        compiler.define_code_generation(lang, release, out)
        language.define_dialect(lang, release, out)
        offload.define_offload_options(lang, release, out)
        if host:
            host.define_macros(lang, out)
        if lang.blocks and not lang.standard.opencl:
            language.define_blocks(out)
    language.define_standard(lang, layout, release, out)
    if lang.hip:
        offload.define_hip(lang, release, out)
    if lang.standard.opencl:
        profiles = [
            gpu_profile if side is gpu else side.opencl_profile for side in (own, other) if side
        ]
        _define_opencl(lang, profiles, release, out)
    if lang.cf_protection and release in changes.CET_MACRO_FOR_ALL_TARGETS:
        out.define("__CET__", lang.cf_protection)
    return out


@lru_cache(maxsize=128)
def _type_macros(
    sides: tuple[TypeLayout, ...], standard: Standard, char8: bool, gnuc: bool, release: int
) -> MacroBuilder:
    """clang describes the other side first, so whatever a pass's own side leaves unsaid stays."""
    c23 = standard.at_least("c", 2023) and release in changes.C23_TYPE_MACROS
    out = MacroBuilder()
    for layout in sides:
        out.update(integer_macros(layout, release, c23))
        define_floats(layout, release, out)
        define_atomics(layout, char8 or c23, gnuc, release, out)
        compiler.define_machine(standard, layout, release, out)
    return out


def _define_opencl(lang: LangOptions, profiles: list[str], release: int, out: MacroBuilder) -> None:
    from gpudefs.frontend import opencl

    opencl.define_opencl_version(lang, release, out)
    extensions = opencl.extension_macros(
        lang.standard, profiles[0], lang.opencl_extensions, release
    )
    if lang.predefines:
        for other in profiles[1:]:
            out.define_all(*opencl.extension_macros(lang.standard, other, (), release))
        out.define_all(*extensions)
        if opencl.has_blocks(lang, extensions, release):
            language.define_blocks(out)
