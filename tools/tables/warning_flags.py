"""The flags and the commands that are tried for the table of warnings."""

from collections.abc import Iterator
from typing import NamedTuple

from gpudefs._tables.flags import KNOWN
from gpudefs._tables.harmless import HARMLESS, SUSPECTS
from gpudefs.driver.options import clang_cl, spellings
from gpudefs.driver.options.parsing import option_table
from gpudefs.driver.options.support import ANY_VALUE, CLANG_CL, holds
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span
from tools.installed import on_any_machine, rocm_paths
from tools.tables.candidates import partner_words, sample_words
from tools.tables.modes import DIRECT, MUTING, Words, kinds

# The values of modelled options. One that ends in * stands for all that are not listed.
_VALUES = {
    "-O": "0 1 2 3 4 s z g fast 5*",
    "-cl-std=": "CL2.0*",
    "-cl-ext=": "+cl_khr_fp64*",
    "--offload-arch=": "gfx1010*",
    "-mcpu=": "gfx1010*",
    "-march=": "x86-64* knl knm",
    "-mtune=": "generic*",
    "-mcmodel=": "small*",
    "-mcode-object-version=": "2 3 4 5 6",
    "-fcf-protection=": "none full*",
    "-fdenormal-fp-math=": "ieee preserve-sign*",
    "-ffp-contract=": "on off fast",
    "-ffp-exception-behavior=": "ignore maytrap strict",
    "-ffp-model=": "fast precise strict aggressive",
    "-fgpu-default-stream=": "per-thread*",
    "-fms-compatibility-version=": "19.29*",
    "-fmsc-version=": "1929*",
    "-fopenmp-version=": "45*",
}
# The values of options that are harmless by their kind, where a file's name will not do.
_VALUES_BY_KIND = {
    "--hip-version=": "6.4.0",
    "-save-temps=": "cwd",
    "-mllvm": "-amdgpu-function-calls=false",
    "-z": "now",
}
_FOR_LATER_TOOLS = {"-Wl,*": "-Wl,-z,now", "-Wa,*": "-Wa,--noexecstack"}
# These are part of every command that is tried, or say how its warnings are treated.
_NOT_TRIED = frozenset(
    (
        *spellings.STOP_BEFORE_LINKING,
        *"""-W -R -w -pedantic -pedantic-errors -Qunused-arguments -Wdeprecated -Wno-deprecated -v
        --driver-mode= --rsp-quoting= --config= --end-no-unused-arguments --rocm-path=""".split(),
        MUTING,
    )
)


class Flag(NamedTuple):
    """A key of the table, and the words that stand for it."""

    key: str
    words: Words


def commands(release: Release) -> dict[str, Words]:
    """For each mode of the table, a command with no action and no input."""
    bases = {kind: kinds(release).get(kind) for kind in ("linux", "windows", "openmp")}
    bases |= {"amdgcn": (*DIRECT["amdgcn"], "-xc++"), "opencl": (*DIRECT["amdgcn"], "-xcl")}
    found = {
        mode: (*on_any_machine(base), *rocm_paths(release, [*base, "-c"]))
        for mode, base in bases.items()
        if base
    }
    if base := kinds(release).get(CLANG_CL):
        found[CLANG_CL] = (*on_any_machine(base), "/clang:-nogpulib", "/clang:-nocudainc")
    return found


def measured_flags(mode: str, release: Release) -> Iterator[Flag]:
    """The flags with no rule that gpudefs takes in a mode."""
    for key, row in (*HARMLESS.items(), *SUSPECTS.items()):
        if holds(row, mode, release) and key not in _NOT_TRIED:
            yield Flag(key, (*sample_words(key, mode), *partner_words(key)))


def modelled_flags(release: Release) -> Iterator[Flag]:
    for spelling, where in KNOWN.items():
        shape, _, *alias = option_table("gcc").get(spelling, ("", ""))
        name = alias[0] if alias else spelling
        if release not in span(where) or name in _NOT_TRIED:
            continue
        if shape == "flag":
            yield Flag(spelling, (spelling,))
        for value in _VALUES.get(name, "").split() if shape == "joined" else ():
            key = name + (ANY_VALUE if value.endswith(ANY_VALUE) else value)
            yield Flag(key, (spelling + value.removesuffix(ANY_VALUE),))


def flags_harmless_by_kind(release: Release) -> Iterator[Flag]:
    yield from (Flag(key, (word,)) for key, word in _FOR_LATER_TOOLS.items())
    for spelling, (shape, where, *alias) in option_table("gcc").items():
        name = alias[0] if alias else spelling
        if name in spellings.HARMLESS_BY_KIND - _NOT_TRIED and release in span(where):
            value = _VALUES_BY_KIND.get(name, "dir/file.txt")
            if shape == "flag":
                yield Flag(spelling, (spelling,))
            else:
                words = (spelling + value,) if shape == "joined" else (spelling, value)
                yield Flag(spelling + ANY_VALUE, words)


def modelled_cl_flags(release: Release) -> Iterator[Flag]:
    for spelling, (shape, where, *alias) in option_table("cl").items():
        is_modelled = {spelling, *alias[:1]} & clang_cl.MODELLED
        if shape == "flag" and release in span(where) and is_modelled:
            yield Flag(spelling, (spelling,))
