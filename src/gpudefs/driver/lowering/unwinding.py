"""The driver's flags for exceptions, and for whatever else needs call frame information."""

from collections.abc import Iterator

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Arg, Args, with_negations
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.releases import rules
from gpudefs.releases.spans import NEVER

# The front end's option that defines __GCC_HAVE_DWARF2_CFI_ASM. Before clang 22, the driver
# passes a -D for the macro instead.
CFI_OPTION = "-fdwarf2-cfi-asm"
_EXCEPTIONS = with_negations("-fexceptions", "-fcxx-exceptions")
_DEBUG_LEVELS = (*spellings.DEBUG_FLAGS, *spellings.NO_DEBUG_FLAGS)
_UNWINDS_BY_DEFAULT = {
    "x86_64": rules.ALWAYS,
    "aarch64": rules.AARCH64_UNWINDS_BY_DEFAULT,
    "amdgcn": rules.GPU_UNWINDS_BY_DEFAULT,
}


def lower(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    if cl := toolchain.clang_cl:
        in_cplusplus = in_any_language = toolchain.side in cl.sides_with_exceptions
        needs_frames = False
    else:
        in_cplusplus = toolchain.is_cplusplus and _has_cplusplus_exceptions(args, toolchain)
        in_any_language = needs_frames = in_cplusplus or args.has_flag("-fexceptions")
    if in_cplusplus:
        yield Arg("-fcxx-exceptions")
    if in_any_language:
        yield Arg("-fexceptions")
    if toolchain.triple.is_elf and (
        needs_frames or _has_unwind_tables(args, toolchain) or _has_debug_info(args)
    ):
        yield Arg(CFI_OPTION)


def _has_cplusplus_exceptions(args: Args, toolchain: Toolchain) -> bool:
    if last := args.last_name(*_EXCEPTIONS):
        return not last.startswith("-fno-")
    return bool(toolchain.host) or toolchain.release not in rules.GPU_HAS_NO_EXCEPTIONS_BY_DEFAULT


def _has_debug_info(args: Args) -> bool:
    return args.has_any(*_DEBUG_LEVELS) and args.last_name(*_DEBUG_LEVELS) in spellings.DEBUG_FLAGS


def _has_unwind_tables(args: Args, toolchain: Toolchain) -> bool:
    release = toolchain.release
    is_hosted = not args.enabled("-ffreestanding", "-fhosted")
    by_default = is_hosted and release in _UNWINDS_BY_DEFAULT.get(toolchain.triple.arch, NEVER)
    asynchronous = args.has_flag("-fasynchronous-unwind-tables", by_default)
    if release in rules.UNWIND_TABLES_FLAG_OVERRIDES_ASYNC:
        return args.has_flag("-funwind-tables", asynchronous)
    return asynchronous or args.has_flag("-funwind-tables")
