"""The warnings that flags earn, alone or beside each other."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Final, NamedTuple

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Arg, Args, family
from gpudefs.driver.options.front_end import passed_through
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.support import ANY_VALUE, CLANG_CL, SPIRV_OFFLOAD, exists, table_keys
from gpudefs.driver.options.toolchain import HIP, OPENMP, Toolchain
from gpudefs.driver.warnings.severity import (
    IGNORED,
    UNUSED,
    check_switches,
    cure,
    is_switch,
    refuse_if_fatal,
)
from gpudefs.errors import RejectedFlagError, UnsupportedFlagError, quote
from gpudefs.gpus.target_id import SPIRV_PROCESSOR
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import rows_for

# In the tables, this stands for a command that goes on to link.
LINKS: Final = "<links>"
# Beside the modes of the driver, the tables have a front end for a GPU and one for each host.
ON_GPU: Final = "<gpu>"
# A GPU triple with an OS other than amdhsa has a tool chain, and so a mode, of its own.
OTHER_OS: Final = "+os"
# A pair may be measured for all of HIP, of OpenMP or of this.
NO_OFFLOAD: Final = "<direct>"
# What the key of one of the front end's own options starts with.
FOR_FRONT_END: Final = "-Xclang "

# No other flag bears on these.
_UNCONDITIONAL = (IGNORED, "deprecated", "deprecated-ofast")
_MUTING = {"--start-no-unused-arguments": True, "--end-no-unused-arguments": False}
_OTHER_ACTIONS = """--analyze --migrate --precompile -emit-ast -emit-cir -extract-api
    -module-file-info -rewrite-legacy-objc -rewrite-objc -verify-pch /E /EP /P""".split()
_FULL_DEBUG_INFO = ("-g", "-g2", "-g3", "-ggdb", "-ggdb2", "-ggdb3", "-gdwarf-4", "-gdwarf-5")

_Row = Mapping[tuple[str, ...], Mapping[str, str]]


class _Flag(NamedTuple):
    """`keys` may stand for it in the tables, the closest first, and `modes` are its rows there."""

    written: Arg
    keys: Sequence[str]
    modes: Sequence[str]
    may_be_unused: bool = False


def keys_of(arg: Arg) -> list[str]:
    if arg.name == "-W":
        return [f"-W{arg.value[:2]}{ANY_VALUE}"]
    return [*table_keys(arg), arg.name + arg.value, arg.name + ANY_VALUE]


def check_flags(args: Args, toolchain: Toolchain) -> None:
    check_switches(args, toolchain.fatal, toolchain.release)
    _check_core_features(args, toolchain)
    _check_actions(args, toolchain)
    flags = [*_driver_flags(args, toolchain)]
    # The host's CPU is the front end's business too.
    handed_on = (*parse_arguments(passed_through(args), "cc1"), *args.all("-march=")[-1:])
    flags += _front_end_flags(handed_on, toolchain)
    _check_alone(flags, _in_force(args, toolchain), toolchain)
    _check_pairs([*_setting_of(args, toolchain), *flags], _beside_host(args), toolchain)


def check_cc1_flags(args: Args, toolchain: Toolchain) -> None:
    check_switches(args, toolchain.fatal, toolchain.release)
    _check_core_features(args, toolchain)
    _check_alone(_front_end_flags(args.every, toolchain), set(), toolchain)


def on_host(kind: str) -> str:
    return f"<{kind}>"


def _front_ends(toolchain: Toolchain) -> list[str]:
    runs = toolchain.runs if toolchain.host else "device"
    return [*[ON_GPU] * (runs != "host"), *[on_host(toolchain.kind)] * (runs != "device")]


def _mode(toolchain: Toolchain) -> str:
    os, kind = toolchain.triple.os, toolchain.kind
    is_other = (kind == "r600" and bool(os)) or (kind == "amdgcn" and os != "amdhsa")
    return toolchain.mode + OTHER_OS * is_other


def _beside_host(args: Args) -> list[str]:
    return [SPIRV_OFFLOAD] * any(SPIRV_PROCESSOR in a.value for a in args.all("--offload-arch="))


def _front_end_flags(args: Iterable[Arg], toolchain: Toolchain) -> list[_Flag]:
    modes, options = _front_ends(toolchain), (arg for arg in args if not is_switch(arg))
    return [_Flag(arg, [FOR_FRONT_END + key for key in keys_of(arg)], modes) for arg in options]


def _check_actions(args: Args, toolchain: Toolchain) -> None:
    """The driver takes the action that stops soonest, and may leave another unused."""
    rare, usual = args.last(*_OTHER_ACTIONS), args.last(*spellings.STOP_BEFORE_LINKING)
    if rare and usual and usual.spelling:
        cause = f"{quote(rare)} does not go with {quote(usual)}"
        refuse_if_fatal(cause, [UNUSED], toolchain.fatal)


def _check_core_features(args: Args, toolchain: Toolchain) -> None:
    is_opencl = toolchain.is_opencl or any("-cl-std=" in str(arg) for arg in args.every)
    may_lack = toolchain.kind == "r600" or any("-cl-ext=" in str(arg) for arg in args.every)
    if is_opencl and may_lack:
        refuse_if_fatal("the GPU lacks a core feature", ["pedantic-core-features"], toolchain.fatal)


def _driver_flags(args: Args, toolchain: Toolchain) -> Iterator[_Flag]:
    modes = [_mode(toolchain), *_front_ends(toolchain), *_beside_host(args)]
    is_muted = False
    for arg in args.every:
        is_muted = _MUTING.get(arg.name, is_muted)
        if arg.name == spellings.WRITTEN_IN_CL:
            arg = Arg("", arg.text.removeprefix(arg.value), arg.value, arg.text)
            if arg.spelling and not exists(arg, toolchain.release, "cl"):
                refuse_if_fatal(f"{quote(arg)} is unknown", ["unknown-argument"], toolchain.fatal)
            yield _Flag(arg, table_keys(arg), [CLANG_CL], is_muted)
        elif arg.name == "-Xarch_":
            yield from _behind_xarch(arg, toolchain, is_muted)
        elif arg.name == spellings.LATE_LANGUAGE:
            refuse_if_fatal(f"{quote(arg)} follows the last input", [UNUSED], toolchain.fatal)
        elif _counts(arg, args, toolchain.release):
            yield _Flag(arg, keys_of(arg), modes, is_muted)


def _counts(arg: Arg, args: Args, release: Release) -> bool:
    """Not what says how to treat warnings, what nobody wrote, or a level that a later one ends."""
    if is_switch(arg) or not (arg.spelling or arg.name in spellings.HARMLESS_BY_KIND):
        return False
    outlasts = arg.value == "fast" and release in rules.OFAST_WARNS_IF_OVERRIDDEN
    return arg.name != "-O" or arg is args["-O"] or outlasts


def _behind_xarch(xarch: Arg, toolchain: Toolchain, is_muted: bool) -> Iterator[_Flag]:
    selector = xarch.spelling.removeprefix("-Xarch_")
    is_for_host = selector in ("host", toolchain.triple.spelled_arch)
    side, front_end = ("host", on_host(toolchain.kind)) if is_for_host else ("device", ON_GPU)
    modes = [f"{toolchain.table_kind}/-Xarch_{side}", front_end]
    modes += [toolchain.mode] * (toolchain.runs != "both")
    for arg in parse_arguments([xarch.value]):
        if not is_muted and not (toolchain.host and exists(arg, toolchain.release)):
            refuse_if_fatal(f"{quote(xarch)} is unused", [UNUSED], toolchain.fatal)
        if not is_switch(arg):
            yield _Flag(xarch, keys_of(arg), modes, is_muted)


def _setting_of(args: Args, toolchain: Toolchain) -> list[_Flag]:
    """What holds of the whole command. In a pair, it comes before any flag."""
    names = [f"-x{toolchain.language}"]
    names += [LINKS] * (not args.has_any(*spellings.STOP_BEFORE_LINKING, *_OTHER_ACTIONS))
    return [_Flag(Arg(name), [name], ()) for name in names]


def _in_force(args: Args, toolchain: Toolchain) -> set[str]:
    """What a command has that may give another flag a use."""
    found = {flag.keys[0] for flag in _setting_of(args, toolchain)}
    found.update(map(str, {family(arg): arg for arg in args.every}.values()))
    if any("-fno-sanitize=" in str(arg) for arg in args.every):
        found = {text for text in found if "-fsanitize=" not in text}
    else:
        found.update(map(str, args.all("-fsanitize=", "-Xarch_")))
    found -= {"-g", "-O2"}
    if args.last_name(*spellings.DEBUG_FLAGS, *spellings.NO_DEBUG_FLAGS) in _FULL_DEBUG_INFO:
        found.add("-g")
    if args.value("-O") in ("2", "3"):
        found.add("-O2")
    return found


@cache
def _rows() -> dict[str, _Row]:
    from gpudefs._tables.warnings import ALONE

    return {key: row for keys, row in ALONE.items() for key in keys}


def _check_alone(flags: Iterable[_Flag], in_force: set[str], toolchain: Toolchain) -> None:
    release, rows = toolchain.release, _rows()
    for flag in flags:
        key = next((key for key in flag.keys if key in rows), "")
        for (warning, *users), where in rows.get(key, {}).items():
            if warning not in toolchain.fatal or (warning == UNUSED and flag.may_be_unused):
                continue
            if set(flag.modes).isdisjoint(rows_for(where, release)) or in_force.intersection(users):
                continue
            message = (
                f"{release} warns of {quote(flag.written)}, which -Werror makes fatal; "
                f"drop it or add {cure(warning)}"
            )
            is_as_measured = key == str(flag.written) or (
                warning == IGNORED and flag.written.name != "-Xarch_"
            )
            if warning in _UNCONDITIONAL and is_as_measured:
                raise RejectedFlagError(message, flag.written)
            raise UnsupportedFlagError(f"unless another flag bears on it, {message}")


@cache
def _paired_keys() -> frozenset[str]:
    from gpudefs._tables.warnings import PAIRS

    return frozenset(PAIRS).union(*PAIRS.values())


def _check_pairs(flags: Iterable[_Flag], more_modes: Iterable[str], toolchain: Toolchain) -> None:
    from gpudefs._tables.warnings import PAIRS

    kinds = {ANY_VALUE, toolchain.offload or NO_OFFLOAD, _mode(toolchain._replace(runs="both"))}
    kinds.update(more_modes)
    # What is measured for HIP holds for C++, and one side by itself is measured with one host.
    kinds.update([HIP] * toolchain.is_cplusplus)
    if toolchain.host and toolchain.runs != "both":
        kinds.add(f"{OPENMP if toolchain.offload == OPENMP else 'linux'}/{toolchain.runs}")
    earlier: dict[str, Arg] = {}
    for flag in flags:
        if not (key := next((key for key in flag.keys if key in _paired_keys()), "")):
            continue
        for first, other in earlier.items():
            for warning, where in PAIRS.get(first, {}).get(key, {}).items():
                if kinds.intersection(rows_for(where, toolchain.release)):
                    cause = f"{quote(flag.written)} does not go with {quote(other)}"
                    refuse_if_fatal(cause, [warning], toolchain.fatal)
        earlier[key] = flag.written
