"""What the driver is asked: a command, less all that cannot bear on its macros."""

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
_NOT_FLAGS = frozenset((INPUT, "-x"))
_INSIGNIFICANT = spellings.HARMLESS_BY_KIND | _NOT_FLAGS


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
    if (
        syntax != "cc1"
        and "-W" in args
        and any(arg.value.startswith("error") for arg in args.all("-W"))
    ):
        dropped -= spellings.BEAR_ON_WARNINGS
        # With no input, the command is the reference one, which does not link.
        args = args if INPUT in args else Args((*args.every, Arg("-E")))
    if syntax != "gcc" or "-Xarch_" in args:
        # The order of the macros among the other options matters here.
        return tuple(arg for arg in args.every if arg.name not in dropped), ()
    options, macros = [], []
    for arg in args.every:
        if (name := arg.name) in MACRO_OPTIONS:
            macros.append(name + arg.value)
        elif name not in dropped:
            options.append(arg)
    return tuple(options), tuple(macros)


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
    may_force = args.has_any(*_FORCING)
    for arg in args.all("-Xarch_", *spellings.TO_THE_FRONT_END):
        may_force |= "-include" in arg.value or "-imacros" in arg.value
    return (args.every, directory) if may_force else None


def without_flags(args: Iterable[Arg], flags: Sequence[str]) -> tuple[Arg, ...]:
    """Less the flags that are written so. A trailing `*` matches any value."""
    if not flags:
        return tuple(args)
    starts = tuple(flag[:-1] for flag in flags if flag.endswith("*"))
    return tuple(arg for arg in args if str(arg) not in flags and not str(arg).startswith(starts))
