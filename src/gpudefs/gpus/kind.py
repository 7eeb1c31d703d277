"""What is known of one GPU. The members themselves are generated, in `_tables/gpus.py`."""

from collections.abc import Mapping
from enum import Enum, IntFlag, auto
from functools import cache
from types import MappingProxyType

from gpudefs.releases.release import Release
from gpudefs.releases.rocm import LISTED_GPUS
from gpudefs.releases.spans import rocm_words_for, span
from gpudefs.releases.versions import ClangArgument, release_of


class GPUFeature(IntFlag):
    """The traits of a GPU that clang's front end and driver act on."""

    FMA = auto()
    FAST_FMA_F32 = auto()
    FAST_DENORMAL_F32 = auto()
    INT32_ATOMICS = auto()
    WAVE32 = auto()
    WGP = auto()
    XNACK = auto()
    SRAMECC = auto()
    HIP = auto()
    NO_IMAGES = auto()
    SANITIZES_WITHOUT_XNACK = auto()
    ACCEPTS_WAVE32 = auto()
    ACCEPTS_WAVE64 = auto()


# AMD's LLVM libraries report these. Only clang itself shows the others.
_IN_LLVM_LIBRARY = "FMA FAST_FMA_F32 FAST_DENORMAL_F32 WAVE32 WGP XNACK SRAMECC NO_IMAGES".split()


class GPUKind(Enum):
    """The behaviour of `GPU`'s members. A member's value is its canonical name."""

    _value_: str
    _arch: str
    _releases: str
    _family: str
    _aliases: Mapping[str, str]
    _features: Mapping[str, str]

    def __new__(cls, name: str, *_: object) -> "GPUKind":
        member = object.__new__(cls)
        member._value_ = name
        return member

    def __init__(
        self,
        _name: str,
        arch: str,
        releases: str,
        family: str,
        aliases: Mapping[str, str],
        features: Mapping[str, str],
    ) -> None:
        self._arch = arch
        self._releases = releases
        self._family = family
        self._aliases = aliases
        self._features = features

    def __str__(self) -> str:
        return self._value_

    @property
    def arch(self) -> str:
        """Either "amdgcn" or "r600"."""
        return self._arch

    @property
    def family(self) -> str:
        """The family that its macro names, such as "gfx9"; "r600" for all of that arch."""
        return self._family

    @property
    def is_generic(self) -> bool:
        """Whether it stands for several GPUs, as gfx11-generic does."""
        return self._value_.endswith("-generic")

    @property
    def releases(self) -> frozenset[int]:
        """The upstream releases that know the GPU."""
        return span(self._releases).majors

    @property
    def aliases(self) -> Mapping[str, frozenset[int]]:
        """Its other names, each with the releases in which it means this GPU."""
        return MappingProxyType({name: span(where).majors for name, where in self._aliases.items()})

    @property
    def all_names(self) -> tuple[str, ...]:
        """Its name and every alias that it has had."""
        return (self._value_, *self._aliases)

    @property
    def isa_version(self) -> tuple[int, int, int] | None:
        """The major, minor and stepping in its name; None for R600 and for generic targets."""
        digits = self._value_.removeprefix("gfx")
        if self._arch != "amdgcn" or self.is_generic:
            return None
        return int(digits[:-2]), int(digits[-2], 16), int(digits[-1], 16)

    @property
    def macro(self) -> str:
        """The macro that names the GPU."""
        return f"__{self._value_.replace('-', '_')}__"

    def names_in(self, release: Release) -> list[str]:
        """Its name and then its aliases. The list is empty unless the release surely knows it."""
        if release.is_newer_than_references:
            return [self._value_] if self._value_ in LISTED_GPUS else []
        if release.has_library_gpus:
            from gpudefs._tables.rocm_gpus import NAMES

            listed = rocm_words_for(NAMES.get(self._value_, {}), release)
            return [name for name in (self._value_, *self._aliases) if name in listed]
        spans = {self._value_: self._releases, **self._aliases}
        around = release.parent.neighbours
        return [name for name, where in spans.items() if span(where).has_all(around)]

    def features(self, clang: ClangArgument = None) -> GPUFeature:
        """Its feature bits in a release; none in a release that does not know it."""
        return _features(self, release_of(clang))

    def nearest_reference(self, release: Release) -> Release:
        """The reference compiler whose facts about the GPU hold best in a release that knows it."""
        closest, knowing = release.neighbours[0], span(self._releases)
        if closest in knowing:
            return closest
        return min(knowing, key=lambda other: abs(other.major - closest.major))


@cache
def _features(gpu: GPUKind, release: Release) -> GPUFeature:
    if not gpu.names_in(release):
        return GPUFeature(0)
    reference = gpu.nearest_reference(release)
    names = {name for name, where in gpu._features.items() if reference in span(where)}
    if release.has_library_gpus:
        from gpudefs._tables.rocm_gpus import TRAITS

        names = names.difference(_IN_LLVM_LIBRARY)
        names.update(rocm_words_for(TRAITS.get(gpu.value, {}), release))
    return GPUFeature(sum(GPUFeature[name].value for name in names))
