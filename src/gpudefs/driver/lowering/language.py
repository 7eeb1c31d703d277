"""The driver's flags that choose the standard and shape the language."""

from collections.abc import Iterator

from gpudefs.driver.lowering import microsoft
from gpudefs.driver.options.arguments import Arg, Args, with_negations
from gpudefs.driver.options.toolchain import HIP, Toolchain
from gpudefs.releases import rules

_SIGNEDNESS = with_negations("-fsigned-char", "-funsigned-char")
_OPTIONAL_IN_CXX = with_negations("-fchar8_t", "-fsized-deallocation", "-faligned-allocation")


def lower(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    conventions = toolchain.conventions
    yield from args.forwarded("-cl-std=", "-undef", "-pthread")
    if standard := _standard(args, toolchain):
        yield standard
    if args.enabled("-ffreestanding", "-fhosted"):
        yield Arg("-ffreestanding")
    if args.has_flag("-fblocks"):
        yield Arg("-fblocks")

    is_aarch64, signedness = conventions.arch == "aarch64", args.last_name(*_SIGNEDNESS)
    if signedness in ("-funsigned-char", "-fno-signed-char") or (is_aarch64 and not signedness):
        yield Arg("-fno-signed-char")
    if (is_short := args.enabled("-fshort-wchar")) is not None:
        wide_type = "unsigned" if is_aarch64 else "int"
        yield Arg("-fwchar-type=", "short" if is_short else wide_type)

    if toolchain.is_cplusplus:
        if not toolchain.rtti:
            yield Arg("-fno-rtti")
        if args.has_flag("-Wdeprecated", True):
            yield Arg("-fdeprecated-macro")
    if not _has_threadsafe_statics(args, toolchain):
        yield Arg("-fno-threadsafe-statics")
    yield from args.all(*_OPTIONAL_IN_CXX)

    if (extensions := args.get("-cl-ext=")) and "-cl-std=" not in args:
        # The driver forwards only the first name of the list.
        yield extensions._replace(value=extensions.value.partition(",")[0])
    wants_header = (toolchain.is_opencl or "-cl-std=" in args) and "-cl-no-stdinc" not in args
    if wants_header and toolchain.release in rules.OPENCL_DEFAULT_HEADER:
        yield from (Arg("-finclude-default-header"), Arg("-fdeclare-opencl-builtins"))


def _standard(args: Args, toolchain: Toolchain) -> Arg | None:
    """None leaves the standard to the front end."""
    if chosen := args.last("-std=", "-ansi"):
        ansi = Arg("-std=", "c++98" if toolchain.is_cplusplus else "c89")
        return ansi if chosen.name == "-ansi" else chosen
    if toolchain.is_cplusplus and toolchain.conventions.os == "windows":
        return Arg("-std=", "c++14" if microsoft.is_2015_or_later(args, toolchain) else "c++11")
    if toolchain.offload == HIP and toolchain.release in rules.HIP_IS_CXX11_BY_DEFAULT:
        return Arg("-std=", "c++11")
    return None


def _has_threadsafe_statics(args: Args, toolchain: Toolchain) -> bool:
    release = toolchain.release
    is_hip_device = toolchain.is_device and toolchain.offload == HIP
    if is_hip_device and release in rules.HIP_DEVICE_HAS_NO_THREADSAFE_STATICS:
        return False
    by_default = not (toolchain.is_opencl and release in rules.OPENCL_HAS_NO_THREADSAFE_STATICS)
    if toolchain.conventions.os == "windows":
        by_default &= microsoft.is_2015_or_later(args, toolchain)
    return args.has_flag("-fthreadsafe-statics", by_default)
