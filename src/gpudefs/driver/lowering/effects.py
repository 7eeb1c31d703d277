"""The measured flags: those that have no rule, but whose effect on macros is in a table.

Each flag is measured alone. Wherever the measurement may not apply, such as beside another flag
that touches the same macros, those macros are unknown.
"""

from collections.abc import Container, Mapping, Sequence
from enum import Enum, auto
from typing import Final, NamedTuple

from gpudefs.driver.lowering.machine import PIC_MACROS
from gpudefs.driver.options.arguments import Arg, Args, Options, family
from gpudefs.driver.options.support import (
    CLANG_CL,
    SPIRV_OFFLOAD,
    support_for,
    table_keys,
    unsupported,
)
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.gpus.macro_names import GPU_NAME_MACROS, GPU_SPECIFIC_MACROS, TARGET_MACROS
from gpudefs.macros.defines import Defines, changed, known_macros
from gpudefs.macros.macro import Definition
from gpudefs.macros.unknowns import UnknownMacro, UnknownNames
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span
from gpudefs.targets.options import LangOptions

# A few flags, such as -m32, change the target, and with it too many macros to list. Among their
# changes, this key stands for every reserved name but `STABLE_NAMES`.
ALL_OTHERS: Final = "_*"
STABLE_NAMES = TARGET_MACROS.union(
    ("__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__")
)

# {macro: {its text without the flag: its text with it}}. None is "undefined".
Changes = Mapping[str, Mapping[str | None, str | None]]


class Effect(NamedTuple):
    """What a flag does in one pass. From a text that is not listed, the result is unknown."""

    flag: Arg
    changes: Changes

    @property
    def changes_target(self) -> bool:
        return ALL_OTHERS in self.changes


class _Names(Enum):
    """A container of names. It is an enum so that it can be hashed and pickled."""

    ALL_BUT_STABLE = auto()

    def __contains__(self, name: object) -> bool:
        return name not in STABLE_NAMES


def pass_key(mode: str, side: str, lang: LangOptions) -> str:
    """A pass's name in the table of effects, such as "linux/device-only/c++"."""
    kind, _, runs = mode.partition("/")
    language = "asm" if lang.assembly else lang.standard.language
    # -cl-std= makes any input OpenCL, even assembly.
    dialect = f"cl{language}" if lang.standard.opencl else language
    return f"{kind}/{side}{'-only' if runs == side else ''}/{dialect}"


def changes_of(arg: Arg, key: str, release: Release) -> Changes:
    """The table's row for a flag in the pass that `key` names."""
    from gpudefs._tables.effects import EFFECTS

    for flag in table_keys(arg):
        rows = [row for row in EFFECTS.get(flag, ()) if release in span(row[1])]
        for passes, _, changes in rows:
            if key not in passes.split():
                continue
            # Few measurements have these macros, so a flag that changes one may change any.
            if any(name in others for _, _, others in rows for name in PIC_MACROS):
                return {**{name: {None: None} for name in PIC_MACROS}, **changes}
            return changes
    raise unsupported(arg, key, release)


def effects_in_pass(
    args: Args, unmodelled: Options, from_xarch: Options, toolchain: Toolchain, lang: LangOptions
) -> tuple[Effect, ...]:
    """The arguments are those of `SideFlags`."""
    cl_flags = toolchain.clang_cl.measured if toolchain.clang_cl else ()
    effects = []
    for arg in unmodelled:
        changes = _changes_in_pass(arg, arg in from_xarch, toolchain, lang)
        if changes is not None:
            effects.append(Effect(arg, changes))
    for arg in cl_flags:
        key = pass_key(CLANG_CL, toolchain.side, lang)
        effects.append(Effect(arg, changes_of(arg, key, toolchain.release)))
    if not effects:
        return ()
    # Nothing was measured under -undef, or with a sanitizer kept from the device.
    withholds_sanitizer = toolchain.is_device and "-fno-gpu-sanitize" in args
    is_as_measured = lang.predefines and not (withholds_sanitizer and "-fsanitize=" in args)
    others = [*unmodelled, *args.all("-fno-sanitize=")]
    others += toolchain.clang_cl.unmodelled if toolchain.clang_cl else ()
    distinct = list({str(effect.flag): effect for effect in effects}.values())
    return tuple(
        effect
        if not _interacts(effect, distinct, others) and is_as_measured
        else Effect(effect.flag, _all_unknown(*effect.changes))
        for effect in distinct
    )


def _changes_in_pass(
    arg: Arg, is_from_xarch: bool, toolchain: Toolchain, lang: LangOptions
) -> Changes | None:
    """None for a harmless flag."""
    release = toolchain.release

    def measured(mode: str) -> Changes | None:
        if support_for(arg, mode, release) == "harmless":
            return None
        return changes_of(arg, pass_key(mode, toolchain.side, lang), release)

    changes = measured(toolchain.mode_running(toolchain.side) if is_from_xarch else toolchain.mode)
    if toolchain.is_device and toolchain.triple.arch == "spirv64":
        # SPIR-V was measured with one host, and the other hosts with a GPU.
        for_spirv = measured(SPIRV_OFFLOAD) or {}
        if for_spirv != (changes or {}):
            changes = _all_unknown(*(changes or ()), *for_spirv)
    if not changes:
        return changes
    if ALL_OTHERS in changes and toolchain.runs != "both" and not toolchain.host:
        raise unsupported(arg, toolchain.mode, release)
    if not GPU_NAME_MACROS.isdisjoint(changes):
        # It changes the pass's GPU, and was measured with one GPU only.
        return _all_unknown(*changes, *sorted(GPU_SPECIFIC_MACROS))
    if is_from_xarch and not STABLE_NAMES.isdisjoint(changes):
        # It may work by changing which passes there are, and -Xarch_ comes too late for that.
        return _all_unknown(*changes)
    return changes


def _all_unknown(*names: str) -> Changes:
    return {name: {} for name in names}


def _interacts(effect: Effect, effects: Sequence[Effect], flags: Sequence[Arg]) -> bool:
    """Whether another flag may alter what this one does. Raises if nothing bounds the result."""
    own = effect.flag
    others = [arg for arg in flags if str(arg) != str(own)]
    if others and effect.changes_target:
        raise _not_together(own, others[0])
    # The names of a sanitizer list add up, where any other flag overrides its earlier values.
    is_list = family(own).endswith("sanitize")
    relatives = [
        arg
        for arg in others
        if family(arg) == family(own) and not (is_list and arg.name == own.name)
    ]
    overlapping = [
        other.flag
        for other in effects
        if other is not effect and other.changes.keys() & effect.changes.keys()
    ]
    for flag in overlapping:
        if flag not in relatives and not is_list:
            raise _not_together(own, flag)
    return bool(relatives or overlapping)


def _not_together(first: Arg, second: Arg) -> UnsupportedFlagError:
    return UnsupportedFlagError(
        f"gpudefs cannot tell what {quote(first)} and {quote(second)} do together; remove one"
    )


def with_effects(
    defines: Defines, effects: Sequence[Effect], user_names: Container[str], has_processor: bool
) -> Defines:
    """`user_names` are those of the user's -D and -U, which may come before or after a flag's.

    Effects are measured with a GPU. With none, clang leaves out most of the target's macros.
    """
    results: dict[str, Definition | UnknownMacro | None] = {}
    unlisted = []
    for flag, changes in effects:
        unknown = UnknownMacro(f"{quote(flag)} changes it in a way that is not modelled")
        for name, after in changes.items():
            if name == ALL_OTHERS:
                for other in known_macros(defines).keys() - STABLE_NAMES:
                    if other.startswith("_") or other not in user_names:
                        results[other] = unknown
                unlisted.append(UnknownNames(f"{quote(flag)} may define it", _Names.ALL_BUT_STABLE))
                continue
            results[name] = unknown
            before = defines.look_up(name)
            if (before is None or isinstance(before, str)) and before in after:
                applies = name not in user_names and (has_processor or name not in TARGET_MACROS)
                if applies or after[before] == before:
                    results[name] = after[before]
    return changed(defines, results, unlisted)
