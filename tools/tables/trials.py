"""Trying flags on a real compiler, after sets of modelled flags that they might undo."""

import random
from collections.abc import Iterator, Sequence

from gpudefs._tables.flags import KNOWN
from gpudefs.checks.compiler import Observation
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.support import CLANG_CL, FRONT_END, SPIRV_OFFLOAD, XARCH
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span
from tools.compilers import reference
from tools.tables.candidates import partner_words, sample_words
from tools.tables.modes import DIRECT, MUTING, SIDES, kinds, modes

_ON = """-O2 -g -ffast-math -fexceptions -fstack-protector-strong -pthread -fopenmp -fms-extensions
    -fshort-wchar -funsigned-char -mcumode -mwavefrontsize64 -fblocks -fsized-deallocation
    -faligned-allocation -fgpu-rdc -fcuda-approx-transcendentals -munsafe-fp-atomics
    -fgpu-default-stream=per-thread -fopenmp-version=45 -fgnuc-version=9"""
_OFF = """-Os -fno-inline -fno-exceptions -fno-rtti -fno-asynchronous-unwind-tables -fmath-errno
    -fno-threadsafe-statics -fno-pic -Wno-deprecated"""
_OTHER = "-fopenmp-version=50 -fgnuc-version=0 -ffp-contract=off -fno-exceptions -ffreestanding"
_DIRECT = (
    "-xc++ -std=c++2a",
    "-xc",
    f"-xc++ -fPIC {_ON}",
    f"-xc++ -std=gnu++98 -fms-compatibility {_OFF}",
    "-xcl -cl-std=CL2.0 -cl-fast-relaxed-math",
    "-xassembler-with-cpp",
)
_MORE_DIRECT = (
    f"-xc++ -std=c++2b {_OTHER}",
    f"-xc -std=c2x {_OFF}",
    f"-xc -std=gnu99 -fPIC {_ON}",
    "-xc -std=c89 -fexceptions -ffreestanding -fms-compatibility",
    f"-xc -std=iso9899:199409 -g -fno-asynchronous-unwind-tables -fcf-protection {_OTHER}",
    "-xcl -cl-std=CL1.2",
    f"-xcl -cl-std=CL1.1 {_ON}",
    f"-xcl -cl-std=CL3.0 {_OTHER}",
    "-xcl -cl-std=CLC++",
    f"-xcl -cl-std=CLC++ {_OFF}",
    f"-xassembler-with-cpp -fms-compatibility {_OTHER} -g",
)
_OFFLOAD = (
    "",
    f"-std=c++2a {_ON}",
    f"-std=gnu++14 {_OFF}",
    f"-std=c++98 {_OTHER}",
    *SIDES.values(),
)
_X86 = "-march=icelake-server -fcf-protection -fsanitize=address -ffp-model=strict"
_OPENMP_IN_C = ("-xc", f"-xc -std=c2x {_OFF}", f"-xc -std=c99 {_ON}")
# A flag that the release does not know is left out of its context.
_CONTEXTS = {
    "amdgcn": (
        *_DIRECT,
        *_MORE_DIRECT,
        "-xc --target=amdgcn-mesa-mesa3d -funwind-tables",
        "-xcl -fsanitize=address",
    ),
    **dict.fromkeys(("bare", "r600", "spirv64"), _DIRECT),
    "linux": (
        *_OFFLOAD,
        f"{_X86} -fPIC -fno-exceptions",
        "--cuda-gpu-arch=gfx900:xnack+ -fsanitize=address --cuda-device-only",
        "--cuda-gpu-arch=gfx900 --cuda-gpu-arch=gfx803 --cuda-gpu-arch=gfx906 --cuda-device-only",
        "--no-cuda-gpu-arch=gfx1010 -cl-std=CL2.0 -cl-no-stdinc",
        "-fms-compatibility -mno-sse -std=c++2b",
    ),
    "windows": (*_OFFLOAD, _X86, "-fno-ms-compatibility -fno-exceptions", "-fno-ms-extensions"),
    **dict.fromkeys(("aarch64", SPIRV_OFFLOAD), _OFFLOAD),
    "openmp": (*_OFFLOAD, *_OPENMP_IN_C, "-xc -fsanitize=address"),
    "openmp-aarch64": (*_OFFLOAD, *_OPENMP_IN_C),
    XARCH: (),
}
_CL_CONTEXTS = ("", "/O2 /EHsc /MDd /std:c++20 /fp:fast /J", "/GR- /GS- /std:c++latest /fp:strict")


def contexts(kind: str, release: Release, *, closely: bool = False) -> Iterator[list[str]]:
    """The commands that a flag is tried at the end of, in a kind or a mode. `closely` adds some."""
    if "/" in kind:
        whole = kind.partition("/")[0]
        every = contexts(whole, release, closely=closely)
        bare = dict.fromkeys(tuple(w for w in c if w not in SIDES.values()) for c in every)
        yield from ([*context, *modes(whole)[kind]] for context in bare)
        return
    base = kinds(release).get(kind, ())
    if kind == CLANG_CL:
        yield from ([*base, *context.split()] for context in _CL_CONTEXTS if base)
        return
    if kind == FRONT_END:
        for other in ("amdgcn", "linux", "windows", "aarch64", "openmp"):
            yield from contexts(other, release)
        return
    more = _MORE_DIRECT if closely and kind in DIRECT and kind != "amdgcn" else ()
    for context in (*_CONTEXTS[kind], *more) if base else ():
        args = parse_arguments(context.split())
        yield [*base, *(str(a) for a in args if release in span(KNOWN.get(a.spelling, "")))]


def groups(flags: Sequence[str], size: int, shuffler: random.Random) -> list[list[str]]:
    """Random groups, none with two forms of one option, since the last would hide the first."""
    found: list[dict[str, str]] = []
    for flag in shuffler.sample(flags, len(flags)):
        option = flag.replace("no-", "").partition("=")[0].rstrip("-*#").lstrip("-/")
        group = next((g for g in found if len(g) < size and option not in g), None)
        if group is None:
            found.append(group := {})
        group[option] = flag
    return [list(group.values()) for group in found]


class Trial:
    """Flags after one context."""

    def __init__(self, release: Release, kind: str, context: Sequence[str]) -> None:
        self._compiler = reference(release)
        self._kind = kind
        self.context = context
        self.before = self._compiler.observe(context)

    def observe(self, group: Sequence[str]) -> Observation:
        group = sorted(group, key=lambda flag: flag == MUTING)
        # A flag that takes the next word as its value gives itself away by swallowing a marker.
        markers = {f"MARKER{position}": "1" for position in range(len(group))}
        words = [
            word
            for flag, name in zip(group, markers, strict=True)
            for word in (*sample_words(flag, self._kind), f"-D{name}")
        ]
        seen = self._compiler.observe([*self.context, *words])
        if any(markers.items() - macros.items() for macros in seen.passes):
            return Observation(errors="a marker is missing")
        passes = [
            {n: text for n, text in macros.items() if n not in markers} for macros in seen.passes
        ]
        return seen._replace(passes=tuple(passes))

    def beside_partner(self, flag: str) -> "tuple[Observation, Observation]":
        """The macros without one flag and with it."""
        partner = partner_words(flag)
        return self.observe(partner) if partner else self.before, self.observe([*partner, flag])
