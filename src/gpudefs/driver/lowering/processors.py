"""The CPU and the features that flags select for a GPU."""

from functools import lru_cache
from typing import NamedTuple

from gpudefs._tables.gpus import UNLISTED
from gpudefs.driver.options.arguments import Arg, Args, with_negations
from gpudefs.driver.options.spellings import GPU_FEATURE_FLAGS
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import TargetIDError, UnknownGPUError, UnsupportedFlagError
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.lookup import name_index
from gpudefs.gpus.target_id import TargetID, parse_target_id
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import NEVER, words_for
from gpudefs.releases.wording import describe
from gpudefs.targets.options import TargetOptions
from gpudefs.targets.triple import Triple


class NamedGPU(NamedTuple):
    """A target, and its processor as it was written."""

    target: TargetID | None
    cpu: str


NO_GPU = NamedGPU(None, "")
_FEATURE_FLAGS = frozenset(
    with_negations("-mwavefrontsize64", "-mamdgpu-precise-memory-op", *GPU_FEATURE_FLAGS)
)


def direct_gpu(mcpu: str | None, march: str | None, toolchain: Toolchain) -> NamedGPU:
    """The GPU of a command whose own triple is a GPU's."""
    release, arch = toolchain.release, toolchain.triple.arch
    if arch == "spirv64":
        if mcpu or march:
            raise UnsupportedFlagError(f"the triple {toolchain.triple} takes no -mcpu or -march")
        return NO_GPU
    if mcpu is not None:
        if mcpu in UNLISTED and arch == "amdgcn" and words_for(UNLISTED[mcpu], release):
            return NamedGPU(None, mcpu)
        is_checked = toolchain.is_gpu_toolchain or release not in rules.TARGET_IDS
        return _named(mcpu, arch, release, is_checked or mcpu == "native")
    if march is None or release not in rules.MARCH_NAMES_GPU:
        return NO_GPU
    named = _named(march, arch, release, release in rules.MARCH_IS_CHECKED or march == "native")
    return named if release in rules.MARCH_HAS_FEATURES else NamedGPU(None, named.cpu)


@lru_cache(maxsize=512)
def _named(text: str, arch: str, release: Release, is_checked: bool) -> NamedGPU:
    """Where clang does not check a target ID, it keeps as much of it as makes sense."""
    name = text.partition(":")[0]
    try:
        return NamedGPU(parse_target_id(text, release, arch), name)
    except (UnknownGPUError, TargetIDError):
        if is_checked:
            raise
    return NamedGPU(None, name) if name_index(release, arch).get(name) else NO_GPU


@lru_cache(maxsize=1024)
def gpu_options(
    triple: Triple,
    named: NamedGPU,
    by_flags: tuple[str, ...],
    forced_cpu: str | None,
    forced_features: tuple[str, ...],
    amd_compat: bool,
    release: Release,
) -> TargetOptions:
    """The `forced` arguments come from the front end's own options, which override the rest."""
    if triple.arch == "spirv64":
        return TargetOptions(str(triple), forced_cpu or "", forced_features)
    by_id = named.target.signed_features if named.target else ()
    by_flags = _usable_features(by_flags, named.cpu, release)
    if release in rules.FEATURE_FLAGS_OVERRIDE_THE_ID:
        features = (*by_id, *(name.replace("sram-ecc", "sramecc") for name in by_flags))
    else:
        features = by_flags + by_id
    cpu = named.cpu if forced_cpu is None else forced_cpu
    return TargetOptions(str(triple), cpu, features + forced_features, amd_compat)


def _usable_features(features: tuple[str, ...], cpu: str, release: Release) -> tuple[str, ...]:
    """The driver drops -mno-cumode for a GPU that has no other mode."""
    if "-cumode" not in features or release not in rules.CU_MODE_MACRO:
        return features
    gpu = name_index(release).get(cpu)
    has_wgp = gpu is not None and GPUFeature.WGP in gpu.features(release)
    return features if has_wgp else tuple(name for name in features if name != "-cumode")


def gpu_features(args: Args, release: Release) -> tuple[str, ...]:
    if _FEATURE_FLAGS.isdisjoint(args):
        return ()
    features = []
    wave64 = args.enabled("-mwavefrontsize64")
    if wave64 is not None and release in rules.WAVE_FLAG_SETS_ALL_SIZES:
        chosen = 64 if wave64 else 32
        features += [f"{'+' if n == chosen else '-'}wavefrontsize{n}" for n in (16, 32, 64)]
    elif wave64:
        features.append("+wavefrontsize64")
    if args.has_flag("-mamdgpu-precise-memory-op"):
        features.append("+precise-memory")
    for flag, name in GPU_FEATURE_FLAGS.items():
        if (on := args.enabled(flag)) is not None:
            features.append(("+" if on else "-") + name)
    return tuple(features)


def check_code_object_version(args: Args, front_end: Args, toolchain: Toolchain) -> None:
    option, release = "-mcode-object-version=", toolchain.release
    if option in args and (
        toolchain.is_gpu_toolchain
        or toolchain.host
        or release in rules.FRONT_END_CHECKS_CODE_OBJECT
    ):
        _check_code_object_number(args[option], release)
    # The front end also takes "none", with which the device libraries are built.
    if front_end.value(option, "none") != "none":
        _check_code_object_number(front_end[option], release)


def _check_code_object_number(arg: Arg, release: Release) -> None:
    known = rules.CODE_OBJECT_VERSIONS
    supporting = known.get(arg.number(), NEVER)
    if release not in supporting:
        valid = ", ".join(str(version) for version in known if release in known[version])
        others = f" ({arg.value} is for {describe(supporting)})" if supporting else ""
        raise arg.rejected(f"{release} takes {valid}{others}")
