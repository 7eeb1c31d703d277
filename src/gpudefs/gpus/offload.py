"""Which targets an offload compile takes, alone and together."""

from collections.abc import Iterator, Sequence

from gpudefs.errors import UnknownGPUError
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.lookup import releases_knowing
from gpudefs.gpus.target_id import SPIRV_PROCESSOR, TargetID, clashes, parse_target_id
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.wording import supported_in, supported_in_exactly


def parse_offload_arch(text: str, release: Release) -> TargetID:
    name = text.partition(":")[0]
    target = parse_target_id(text, release, None if name == SPIRV_PROCESSOR else "amdgcn")
    gpu = target.gpu
    if gpu is None:
        return target
    if name != gpu.value and release not in rules.OFFLOAD_ARCH_TAKES_ALIASES:
        raise UnknownGPUError(
            f"{release} does not offload to {name!r}"
            f"{supported_in(rules.OFFLOAD_ARCH_TAKES_ALIASES)}; did you mean {gpu.value!r}?"
        )
    if GPUFeature.HIP not in gpu.features(release):
        supporting = (
            other for other in releases_knowing(name) if GPUFeature.HIP in gpu.features(other)
        )
        raise UnknownGPUError(
            f"{release.parent} does not offload to {name!r}{supported_in_exactly(supporting)}"
        )
    return target


def combination_problems(targets: Sequence[TargetID], release: Release) -> Iterator[str]:
    yield from clashes(targets)
    mixed = len(targets) > 1 and any(target.gpu is None for target in targets)
    if mixed and release not in rules.SPIRV_BESIDE_OTHER_ARCHES:
        yield spirv_stands_alone(release)


def spirv_stands_alone(release: Release) -> str:
    others = supported_in(rules.SPIRV_BESIDE_OTHER_ARCHES)
    return f"{release} does not build {SPIRV_PROCESSOR} beside other GPUs{others}"
