"""The macros of a derived release: those on which all its variants agree."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from functools import lru_cache

from gpudefs.gpus.macro_names import IDENTITY_MACROS
from gpudefs.macros.defines import Defines, changed, known_macros, layered
from gpudefs.macros.layer import Layer
from gpudefs.macros.macro import Definition
from gpudefs.macros.unknowns import UnknownMacro, UnknownNames, Unknowns
from gpudefs.releases.release import Release
from gpudefs.releases.wording import describe


class _Names(Enum):
    """A container of names. It is an enum so that it can be hashed and pickled."""

    ANY_COMPILER_MAY_DEFINE = auto()

    def __contains__(self, name: object) -> bool:
        is_reserved = str(name).startswith(("_", "cl_", "CL_", "FP_FAST_"))
        return is_reserved and name not in IDENTITY_MACROS


def derived_macros(
    variants: Sequence[Defines], release: Release, user_names: Collection[str] = ()
) -> Defines:
    """`user_names` are those of the user's -D and -U."""
    agreed = _agreed_macros(variants, release)
    if not release.is_newer_than_references:
        return agreed
    # No compiler after this one is measured, so nothing shows what else it has changed.
    cause = f"{release} is built from LLVM {release.major}, which gpudefs has not measured"
    unstable = known_macros(agreed).keys() - IDENTITY_MACROS - set(user_names)
    unlisted = UnknownNames(cause, _Names.ANY_COMPILER_MAY_DEFINE)
    return changed(agreed, dict.fromkeys(unstable, UnknownMacro(cause)), [unlisted])


def _agreed_macros(variants: Sequence[Defines], release: Release) -> Defines:
    layer, unknown_in_layer, cause = _agreed_layer(tuple([v._shared for v in variants]), release)
    # Nearly all that the variants have on top of their layers is the same in each.
    first, *others = (variant._overlay.items() for variant in variants)
    overlay: dict[str, Definition | None] = dict(set(first).intersection(*others))
    unknown = {name: each for name, each in unknown_in_layer.items() if name not in overlay}
    to_compare = {name for variant in variants for name in variant._overlay if name not in overlay}
    for name in to_compare.union(*(variant._unknowns.by_name for variant in variants)):
        found = _agreed([variant.look_up(name) for variant in variants], cause)
        if isinstance(found, UnknownMacro):
            unknown[name] = found
        else:
            overlay[name] = found
            unknown.pop(name, None)
    unlisted = dict.fromkeys(names for variant in variants for names in variant._unknowns.unlisted)
    return layered(layer, overlay | dict.fromkeys(unknown), Unknowns(unknown, tuple(unlisted)))


def _agreed(
    found: Sequence[Definition | UnknownMacro | None], cause: str
) -> Definition | UnknownMacro | None:
    unknown = [each for each in found if isinstance(each, UnknownMacro)]
    if not unknown and found.count(found[0]) == len(found):
        return found[0]
    is_defined = None not in found and all(each.is_defined for each in unknown)
    return UnknownMacro(unknown[0].cause if unknown else cause, is_defined)


@lru_cache(maxsize=128)
def _agreed_layer(
    layers: tuple[Layer, ...], release: Release
) -> tuple[Layer, dict[str, UnknownMacro], str]:
    """The common layer, the macros on which the layers differ, and the cause that those have."""
    cause = f"the releases around {release} disagree ({describe(release.neighbours)})"
    common, differing = common_layer(layers)
    unknown = {
        name: UnknownMacro(cause, is_defined=all(name in layer.macros for layer in layers))
        for name in differing
    }
    return common, unknown, cause


@lru_cache(maxsize=128)
def common_layer(layers: tuple[Layer, ...]) -> tuple[Layer, tuple[str, ...]]:
    """The macros that are the same in all layers, and the names of the others."""
    first, *others = (layer.macros for layer in layers)
    common = dict(set(first.items()).intersection(*(other.items() for other in others)))
    return Layer(common), tuple(set(first).union(*others).difference(common))
