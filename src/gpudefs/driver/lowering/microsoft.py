"""The driver's flags for compatibility with Microsoft's and GNU's compilers."""

import re
from collections.abc import Iterator

from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.releases import rules
from gpudefs.releases.spans import pick

_VERSION_OPTION = "-fms-compatibility-version="
_DEFAULT_GNUC = Arg("-fgnuc-version=", "4.2.1")


def lower(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    release, cl = toolchain.release, toolchain.clang_cl
    is_msvc = toolchain.conventions.os == "windows"
    has_extensions = args.has_flag("-fms-extensions", is_msvc)
    if has_extensions:
        yield Arg("-fms-extensions")
    is_compatible = args.has_flag("-fms-compatibility", is_msvc and has_extensions)
    if is_compatible:
        yield Arg("-fms-compatibility")
    if cl and not cl.has_rtti_data:
        yield Arg("-fno-rtti-data")
    gnuc = args.get("-fgnuc-version=") or (None if is_compatible else _DEFAULT_GNUC)
    is_for_amdgcn_alone = toolchain.triple.arch == "amdgcn" and not toolchain.host
    is_dropped = is_for_amdgcn_alone and release in rules.AMDGCN_TRIPLE_DROPS_GNUC
    if gnuc and gnuc_version(gnuc) and not is_dropped:
        yield gnuc
    if version := _msvc_version(args, toolchain):
        yield version
    by_default = (
        release in rules.MS_VOLATILE_BY_DEFAULT and release not in rules.WINDOWS_KEEPS_ISO_VOLATILE
    )
    is_volatile = toolchain.triple.os == "windows" and (by_default or cl is not None)
    if args.has_flag("-fms-volatile", is_volatile) and release in rules.MS_VOLATILE_FLAG:
        yield Arg("-fms-volatile")


def gnuc_version(arg: Arg | None) -> tuple[int, int, int] | None:
    """None if no version of GCC is imitated."""
    if arg is None or not arg.value:
        return None
    major, minor, patch = version = version_parts(arg)
    if major >= 400_000 or minor >= 100 or patch >= 100 or arg.value.count(".") > 2:
        raise arg.rejected("a GCC version has at most three parts, the last two below 100")
    return version if any(version) else None


def version_parts(arg: Arg) -> tuple[int, int, int]:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){0,3}", arg.value):
        raise arg.rejected("the value must be a version such as 19.33")
    major, minor, patch, *_ = (*map(int, arg.value.split(".")), 0, 0)
    return major, minor, patch


def is_2015_or_later(args: Args, toolchain: Toolchain) -> bool:
    version = _msvc_version(args, toolchain)
    return version is not None and version_parts(version)[0] >= 19


def _msvc_version(args: Args, toolchain: Toolchain) -> Arg | None:
    if stated := stated_version(args, toolchain):
        return stated
    if toolchain.host and toolchain.host.os == "windows" and args.has_flag("-fms-extensions", True):
        return Arg(_VERSION_OPTION, pick(rules.MSVC_DEFAULT_VERSIONS, toolchain.release))
    return None


def stated_version(args: Args, toolchain: Toolchain) -> Arg | None:
    """The Microsoft compiler that a flag or the host's triple names."""
    dotted, packed = args.get(_VERSION_OPTION), args.get("-fmsc-version=")
    if dotted and packed:
        raise packed.rejected(f"it cannot go with {_VERSION_OPTION}")
    if dotted and any(version_parts(dotted)):
        return dotted
    if packed and packed.number():
        # It is written as 19, 1933 or 193331629. With three digits, the first is the major.
        digits = str(packed.number())
        major_size = 1 if len(digits) == 3 else 2
        parts = (digits[:major_size], digits[major_size:4], digits[4:])
        return Arg(_VERSION_OPTION, ".".join(part or "0" for part in parts))
    host = toolchain.host
    in_triple = host.environment.removeprefix("msvc") if host and host.os == "windows" else ""
    return Arg(_VERSION_OPTION, in_triple) if in_triple else None


def early_macro_flags(args: Args, toolchain: Toolchain) -> tuple[str, ...]:
    """What the driver defines before the user's own -D and -U."""
    if toolchain.host is None:
        return ()
    names = list(toolchain.clang_cl.runtime_macros) if toolchain.clang_cl else []
    if toolchain.host.os == "windows" and _lacks_static_rtti(args, toolchain):
        names.append("_HAS_STATIC_RTTI=0")
    return tuple(f"-D{name}" for name in names)


def _lacks_static_rtti(args: Args, toolchain: Toolchain) -> bool:
    release, rtti = toolchain.release, args.enabled("-frtti")
    on_device = rules.MSVC_NO_STATIC_RTTI_MACRO_ON_DEVICE
    if release not in (on_device if toolchain.is_device else rules.MSVC_NO_STATIC_RTTI_MACRO):
        return False
    if release in rules.MSVC_NO_STATIC_RTTI_MACRO_WITH_EITHER_FLAG:
        return rtti is not None
    return rtti is False
