"""The driver's flags for HIP and OpenMP that reach the front end."""

from collections.abc import Iterator

from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.toolchain import HIP, Toolchain
from gpudefs.releases import rules
from gpudefs.releases.spans import pick

_IS_CLANGS_RUNTIME = {"libomp": True, "libiomp5": True, "libgomp": False}


def asks_for_openmp(args: Args) -> bool:
    return args.last_name("-fopenmp", "-fopenmp=", "-fno-openmp").startswith("-fopenmp")


def compiles_openmp(args: Args) -> bool:
    """Whether clang itself compiles OpenMP, which it does not for GNU's runtime."""
    if runtime := args.get("-fopenmp="):
        return asks_for_openmp(args) and _IS_CLANGS_RUNTIME[runtime.choice(_IS_CLANGS_RUNTIME)]
    return "-fopenmp" in args and asks_for_openmp(args)


def lower(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    release, is_hip = toolchain.release, toolchain.offload == HIP
    if compiles_openmp(args) and not (is_hip and toolchain.is_device):
        version = args.number("-fopenmp-version=") or pick(rules.OPENMP_DEFAULTS, release)
        yield Arg("-fopenmp-version=", str(version))
    if args.has_flag("-munsafe-fp-atomics"):
        is_amdgpu = toolchain.triple.arch in ("amdgcn", "r600")
        if is_amdgpu or release in rules.UNSAFE_FP_ATOMICS_IS_LANGUAGE_OPTION:
            yield Arg("-munsafe-fp-atomics")
    if is_hip:
        if args.has_flag("-fgpu-rdc"):
            yield Arg("-fgpu-rdc")
        yield from args.forwarded("-fgpu-default-stream=", "--hipstdpar")
    links_hip = "--hip-link" in args and release in rules.HIP_LINK_MAKES_HOST_HIPS
    if (is_hip or (toolchain.host and links_hip)) and _approximates(args, toolchain):
        yield Arg("-fgpu-approx-transcendentals")
    elif (
        toolchain.offload
        and toolchain.is_device
        and release in rules.OPENMP_DEVICE_FAILS_ON_APPROX_FLAG
        and args.has_flag("-fgpu-approx-transcendentals")
    ):
        cause = (
            f"for OpenMP, {release} hands it to its front end under a name that is unknown there"
        )
        raise args["-fgpu-approx-transcendentals"].rejected(cause)


def _approximates(args: Args, toolchain: Toolchain) -> bool:
    flag = "-fgpu-approx-transcendentals"
    if toolchain.release in rules.FAST_MATH_IMPLIES_APPROX_FLAG:
        return args.has_flag(flag, args.has_flag("-ffast-math"))
    return toolchain.is_device and args.has_flag(flag)
