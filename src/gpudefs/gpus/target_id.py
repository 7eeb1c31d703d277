"""Target IDs such as `gfx90a:sramecc+:xnack-`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from attrs import Attribute, field, frozen

from gpudefs.errors import TargetIDError, UnknownGPUError, did_you_mean, quote
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.lookup import BY_NAME, GPU, name_index, releases_knowing, unknown_gpu
from gpudefs.releases import rules
from gpudefs.releases.release import NEWEST, Release
from gpudefs.releases.versions import ClangArgument, parse_version
from gpudefs.releases.wording import supported_in, supported_in_exactly

SPIRV_PROCESSOR = "amdgcnspirv"
ID_FEATURES = {"sramecc": GPUFeature.SRAMECC, "xnack": GPUFeature.XNACK}


def _check_processor(_: object, __: object, name: str) -> None:
    if name not in BY_NAME and name != SPIRV_PROCESSOR:
        raise UnknownGPUError(
            f"{quote(name)} is not a GPU's canonical name; use TargetID.parse for any other text"
        )


def _check_switch(_: object, attribute: "Attribute[bool | None]", value: object) -> None:
    if value is not None and type(value) is not bool:
        raise TargetIDError(f"{attribute.name} must be True, False or None, not {quote(value)}")


@frozen(cache_hash=True)
class TargetID:
    """A processor and its settings; None means "any". `str()` gives the canonical spelling."""

    processor: str = field(converter=str, validator=_check_processor)
    sramecc: bool | None = field(default=None, validator=_check_switch)
    xnack: bool | None = field(default=None, validator=_check_switch)

    @staticmethod
    def parse(text: str, *, clang: ClangArgument = None) -> "TargetID":
        """Read an ID as that release does."""
        return parse_target_id(text, parse_version(clang).release, None)

    @property
    def gpu(self) -> GPU | None:
        """The processor's GPU; None for amdgcnspirv, which stands for all of them."""
        return BY_NAME.get(self.processor)

    @property
    def features(self) -> dict[str, bool]:
        """The settings that are on or off, in canonical order."""
        settings = {"sramecc": self.sramecc, "xnack": self.xnack}
        return {name: on for name, on in settings.items() if on is not None}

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


@lru_cache(maxsize=256)
def newest_knowing(text: str) -> Release:
    """The newest upstream release that knows a target ID's GPU; if none does, the newest of all."""
    knowing = [each for each in releases_knowing(text.partition(":")[0]) if each.is_upstream]
    return knowing[-1] if knowing else NEWEST


def parse_target_id(text: str, release: Release, arch: str | None) -> TargetID:
    name, *settings = text.split(":")
    if text == SPIRV_PROCESSOR and arch is None:
        if release not in rules.SPIRV_TARGET:
            raise UnknownGPUError(
                f"{release} does not know {text!r}{supported_in(rules.SPIRV_TARGET)}"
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
            f"{supported_in(rules.TARGET_IDS)}; write {name!r} alone"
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
        supporting = (
            other for other in releases_knowing(gpu.value) if feature in id_features(gpu, other)
        )
        raise TargetIDError(
            f"{release.parent} does not take {feature} for {gpu}"
            f"{supported_in_exactly(supporting)}; remove ':{setting}' from {quote(text)}"
        )
    return feature


def clashes(targets: Iterable[TargetID]) -> Iterator[str]:
    """A message for each ID that cannot be built together with an earlier one.

    clang compares each ID with the first of its processor in sorted order, and objects only to a
    feature that the first does not set.
    """
    first_of: dict[str, TargetID] = {}
    for target in sorted(targets, key=str):
        first = first_of.setdefault(target.processor, target)
        if left_open := sorted(target.features.keys() - first.features.keys()):
            yield (
                f"'{first}' and '{target}' cannot be built together; "
                f"set {left_open[0]} in both or in neither"
            )
