"""The flags and the commands that are tried for the table of warnings."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from gpudefs._tables.flags import KNOWN, REJECTED
from gpudefs._tables.harmless import HARMLESS, SUSPECTS
from gpudefs._tables.x86 import CPUS
from gpudefs.driver.options import clang_cl, spellings
from gpudefs.driver.options.parsing import option_table, parse_arguments
from gpudefs.driver.options.support import ANY_VALUE, CLANG_CL, FRONT_END, XARCH, holds
from gpudefs.driver.warnings.flags import FOR_FRONT_END, OTHER_OS
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span
from tools.installed import on_any_machine, rocm_paths
from tools.tables.candidates import partner_words, sample_words
from tools.tables.modes import DIRECT, MUTING, OFFLOAD, SIDES, Words, kinds

# The values of modelled options. One that ends in * stands for all that are not listed.
_VALUES = {
    "-O": "0 1 2 3 4 s z g fast 5*",
    "-std=": "c99* c++14*",
    "-cl-std=": "CL2.0*",
    "-cl-ext=": "+cl_khr_fp64*",
    "--offload-arch=": "gfx1010*",
    "--no-offload-arch=": "gfx900*",
    "-mcpu=": "gfx1010* cypress*",
    "-march=": "x86-64* armv8-a* gfx1010*",
    "-mtune=": "generic* skylake*",
    "-mcmodel=": "small*",
    "-mapx-features=": "egpr*",
    "-mno-apx-features=": "egpr*",
    "-mcode-object-version=": "2 3 4 5 6 none",
    "-fcf-protection=": "none full*",
    "-fdenormal-fp-math=": "ieee preserve-sign*",
    "-ffp-contract=": "on off fast fast-honor-pragmas",
    "-ffp-exception-behavior=": "ignore maytrap strict",
    "-ffp-model=": "fast precise strict aggressive",
    "-fgnuc-version=": "0 9*",
    "-fgpu-default-stream=": "legacy per-thread",
    "-fms-compatibility-version=": "19.29*",
    "-fmsc-version=": "1929*",
    "-fopenmp=": "libomp libgomp libiomp5",
    "-fopenmp-version=": "45*",
    "-fopenmp-targets=": "amdgcn-amd-amdhsa*",
    "-fsanitize=": "address",
    "-fno-sanitize=": "address all",
}
# The values of options that are harmless by their kind, where a file's name will not do.
_VALUES_BY_KIND = {
    "--hip-version=": "6.4.0",
    "-save-temps=": "cwd",
    "-mllvm": "-amdgpu-function-calls=false",
    "-z": "now",
}
_FILE = "dir/file.txt"
_FOR_LATER_TOOLS = {"-Wl,*": "-Wl,-z,now", "-Wa,*": "-Wa,--noexecstack"}
# These are part of every command that is tried, or say how its warnings are treated.
_NOT_TRIED = frozenset(
    (
        *spellings.STOP_BEFORE_LINKING,
        *"""-W -R -w -pedantic -pedantic-errors -Qunused-arguments -Wdeprecated -Wno-deprecated -v
        --driver-mode= --rsp-quoting= --config= --end-no-unused-arguments""".split(),
        MUTING,
    )
)
_VALUED_IN_CL = """std:c11 std:c17 std:clatest std:c++11 std:c++14 std:c++17 std:c++20 std:c++23
    std:c++latest std:c++23preview std:c++26preview arch:IA32 arch:SSE arch:SSE2 arch:SSE4.2
    arch:AVX arch:AVX2 arch:AVX512 O3 Ob0 Ob1 Ob2 Ob3 Og Oi Oy Oy- Os Ot Ox Od O1 O2 O2b0
    EHc EHa EHs EHsc EHs-c-"""


class Flag(NamedTuple):
    """A key of the table, and words that stand for it. With no rule, its errors count too."""

    key: str
    words: Words
    has_rule: bool = True

    @property
    def option(self) -> str:
        """What it is written with, whatever its value and whichever pass it is handed to."""
        return self.key.removeprefix(FOR_FRONT_END).partition("=")[0]


# The linker that any machine has stands for those that a build names.
_LINKERS = [Flag(f"-fuse-ld={name}", ("-fuse-ld=ld",)) for name in ("lld", "bfd", "gold", "mold")]


def is_direct(mode: str) -> bool:
    return mode.removesuffix(OTHER_OS) in DIRECT


@cache
def commands(release: Release) -> dict[str, Words]:
    """For each mode, a command with no action and no input."""
    found = {}
    for kind, base in kinds(release).items():
        words = [*base, *["-xc"] * (kind in DIRECT or "-fopenmp" in base)]
        if kind == CLANG_CL:
            found[kind] = (*on_any_machine(words), "/clang:-nogpulib", "/clang:-nocudainc")
        elif kind not in (XARCH, FRONT_END):
            command = (*on_any_machine(words), *rocm_paths(release, [*words, "-c"]))
            found[f"{kind}/both" if kind in OFFLOAD else kind] = command
            for side, flag in SIDES.items() if kind in OFFLOAD else ():
                found[f"{kind}/{side}"] = (*command, flag)
                if side == "device" or release in rules.XARCH_FOR_SIDES:
                    found[f"{kind}/-Xarch_{side}"] = command
    for arch in ("amdgcn", "r600"):
        found[arch + OTHER_OS] = (*found[arch], f"--target={arch}-mesa-mesa3d")
    return found


@cache
def flags_for(mode: str, release: Release) -> list[Flag]:
    """Every flag that gpudefs may take in a mode."""
    if mode.endswith(OTHER_OS):
        return flags_for(mode.removesuffix(OTHER_OS), release)
    if mode == CLANG_CL:
        return sorted({*_measured(mode, release), *_modelled_in_cl(release)})
    kind, _, side = mode.partition("/")
    if not side.startswith("-Xarch_"):
        return sorted({*_measured(mode, release), *_modelled(mode, release), *_by_kind(release)})
    alone = f"{kind}/{side.removeprefix('-Xarch_')}"
    wrapper = side if release in rules.XARCH_FOR_SIDES else "-Xarch_gfx1010"
    allowed = {flag.key for flag in (*_measured(XARCH, release), *_modelled(XARCH, release))}
    inner = {*flags_for(alone, release), *_modelled(XARCH, release)}
    return sorted(
        Flag(key, (wrapper, *words), has_rule)
        for key, words, has_rule in inner
        if len(words) == 1 and (key in allowed or has_rule)
        if parse_arguments(words)[0].name not in spellings.GPU_OPTIONS
    )


@cache
def front_end_flags(release: Release) -> list[Flag]:
    found = [Flag(FOR_FRONT_END + flag.key, flag.words) for flag in _measured(FRONT_END, release)]
    for name, (shape, where, *_) in option_table("cc1").items():
        if name in spellings.CC1_MODELLED and shape == "flag" and release in span(where):
            found.append(Flag(FOR_FRONT_END + name, ("-Xclang", name)))
    return sorted(found)


def host_cpus(release: Release) -> list[Flag]:
    words = (f"-march={cpu}" for cpu, where in CPUS.items() if release in span(where))
    return [Flag(FOR_FRONT_END + word, (word,)) for word in words]


def _measured(mode: str, release: Release) -> Iterator[Flag]:
    for key, row in (*HARMLESS.items(), *SUSPECTS.items()):
        if holds(row, mode, release) and key not in _NOT_TRIED:
            partner = partner_words(key) if mode not in (XARCH, FRONT_END) else ()
            yield Flag(key, (*sample_words(key, mode), *partner), has_rule=False)


def _modelled(mode: str, release: Release) -> Iterator[Flag]:
    for spelling, where in KNOWN.items():
        shape, _, *alias = option_table("gcc").get(spelling, ("", ""))
        name = alias[0] if alias else spelling
        if release not in span(where) or holds(REJECTED.get(spelling, {}), mode, release):
            continue
        if name in _NOT_TRIED or (name in spellings.SIDE_FLAGS and mode not in DIRECT):
            continue
        if shape == "flag" or spelling == "-O":
            yield Flag(spelling, (spelling,))
        for value in _VALUES.get(name, "").split() if shape == "joined" else ():
            key = name + (ANY_VALUE if value.endswith(ANY_VALUE) else value)
            yield Flag(key, (spelling + value.removesuffix(ANY_VALUE),))


def _by_kind(release: Release) -> Iterator[Flag]:
    yield from (Flag(key, (word,)) for key, word in _FOR_LATER_TOOLS.items())
    yield from _LINKERS
    spelled = {}
    for spelling, (shape, where, *alias) in option_table("gcc").items():
        name = alias[0] if alias else spelling
        is_tried = name in spellings.HARMLESS_BY_KIND and name not in _NOT_TRIED
        if is_tried and release in span(where) and (name == spelling or name not in spelled):
            spelled[name] = spelling, shape
    for name, (spelling, shape) in spelled.items():
        value = _VALUES_BY_KIND.get(name, _FILE)
        if shape == "flag":
            yield Flag(name, (spelling,))
        else:
            words = (spelling + value,) if shape == "joined" else (spelling, value)
            yield Flag(name + ANY_VALUE, words)


def _modelled_in_cl(release: Release) -> Iterable[Flag]:
    words = {prefix + flag for flag in _VALUED_IN_CL.split() for prefix in "/-"}
    for spelling, (shape, where, *alias) in option_table("cl").items():
        is_modelled = {spelling, *alias[:1]} & clang_cl.MODELLED
        if shape == "flag" and release in span(where) and is_modelled:
            words.add(spelling)
    return (Flag(word, (word,)) for word in words)
