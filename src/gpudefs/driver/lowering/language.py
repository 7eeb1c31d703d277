"""The flags that choose the standard and shape the language."""

from collections.abc import Iterator

from gpudefs.driver.lowering import microsoft
from gpudefs.driver.lowering.topics import Topic, forwarded, switched_on
from gpudefs.driver.options.arguments import Arg, Args, negated, with_negations
from gpudefs.driver.options.toolchain import HIP, Toolchain
from gpudefs.errors import UnsupportedFlagError
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import (
    ASSEMBLY,
    Standard,
    default_standard,
    parse_cl_standard,
    parse_standard,
)

CHOOSE_THE_STANDARD = frozenset(("-std=", "-ansi", "-cl-std=", *microsoft.VERSION_FLAGS))
_SIGNEDNESS = with_negations("-fsigned-char", "-funsigned-char")
_OPTIONAL_IN_CXX = ("-fchar8_t", "-fsized-deallocation", "-faligned-allocation")


def lower_standard(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    yield from forwarded(args, "-cl-std=")
    if chosen := args.last("-std=", "-ansi"):
        ansi = Arg("-std=", "c++98" if toolchain.is_cplusplus else "c89")
        yield ansi if chosen.name == "-ansi" else chosen
    elif toolchain.is_cplusplus and toolchain.conventions.os == "windows":
        yield Arg("-std=", "c++14" if microsoft.is_2015_or_later(args, toolchain) else "c++11")
    elif toolchain.offload == HIP and toolchain.release in rules.HIP_IS_CXX11_BY_DEFAULT:
        yield Arg("-std=", "c++11")


def settle_standard(args: Args, toolchain: Toolchain) -> Standard:
    language, release = toolchain.language, toolchain.release
    given = args.get("-std=")
    standard = parse_standard(given.value, language, release) if given else None
    if opencl := args.get("-cl-std="):
        standard = parse_cl_standard(opencl.value, release)
    return standard or default_standard(language, release)


def _lower_environment(args: Args, toolchain: Toolchain) -> list[Arg]:
    return forwarded(args, "-undef", "-pthread") + switched_on(
        {
            "-ffreestanding": args.setting("-ffreestanding", "-fhosted"),
            "-fblocks": args.flag("-fblocks"),
        }
    )


def _settle_environment(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    return LangOptions(
        standard=standard,
        assembly=toolchain.language == ASSEMBLY,
        predefines="-undef" not in args,
        freestanding="-ffreestanding" in args,
        posix_threads="-pthread" in args,
        blocks="-fblocks" in args,
    )


def _lower_characters(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    is_aarch64, signedness = toolchain.conventions.arch == "aarch64", args.last_name(*_SIGNEDNESS)
    if signedness in ("-funsigned-char", "-fno-signed-char") or (is_aarch64 and not signedness):
        yield Arg("-fno-signed-char")
    if (short := args.setting("-fshort-wchar")) is not None:
        yield Arg("-fwchar-type=", "short" if short else "unsigned" if is_aarch64 else "int")


def _settle_characters(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    return LangOptions(
        signed_char="-fno-signed-char" not in args or bool(standard.opencl),
        wchar_type=args.value("-fwchar-type="),
    )


def _lower_cplusplus(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    yield from switched_on(
        {
            "-fno-rtti": toolchain.is_cplusplus and not toolchain.rtti,
            "-fno-threadsafe-statics": not _has_threadsafe_statics(args, toolchain),
            "-fdeprecated-macro": toolchain.is_cplusplus and args.flag("-Wdeprecated", True),
        }
    )
    for flag in _OPTIONAL_IN_CXX:
        yield from args.all(flag, negated(flag))[-1:]


def _has_threadsafe_statics(args: Args, toolchain: Toolchain) -> bool:
    release = toolchain.release
    is_hip_device = toolchain.is_device and toolchain.offload == HIP
    if is_hip_device and release in rules.HIP_DEVICE_HAS_NO_THREADSAFE_STATICS:
        return False
    by_default = not (toolchain.is_opencl and release in rules.OPENCL_HAS_NO_THREADSAFE_STATICS)
    if toolchain.conventions.os == "windows":
        by_default &= microsoft.is_2015_or_later(args, toolchain)
    return args.flag("-fthreadsafe-statics", by_default)


def _settle_cplusplus(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    release = toolchain.release
    takes_char8 = standard.cplusplus or release in rules.CHAR8_FLAG_APPLIES_TO_C
    is_sized = standard.at_least("c++", 2014) and release in rules.SIZED_DEALLOCATION_BY_DEFAULT
    return LangOptions(
        rtti=standard.cplusplus and "-fno-rtti" not in args,
        threadsafe_statics="-fno-threadsafe-statics" not in args,
        char8=takes_char8 and args.flag("-fchar8_t", standard.at_least("c++", 2020)),
        sized_deallocation=args.flag("-fsized-deallocation", is_sized),
        aligned_allocation=args.flag("-faligned-allocation", standard.at_least("c++", 2017)),
        deprecated_macro="-fdeprecated-macro" in args,
    )


def _lower_opencl(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    if (extensions := args.get("-cl-ext=")) and "-cl-std=" not in args:
        yield extensions._replace(value=extensions.value.partition(",")[0])
    wanted = (toolchain.is_opencl or "-cl-std=" in args) and "-cl-no-stdinc" not in args
    if wanted and toolchain.release in rules.OPENCL_DEFAULT_HEADER:
        yield from (Arg("-finclude-default-header"), Arg("-fdeclare-opencl-builtins"))


def _settle_opencl(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    listed = (name for arg in args.all("-cl-ext=") for name in arg.value.split(","))
    return LangOptions(
        opencl_header=_includes_header(args, standard, toolchain.release),
        opencl_extensions=tuple(filter(None, listed)),
    )


def _includes_header(args: Args, standard: Standard, release: Release) -> bool:
    if "-finclude-default-header" not in args or not standard.opencl:
        return False
    if "-fdeclare-opencl-builtins" in args and release in rules.OPENCL_DEFAULT_HEADER:
        return True
    raise UnsupportedFlagError(
        "gpudefs does not model the whole of opencl-c.h, "
        f"which -finclude-default-header reads here in {release}"
    )


TOPICS = (
    Topic(
        ("-undef", "-pthread", "-ffreestanding", "-fhosted", *with_negations("-fblocks")),
        _lower_environment,
        _settle_environment,
    ),
    Topic((*_SIGNEDNESS, *with_negations("-fshort-wchar")), _lower_characters, _settle_characters),
    Topic(
        with_negations("-fthreadsafe-statics", "-Wdeprecated", *_OPTIONAL_IN_CXX),
        _lower_cplusplus,
        _settle_cplusplus,
    ),
    Topic(("-cl-ext=", "-cl-no-stdinc"), _lower_opencl, _settle_opencl),
)
