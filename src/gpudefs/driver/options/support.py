"""What gpudefs knows of each flag: it is modelled, measured, harmless, or refused.

The tables of flags have a row for each *mode*: a tool chain such as "amdgcn", or for an offload
compile a host and the sides that run, such as "linux/device". "linux" stands for all its modes.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Final, Literal

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Arg
from gpudefs.driver.options.parsing import Syntax, option_table
from gpudefs.errors import RejectedFlagError, UnsupportedFlagError, did_you_mean, quote
from gpudefs.releases.release import Release
from gpudefs.releases.spans import Span, span, words_for
from gpudefs.releases.wording import supported_in

# A modelled flag has a rule in `driver/lowering`. A measured one has rows in the table of
# effects. A harmless one changes no macro.
Support = Literal["modelled", "measured", "harmless"]

# Besides the tool chains, the tables of flags have these modes.
XARCH: Final = "xarch"
CLANG_CL: Final = "cl"
FRONT_END: Final = "cc1"
# A SPIR-V device pass has its own tool chain, so a flag must suit both that and the host's.
SPIRV_OFFLOAD: Final = "hip-spirv"
# In a key of those tables, these stand for any text, any text with "=" in it, and any number.
ANY_VALUE, ANY_PAIR, ANY_NUMBER = "*", "*=*", "#"

_MODELLED_SANITIZERS = ("address", "all")
_IN_WORDS = {
    "amdgcn": "for an amdgcn triple",
    "bare": "for an amdgcn triple",
    "r600": "for an r600 triple",
    "spirv64": "for the SPIR-V triple",
    "linux": "with an x86-64 Linux host",
    "windows": "with a Windows host",
    "aarch64": "with an AArch64 host",
    "openmp": "with OpenMP offload",
    "openmp-aarch64": "with OpenMP offload from an AArch64 host",
    SPIRV_OFFLOAD: "with amdgcnspirv",
    XARCH: "after -Xarch_",
    CLANG_CL: "in clang-cl",
    FRONT_END: "in the front end",
}


@lru_cache(maxsize=4096)
def support_for(arg: Arg, mode: str, release: Release) -> Support:
    """Raises `RejectedFlagError` if clang rejects the flag, or `UnsupportedFlagError`."""
    if arg.is_implied:
        return "modelled"
    from gpudefs._tables.flags import KNOWN, REJECTED

    key = arg.name if arg.name in ("-Xarch_", "-Xopenmp-target=") else arg.spelling
    if arg.name == "-O" and str(arg) in spellings.NAMED_LEVELS:
        key = str(arg)
    is_other_sanitizer = arg.name.endswith("sanitize=") and arg.value not in _MODELLED_SANITIZERS
    if key not in KNOWN or is_other_sanitizer:
        return measured_support(arg, mode, release)
    _require_known(arg, span(KNOWN[key]), release)
    # -mips1 is short for -march=mips1, and so on for the processors of other targets.
    key = arg.name if arg.name in ("-mcpu=", "-march=") else key
    if holds(REJECTED.get(key, {}), mode, release):
        if mode == XARCH:
            # That was measured for a device, and the host may take the flag.
            raise unsupported(arg, mode, release)
        raise RejectedFlagError(f"{release} rejects {quote(arg)} {_in_words(mode)}", arg)
    return "modelled"


def holds(row: Mapping[str, str], mode: str, release: Release) -> bool:
    """Whether a row `{modes: releases}` covers a mode in a release."""
    listed = words_for(row, release)
    return mode in listed or mode.partition("/")[0] in listed


def exists(arg: Arg, release: Release, syntax: Syntax = "gcc") -> bool:
    """Whether a release has the option at all."""
    return release in _releases_having(arg, syntax)


def is_modelled_in_cc1(arg: Arg, release: Release) -> bool:
    """False for a harmless option of the front end. Any other raises, as in `support_for`."""
    if arg.name not in spellings.CC1_MODELLED and arg.name not in spellings.CC1_HARMLESS:
        measured_support(arg, FRONT_END, release)
    _require_known(arg, _releases_having(arg, "cc1"), release)
    return arg.name in spellings.CC1_MODELLED


def table_keys(arg: Arg) -> list[str]:
    """The keys that may stand for a flag in the measured tables, the most exact first."""
    keys = [str(arg)]
    if arg.value and str(arg) != arg.spelling:
        if arg.value.isascii() and arg.value.isdigit() and 0 < len(arg.value.lstrip("0")) < 10:
            keys.append(arg.spelling + ANY_NUMBER)
        if "=" in arg.value:
            keys.append(arg.spelling + ANY_PAIR)
        keys.append(arg.spelling + ANY_VALUE)
    return keys


def measured_support(arg: Arg, mode: str, release: Release) -> Support:
    """`support_for` for a flag that is not modelled."""
    from gpudefs._tables.harmless import HARMLESS, SUSPECTS

    for key in table_keys(arg):
        if holds(HARMLESS.get(key, {}), mode, release):
            return "harmless"
        if holds(SUSPECTS.get(key, {}), mode, release):
            return "measured"
    syntax: Syntax = "cl" if mode == CLANG_CL else "cc1" if mode == FRONT_END else "gcc"
    if not may_be_a_value(arg, release, syntax):
        _require_known(arg, _releases_having(arg, syntax), release, syntax)
    raise unsupported(arg, mode, release)


def unsupported(arg: Arg, mode: str, release: Release) -> UnsupportedFlagError:
    written = f"-Xclang {arg}" if mode == FRONT_END else str(arg)
    return UnsupportedFlagError(
        f"{quote(arg)} is not supported for {release} {_in_words(mode)}: clang rejects it, or its "
        f"effect is not modelled. {harmless_advice(written)}"
    )


def harmless_advice(flag: object) -> str:
    return (
        f"If it changes no macro that you need, add --harmless={quote(flag)} (harmless= in Python)"
    )


def _in_words(mode: str) -> str:
    return _IN_WORDS[mode.partition("/")[0]]


def _releases_having(arg: Arg, syntax: Syntax) -> Span:
    table = option_table(syntax)
    row = table.get(arg.spelling) or table.get(arg.name)
    return span(row[1] if row else "")


def may_be_a_value(arg: Arg, release: Release, syntax: Syntax) -> bool:
    """A release that lacks an option may read it as a shorter one with a value, such as `-o`."""
    table = option_table(syntax)
    shorter = (table.get(arg.spelling[:end]) for end in range(2, min(len(arg.spelling), 99)))
    return any(
        row and row[0] in ("joined", "either") and release in span(row[1]) for row in shorter
    )


def _require_known(arg: Arg, releases: Span, release: Release, syntax: Syntax = "gcc") -> None:
    if release not in releases:
        hint = "; write --cuda-gpu-arch" if arg.name == "--offload-arch=" else ""
        if not releases:
            hint = did_you_mean(arg.spelling, option_table(syntax), cutoff=0.9)
        raise RejectedFlagError(
            f"{release} does not know {quote(arg)}{supported_in(releases)}{hint}", arg
        )
