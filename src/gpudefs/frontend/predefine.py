"""The whole macro set of one pass, from its configured target."""

from functools import lru_cache
from typing import NamedTuple

from gpudefs.frontend import compiler, language, offload
from gpudefs.frontend.atomics import define_atomics
from gpudefs.frontend.floats import define_floats
from gpudefs.frontend.integers import integer_macros
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.defines import Defines, known_macros, layered
from gpudefs.macros.layer import Layer, Overlay
from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.versions import Version
from gpudefs.targets.base import TargetInfo
from gpudefs.targets.layout import TypeLayout
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import Standard

_NO_IMAGES = dict.fromkeys(("__HIP_NO_IMAGE_SUPPORT", "__HIP_NO_IMAGE_SUPPORT__"), "1")


class _Traits(NamedTuple):
    """All that the front end's own macros take from a target. Most GPUs have the same."""

    layout: TypeLayout
    # Before the language and the other side have had their say.
    own_layout: TypeLayout
    interference_sizes: tuple[int, int] | None
    opencl_profile: str


class TargetPart(NamedTuple):
    """What a configured target gives to a pass. Passes share it, so none of it may change."""

    target_id: TargetID | None
    macros: Overlay
    traits: _Traits
    aux: TargetInfo | None


def target_part(target: TargetInfo, lang: LangOptions) -> TargetPart:
    profile = target.opencl_profile if lang.standard.opencl else ""
    traits = _alike(
        _Traits(target.layout, target.own_layout(), target.hardware_interference_sizes(), profile)
    )
    own = known_macros(target.get_target_defines(lang)) if lang.predefines else {}
    if lang.hip and lang.is_device and not target.has_hip_image_support:
        own |= _NO_IMAGES
    return TargetPart(target.target_id, own, traits, target.aux_target)


@lru_cache(maxsize=128)
def _alike(traits: _Traits) -> _Traits:
    """One object for equal traits, which a cache then finds without comparing them."""
    return traits


def predefine(version: Version, lang: LangOptions, target: TargetPart) -> Defines:
    """What the compiler defines before the user's -D and -U."""
    return layered(_shared_macros(version, lang, target.traits, target.aux), target.macros)


@lru_cache(maxsize=256)
def _shared_macros(
    version: Version, lang: LangOptions, own: _Traits, aux: TargetInfo | None
) -> Layer:
    release = version.release
    kept = (lang.predefines, lang.char8, bool(lang.gnuc_version))
    out = MacroBuilder()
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
        from gpudefs.frontend.opencl import define_opencl

        define_opencl(lang, own.opencl_profile, aux.opencl_profile if aux else None, release, out)
    if lang.cf_protection and release in rules.CET_MACRO_FOR_ALL_TARGETS:
        out.define("__CET__", lang.cf_protection)
    return Layer(_type_macros(version, own, aux, lang.standard, *kept), out)


@lru_cache(maxsize=128)
def _type_macros(
    version: Version,
    own: _Traits,
    aux: TargetInfo | None,
    standard: Standard,
    predefines: bool,
    char8: bool,
    gnuc: bool,
) -> MacroBuilder:
    """The greater part of a set, which few flags change."""
    release, out = version.release, MacroBuilder()
    language.define_standard(standard, own.layout, release, out)
    if predefines:
        c23 = standard.at_least("c", 2023) and release in rules.C23_TYPE_MACROS
        compiler.define_identity(version, out)
        compiler.define_interference_sizes(own.interference_sizes, out)
        # clang describes the other side first, so whatever a pass's own side leaves unsaid stays.
        for layout in (aux.layout_as_aux(own.own_layout), own.layout) if aux else (own.layout,):
            out.update(integer_macros(layout, release, c23))
            define_floats(layout, release, out)
            define_atomics(layout, char8 or c23, gnuc, release, out)
            compiler.define_machine(standard, layout, release, out)
    return out
