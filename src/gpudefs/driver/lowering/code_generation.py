"""The driver's code generation flags that show in macros."""

from collections.abc import Iterator

from gpudefs.driver.lowering.topics import Topic, forwarded, switched_on
from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Arg, Args, with_negations
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import RejectedFlagError, UnsupportedFlagError, quote
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import Standard

_NAMED_LEVELS = ("", "g", "s", "z", "fast")
_CF_FLAGS = ("-fcf-protection", "-fcf-protection=")
_CF_PROTECTION = ("none", "branch", "return", "full")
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


def _lower_optimization(args: Args, toolchain: Toolchain) -> list[Arg]:
    forbidden = switched_on({"-fno-inline": _forbids_inlining(args, toolchain.release)})
    return forwarded(args, "-O", "-cl-opt-disable") + forbidden


def _settle_optimization(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    if level := args.get("-O"):
        optimize = level.value in _NAMED_LEVELS or level.number() > 0
    else:
        optimize = toolchain.is_opencl and "-cl-opt-disable" not in args
    return LangOptions(
        optimize=optimize,
        optimize_size=args.value("-O") in ("s", "z"),
        no_inline=not optimize or "-fno-inline" in args,
    )


def _forbids_inlining(args: Args, release: Release) -> bool:
    if release not in rules.INLINE_FLAG_UNDOES_NO_INLINE:
        return "-fno-inline" in args and not args.has_any(*_INLINING)
    if (allowed := args.setting("-finline")) is not None:
        return not allowed
    no_functions = args.last_name(*_INLINING) == "-fno-inline-functions"
    return no_functions and release in rules.NO_INLINE_FUNCTIONS_DEFINES_MACRO


def _lower_hardening(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    protector = args.last_name(*_STACK_PROTECTORS)
    if spellings.CL_PROTECTS_STACK in args and protector in ("", "-fno-stack-protector"):
        protector = "-fstack-protector-strong"
    if protector:
        yield Arg("-stack-protector", str(_STACK_PROTECTORS.index(protector)))
    if protection := args.last(*_CF_FLAGS):
        yield protection if protection.name.endswith("=") else Arg("-fcf-protection=", "full")


def _settle_hardening(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    level, protection = args.get("-stack-protector"), args.get("-fcf-protection=")
    return LangOptions(
        stack_protector=int(level.choice("0123")) if level else 0,
        cf_protection=_CF_PROTECTION.index(protection.choice(_CF_PROTECTION)) if protection else 0,
    )


def _lower_addressing(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    yield from _position_independence(args, toolchain)
    if (model := args.get("-mcmodel=")) and not toolchain.is_device:
        if model.value not in _CODE_MODELS.get(toolchain.triple.arch, ("small",)):
            raise UnsupportedFlagError(
                f"gpudefs does not model {quote(model)} for {toolchain.triple}"
            )
        yield model


def _settle_addressing(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    return LangOptions(
        pic_level=args.number("-pic-level"),
        pie="-pic-is-pie" in args,
        code_model=args.value("-mcmodel=", "" if toolchain.is_device else "small"),
    )


def _position_independence(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    release, triple = toolchain.release, toolchain.triple
    flags: tuple[str, ...] = (*spellings.PIC_FLAGS, *spellings.NO_PIC_FLAGS)
    is_pic_by_default = (
        toolchain.is_openmp_device and release in rules.OPENMP_DEVICE_IS_PIC_BY_DEFAULT
    )
    drops_pie = toolchain.is_gpu_toolchain and release in rules.GPU_TOOLCHAIN_DROPS_PIE
    if drops_pie and not is_pic_by_default:
        flags = tuple(flag for flag in flags if flag not in ("-fPIE", "-fpie"))
    last = args.last_name(*flags)
    if triple.os == "windows" and last in spellings.PIC_FLAGS:
        raise RejectedFlagError(f"clang rejects {last!r} with a Windows host")
    is_forced = toolchain.is_gpu_toolchain and release in rules.GPU_PIC_IS_FORCED
    if is_forced or triple.os == "windows" or (is_pic_by_default and not last):
        last = "-fPIC"
    elif not last and triple.os == "linux" and release in rules.LINUX_PIE_BY_DEFAULT:
        last = "-fPIE"
    elif not last and triple.arch == "amdgcn" and release not in rules.GPU_PIC_IS_FORCED:
        last = "-fpic"
    if last in spellings.PIC_FLAGS:
        yield Arg("-pic-level", "2" if last[2:].isupper() else "1")
        if last.lower() == "-fpie":
            yield Arg("-pic-is-pie")


TOPICS = (
    Topic(
        ("-O", "-cl-opt-disable", *with_negations("-finline"), *_INLINING),
        _lower_optimization,
        _settle_optimization,
    ),
    Topic(
        (*_STACK_PROTECTORS, spellings.CL_PROTECTS_STACK, *_CF_FLAGS),
        _lower_hardening,
        _settle_hardening,
    ),
    Topic(
        (*spellings.PIC_FLAGS, *spellings.NO_PIC_FLAGS, "-mcmodel="),
        _lower_addressing,
        _settle_addressing,
    ),
)
