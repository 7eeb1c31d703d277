"""Target IDs such as `gfx90a:sramecc+:xnack-`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from gpudefs.errors import TargetIDError, UnknownGPUError, did_you_mean, quote
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.lookup import BY_NAME, GPU, name_index, releases_knowing, unknown_gpu
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.versions import ClangArgument, parse_version
from gpudefs.releases.wording import others_do

SPIRV_PROCESSOR = "amdgcnspirv"
ID_FEATURES = {"sramecc": GPUFeature.SRAMECC, "xnack": GPUFeature.XNACK}


class TargetID:
    """A processor and its settings; None means "any". `str()` gives the canonical spelling."""

    # Loading attrs would take the command longer than its work, and a tuple would unpack after `%`.
    __slots__ = ("_parts",)
    __match_args__ = ("processor", "sramecc", "xnack")

    def __init__(
        self, processor: str, sramecc: bool | None = None, xnack: bool | None = None
    ) -> None:
        self._parts = (processor, sramecc, xnack)

    def __eq__(self, other: object) -> bool:
        return self._parts == other._parts if isinstance(other, TargetID) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._parts)

    def __reduce__(self) -> tuple[object, ...]:
        return TargetID, self._parts

    def __repr__(self) -> str:
        return "TargetID(processor={!r}, sramecc={!r}, xnack={!r})".format(*self._parts)

    @property
    def processor(self) -> str:
        return self._parts[0]

    @property
    def sramecc(self) -> bool | None:
        return self._parts[1]

    @property
    def xnack(self) -> bool | None:
        return self._parts[2]

    @staticmethod
    def parse(text: str, *, clang: ClangArgument = None) -> "TargetID":
        """Read an ID as that release does."""
        return parse_target_id(text, parse_version(clang).release, None)

    @property
    def gpu(self) -> GPU | None:
        """The processor's GPU; None for amdgcnspirv, which stands for all of them."""
        if self.processor not in BY_NAME and self.processor != SPIRV_PROCESSOR:
            raise UnknownGPUError(f"{quote(self.processor)} is no GPU; use TargetID.parse")
        return BY_NAME.get(self.processor)

    @property
    def features(self) -> dict[str, bool]:
        """The settings that are on or off, in canonical order."""
        settings = zip(ID_FEATURES, self._parts[1:], strict=True)
        return {name: on for name, on in settings if on is not None}

    @property
    def signed_features(self) -> tuple[str, ...]:
        """The settings as target features, such as "+xnack"."""
        return tuple(("+" if on else "-") + name for name, on in self.features.items())

    def __str__(self) -> str:
        settings = (f":{name}{'+' if on else '-'}" for name, on in self.features.items())
        return self.processor + "".join(settings)


def id_features(gpu: GPU, release: Release) -> tuple[str, ...]:
    """The features that a GPU's target ID may set."""
    bits = gpu.features(release)
    return tuple(name for name, bit in ID_FEATURES.items() if bit in bits)


@lru_cache(maxsize=4096)
def parse_target_id(text: str, release: Release, arch: str | None) -> TargetID:
    name, *settings = text.split(":")
    if text == SPIRV_PROCESSOR and arch is None:
        if release not in rules.SPIRV_TARGET:
            raise UnknownGPUError(
                f"{release} does not know {text!r}{others_do(rules.SPIRV_TARGET)}"
            )
        return TargetID(text)
    if name == SPIRV_PROCESSOR and arch is None:
        raise TargetIDError(f"{name} takes no features, as in {quote(text)}")
    gpu = name_index(release, arch).get(name)
    if gpu is None:
        raise unknown_gpu(name, release, arch)
    if settings and release not in rules.TARGET_IDS:
        raise TargetIDError(
            f"{release} does not take features in {quote(text)}"
            f"{others_do(rules.TARGET_IDS)}; write {name!r} alone"
        )
    if settings[-1:] == [""]:
        settings.pop()
    chosen: dict[str, bool] = {}
    for setting in settings:
        feature = _check_setting(setting, text, gpu, release)
        if feature in chosen:
            raise TargetIDError(f"{quote(text)} sets {feature} twice; keep one")
        chosen[feature] = setting[-1] == "+"
    return TargetID(gpu.value, chosen.get("sramecc"), chosen.get("xnack"))


def _check_setting(setting: str, text: str, gpu: GPU, release: Release) -> str:
    signed = setting.endswith(("+", "-"))
    feature = setting[:-1] if signed else setting
    if feature not in ID_FEATURES:
        raise TargetIDError(
            f"{quote(feature)} in {quote(text)} is not a target-ID feature (sramecc and xnack are)"
            + did_you_mean(feature, ID_FEATURES)
        )
    if not signed:
        raise TargetIDError(
            f"{feature} needs a sign in {quote(text)}; write '{feature}+' or '{feature}-'"
        )
    if feature not in id_features(gpu, release):
        taking = (
            other for other in releases_knowing(gpu.value) if feature in id_features(gpu, other)
        )
        raise TargetIDError(
            f"{release.build} does not take {feature} for {gpu}{others_do(taking)}; "
            f"remove ':{setting}' from {quote(text)}"
        )
    return feature


def clashes(targets: Iterable[TargetID]) -> Iterator[str]:
    """A message for each ID that cannot be built together with an earlier one.

    clang holds each ID against the first of its processor in sorted order, and objects only to a
    feature that the first leaves open.
    """
    first_of: dict[str, TargetID] = {}
    for target in sorted(targets, key=str):
        first = first_of.setdefault(target.processor, target)
        if left_open := sorted(target.features.keys() - first.features.keys()):
            yield (
                f"'{first}' and '{target}' cannot be built together; "
                f"set {left_open[0]} in both or in neither"
            )
