"""The driver's code generation flags that show in macros."""

from collections.abc import Iterator

from gpudefs.driver.lowering.offload import compiles_openmp
from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import RejectedFlagError, UnsupportedFlagError, quote
from gpudefs.releases import rules
from gpudefs.releases.release import Release

# The position of each is its level.
_STACK_PROTECTORS = (
    "-fno-stack-protector",
    "-fstack-protector",
    "-fstack-protector-strong",
    "-fstack-protector-all",
)
_INLINING = ("-finline-functions", "-finline-hint-functions", "-fno-inline-functions")
_USUAL_MODELS = ("small", "kernel", "medium", "large")
# No GPU has a macro for its code model.
_CODE_MODELS = {
    "x86_64": _USUAL_MODELS,
    **dict.fromkeys(("amdgcn", "r600"), (*_USUAL_MODELS, "tiny", "medlow", "medany")),
}
_PIC_CHOICES = (*spellings.PIC_FLAGS, *spellings.NO_PIC_FLAGS)
_PIE_CHOICES = ("-fPIE", "-fpie", "-fno-PIE", "-fno-pie")
_PIC_CHOICES_WITHOUT_PIE = tuple(flag for flag in _PIC_CHOICES if flag not in ("-fPIE", "-fpie"))


def lower(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    yield from _optimization(args, toolchain.release)
    yield from _hardening(args, toolchain)
    pic = _position_independence(args, toolchain)
    if pic in spellings.PIC_FLAGS:
        yield Arg("-pic-level", "2" if pic in ("-fPIC", "-fPIE") else "1")
    if pic in ("-fPIE", "-fpie"):
        yield Arg("-pic-is-pie")
    if (model := args.get("-mcmodel=")) and not toolchain.is_device:
        if model.value not in _CODE_MODELS.get(toolchain.triple.arch, ("small",)):
            raise UnsupportedFlagError(
                f"gpudefs does not model {quote(model)} for {toolchain.triple}"
            )
        yield model


def _optimization(args: Args, release: Release) -> Iterator[Arg]:
    is_fast = "-fopenmp-target-fast" in args and args.has_flag("-fopenmp-target-fast")
    if is_fast and release in rules.TARGET_FAST_OPTIMIZES and compiles_openmp(args):
        # An -O that the user gave comes after this one, and wins.
        yield Arg("-O", "3")
    yield from args.forwarded("-O", "-cl-opt-disable")
    if _forbids_inlining(args, release):
        yield Arg("-fno-inline")


def _forbids_inlining(args: Args, release: Release) -> bool:
    if release not in rules.INLINE_FLAG_UNDOES_NO_INLINE:
        return "-fno-inline" in args and not args.has_any(*_INLINING)
    if (allowed := args.enabled("-finline")) is not None:
        return not allowed
    no_functions = args.last_name(*_INLINING) == "-fno-inline-functions"
    return no_functions and release in rules.NO_INLINE_FUNCTIONS_DEFINES_MACRO


def _hardening(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    protector = args.last_name(*_STACK_PROTECTORS)
    cl = toolchain.clang_cl
    if cl and cl.protects_stack and protector in ("", "-fno-stack-protector"):
        protector = "-fstack-protector-strong"
    if protector:
        yield Arg("-stack-protector", str(_STACK_PROTECTORS.index(protector)))
    if protection := args.last("-fcf-protection", "-fcf-protection="):
        yield protection if protection.name.endswith("=") else Arg("-fcf-protection=", "full")


def _position_independence(args: Args, toolchain: Toolchain) -> str:
    """The flag such as -fPIC that is in effect, whether given or by default; "" for none."""
    release, triple = toolchain.release, toolchain.triple
    is_gpu_toolchain = toolchain.is_gpu_toolchain
    if toolchain.is_openmp_device and release in rules.OPENMP_DEVICE_TAKES_PIC_FLAGS:
        return args.last_name(*_PIC_CHOICES) or "-fPIC"
    if toolchain.is_openmp_device and release in rules.OPENMP_DEVICE_TAKES_PIE_FLAGS:
        return args.last_name(*_PIE_CHOICES) or "-fPIC"
    if is_gpu_toolchain and release in rules.GPU_PIC_IS_FORCED:
        return "-fPIC"
    if toolchain.is_openmp_device and release in rules.OPENMP_DEVICE_IS_PIC_BY_DEFAULT:
        return args.last_name(*_PIC_CHOICES) or "-fPIC"
    drops_pie = is_gpu_toolchain and release in rules.GPU_TOOLCHAIN_DROPS_PIE
    given = args.last_name(*(_PIC_CHOICES_WITHOUT_PIE if drops_pie else _PIC_CHOICES))
    if triple.os == "windows":
        if given in spellings.PIC_FLAGS:
            raise RejectedFlagError(f"clang rejects {given!r} with a Windows host; remove it")
        return "-fPIC"
    if not given and triple.os == "linux" and release in rules.LINUX_PIE_BY_DEFAULT:
        return "-fPIE"
    is_pic = release not in rules.GPU_PIC_IS_FORCED or release in rules.BARE_AMDGCN_TRIPLE_STAYS_PIC
    if not given and triple.arch == "amdgcn" and is_pic:
        return "-fpic"
    return given
