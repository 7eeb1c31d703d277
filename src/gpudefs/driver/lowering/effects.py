"""Flags that have no rule, but whose effect on a few macros is measured."""

from collections.abc import Container, Mapping, Sequence
from enum import Enum, auto
from functools import cache
from typing import Final, NamedTuple

from gpudefs.driver.options.arguments import Arg, Args, family
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.spellings import MEASURED_IN_CL
from gpudefs.driver.options.support import (
    CLANG_CL,
    SPIRV_OFFLOAD,
    refusal,
    support_for,
    table_keys,
)
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.gpus.macro_names import choosing_macros, target_macros, varying_macros
from gpudefs.macros.defines import Defines, changed, known_macros
from gpudefs.macros.macro import Definition
from gpudefs.macros.unknowns import Doubt, Gap
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span
from gpudefs.targets.options import LangOptions

# Among a flag's changes, this stands for all names but `sure_names` and the user's own.
ALL_OTHERS: Final = "_*"
_POSITION_INDEPENDENCE = ("__PIC__", "__pic__", "__PIE__", "__pie__")
_COMPILERS_VERSION = ("__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__")
# {macro: {its text without the flag: its text with it}}. None is "undefined".
Changes = Mapping[str, Mapping[str | None, str | None]]


class Effect(NamedTuple):
    """What a flag does in one pass. From a text that is not listed, the result is unknown."""

    flag: Arg
    changes: Changes

    @property
    def is_sweeping(self) -> bool:
        return ALL_OTHERS in self.changes


class _Names(Enum):
    UNSURE = auto()

    def __contains__(self, name: object) -> bool:
        return name not in sure_names()


@cache
def sure_names() -> frozenset[str]:
    """A flag that changes too much to list is answered only if it leaves these alone."""
    return target_macros().union(_COMPILERS_VERSION)


def place_of(mode: str, side: str, lang: LangOptions) -> str:
    """A pass's name in the table of effects, such as "linux/device-only/c++"."""
    kind, _, runs = mode.partition("/")
    dialect = "asm" if lang.assembly else "cl" * bool(lang.standard.opencl) + lang.standard.language
    return f"{kind}/{side}{'-only' * (runs == side)}/{dialect}"


def changes_of(arg: Arg, place: str, release: Release) -> Changes:
    from gpudefs._tables.effects import EFFECTS

    for key in table_keys(arg):
        rows = EFFECTS.get(key, ())
        for places, releases, changes in rows:
            if release in span(releases) and place in places.split():
                # Few contexts have these four, so a flag that moves one anywhere may move any.
                moves = any(
                    name in row[2]
                    for row in rows
                    if release in span(row[1])
                    for name in _POSITION_INDEPENDENCE
                )
                unsure: Changes = {name: {None: None} for name in _POSITION_INDEPENDENCE if moves}
                return {**unsure, **changes}
    raise refusal(arg, place.partition("/")[0], release, [])


def effects_in_pass(
    args: Args,
    without_rule: Sequence[Arg],
    handed: Sequence[Arg],
    toolchain: Toolchain,
    lang: LangOptions,
) -> list[Effect]:
    release, side = toolchain.release, "device" if toolchain.triple.is_gpu else "host"

    def measured(arg: Arg, mode: str) -> Changes | None:
        if mode != CLANG_CL and support_for(arg, mode, release) == "harmless":
            return None
        return changes_of(arg, place_of(mode, side, lang), release)

    found = []
    for arg in without_rule:
        changes = measured(arg, toolchain.mode_alone if arg in handed else toolchain.mode)
        if toolchain.is_device and toolchain.triple.arch == "spirv64":
            # That was measured with one host, and the rest with a GPU.
            other = measured(arg, SPIRV_OFFLOAD) or {}
            if other != (changes or {}):
                changes = {name: {} for name in (*(changes or ()), *other)}
        changes = changes and _widened(changes, arg in handed)
        if changes and ALL_OTHERS in changes and toolchain.runs != "both" and not toolchain.host:
            raise refusal(arg, toolchain.kind, release, [])
        found += [] if changes is None else [Effect(arg, changes)]
    for mark in args.all(MEASURED_IN_CL):
        (arg,) = parse_arguments([mark.text], "cl")
        found.append(Effect(arg, measured(arg, CLANG_CL) or {}))
    # Sanitizers were measured without this flag, which may keep them from a device.
    is_withheld = toolchain.is_device and "-fno-gpu-sanitize" in args and "-fsanitize=" in args
    is_usual = lang.predefines and not is_withheld
    return _settled(found, [*without_rule, *args.all("-fno-sanitize=")], is_usual)


def _widened(changes: Changes, is_handed: bool) -> Changes:
    """With the macros unknown for which the measurement does not speak."""
    if not choosing_macros().isdisjoint(changes):
        # It changes the pass's GPU, and was measured with one GPU only.
        return {name: {} for name in (*changes, *sorted(varying_macros()))}
    if is_handed and not sure_names().isdisjoint(changes):
        # It may work by changing the driver's plan, which is made before -Xarch_ is read.
        return {name: {} for name in changes}
    return changes


def _settled(effects: Sequence[Effect], flags: Sequence[Arg], is_usual: bool) -> list[Effect]:
    """Each effect was measured by itself, so it is unknown beside another that bears on it."""
    kept = []
    for effect in {str(effect.flag): effect for effect in effects}.values():
        own, stem = effect.flag, family(effect.flag)
        is_list = stem.endswith("sanitize")
        others = [arg for arg in flags if str(arg) != str(own)]
        rivals = [a for a in others if family(a) == stem and not (is_list and a.name == own.name)]
        if others and effect.is_sweeping:
            raise _not_together(own, others[0])
        for other in effects:
            if str(other.flag) != str(own) and other.changes.keys() & effect.changes.keys():
                if other.flag not in rivals and not is_list:
                    raise _not_together(own, other.flag)
                rivals.append(other.flag)
        is_sure = is_usual and not rivals
        kept.append(effect if is_sure else Effect(own, {name: {} for name in effect.changes}))
    return kept


def _not_together(first: Arg, second: Arg) -> UnsupportedFlagError:
    return UnsupportedFlagError(
        f"gpudefs cannot tell what {quote(first)} and {quote(second)} do together"
    )


def with_effects(
    defines: Defines, effects: Sequence[Effect], given: Container[str], has_processor: bool
) -> Defines:
    """`given` are the names in the user's -D and -U, which may come before or after a flag's.

    Effects are measured for a GPU. With none, clang leaves out most of the target's macros.
    """
    results: dict[str, Definition | Doubt | None] = {}
    gaps = []
    for flag, changes in effects:
        doubt = Doubt(f"{quote(flag)} changes it in a way that is not modelled")
        for name, after in changes.items():
            before = defines.look_up(name)
            if name == ALL_OTHERS:
                there = known_macros(defines).keys() - sure_names()
                results |= {each: doubt for each in there if each[0] == "_" or each not in given}
                gaps.append(Gap(f"{quote(flag)} may define it", _Names.UNSURE))
            elif (
                (before is None or isinstance(before, str))
                and before in after
                and (
                    after[before] == before
                    or (name not in given and (has_processor or name not in target_macros()))
                )
            ):
                results[name] = after[before]
            else:
                results[name] = doubt
    return changed(defines, results, gaps)
