"""What the generators of flags share: a command for each tool chain, and who rejects what."""

import random
import re
from collections.abc import Collection, Sequence

from gpudefs.checks.compiler import reference_command
from gpudefs.driver.options.support import CLANG_CL, FRONT_END, SPIRV_OFFLOAD, XARCH
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from tools.compilers import reference

Words = tuple[str, ...]

_HIP = ("-xhip", "--cuda-gpu-arch=gfx1010")
DIRECT = {
    "amdgcn": ("--target=amdgcn-amd-amdhsa", "-mcpu=gfx1010"),
    "bare": ("--target=amdgcn", "-mcpu=gfx1010"),
    "r600": ("--target=r600", "-mcpu=cypress"),
    "spirv64": ("--target=spirv64-amd-amdhsa",),
}
_OPENMP = ("-xc++", "-fopenmp", "--offload-arch=gfx1010")
_AARCH64 = "--target=aarch64-unknown-linux-gnu"
OFFLOAD = {
    "linux": _HIP,
    "windows": (*_HIP, "--target=x86_64-pc-windows-msvc"),
    "aarch64": (*_HIP, _AARCH64),
    "openmp": _OPENMP,
    "openmp-aarch64": (*_OPENMP, _AARCH64),
}
SIDES = {"device": "--cuda-device-only", "host": "--cuda-host-only"}
# After this flag, clang does not reject what it has no use for. In a group it goes last.
MUTING = "--start-no-unused-arguments"
_GROUP = 128
COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_NAMES_A_FLAG = re.compile(
    r"error: (?:unknown argument|unsupported option|invalid Xarch).*?'(.*?)'"
)


def cl_command() -> Words:
    return ("--driver-mode=cl", "-xhip", "--offload-arch=gfx1010")


def kinds(release: Release) -> dict[str, Words]:
    exists = dict.fromkeys(("spirv64", SPIRV_OFFLOAD), rules.SPIRV_TARGET)
    exists |= dict.fromkeys(("openmp", "openmp-aarch64"), rules.OPENMP_OFFLOAD)
    spirv = ("-xhip", "--offload-arch=amdgcnspirv")
    exists[CLANG_CL] = rules.CLANG_CL_COMPILES_HIP
    every = {**DIRECT, **OFFLOAD, SPIRV_OFFLOAD: spirv, XARCH: _HIP}
    every |= {CLANG_CL: cl_command(), FRONT_END: _HIP}
    return {k: base for k, base in every.items() if release in exists.get(k, rules.ALWAYS)}


def modes(kind: str) -> dict[str, Words]:
    """The modes of a kind that has several, and the flags that ask for each."""
    sides = {"both": (), **{side: (flag,) for side, flag in SIDES.items()}}
    return {f"{kind}/{side}": flags for side, flags in sides.items() if kind in OFFLOAD}


def joined(listed: Collection[str]) -> set[str]:
    """With a kind in the place of all its modes."""
    whole = {kind for kind in OFFLOAD if kind in listed or all(m in listed for m in modes(kind))}
    return whole | {mode for mode in listed if mode.partition("/")[0] not in whole}


class DriverSieve:
    """Finds the flags that the driver rejects on their own. Its messages name most at once."""

    def __init__(self, release: Release) -> None:
        self._compiler = reference(release)
        # Flags that took a search once are tried alone for the next tool chain.
        self._hard_to_find: set[Words] = set()

    def rejected(self, kind: str, base: Words, flags: Sequence[Words]) -> set[Words]:
        wrapper = ("-Xarch_gfx1010",) if kind == XARCH else ()
        language = ("-xc",) if kind in DIRECT else ()
        rest = [flag for flag in flags if flag not in self._hard_to_find]
        # A flag may be rejected only beside its kin, which an alphabetical group would have.
        random.Random(repr(base)).shuffle(rest)
        pending = [[flag] for flag in flags if flag in self._hard_to_find]
        pending += [rest[start : start + _GROUP] for start in range(0, len(rest), _GROUP)]
        rejected: set[Words] = set()
        while pending:
            group = sorted(pending.pop(), key=lambda flag: MUTING in flag)
            words = [word for flag in group for word in (*wrapper, *flag)]
            command = [*reference_command([*base, *language, *words]), "-###"]
            stderr = COLOURS.sub("", self._compiler.run(command).stderr)
            if "error: " not in stderr:
                continue
            named = {text.split()[-1] for text in _NAMES_A_FLAG.findall(stderr) if text}
            culprits = {f for f in group if {f[0], f[0].partition("=")[0] + "="} & named}
            if not culprits and len(group) == 1:
                self._hard_to_find.update(culprits := set(group))
            others = [flag for flag in group if flag not in culprits]
            if not others:
                rejected |= culprits
            elif culprits:
                # One of the others may be the cause, so those that were named are tried again.
                pending += [others, sorted(culprits)]
            else:
                pending += [others[: len(others) // 2], others[len(others) // 2 :]]
        return rejected
