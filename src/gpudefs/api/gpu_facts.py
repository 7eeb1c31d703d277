"""What users ask of a GPU."""

from attrs import frozen

from gpudefs.api.configuration import Target, Words
from gpudefs.api.passes import get_pass
from gpudefs.errors import QueryError, quote
from gpudefs.gpus.generations import architecture_name, covered_by
from gpudefs.gpus.lookup import BY_NAME, GPU, list_gpus, releases_knowing
from gpudefs.gpus.target_id import TargetID, id_features
from gpudefs.releases.release import Release
from gpudefs.releases.versions import ClangArgument, parse_version


@frozen
class GPUInfo:
    """A GPU as one release knows it. `releases` are all the releases that know it."""

    name: str
    arch: str
    family: str
    architecture: str
    aliases: tuple[str, ...]
    wavefront_size: int
    target_id_features: tuple[str, ...]
    # The generic target whose code runs on this GPU; and for a generic one, those that it covers.
    generic_target: str | None
    members: tuple[str, ...]
    releases: tuple[int, ...]
    rocm_releases: tuple[str, ...]
    # The parts of its name, such as 9, 0 and 10 for gfx90a; None for R600 and generic targets.
    major: int | None
    minor: int | None
    stepping: int | None


def gpu_info(target: Target, *, clang: ClangArgument = None) -> GPUInfo:
    """What a release knows of a GPU. Raises `UnknownGPUError` if it does not know the name."""
    release = parse_version(clang).release
    gpu = TargetID.parse(str(target).strip().lower(), clang=release).gpu
    if gpu is None:
        raise QueryError(f"{quote(target)} is not one GPU; it is compiled for one as it loads")
    return _info(gpu, release)


def _info(gpu: GPU, release: Release) -> GPUInfo:
    known = list_gpus(clang=release)
    covering = (
        other.value for other in known if other.is_generic and gpu.value in covered_by(other)
    )
    major, minor, stepping = gpu.isa_version or (None, None, None)
    return GPUInfo(
        name=gpu.value,
        arch=gpu.arch,
        family=gpu.family,
        architecture=architecture_name(gpu),
        aliases=tuple(gpu.names_in(release)[1:]),
        wavefront_size=wavefront_size(gpu, clang=release),
        target_id_features=id_features(gpu, release),
        generic_target=next(covering, None),
        members=tuple(name for name in covered_by(gpu) if BY_NAME[name] in known),
        releases=tuple(sorted(gpu.releases)),
        rocm_releases=tuple(other.name for other in releases_knowing(gpu.value) if other.rocm),
        major=major,
        minor=minor,
        stepping=stepping,
    )


def wavefront_size(
    target: Target,
    *,
    lang: str = "c",
    clang: ClangArgument = None,
    flags: Words = (),
    harmless: Words = (),
) -> int:
    """The size that a GPU's code is compiled for, under flags such as -mwavefrontsize64.

    The arguments and errors are those of `defines`. Raises `QueryError` for amdgcnspirv.
    """
    size = None
    if str(target).strip().lower() != "amdgcnspirv":
        device = get_pass(target, lang=lang, clang=clang, flags=flags, harmless=harmless)
        size = device.wavefront_size
    if size is None:
        raise QueryError(f"{quote(target)} has no fixed wavefront size")
    return size
