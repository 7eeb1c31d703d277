"""`Release`, one compiler that gpudefs answers for, and the list of them all.

A *reference* compiler is one that the tables and rules are measured on: an upstream release, or
one of three ROCm builds. Any other build of LLVM's main branch is *derived*. It is computed once
under the rules of each neighbouring reference compiler, and a macro is known where these
*variants* agree.
"""

from collections.abc import Iterable
from itertools import count

from gpudefs._tables.compilers import MEASURED
from gpudefs._tables.rocm_versions import LLVM_VERSIONS
from gpudefs.releases.rocm import (
    CITED_LLVM_NUMBERS,
    REFERENCE_ROCM,
    WINDOWS_SDK_LLVM_NUMBERS,
    hip_version,
    version_key,
)

# The upstream builds that the tables are measured on.
REFERENCE_BUILDS = {
    10: "10.0.0",
    11: "11.1.0",
    12: "12.0.1",
    13: "13.0.1",
    14: "14.0.6",
    15: "15.0.7",
    16: "16.0.6",
    17: "17.0.6",
    18: "18.1.8",
    19: "19.1.7",
    20: "20.1.8",
    21: "21.1.8",
    22: "22.1.5",
    23: "23.1.3",
}
_BY_NAME: dict[str, "Release"] = {}
_bit_positions = count()


class Release:
    """There is one object for each release, so identity is equality. `str()` is for messages.

    name: what `clang=` takes for it, such as "22", "rocm-6.4" or "19.0.0git".
    major: its LLVM number.
    rocm: its ROCm release, such as "6.4", or "" if it is not AMD's.
    neighbours: the reference compilers whose rules it may follow; for one of those, itself.
    parent: for a variant, the derived release that it belongs to; otherwise itself.
    rule_bits: a bit for each neighbour, which makes `release in span` quick.
    """

    __slots__ = ("_variants", "major", "name", "neighbours", "parent", "rocm", "rule_bits")

    def __init__(
        self,
        name: str,
        major: int,
        rocm: str = "",
        neighbours: Iterable["Release"] = (),
        parent: "Release | None" = None,
    ) -> None:
        self.name = name
        self.major = major
        self.rocm = rocm
        self.parent: Release = parent or self
        derived_from = tuple(neighbours)
        self.neighbours: tuple[Release, ...] = derived_from or (self,)
        bits = sum(neighbour.rule_bits for neighbour in derived_from)
        self.rule_bits: int = bits or 1 << next(_bit_positions)
        self._variants: tuple[Release, ...] = (self,) if parent or not derived_from else ()
        _BY_NAME[name] = self

    @property
    def is_reference(self) -> bool:
        return self.neighbours[0] is self

    @property
    def is_upstream(self) -> bool:
        return self.is_reference and not self.rocm

    @property
    def has_variants(self) -> bool:
        """Whether it is a derived release, as opposed to a variant of one or a reference."""
        return len(self.neighbours) > 1

    @property
    def is_newer_than_references(self) -> bool:
        """Whether it is built from an LLVM that nothing is measured on."""
        return self.major > NEWEST.major and not self.is_reference

    @property
    def has_library_gpus(self) -> bool:
        """Whether its GPUs are read from AMD's LLVM library, though its clang is not measured."""
        is_for_linux = not self.parent.name.endswith("windows")
        return not self.is_reference and is_for_linux and self.rocm in LLVM_VERSIONS

    @property
    def variants(self) -> tuple["Release", ...]:
        """A derived release under the rules of each neighbour. Any other has just itself."""
        if not self._variants:
            self._variants = tuple(map(self._variant, self.neighbours))
        return self._variants

    def _variant(self, neighbour: "Release") -> "Release":
        # Where the LLVM number itself is uncertain, the variants differ in it.
        is_sdk = self.name.endswith("windows")
        highest = WINDOWS_SDK_LLVM_NUMBERS[self.rocm][1] if is_sdk else self.major
        major = min(max(neighbour.major, self.major), highest)
        return Release(f"{self.name} as {neighbour.name}", major, self.rocm, [neighbour], self)

    def __str__(self) -> str:
        if self.parent is not self:
            return str(self.neighbours[0])
        if self.name.endswith("windows"):
            return f"ROCm {self.rocm} for Windows"
        return f"ROCm {self.rocm}" if self.rocm else f"clang {self.name}"

    def __repr__(self) -> str:
        return f"<Release {self.name}>"

    def __reduce__(self) -> tuple[object, tuple[str, str]]:
        return _unpickled, (self.parent.name, self.name)


def _unpickled(parent: str, name: str) -> Release:
    release = _BY_NAME[parent]
    return next((variant for variant in release.variants if variant.name == name), release)


def nearest_references(
    lowest: int, highest: int, rocm: str, references: Iterable[Release]
) -> list[Release]:
    """The neighbours of a build whose LLVM number is from `lowest` to `highest`.

    A build numbered N branched after release N-1, and may have back-ports from N+1. An earlier
    ROCm build with the same number is a closer lower bound than N-1.
    """
    near = [each for each in references if lowest - 1 <= each.major <= highest + 1]
    if rocm and any(
        each.rocm and each.major == lowest and hip_version(each.rocm) < hip_version(rocm)
        for each in near
    ):
        near = [each for each in near if each.major >= lowest]

    def distance(each: Release) -> tuple[bool, int, bool]:
        return each.major < lowest, each.major, bool(each.rocm) != bool(rocm)

    # The closest comes first, since it decides the order of passes.
    return sorted(near, key=distance)


def _derived(name: str, lowest: int, highest: int, rocm: str = "") -> Release:
    return Release(name, lowest, rocm, nearest_references(lowest, highest, rocm, REFERENCES))


def _rocm(number: str) -> Release:
    major = _LLVM_NUMBERS[number]
    if f"rocm-{number}" in MEASURED:
        return PINNED[f"rocm-{number}"]
    return _derived(f"rocm-{number}", major, major, number)


_LLVM_NUMBERS = CITED_LLVM_NUMBERS | {
    rocm: int(llvm.partition(".")[0]) for rocm, llvm in LLVM_VERSIONS.items()
}
# The generators measure these. gpudefs answers only for those whose measurements are complete.
PINNED = {str(major): Release(str(major), major) for major in REFERENCE_BUILDS} | {
    f"rocm-{rocm}": Release(f"rocm-{rocm}", _LLVM_NUMBERS[rocm], rocm) for rocm in REFERENCE_ROCM
}
REFERENCES = tuple(PINNED[name] for name in MEASURED)

UPSTREAM = {release.major: release for release in REFERENCES if not release.rocm}
RELEASES = tuple(UPSTREAM)
OLDEST, NEWEST = UPSTREAM[RELEASES[0]], UPSTREAM[RELEASES[-1]]
SNAPSHOTS = {major: _derived(f"{major}.0.0git", major, major) for major in RELEASES}
ROCM = {number: _rocm(number) for number in sorted(_LLVM_NUMBERS, key=version_key)}
WINDOWS_ROCM = {
    number: _derived(f"rocm-{number}-windows", lowest, highest, number)
    for number, (lowest, highest) in WINDOWS_SDK_LLVM_NUMBERS.items()
}
ROCM_RELEASES = tuple(release.name for release in ROCM.values())
# The releases that a message lists when it says which ones would take some input.
NAMED_RELEASES = (*UPSTREAM.values(), *ROCM.values())
