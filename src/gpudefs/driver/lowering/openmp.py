"""The part of OpenMP's offloading that gpudefs models."""

from collections.abc import Sequence

from gpudefs.driver.lowering.offload import asks_for_openmp, compiles_openmp
from gpudefs.driver.lowering.offload_arches import offload_arches
from gpudefs.driver.lowering.processors import NamedGPU
from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.toolchain import OPENMP, Toolchain
from gpudefs.errors import (
    NativeGPUError,
    RejectedFlagError,
    TargetIDError,
    UnsupportedFlagError,
    quote,
)
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.wording import supported_in
from gpudefs.targets.triple import AMDHSA

_TO_THE_DEVICE = ("-Xopenmp-target", "-Xopenmp-target=")


def check_openmp(args: Args, toolchain: Toolchain, names_arch: bool) -> None:
    release, offloads = toolchain.release, toolchain.offload == OPENMP
    if not (offloads or args.has_any("-fopenmp=", "-fopenmp-targets=", *_TO_THE_DEVICE)):
        return
    has_gnu_runtime = asks_for_openmp(args) and not compiles_openmp(args)
    if has_gnu_runtime and names_arch and release in rules.OFFLOAD_ARCH_REJECTS_LIBGOMP:
        raise RejectedFlagError(f"{release} rejects --offload-arch with GNU's OpenMP runtime")
    targets = args.get("-fopenmp-targets=")
    if targets and not (offloads and targets.value == AMDHSA):
        raise UnsupportedFlagError(
            f"gpudefs models {quote(targets)} only as {AMDHSA}, with -fopenmp in C or C++"
        )
    if targets and "--hip-link" in args:
        raise RejectedFlagError(f"clang rejects {quote(targets)} beside --hip-link")
    for arg in args.all(*_TO_THE_DEVICE):
        has_triple = arg.spelling.endswith(f"={AMDHSA}") or (targets and arg.spelling == arg.name)
        if not (offloads and has_triple and arg.value.startswith("-march=")):
            raise UnsupportedFlagError(f"gpudefs does not model {quote(arg)} here")
    if offloads and release not in rules.OPENMP_OFFLOAD:
        raise UnsupportedFlagError(
            f"gpudefs does not model how {release} offloads OpenMP, only how later ones do"
            + supported_in(rules.OPENMP_OFFLOAD)
        )
    if offloads and (toolchain.kind == "windows" or toolchain.language not in ("c", "c++")):
        raise UnsupportedFlagError("gpudefs models OpenMP offload for C and C++ on Linux only")


def stays_on_host(arg: Arg, release: Release) -> bool:
    """Even a GPU's -m flags go to the host. Only -Xarch_ gives them to the device."""
    if arg.name.endswith("unsafe-fp-atomics"):
        is_language_option = release in rules.UNSAFE_FP_ATOMICS_IS_LANGUAGE_OPTION
        return not (is_language_option or release in rules.OPENMP_DEVICE_GETS_UNSAFE_ATOMICS)
    return arg.name.startswith("-m") and arg.name != "-mcode-object-version="


def offload_gpus(
    by_arch: Sequence[NamedGPU], args: Args, release: Release, sides: Sequence[str]
) -> Sequence[NamedGPU]:
    """Without --offload-arch, the GPU is in the older `-Xopenmp-target=TRIPLE -march=GPU`."""
    names = [arg.value.removeprefix("-march=") for arg in args.all(*_TO_THE_DEVICE)]
    if (by_arch and names) or len(names) > 1:
        raise UnsupportedFlagError("gpudefs models one -Xopenmp-target -march=, or --offload-arch")
    if names and "," in names[0]:
        raise UnsupportedFlagError(
            f"-march takes one GPU, not {quote(names[0])}; use --offload-arch"
        )
    if release not in rules.OPENMP_APPLIES_ID_FEATURES:
        names = [name.partition(":")[0] for name in names]
    by_march = tuple(Arg("--offload-arch=", name) for name in names)
    gpus = by_arch or offload_arches(by_march, release, for_openmp=True)
    if not gpus:
        raise NativeGPUError("with no --offload-arch, OpenMP asks the machine; name the GPU")
    for target, name in gpus:
        if target is None or target.gpu is None or name != target.processor:
            raise UnsupportedFlagError(f"gpudefs models OpenMP offload to gfx names, not {name!r}")
        if target.features and "device" in sides and release not in rules.OPENMP_TAKES_TARGET_IDS:
            raise TargetIDError(
                f"{release} does not offload OpenMP to a target ID such as '{target}'"
                + supported_in(rules.OPENMP_TAKES_TARGET_IDS)
            )
    return gpus
