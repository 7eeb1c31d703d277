"""The warnings that a command earns by its flags alone, where -Werror makes them fatal."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import Final

from gpudefs.driver.options.arguments import Arg, Args, Options
from gpudefs.driver.options.spellings import STOP_BEFORE_LINKING, WRITTEN_IN_CL
from gpudefs.driver.options.support import CLANG_CL, exists, table_keys
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import RejectedFlagError, UnsupportedFlagError, did_you_mean, quote
from gpudefs.releases.release import Release
from gpudefs.releases.spans import rows_for, span
from gpudefs.releases.wording import others_do

UNUSED: Final = "unused-command-line-argument"
IGNORED: Final = "ignored-optimization-argument"
_UNKNOWN, _STRICT = "unknown-warning-option", "unsupported-floating-point-opt"
# No other flag bears on these.
_UNCONDITIONAL = (IGNORED, "deprecated", "deprecated-ofast")
WATCHED = (
    *_UNCONDITIONAL,
    *(UNUSED, _UNKNOWN, _STRICT, "option-ignored", "macro-redefined", "unknown-argument"),
    *("c99-extensions", "builtin-macro-redefined"),
    *("overriding-option", "overriding-t-option", "overriding-complex-range"),
)
_WITHIN = {IGNORED: "invalid-command-line-argument", "deprecated-ofast": "deprecated"}

_MUTE_UNUSED = ("-Qunused-arguments", "--start-no-unused-arguments")
_SETTING = r"(?s)(no-)?((?:error|fatal-errors)[=-])?(.*)"


@lru_cache(maxsize=256)
def fatal_warnings(switches: Options) -> frozenset[str]:
    """Of the warnings that flags can earn, those that are errors after these options."""
    names = {arg.name for arg in switches}
    if "-w" in names:
        return frozenset()
    settings = [_setting(arg) for arg in switches if arg.name.startswith("-W")]
    fatal = frozenset(warning for warning in WATCHED if _is_fatal(warning, settings))
    # What is unused is measured for a compile. A link has a use for much more.
    is_judged = names.isdisjoint(_MUTE_UNUSED) and not names.isdisjoint(STOP_BEFORE_LINKING)
    return fatal if is_judged else fatal - {UNUSED}


def _is_fatal(warning: str, settings: list[tuple[str, str, str]]) -> bool:
    is_on, by_default, by_name = True, False, None
    for negation, prefix, name in settings:
        if name == "error":
            by_default = not negation
        elif name == "everything" and negation and not prefix:
            is_on = False
        elif name in (warning, _WITHIN.get(warning)):
            by_name = not negation if prefix else by_name
            is_on = is_on if prefix and negation else not negation
    return is_on and (by_default if by_name is None else by_name)


def _setting(arg: Arg) -> tuple[str, str, str]:
    text = arg.value if arg.name == "-W" else arg.name.removeprefix("-W")
    negation, prefix, name = re.fullmatch(_SETTING, text).groups("")  # type: ignore[union-attr]
    return negation, prefix, name


def check_warnings(args: Args, toolchain: Toolchain) -> None:
    release, fatal = toolchain.release, toolchain.fatal
    for arg in args.all("-W") if _UNKNOWN in fatal else ():
        _check_is_known(arg, release)
    for arg, warning in _warned(args, toolchain):
        if warning in fatal:
            message = (
                f"warns of {quote(arg)}, which -Werror makes fatal; drop it or add -Wno-{warning}"
            )
            if warning not in _UNCONDITIONAL:
                raise UnsupportedFlagError(f"unless another flag bears on it, {release} {message}")
            raise RejectedFlagError(f"{release} {message}", arg)
    for cause, warning in _doubtful(args, release):
        refuse_if_fatal(cause, warning, fatal)


def refuse_if_fatal(cause: str, warning: str, fatal: frozenset[str]) -> None:
    if warning in fatal:
        raise UnsupportedFlagError(
            f"clang may warn that {cause}, which -Werror makes fatal; add -Wno-{warning}"
        )


def _check_is_known(arg: Arg, release: Release) -> None:
    from gpudefs._tables.warnings import GROUPS

    name = _setting(arg)[2]
    if (
        arg.value.startswith(("l,", "a,", "larger-than-"))
        or arg.spelling.startswith("/")
        or not name
    ):
        return
    knowing = span(GROUPS.get(name) or GROUPS.get(name.partition("=")[0] + "=" * ("=" in name), ""))
    if release not in knowing:
        hint = others_do(knowing) or did_you_mean(name, GROUPS, cutoff=0.9)
        raise RejectedFlagError(
            f"{release} does not know the warning in {quote(arg)}, which -Werror makes fatal"
            f"{hint}; drop it or add -Wno-{_UNKNOWN}",
            arg,
        )


def _warned(args: Args, toolchain: Toolchain) -> Iterator[tuple[Arg, str]]:
    from gpudefs._tables.warnings import WARNED

    present = {f"-x{toolchain.language}", *args, *(arg.value for arg in args.all("-Xarch_"))}
    # Which option a sanitizer uses depends on the sanitizer, the GPU and the side.
    has_sanitizer = any(name.startswith("-fsanitize=") for name in present)
    for arg in args.every:
        kind, release = toolchain.table_kind, toolchain.release
        if arg.name == WRITTEN_IN_CL:
            kind, arg = CLANG_CL, Arg("", arg.text.removeprefix(arg.value), arg.value, arg.text)
            if arg.spelling and not exists(arg, release, "cl"):
                yield arg, "unknown-argument"
        keys = ["-Wl,*"] if str(arg).startswith("-Wl,") else table_keys(arg)
        for words, where in next((WARNED[key] for key in keys if key in WARNED), {}).items():
            warning, *users = words.split()
            is_used = any(name.startswith(tuple(users)) for name in present - {arg.name})
            is_used |= warning == UNUSED and "sanitize" in arg.name and has_sanitizer
            if kind in rows_for(where, release) and not is_used:
                yield arg, warning


def _doubtful(args: Args, release: Release) -> Iterator[tuple[str, str]]:
    """Another flag, the GPU or the side decides whether these are given."""
    from gpudefs._tables.warnings import OVERRIDING

    written = dict.fromkeys(str(arg) for arg in args.every if str(arg) in _in_pairs())
    for pair in combinations(written, 2):
        for warning in rows_for(OVERRIDING.get(" ".join(pair), {}), release):
            yield f"{pair[1]!r} overrides {pair[0]!r}", warning
    if (
        args.value("-ffp-model=") == "strict"
        or args.value("-ffp-exception-behavior=", "ignore") != "ignore"
        or args.flag("-frounding-math")
        or args.flag("-ftrapping-math")
    ):
        yield "a GPU has no strict floating point", _STRICT
    in_cl = {arg.text[1:] for arg in args.all(WRITTEN_IN_CL)}
    if in_cl & {"GX", "GX-"} and any(text.startswith("EH") for text in in_cl):
        yield "/EH leaves /GX unused", UNUSED
    if any(re.match("D[^=]*#", text) for text in in_cl):
        yield "a /D has # for =", "c99-extensions"
    if any(re.match("external:W[1-4]|Wsystem-headers", text) for text in in_cl):
        yield "its own predefined macros clash", "builtin-macro-redefined"


@lru_cache(maxsize=1)
def _in_pairs() -> frozenset[str]:
    from gpudefs._tables.warnings import OVERRIDING

    return frozenset(flag for pair in OVERRIDING for flag in pair.split())
