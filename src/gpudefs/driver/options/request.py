"""What the driver is asked: a command, less all that cannot bear on its macros."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import INPUT, Arg, Args, Options
from gpudefs.driver.options.parsing import Syntax
from gpudefs.releases.versions import Version

MACRO_OPTIONS = ("-D", "-U")
# The options and the directory of a command that may force headers.
Forcing = tuple[Options, str] | None

_FORCING = ("-include", "-imacros", "-include-pch")
_HANDING_ON = frozenset(("-Xarch_", *spellings.TO_THE_FRONT_END))
_MAY_FORCE = _HANDING_ON.union(_FORCING)
_NOT_FLAGS = frozenset((INPUT, "-x"))
_INSIGNIFICANT = spellings.HARMLESS_BY_KIND | _NOT_FLAGS
_MAKE_ERRORS = ("error", "fatal-errors=")
_FOR_THE_LINKER = r".*\.(o|a|so[.\d]*|obj|lib)"


class Request(NamedTuple):
    """All of a command that bears on its macros. `language` is a name that -x takes.

    `macros` are words such as -DN=1 that all passes get. Commands that differ only in those share
    the rest of the work.
    """

    version: Version
    language: str
    args: tuple[Arg, ...]
    macros: tuple[str, ...] = ()
    syntax: Syntax = "gcc"
    amd_compat: bool = False


def significant(args: Args, syntax: Syntax = "gcc") -> tuple[tuple[Arg, ...], tuple[str, ...]]:
    """A request's `args` and `macros`: no inputs, and nothing harmless by its kind.

    Under -Werror, what bears on warnings stays.
    """
    dropped = _NOT_FLAGS if syntax == "cc1" else _INSIGNIFICANT
    # Elsewhere, the order of the macros among the other options matters.
    apart = MACRO_OPTIONS if syntax == "gcc" and "-Xarch_" not in args else ()
    if "-pedantic-errors" in args or (
        not _HANDING_ON.isdisjoint(args)
        and any("error" in arg.value for arg in args.all(*_HANDING_ON))
    ):
        return _with_warnings(args, apart, syntax)
    options, macros = [], []
    for arg in args.every:
        if (name := arg.name) in apart:
            macros.append(name + arg.value)
        elif name == "-W" and arg.value.startswith(_MAKE_ERRORS):
            return _with_warnings(args, apart, syntax)
        elif name not in dropped:
            options.append(arg)
    return tuple(options), tuple(macros)


def _with_warnings(
    args: Args, apart: Sequence[str], syntax: Syntax
) -> tuple[Options, tuple[str, ...]]:
    kept, macros = [], []
    for arg in args.every:
        if (name := arg.name) in apart:
            macros.append(name + arg.value)
        elif name in spellings.NAME_A_FILE:
            kept.append(Arg(name))
        elif name not in _NOT_FLAGS:
            kept.append(arg)
        elif name == INPUT and re.fullmatch(_FOR_THE_LINKER, arg.value):
            kept.append(Arg("-l", text=arg.value))
    if INPUT not in args:
        # The command is then the reference one, which does not link.
        kept += [] if args.has_any(*spellings.STOP_BEFORE_LINKING) else [Arg("-E")]
    elif syntax == "gcc" and args.last_name(*_NOT_FLAGS) == "-x":
        kept.append(Arg(spellings.LATE_LANGUAGE, text=str(args["-x"])))
    return (*kept, Arg(spellings.MAY_BE_FATAL)), tuple(macros)


def sort_options(args: Iterable[Arg]) -> tuple[list[Arg], tuple[str, ...], Options]:
    """The options that name GPUs, those that name macros, and the rest, which commands share."""
    gpus, macros, rest = [], [], []
    for arg in args:
        if (name := arg.name) in spellings.GPU_OPTIONS:
            gpus.append(arg)
        elif name in MACRO_OPTIONS:
            macros.append(name + arg.value)
        else:
            rest.append(arg)
    return gpus, tuple(macros), tuple(rest)


def forcing_of(args: Args, directory: str = "") -> Forcing:
    if _MAY_FORCE.isdisjoint(args):
        return None
    may_force = args.has_any(*_FORCING) or any(
        "-include" in arg.value or "-imacros" in arg.value for arg in args.all(*_MAY_FORCE)
    )
    return (args.every, directory) if may_force else None


def without_flags(args: Iterable[Arg], flags: Sequence[str]) -> tuple[Arg, ...]:
    """Less the flags that are written so. A trailing `*` matches any value."""
    if not flags:
        return tuple(args)
    starts = tuple(flag[:-1] for flag in flags if flag.endswith("*"))
    return tuple(arg for arg in args if str(arg) not in flags and not str(arg).startswith(starts))
