"""How the flags of a pass ask for f32 denormals to be treated."""

from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.toolchain import HIP, Toolchain
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.options import DENORMAL_MODES, IEEE, PRESERVE_SIGN, CodeGenOptions

_RESETS = ("-fno-fast-math", "-fno-unsafe-math-optimizations", "-ffp-model=")


def denormal_mode(arg: Arg, release: Release) -> str:
    """The mode that a flag names: one word, or "output,input" if the two differ."""
    has_dynamic = release in rules.DYNAMIC_DENORMALS
    modes = [mode for mode in DENORMAL_MODES if mode != "dynamic" or has_dynamic]
    for_output, _, for_input = arg.value.partition(",")
    for_output = for_output or IEEE
    if not {for_output, for_input or IEEE} <= set(modes):
        raise arg.rejected(f"a denormal mode is one of {', '.join(modes)}")
    return for_output if for_input in ("", for_output) else f"{for_output},{for_input}"


def check_denormal_modes(args: Args, front_end: Args, release: Release) -> None:
    modes = args.all("-fdenormal-fp-math=")
    if not (modes or front_end):
        return
    if release in rules.DENORMAL_FEATURES:
        # Here the driver checks nothing, and forwards only the mode that is still in force.
        last = args.last("-fdenormal-fp-math=", *_RESETS)
        modes = [arg for arg in modes if arg == last]
    for arg in (*modes, *front_end.all("-fdenormal-fp-math=", "-fdenormal-fp-math-f32=")):
        denormal_mode(arg, release)


def codegen_options(
    args: Args, front_end: Args, toolchain: Toolchain, gpu_flushes: bool, *, cc1: bool
) -> CodeGenOptions:
    """`args` are the driver's, and `front_end` what -Xclang or -cc1 gave."""
    release, is_hip = toolchain.release, toolchain.offload == HIP
    hip_flush = args.enabled("-fgpu-flush-denormals-to-zero") if is_hip else None
    opencl_flush = "-cl-denorms-are-zero" in args
    if release in rules.DENORMAL_FEATURES:
        on_device = toolchain.is_device and (
            bool(hip_flush) or "-fcuda-flush-denormals-to-zero" in front_end
        )
        return CodeGenOptions(
            flush_denorm=on_device or opencl_flush or "-cl-denorms-are-zero" in front_end
        )

    flush = gpu_flushes or (opencl_flush and not is_hip) if hip_flush is None else hip_flush
    for_all = IEEE
    for_f32 = PRESERVE_SIGN if flush and toolchain.is_gpu_toolchain and not cc1 else IEEE
    covers_f32 = release in rules.DENORMAL_FLAG_COVERS_F32
    for arg in args.every:
        if arg.name == "-fdenormal-fp-math=":
            for_all = denormal_mode(arg, release)
            for_f32 = for_all if covers_f32 else for_f32
        elif arg.name in _RESETS and release in rules.SAFE_MATH_RESETS_DENORMALS:
            for_all = for_f32 = IEEE
    # The driver names the f32 mode only where it differs from the general one.
    named_f32 = None if for_f32 == for_all else for_f32
    if given := front_end.get("-fdenormal-fp-math="):
        for_all = denormal_mode(given, release)
    if given := front_end.get("-fdenormal-fp-math-f32="):
        named_f32 = denormal_mode(given, release)
    return CodeGenOptions(denormal_mode_f32=named_f32 or (for_all if covers_f32 else IEEE))
