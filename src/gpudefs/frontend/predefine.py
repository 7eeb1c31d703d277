"""The macros that the compiler itself defines in one pass.

They come in two layers, which many passes share: what the language and the types define, and on
top of that what the target defines.
"""

from functools import lru_cache
from typing import NamedTuple

from gpudefs.frontend import compiler, language, offload
from gpudefs.frontend.atomics import define_atomics
from gpudefs.frontend.floats import define_floats
from gpudefs.frontend.integers import define_integers
from gpudefs.frontend.opencl import define_opencl
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.defines import Defines, known_macros, layered
from gpudefs.macros.layer import Layer
from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.versions import Version
from gpudefs.targets.base import TargetInfo
from gpudefs.targets.layout import TypeLayout
from gpudefs.targets.options import LangOptions, TargetOptions
from gpudefs.targets.standards import Standard


class SharedTarget(NamedTuple):
    """A target that many passes use, so nothing may change it."""

    info: TargetInfo
    target_id: TargetID | None
    # A target with the same types. All GPUs of one triple have the same, and share it.
    types: TargetInfo


@lru_cache(maxsize=2048)
def shared_target(options: TargetOptions, release: Release) -> SharedTarget:
    info = types = TargetInfo.create(options, clang=release)
    if info.triple.is_gpu and (options.cpu or options.features):
        types = shared_target(TargetOptions(options.triple), release).info
    return SharedTarget(info, info.target_id, types)


@lru_cache(maxsize=512)
def predefine(
    version: Version, lang: LangOptions, options: TargetOptions, aux: TargetOptions | None
) -> Defines:
    """`aux` is the other side of an offload compile."""
    target, _, types = shared_target(options, version.release)
    opencl_profile = target.opencl_profile if lang.standard.opencl else ""
    own = known_macros(target.get_target_defines(lang)) if lang.predefines else {}
    if lang.hip and lang.is_device and not target.has_hip_image_support:
        own |= {"__HIP_NO_IMAGE_SUPPORT": "1", "__HIP_NO_IMAGE_SUPPORT__": "1"}
    return layered(_language_layer(version, lang, types, aux, opencl_profile), own)


@lru_cache(maxsize=256)
def _language_layer(
    version: Version,
    lang: LangOptions,
    types: TargetInfo,
    aux_options: TargetOptions | None,
    opencl_profile: str,
) -> Layer:
    release, out = version.release, MacroBuilder()
    aux = shared_target(aux_options, release).info if aux_options else None
    if lang.predefines:
        compiler.define_code_generation(lang, release, out)
        language.define_dialect(lang, release, out)
        offload.define_offload_options(lang, release, out)
        if aux:
            out.update(known_macros(aux.get_target_defines(lang)))
        if lang.blocks and not lang.standard.opencl:
            language.define_blocks(out)
    language.define_environment(lang, out)
    if lang.hip:
        offload.define_hip(lang, release, out)
    if lang.standard.opencl:
        define_opencl(lang, opencl_profile, aux.opencl_profile if aux else None, release, out)
    if lang.cf_protection and release in rules.CET_MACRO_FOR_ALL_TARGETS:
        out.define("__CET__", lang.cf_protection)

    by_types = _type_macros(
        version,
        lang.standard,
        types.layout_for(lang, aux),
        aux.layout_as_aux(types.own_layout()) if aux else None,
        types.hardware_interference_sizes(),
        lang.predefines,
        lang.char8,
        lang.gnuc_version is not None,
    )
    return Layer(by_types, out)


@lru_cache(maxsize=128)
def _type_macros(
    version: Version,
    standard: Standard,
    layout: TypeLayout,
    aux_layout: TypeLayout | None,
    interference_sizes: tuple[int, int] | None,
    predefines: bool,
    has_char8: bool,
    imitates_gcc: bool,
) -> MacroBuilder:
    """The macros of the standard, the compiler and the types, which few flags change."""
    release, out = version.release, MacroBuilder()
    language.define_standard(standard, layout, release, out)
    if not predefines:
        return out
    is_c23 = standard.at_least("c", 2023) and release in rules.C23_TYPE_MACROS
    compiler.define_identity(version, out)
    compiler.define_interference_sizes(interference_sizes, out)
    language.define_feature_tests(standard, release, out)
    # clang describes the other side first, so a macro that only the other side has stays.
    for each in (aux_layout, layout) if aux_layout else (layout,):
        define_integers(each, release, is_c23, out)
        define_floats(each, release, out)
        define_atomics(each, has_char8 or is_c23, imitates_gcc, release, out)
        compiler.define_machine(standard, each, release, out)
    return out
