"""Which warning groups a command turns into errors."""

import re
from collections.abc import Collection, Sequence
from typing import Final, NamedTuple

from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import words_for

UNUSED: Final = "unused-command-line-argument"
# In the table, this stands for the warnings that have no -W option.
UNNAMED: Final = "<unnamed>"
# Beside the groups that contain a warning, the table says whether it is on by default, and
# whether -pedantic and -pedantic-errors reach it.
ON_BY_DEFAULT: Final = "<default>"
PEDANTIC: Final = "-pedantic"
PEDANTIC_ERRORS: Final = "-pedantic-errors"

_OTHER_SWITCHES = ("-w", "/w", PEDANTIC, PEDANTIC_ERRORS, "-Qunused-arguments")
_HANDING_ON = ("-Xarch_", "-Xclang", "-Xpreprocessor", "-Wp,")


class CommandWarning(NamedTuple):
    """`cause` completes "clang warns that". Another flag may silence one that is not certain."""

    group: str
    cause: str
    is_certain: bool = False


class WarningOption(NamedTuple):
    """The parts of an option such as `-Wno-error=name`."""

    is_negated: bool
    # "error=", "fatal-errors=" or "".
    prefix: str
    name: str

    @staticmethod
    def of(arg: Arg) -> "WarningOption":
        text = arg.value if arg.name == "-W" else arg.name.removeprefix("-W")
        rest = text.removeprefix("no-")
        prefix = re.match("(error|fatal-errors)[=-]|", rest)
        length = prefix.end() if prefix else 0
        return WarningOption(rest != text, rest[:length], rest[length:])


class FatalGroups(NamedTuple):
    surely: frozenset[str]
    # Those, and the ones that may be fatal in some passes only.
    possibly: frozenset[str]


def is_switch(arg: Arg) -> bool:
    """Whether an option says how warnings are treated. -Wl, and -Wa, are for other tools."""
    if arg.name == "-W":
        return not arg.value.startswith(("l,", "a,"))
    return arg.name in _OTHER_SWITCHES or (arg.name.startswith("-W") and not arg.value)


def may_make_errors(args: Args) -> bool:
    """A quick test that spares most commands the work, and the loading of the table."""
    return PEDANTIC_ERRORS in args or any("error" in a.value for a in args.all("-W", *_HANDING_ON))


def fatal_groups(args: Args, release: Release) -> FatalGroups:
    own = [arg for arg in args.every if is_switch(arg)]
    words = [word for arg in args.all(*_HANDING_ON) for word in arg.value.split(",")]
    parsed = (Arg("-W", word[2:]) if word.startswith("-W") else Arg(word) for word in words)
    # These reach neither the driver nor every pass, so they may or may not decide.
    handed_on = [arg for arg in parsed if is_switch(arg)]
    without, with_all = _fatal(own, release), _fatal(own + handed_on, release)
    return FatalGroups(surely=without & with_all, possibly=without | with_all)


def _fatal(switches: Sequence[Arg], release: Release) -> frozenset[str]:
    from gpudefs._tables.warnings import TRAITS

    names = {arg.name for arg in switches}
    if names & {"-w", "/w"}:
        return frozenset()
    options = [WarningOption.of(arg) for arg in switches if arg.name.startswith("-W")]
    fatal = {
        group
        for group, row in TRAITS.items()
        if _is_fatal(words_for(row, release), options, names, release)
    }
    return frozenset(fatal - {UNUSED} if "-Qunused-arguments" in names else fatal)


def _is_fatal(
    traits: Collection[str],
    options: Sequence[WarningOption],
    switches: Collection[str],
    release: Release,
) -> bool:
    """`traits` are one warning's row of the table."""
    # What the options have made of this one warning: "off", "warning", "error", or "" if nothing.
    level = ""
    is_exempt_from_werror = has_werror = has_everything = False
    for is_negated, prefix, name in options:
        if name == "error" and not prefix:
            has_werror = not is_negated
        elif name == "everything" and not prefix:
            has_everything = not is_negated
            level = "off" if is_negated else level
        elif name in traits and is_negated and prefix:
            if prefix.startswith("error"):
                is_exempt_from_werror = True
                level = "warning" if level == "error" else level
        elif name in traits:
            is_exempt_from_werror &= release in rules.NO_ERROR_OUTLASTS_A_LATER_OPTION
            if is_negated:
                level = "off"
            elif prefix:
                level = "error"
            elif level != "error":
                level = "warning"
    if PEDANTIC_ERRORS in switches and PEDANTIC_ERRORS in traits:
        has_werror |= release in rules.PEDANTIC_ERRORS_OUTLASTS_A_LATER_OPTION
        is_lowered = is_exempt_from_werror and release in rules.NO_ERROR_BEATS_PEDANTIC_ERRORS
        level = level or ("warning" if is_lowered else "error")
    is_on = ON_BY_DEFAULT in traits or (PEDANTIC in switches and PEDANTIC in traits)
    level = level or ("warning" if is_on or has_everything else "off")
    return level == "error" or (level == "warning" and has_werror and not is_exempt_from_werror)


def remedy(group: str) -> str:
    return "-Wno-error" if group == UNNAMED else f"-Wno-{group}"
