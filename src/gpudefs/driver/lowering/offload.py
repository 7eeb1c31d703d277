"""The flags of HIP and OpenMP that reach the front end."""

from collections.abc import Iterator

from gpudefs.driver.lowering.topics import Topic, forwarded
from gpudefs.driver.options.arguments import Arg, Args, with_negations
from gpudefs.driver.options.toolchain import HIP, Toolchain
from gpudefs.releases import rules
from gpudefs.releases.spans import pick
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import Standard

_OPENMP_SWITCHES = ("-fopenmp", "-fopenmp=", "-fno-openmp")
_IS_CLANGS_RUNTIME = {"libomp": True, "libiomp5": True, "libgomp": False}


def asks_for_openmp(args: Args) -> bool:
    return args.last_name(*_OPENMP_SWITCHES).startswith("-fopenmp")


def compiles_openmp(args: Args) -> bool:
    """Whether clang itself does, which it does not for GNU's runtime."""
    if runtime := args.get("-fopenmp="):
        return asks_for_openmp(args) and _IS_CLANGS_RUNTIME[runtime.choice(_IS_CLANGS_RUNTIME)]
    return "-fopenmp" in args and asks_for_openmp(args)


def _lower(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    release, is_hip = toolchain.release, toolchain.offload == HIP
    if compiles_openmp(args) and not (is_hip and toolchain.is_device):
        version = args.number("-fopenmp-version=") or pick(rules.OPENMP_DEFAULTS, release)
        yield Arg("-fopenmp-version=", str(version))
    on_any_side = release in rules.UNSAFE_FP_ATOMICS_IS_LANGUAGE_OPTION
    is_amdgpu = toolchain.triple.arch in ("amdgcn", "r600")
    if args.flag("-munsafe-fp-atomics") and (on_any_side or is_amdgpu):
        yield Arg("-munsafe-fp-atomics")
    if is_hip:
        yield from [Arg("-fgpu-rdc")] * args.flag("-fgpu-rdc")
        yield from forwarded(args, "-fgpu-default-stream=", "--hipstdpar")
    elif not (
        toolchain.host and "--hip-link" in args and release in rules.HIP_LINK_MAKES_HOST_HIPS
    ):
        return
    follows_fast_math = release in rules.FAST_MATH_IMPLIES_APPROX_FLAG
    by_default = follows_fast_math and args.flag("-ffast-math")
    if args.flag("-fgpu-approx-transcendentals", by_default) and (
        follows_fast_math or toolchain.is_device
    ):
        yield Arg("-fgpu-approx-transcendentals")


def _settle(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    stream = args.get("-fgpu-default-stream=")
    return LangOptions(
        hip=toolchain.offload == HIP,
        is_device=toolchain.is_device,
        openmp_version=args.number("-fopenmp-version="),
        relocatable_device_code="-fgpu-rdc" in args,
        per_thread_default_stream=bool(
            stream and stream.choice(("legacy", "per-thread")) != "legacy"
        ),
        standard_parallelism="--hipstdpar" in args,
        approx_transcendentals="-fgpu-approx-transcendentals" in args,
        unsafe_fp_atomics="-munsafe-fp-atomics" in args,
    )


_SWITCHES = ("-munsafe-fp-atomics", "-fgpu-rdc", "-fgpu-approx-transcendentals", "-ffast-math")
_OTHERS = ("-fopenmp-version=", "-fgpu-default-stream=", "--hipstdpar", "--hip-link")
TOPIC = Topic((*_OPENMP_SWITCHES, *with_negations(*_SWITCHES), *_OTHERS), _lower, _settle)
