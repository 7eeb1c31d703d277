"""Which warnings a command turns into errors."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Final, NamedTuple

from gpudefs.driver.options.arguments import Arg, Args, Options
from gpudefs.errors import RejectedFlagError, UnsupportedFlagError, did_you_mean, quote
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import rows_for, span
from gpudefs.releases.wording import others_do

UNUSED: Final = "unused-command-line-argument"
IGNORED: Final = "ignored-optimization-argument"
UNKNOWN: Final = "unknown-warning-option"
# The warnings that have no -W option, and the errors that only a compile gives.
UNNAMED: Final = "<unnamed>"
# Beside its groups, the table says these of a warning.
ON_BY_DEFAULT: Final = "<default>"
FROM_FRONT_END: Final = "<front-end>"
PEDANTIC: Final = "-pedantic"
PEDANTIC_ERRORS: Final = "-pedantic-errors"

_SWITCHES = ("-w", PEDANTIC, PEDANTIC_ERRORS, "-Qunused-arguments")
_NO_GROUPS = ("error", "everything", "fatal-errors", "system-headers")
_FOR_OTHER_TOOLS = ("l,", "a,")
_SETTING = r"(?s)(no-)?((?:error|fatal-errors)[=-])?(.*)"
_REMARKS = r"(?s)(no-)?(pass(-missed|-analysis)?(=.*)?|everything|module-build)"


class _Setting(NamedTuple):
    """The parts of `-Wno-error=name`."""

    negation: str
    prefix: str
    name: str


def _setting(arg: Arg) -> _Setting:
    text = arg.value if arg.name == "-W" else arg.name.removeprefix("-W")
    return _Setting(*re.fullmatch(_SETTING, text).groups(""))  # type: ignore[union-attr]


def is_switch(arg: Arg) -> bool:
    """Whether an option says how warnings are treated."""
    if arg.name == "-W":
        return not arg.value.startswith(_FOR_OTHER_TOOLS)
    return arg.name in _SWITCHES or (arg.name.startswith("-W") and not arg.value)


def fatal_warnings(args: Args, release: Release) -> frozenset[str]:
    """Of the warnings that a command's words can earn, those that are errors."""
    own = tuple(filter(is_switch, args.every))
    fatal = _fatal(own, release)
    # What is handed on does not reach the driver, and may reach only some passes.
    if stricter := tuple(arg for arg in _handed_on(args) if not _setting(arg).negation):
        fatal |= _fatal(own + stricter, release) & from_front_end(release)
    return fatal


def _handed_on(args: Args) -> list[Arg]:
    words = [arg.value for arg in args.all("-Xarch_", "-Xclang", "-Xpreprocessor")]
    words += [word for arg in args.all("-Wp,") for word in arg.value.split(",")]
    read = (Arg("-W", word[2:], "-W", word) if word[:2] == "-W" else Arg(word) for word in words)
    return [arg for arg in read if is_switch(arg) and arg.name != "-w"]


@lru_cache(maxsize=64)
def _traits(release: Release) -> dict[str, frozenset[str]]:
    from gpudefs._tables.warnings import TRAITS

    every = {warning: frozenset(rows_for(row, release)) for warning, row in TRAITS.items()}
    return {warning: traits for warning, traits in every.items() if traits}


def from_front_end(release: Release) -> set[str]:
    return {warning for warning, traits in _traits(release).items() if FROM_FRONT_END in traits}


@lru_cache(maxsize=256)
def _fatal(switches: Options, release: Release) -> frozenset[str]:
    names = {arg.name for arg in switches}
    if "-w" in names:
        return frozenset()
    settings = [_setting(arg) for arg in switches if arg.name.startswith("-W")]
    return frozenset(
        warning
        for warning, traits in _traits(release).items()
        if _is_fatal(traits, settings, names, release)
        and not (warning == UNUSED and "-Qunused-arguments" in names)
    )


def _is_fatal(
    traits: Collection[str], settings: Sequence[_Setting], names: Collection[str], release: Release
) -> bool:
    level, is_spared = "", False
    has_werror = has_everything = False
    for negation, prefix, name in settings:
        if name == "error" and not prefix:
            has_werror = not negation
        elif name == "everything" and not prefix:
            has_everything, level = not negation, "off" if negation else level
        elif name not in traits:
            continue
        elif negation and prefix:
            if prefix.startswith("error"):
                is_spared, level = True, "warning" if level == "error" else level
        else:
            is_spared &= release in rules.NO_ERROR_OUTLASTS_A_SETTING
            level = "off" if negation else "error" if prefix or level == "error" else "warning"
    if PEDANTIC_ERRORS in names and PEDANTIC_ERRORS in traits:
        has_werror |= release in rules.PEDANTIC_ERRORS_OUTLASTS_A_SETTING
        is_lowered = is_spared and release in rules.NO_ERROR_BEATS_PEDANTIC_ERRORS
        level = level or ("warning" if is_lowered else "error")
    is_on = ON_BY_DEFAULT in traits or (PEDANTIC in names and PEDANTIC in traits)
    level = level or ("warning" if is_on or has_everything else "off")
    return level == "error" or (level == "warning" and has_werror and not is_spared)


def cure(warning: str) -> str:
    return "-Wno-error" if warning == UNNAMED else f"-Wno-{warning}"


def refuse_if_fatal(cause: str, warnings: Iterable[str], fatal: frozenset[str]) -> None:
    if cures := " ".join(cure(warning) for warning in warnings if warning in fatal):
        raise UnsupportedFlagError(
            f"clang may warn that {cause}, which -Werror makes fatal; add {cures}"
        )


def check_switches(args: Args, fatal: frozenset[str], release: Release) -> None:
    switches = [arg for arg in (*args.every, *_handed_on(args)) if is_switch(arg)]
    for arg in switches if UNKNOWN in fatal else ():
        if arg.name == "-W":
            _check_is_known(arg, release)
    for arg in switches:
        if re.fullmatch(r"frame-larger-than(=(?![0-9]+$).*)?", arg.value):
            raise UnsupportedFlagError(f"clang may reject {quote(arg)}, which needs a number")
    for arg in args.all("-R"):
        if not re.fullmatch(_REMARKS, arg.value):
            refuse_if_fatal(f"it does not know {quote(arg)}", [UNKNOWN], fatal)
    sign = [s.negation for s in map(_setting, switches) if s[1:] == ("", "system-headers")]
    if sign[-1:] == [""] and fatal & from_front_end(release):
        raise UnsupportedFlagError(
            "with -Wsystem-headers, clang may warn of its own macros, which -Werror makes fatal"
        )


def _check_is_known(arg: Arg, release: Release) -> None:
    from gpudefs._tables.warnings import GROUPS

    _, prefix, name = _setting(arg)
    if not name or arg.value.startswith("larger-than-") or arg.spelling.startswith("/"):
        return
    where = GROUPS.get(name) or GROUPS.get(name.partition("=")[0] + "=" * ("=" in name), "")
    knowing = span("" if prefix and name in _NO_GROUPS else where)
    if release not in knowing:
        hint = others_do(knowing) or did_you_mean(name, GROUPS.keys() - {name}, cutoff=0.9)
        raise RejectedFlagError(
            f"{release} does not know the warning in {quote(arg)}, which -Werror makes fatal"
            f"{hint}; drop it or add {cure(UNKNOWN)}",
            arg,
        )
