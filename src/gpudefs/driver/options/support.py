"""What gpudefs knows of each flag: it is modelled, measured, harmless, or refused."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Final, Literal

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Arg
from gpudefs.driver.options.parsing import Syntax, option_table
from gpudefs.errors import (
    GpudefsError,
    RejectedFlagError,
    UnsupportedFlagError,
    did_you_mean,
    quote,
)
from gpudefs.releases.release import Release
from gpudefs.releases.spans import Span, rows_for, span
from gpudefs.releases.wording import describe, others_do

# A measured flag has rows in the table of effects; a harmless one changes no macro.
Support = Literal["modelled", "measured", "harmless"]

# Besides the tool chains, the tables of flags have these kinds.
XARCH: Final = "xarch"
CLANG_CL: Final = "cl"
FRONT_END: Final = "cc1"
# A SPIR-V device pass has a tool chain of its own, which a flag must suit beside its host's.
SPIRV_OFFLOAD: Final = "hip-spirv"
# In those tables, these stand for any text, any text with "=" in it, and any number.
ANY_VALUE, ANY_PAIR, ANY_NUMBER = "*", "*=*", "#"

_MODELLED_SANITIZERS = ("address", "all")
_WHERE = {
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
    """`mode` is a tool chain's, or one of the other kinds above."""
    if not arg.spelling:
        return "modelled"
    from gpudefs._tables.flags import KNOWN, REJECTED

    kind = mode.partition("/")[0]
    key = arg.name if arg.name in ("-Xarch_", "-Xopenmp-target=") else arg.spelling
    if arg.name == "-O" and str(arg) in spellings.NAMED_LEVELS:
        key = str(arg)
    other_sanitizer = arg.name.endswith("sanitize=") and arg.value not in _MODELLED_SANITIZERS
    if key not in KNOWN or other_sanitizer:
        return measured_support(arg, mode, release)
    _require_known(arg, span(KNOWN[key]), release)
    # -mips1 is short for -march=mips1, and so on for other targets' processors.
    key = arg.name if arg.name in ("-mcpu=", "-march=") else key
    if holds(REJECTED.get(key, {}), mode, release):
        if kind == XARCH:
            # That is measured for a device, and the host may take the flag.
            raise refusal(arg, kind, release, [])
        raise RejectedFlagError(f"{release} rejects {quote(arg)} {_WHERE[kind]}", arg)
    return "modelled"


def holds(row: Mapping[str, str], mode: str, release: Release) -> bool:
    """Whether a row `{modes: releases}` has a mode, or its kind, which stands for all its modes."""
    listed = rows_for(row, release)
    return mode in listed or mode.partition("/")[0] in listed


def exists(arg: Arg, release: Release, syntax: Syntax = "gcc") -> bool:
    """Whether a release has the option at all."""
    return release in _releases_having(arg, syntax)


def is_modelled_in_cc1(arg: Arg, release: Release) -> bool:
    if arg.name not in spellings.CC1_MODELLED and arg.name not in spellings.CC1_HARMLESS:
        measured_support(arg, FRONT_END, release)
    _require_known(arg, _releases_having(arg, "cc1"), release)
    return arg.name in spellings.CC1_MODELLED


def table_keys(arg: Arg) -> list[str]:
    """The keys that may stand for a flag in the measured tables, the closest first."""
    is_number = arg.value.isascii() and arg.value.isdigit() and 0 < len(arg.value.lstrip("0")) < 10
    patterns = [*[ANY_NUMBER] * is_number, *[ANY_PAIR] * ("=" in arg.value), ANY_VALUE]
    has_value = arg.value and str(arg) != arg.spelling
    return [str(arg), *(arg.spelling + pattern for pattern in patterns if has_value)]


def measured_support(arg: Arg, mode: str, release: Release) -> Support:
    from gpudefs._tables.harmless import HARMLESS, SUSPECTS

    for key in table_keys(arg):
        if holds(HARMLESS.get(key, {}), mode, release):
            return "harmless"
        if holds(SUSPECTS.get(key, {}), mode, release):
            return "measured"
    kind = mode.partition("/")[0]
    syntax: Syntax = "cl" if kind == CLANG_CL else "cc1" if kind == FRONT_END else "gcc"
    if not _may_be_a_value(arg, release, syntax):
        _require_known(arg, _releases_having(arg, syntax), release, syntax)
    raise refusal(arg, kind, release, [HARMLESS.get(key, {}) for key in table_keys(arg)])


def refusal(arg: Arg, kind: str, release: Release, rows: list[Mapping[str, str]]) -> GpudefsError:
    holding = {
        other
        for row in rows
        for kinds, where in row.items()
        for other in span(where)
        if kind in kinds.split()
    }
    return UnsupportedFlagError(
        f"gpudefs cannot vouch for {quote(arg)} in {release} {_WHERE[kind]}: clang rejects it "
        "there, or it changes macros in a way that is not modelled"
        + (f" (it is harmless in {describe(holding)})" if holding else "")
        + "; if it changes none that you need, name it as harmless"
    )


def _releases_having(arg: Arg, syntax: Syntax) -> Span:
    table = option_table(syntax)
    return span((table.get(arg.spelling) or table.get(arg.name) or ("", ""))[1])


def _may_be_a_value(arg: Arg, release: Release, syntax: Syntax) -> bool:
    """A release that lacks an option may read it as a shorter one with a value, as `-o` is."""
    shorter = (
        option_table(syntax).get(arg.spelling[:end]) for end in range(2, min(len(arg.spelling), 99))
    )
    return any(
        row and row[0] in ("joined", "either") and release in span(row[1]) for row in shorter
    )


def _require_known(arg: Arg, releases: Span, release: Release, syntax: Syntax = "gcc") -> None:
    if release not in releases:
        hint = "; write --cuda-gpu-arch" if arg.name == "--offload-arch=" else ""
        if not releases.majors:
            hint = did_you_mean(arg.spelling, option_table(syntax), cutoff=0.9)
        raise RejectedFlagError(
            f"{release} does not know {quote(arg)}{others_do(releases)}{hint}", arg
        )
