"""The flags for compatibility with Microsoft's and GNU's compilers."""

import re
from collections.abc import Iterator

from gpudefs.driver.lowering.topics import Topic
from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Arg, Args, with_negations
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.releases import rules
from gpudefs.releases.spans import pick
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import Standard

_VERSION = r"[0-9]{1,9}(\.[0-9]{1,9}){0,3}"
# These decide which of Microsoft's compilers is imitated, and so the default standard.
VERSION_FLAGS = (
    "-fms-compatibility-version=",
    "-fmsc-version=",
    *with_negations("-fms-extensions"),
)


def _version_parts(arg: Arg) -> tuple[int, int, int]:
    if not re.fullmatch(_VERSION, arg.value):
        raise arg.rejected("the value must be a version such as 19.33")
    major, minor, patch, *_ = (*map(int, arg.value.split(".")), 0, 0)
    return major, minor, patch


def _lower(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    is_msvc = toolchain.conventions.os == "windows"
    if args.flag("-fms-extensions", is_msvc):
        yield Arg("-fms-extensions")
    is_compatible = args.flag("-fms-compatibility", is_msvc and args.flag("-fms-extensions", True))
    if is_compatible:
        yield Arg("-fms-compatibility")
    if spellings.CL_NO_RTTI_DATA in args:
        yield Arg("-fno-rtti-data")
    if gnuc := args.get("-fgnuc-version="):
        yield gnuc
    elif not is_compatible:
        yield Arg("-fgnuc-version=", "4.2.1")
    if version := _msvc_version(args, toolchain):
        yield version
    by_default = toolchain.triple.os == "windows" and (
        toolchain.release in rules.MS_VOLATILE_BY_DEFAULT or spellings.CL_MODE in args
    )
    if toolchain.release in rules.MS_VOLATILE_FLAG and args.flag("-fms-volatile", by_default):
        yield Arg("-fms-volatile")


def _settle(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    version = args.get("-fms-compatibility-version=")
    major, minor, build = _version_parts(version) if version else (0, 0, 0)
    return LangOptions(
        gnuc_version=_gnuc_version(args),
        ms_extensions=args.has_any("-fms-extensions", "-fms-compatibility"),
        ms_compatibility="-fms-compatibility" in args,
        ms_version=(major * 10_000_000 + minor * 100_000 + build) % 2**32,
        ms_volatile="-fms-volatile" in args,
        rtti_data="-fno-rtti-data" not in args,
    )


def _gnuc_version(args: Args) -> tuple[int, int, int] | None:
    arg = args.get("-fgnuc-version=")
    if arg is None or not arg.value:
        return None
    version = _version_parts(arg)
    if max(version[1:]) >= 100 or version[0] >= 400_000 or arg.value.count(".") > 2:
        raise arg.rejected("a GCC version has at most three parts, the last two below 100")
    return version if any(version) else None


def is_2015_or_later(args: Args, toolchain: Toolchain) -> bool:
    version = _msvc_version(args, toolchain)
    return version is not None and _version_parts(version)[0] >= 19


def _msvc_version(args: Args, toolchain: Toolchain) -> Arg | None:
    if stated := stated_version(args, toolchain):
        return stated
    has_default = toolchain.kind == "windows" and args.flag("-fms-extensions", True)
    default = pick(rules.MSVC_DEFAULT_VERSIONS, toolchain.release) if has_default else ""
    return Arg("-fms-compatibility-version=", default) if default else None


def stated_version(args: Args, toolchain: Toolchain) -> Arg | None:
    name = "-fms-compatibility-version="
    dotted, packed = args.get(name), args.get("-fmsc-version=")
    if dotted and packed:
        raise packed.rejected(f"it cannot go with {name}")
    if dotted and any(_version_parts(dotted)):
        return dotted
    if packed and packed.number():
        # 19, 1933 or 193331629
        digits = str(packed.number())
        split = len(digits) % 2 if 2 < len(digits) <= 4 else 0
        parts = (digits[: 2 - split], digits[2 - split : 4 - split], digits[4:])
        return Arg(name, ".".join(part or "0" for part in parts))
    host = toolchain.host
    in_triple = host.environment.removeprefix("msvc") if host and host.os == "windows" else ""
    return Arg(name, in_triple) if in_triple else None


def early_macro_flags(args: Args, toolchain: Toolchain) -> tuple[str, ...]:
    """What the driver defines before the user's own -D and -U."""
    marks = args.all(spellings.EARLY_MACRO)
    runtime = tuple(f"-D{arg.value}" for arg in marks) if marks else ()
    if toolchain.host is None or toolchain.host.os != "windows":
        return runtime
    on_device = rules.MSVC_NO_STATIC_RTTI_MACRO_ON_DEVICE
    releases = on_device if toolchain.is_device else rules.MSVC_NO_STATIC_RTTI_MACRO
    rtti = args.setting("-frtti")
    either = toolchain.release in rules.MSVC_NO_STATIC_RTTI_MACRO_WITH_EITHER_FLAG
    lacks_rtti = toolchain.release in releases and (rtti is False or (rtti and either))
    return (*runtime, "-D_HAS_STATIC_RTTI=0") if lacks_rtti else runtime


TOPIC = Topic(
    (
        *with_negations("-fms-compatibility", "-fms-volatile"),
        *("-fgnuc-version=", spellings.CL_MODE, spellings.CL_NO_RTTI_DATA),
    ),
    _lower,
    _settle,
)
