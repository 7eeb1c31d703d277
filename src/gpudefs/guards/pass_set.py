"""The passes of an analysis. Each has a bit, so that a set of passes is an int."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from gpudefs.api.passes import wavefront_size_of
from gpudefs.driver.passes.results import PassResult
from gpudefs.gpus.instructions import has_instruction
from gpudefs.gpus.lookup import BY_NAME, GPU
from gpudefs.guards.folding import fold
from gpudefs.guards.report import HOST, ByRelease, Outcome
from gpudefs.preprocessor.masks import Reach
from gpudefs.releases.release import Release
from gpudefs.releases.rocm import version_key
from gpudefs.releases.versions import Version
from gpudefs.releases.wording import describe

_BITS_FOR_A_PASS = 3


class Label(NamedTuple):
    """What tells one pass from another in a report."""

    version: Version
    # A target ID, or `HOST`.
    target: str

    @property
    def release(self) -> Release:
        return self.version.release

    @property
    def gpu(self) -> GPU | None:
        return BY_NAME.get(self.target.partition(":")[0])


class PassSet:
    """`real` are all the passes, and `devices` those that are not the host's.

    A pass whose compiler has removed the wavefront macros has two *shadow* passes, in the next two
    bits, which still have them: the first with the GPU's size, and the second with the other size.
    Whatever differs between the shadows followed the size while the macros were there.
    """

    def __init__(self) -> None:
        self.bits: dict[Label, int] = {}
        # For each bit, the first command that had the pass.
        self.results: dict[int, PassResult] = {}
        self.has_several_releases = False
        self.real = self.devices = self.with_shadows = 0
        self._outcomes: dict[tuple[Reach, int], tuple[Outcome, Mapping[str, Outcome]]] = {}
        self._lacking: dict[str, int] = {}

    def add(self, label: Label, result: PassResult) -> int:
        if label not in self.bits:
            bit = self.bits[label] = 1 << _BITS_FOR_A_PASS * len(self.bits)
            self.results[bit] = result
            self.has_several_releases |= label.version != next(iter(self.bits)).version
            self.real |= bit
            if label.target != HOST:
                self.devices |= bit
        return self.bits[label]

    def each(self, passes: int) -> Iterator[tuple[int, Label]]:
        return ((bit, label) for label, bit in self.bits.items() if bit & passes)

    def gpus(self, passes: int) -> Iterator[tuple[int, GPU]]:
        return ((bit, label.gpu) for bit, label in self.each(passes) if label.gpu)

    def lacking(self, instruction: str) -> int:
        """The passes that lack a mnemonic or a modifier. Ask only once all passes are added."""
        if instruction not in self._lacking:
            self._lacking[instruction] = sum(
                bit
                for bit, label in self.each(self.devices)
                if label.gpu
                and has_instruction(instruction, label.gpu.value, label.release) is False
            )
        return self._lacking[instruction]

    def with_wavefront_size(self, size: int) -> int:
        """The passes that are compiled for so many lanes. Ask only once all passes are added."""
        return self._by_wavefront_size.get(size, 0)

    @cached_property
    def _by_wavefront_size(self) -> dict[int | None, int]:
        found: dict[int | None, int] = defaultdict(int)
        for bit, _ in self.gpus(self.devices):
            found[wavefront_size_of(self.results[bit].options)] |= bit
        return found

    def releases(self, passes: int) -> list[Release]:
        return list(dict.fromkeys(label.release for _, label in self.each(passes)))

    def names(self, passes: int) -> tuple[str, ...]:
        present = {label.target for _, label in self.each(passes)}
        return tuple(name for name in self.targets if name in present)

    def describe(self, passes: int, among: int) -> str:
        """The targets, and the releases too if the same targets are `among` others."""
        names = self.names(passes)
        targets = fold(names, self.names(among | passes))
        if all(bit & passes for bit, label in self.each(among) if label.target in names):
            return targets
        return f"{targets} in {describe(self.releases(passes))}"

    @cached_property
    def targets(self) -> tuple[str, ...]:
        """Use it, and the methods that give names, only once all passes are added."""
        newest_first = sorted(self.bits, key=lambda label: -label.release.major)
        names = dict.fromkeys(label.target for label in newest_first)
        return tuple(sorted(names, key=lambda name: name == HOST))

    def oldest_first(self, passes: int) -> list[tuple[int, Label]]:
        return sorted(self.each(passes), key=lambda pair: _age(pair[1].release))

    def newest(self, among: int) -> int:
        """Each target's pass in the newest release that knows it."""
        return sum({label.target: bit for bit, label in self.oldest_first(among)}.values())

    def outcomes(self, reach: Reach, among: int) -> tuple[Outcome, Mapping[str, Outcome]]:
        """Each target's outcome in the newest release that knows it, and all by release."""
        if (reach, among) not in self._outcomes:
            by_name: dict[str, int] = {}
            for bit, label in self.oldest_first(among):
                by_name[label.version.name] = by_name.get(label.version.name, 0) | bit
            by_release = ByRelease({n: self._outcome(reach, bits) for n, bits in by_name.items()})
            self._outcomes[reach, among] = self._outcome(reach, self.newest(among)), by_release
        return self._outcomes[reach, among]

    def _outcome(self, reach: Reach, among: int) -> Outcome:
        unknown = among & reach.possible & ~reach.sure
        return Outcome(
            taken=self.names(among & reach.sure),
            not_taken=self.names(among & ~reach.possible),
            unknown=self.names(unknown),
            depends_on=tuple(sorted(reach.causes)) if unknown else (),
        )


def _age(release: Release) -> tuple[tuple[int, int], int]:
    return version_key(release.rocm) if release.rocm else (0, 0), release.major
