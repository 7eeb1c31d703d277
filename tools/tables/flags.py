"""The releases that know each modelled flag, and the tool chains that reject it."""

from collections import defaultdict
from collections.abc import Iterator

from gpudefs._tables.options import DRIVER
from gpudefs._tables.x86 import FLAGS as X86_FLAGS
from gpudefs.driver.options import spellings
from gpudefs.driver.options.support import CLANG_CL, FRONT_END, SPIRV_OFFLOAD, XARCH
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span
from tools.tables.common import grouped, nested, table
from tools.tables.modes import DriverSieve, Words, joined, kinds, modes

_SAMPLES = {
    "gfx1010": "--offload-arch= --cuda-gpu-arch= -mcpu=",
    "gfx900": "--no-offload-arch= --no-cuda-gpu-arch=",
    "x86-64": "-march= -mtune=",
    "c++17": "-std= --std= --std",
    "CL2.0": "-cl-std=",
    "+all": "-cl-ext=",
    "precise": "-ffp-model=",
    "3": "-O",
    "on": "-ffp-contract=",
    "ignore": "-ffp-exception-behavior=",
    "ieee": "-fdenormal-fp-math=",
    "full": "-fcf-protection=",
    "small": "-mcmodel=",
    "address": "-fsanitize= -fno-sanitize=",
    "egpr": "-mapx-features= -mno-apx-features=",
    "legacy": "-fgpu-default-stream=",
    "libomp": "-fopenmp=",
    "-DX": "-Xclang -Xpreprocessor -Wp, -Xopenmp-target",
    "X": "-D -U --define-macro --define-macro= --undefine-macro --undefine-macro=",
}
_SAMPLE_OF = {name: value for value, names in _SAMPLES.items() for name in names.split()}
# These make the command another kind of command, or `driver` has a rule for who rejects them.
_STRUCTURAL = (
    *spellings.SIDE_FLAGS,
    *spellings.PIC_FLAGS,
    *"-x --target= -Xarch_ -Xopenmp-target -Xopenmp-target= -fopenmp-targets= -fsanitize=".split(),
    "-fno-openmp",
    "--hipstdpar",
)


def _sample(spelling: str) -> Words:
    shape = DRIVER.get(spelling, ("flag",))[0]
    if shape == "both":
        return (spelling + "x", "-DX")
    value = _SAMPLE_OF.get(_main_spelling(spelling), "4")
    return (spelling, value) if shape == "separate" else (spelling + value * (shape != "flag"),)


def _main_spelling(spelling: str) -> str:
    return "".join(DRIVER.get(spelling, ())[2:3]) or spelling


def measure(release: Release) -> Iterator[tuple]:
    modelled = {*spellings.MODELLED, *X86_FLAGS}
    having = [name for name, row in DRIVER.items() if release in span(row[1])]
    known = [
        *(name for name in having if _main_spelling(name) in modelled),
        *spellings.NAMED_LEVELS,
    ]
    yield from (("known", name) for name in known)

    sieve = DriverSieve(release)
    plain = {_sample(n): n for n in known if _main_spelling(n) not in _STRUCTURAL}
    for kind, base in kinds(release).items():
        if kind in (CLANG_CL, FRONT_END):
            continue
        flags = [flag for flag in plain if _is_tried(_main_spelling(plain[flag]), flag, kind)]
        rejecting = defaultdict(list)
        for mode, side in (modes(kind) or {kind: ()}).items():
            for flag in sieve.rejected(kind, base + side, flags):
                rejecting[plain[flag]].append(mode)
        for name, listed in rejecting.items():
            yield from (("rejected", name, mode) for mode in joined(listed))


def _is_tried(name: str, flag: Words, kind: str) -> bool:
    if kind == XARCH:
        return len(flag) == 1
    if kind == SPIRV_OFFLOAD:
        return False
    # No one sample names a processor of every kind; `driver` checks the others' values.
    if DRIVER.get(flag[0], ())[3:]:
        return False
    if name in ("-march=", "-mtune="):
        return kind in ("linux", "windows", "openmp")
    return name != "-mcpu=" or kind not in ("r600", "aarch64", "openmp-aarch64")


def render(facts: dict[tuple, str]) -> str:
    return table("{spelling: releases}", "KNOWN: dict[str, str]", nested(facts, "known")) + table(
        '{spelling: {tool chains: releases}}. "linux/host" is a command with a host pass only.',
        "REJECTED: dict[str, dict[str, str]]",
        grouped(nested(facts, "rejected")),
    )
