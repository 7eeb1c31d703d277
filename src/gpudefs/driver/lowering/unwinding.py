"""Exceptions, and whatever else needs call frame information."""

from gpudefs.driver.lowering.topics import Topic, switched_on
from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Arg, Args, with_negations
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import RejectedFlagError, quote
from gpudefs.releases import rules
from gpudefs.releases.spans import NEVER
from gpudefs.releases.wording import others_do
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import Standard

_CFI_OPTION = "-fdwarf2-cfi-asm"
_EXCEPTIONS = with_negations("-fexceptions", "-fcxx-exceptions")


def _lower(args: Args, toolchain: Toolchain) -> list[Arg]:
    release, triple = toolchain.release, toolchain.triple
    by_default = toolchain.host or release not in rules.GPU_HAS_NO_EXCEPTIONS_BY_DEFAULT
    last = args.last_name(*_EXCEPTIONS)
    in_cxx = toolchain.is_cplusplus and ("-fno-" not in last if last else by_default)
    any_kind = in_cxx or args.flag("-fexceptions")
    needs_frames = any_kind
    if spellings.CL_MODE in args:
        side = "device" if toolchain.is_device else "host"
        in_cxx = any_kind = Arg(spellings.CL_EXCEPTIONS, side) in args.every
        needs_frames = False
    sanitized = _sanitizes_address(args, toolchain)
    debug_level = args.last_name(*spellings.DEBUG_FLAGS, *spellings.NO_DEBUG_FLAGS)
    needs_frames = (
        needs_frames or debug_level in spellings.DEBUG_FLAGS or _unwinds(args, toolchain, sanitized)
    )
    switches: dict[str, object] = {
        "-fcxx-exceptions": in_cxx,
        "-fexceptions": any_kind,
        "-fsanitize=address": sanitized,
        _CFI_OPTION: triple.is_elf and needs_frames,
    }
    return switched_on(switches)


def _settle(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    may_throw = not toolchain.is_openmp_device and not (standard.opencl and standard.cplusplus)
    return LangOptions(
        exceptions=may_throw and "-fexceptions" in args,
        cxx_exceptions=may_throw and "-fcxx-exceptions" in args,
        sanitize_address="-fsanitize=address" in args,
        dwarf_cfi_asm=_CFI_OPTION in args and toolchain.release in rules.CFI_MACRO_FROM_FRONT_END,
    )


def has_call_frames(args: Args, toolchain: Toolchain) -> bool:
    return Arg(_CFI_OPTION) in _lower(args, toolchain)


def _unwinds(args: Args, toolchain: Toolchain, sanitized: bool) -> bool:
    by_default = {
        "x86_64": rules.ALWAYS,
        "aarch64": rules.AARCH64_UNWINDS_BY_DEFAULT,
        "amdgcn": rules.GPU_UNWINDS_BY_DEFAULT,
    }.get(toolchain.triple.arch, NEVER)
    is_hosted = not args.setting("-ffreestanding", "-fhosted")
    wanted = is_hosted and (sanitized or toolchain.release in by_default)
    asynchronous = args.flag("-fasynchronous-unwind-tables", wanted)
    if toolchain.release in rules.UNWIND_TABLES_FLAG_OVERRIDES_ASYNC:
        return args.flag("-funwind-tables", asynchronous)
    return asynchronous or args.flag("-funwind-tables")


def _sanitizes_address(args: Args, toolchain: Toolchain) -> bool:
    named = [a for a in args.all("-fsanitize=", "-fno-sanitize=") if a.value in ("address", "all")]
    last = named[-1] if named else None
    for arg in named:
        if arg.name == "-fsanitize=" and arg.value == "all":
            raise arg.rejected("name the sanitizers")
    if last is None or last.name != "-fsanitize=":
        return False
    if toolchain.host is not None or toolchain.triple.arch == "spirv64":
        return True
    taking = rules.ADDRESS_SANITIZER_ON_ANY_GPU_TRIPLE
    if toolchain.triple.os == "amdhsa":
        taking |= rules.ADDRESS_SANITIZER_ON_HSA
        taking |= rules.ADDRESS_SANITIZER_IN_HSA_OPENCL if toolchain.is_opencl else NEVER
    if toolchain.release not in taking:
        raise RejectedFlagError(
            f"{toolchain.release} rejects {quote(last)} for {toolchain.triple}" + others_do(taking)
        )
    return True


TOPIC = Topic(
    (
        *_EXCEPTIONS,
        *with_negations("-fsanitize=", "-funwind-tables", "-fasynchronous-unwind-tables"),
        *("-ffreestanding", "-fhosted", spellings.CL_MODE, spellings.CL_EXCEPTIONS),
        *spellings.DEBUG_FLAGS,
        *spellings.NO_DEBUG_FLAGS,
    ),
    _lower,
    _settle,
)
