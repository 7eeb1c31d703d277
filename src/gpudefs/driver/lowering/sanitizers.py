"""Which device passes of an offload command can have a sanitizer."""

import re
from collections.abc import Iterable, Sequence

from gpudefs.driver.lowering.unwinding import has_call_frames
from gpudefs.driver.options.arguments import Arg, Args, Options
from gpudefs.driver.options.spellings import (
    DROPPED_SANITIZER,
    HOST_SANITIZERS,
    SHADOWING_SANITIZERS,
)
from gpudefs.driver.options.support import support_for
from gpudefs.driver.options.toolchain import OPENMP, Toolchain
from gpudefs.driver.warnings.severity import refuse_if_fatal
from gpudefs.errors import RejectedFlagError, UnsupportedFlagError, quote
from gpudefs.frontend.compiler import CFI_MACRO
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.unknowns import Doubt
from gpudefs.releases import rules
from gpudefs.releases.release import Release

_SWITCHES = ("-fsanitize", "-fno-sanitize")


def unwinding_doubts(flags: Sequence[Arg], toolchain: Toolchain) -> dict[str, Doubt]:
    """Some sanitizers ask for unwind tables. Whether a pass gets them has no simple rule."""
    named = {arg.value for arg in flags if arg.name == "-fsanitize="}
    marks = {arg.name for arg in flags}
    follows_host = (
        not toolchain.is_device
        or toolchain.offload == OPENMP
        or toolchain.release in rules.HIP_DEVICE_UNWINDS_FOR_HOSTS_SANITIZER
    )
    is_mixed = toolchain.is_device and "address" in named and (len(named) > 1 or follows_host)
    is_mixed |= marks >= {DROPPED_SANITIZER, "-fno-gpu-sanitize"}
    asks_for_tables = DROPPED_SANITIZER in marks or named & SHADOWING_SANITIZERS
    if not (is_mixed or (follows_host and asks_for_tables)):
        return {}
    others = Args(arg for arg in flags if arg.name != "-fsanitize=")
    if not toolchain.triple.is_elf or has_call_frames(others, toolchain):
        return {}
    return {CFI_MACRO: Doubt("a sanitizer may turn unwind tables on; set -funwind-tables")}


def _is_supported(target: TargetID | None, release: Release) -> bool:
    if target is None or target.gpu is None:
        return False
    return bool(target.xnack) or GPUFeature.SANITIZES_WITHOUT_XNACK in target.gpu.features(release)


def can_sanitize(
    target: TargetID | None, args: Args, toolchain: Toolchain, has_xarch: bool
) -> bool:
    """Whether -fsanitize=address reaches a device pass; most GPUs need xnack+ for it."""
    release = toolchain.release
    if args.setting("-fgpu-sanitize") is False:
        return False
    is_vetoed = "-fno-sanitize=" in args and release in rules.OPENMP_HEEDS_AN_EARLIER_NO_SANITIZE
    slips_through = toolchain.offload == OPENMP and release in rules.OPENMP_SANITIZES_WITHOUT_XNACK
    if slips_through and is_vetoed and has_xarch and not _is_supported(target, release):
        raise UnsupportedFlagError(
            f"gpudefs cannot tell whether {target} gets the address sanitizer beside -Xarch_"
        )
    return _is_supported(target, release) or (slips_through and not is_vetoed)


def check_sanitizer_is_heeded(command: Options, target: TargetID | None, device: Toolchain) -> None:
    """clang warns of it even if a later flag turns it off."""
    if _is_supported(target, device.release) or Args(command).setting("-fgpu-sanitize") is False:
        return
    for arg in command:
        if arg.spelling != "-Xarch_host" and re.search("-fsanitize=.*address", str(arg)):
            cause = f"{target} has no address sanitizer without xnack+"
            refuse_if_fatal(cause, ["option-ignored"], device.fatal)


def check_beside_address(flags: Iterable[Arg], device: Toolchain) -> None:
    """A list with "address" may reach a device whole, which then takes only what its host does."""
    mode = device._replace(runs="both").mode
    for arg in flags:
        if arg.name == "-fsanitize=" and support_for(arg, mode, device.release) != "harmless":
            raise UnsupportedFlagError(f"clang may reject {quote(arg)} beside 'address' for a GPU")


def check_device_sanitizers(
    command: Iterable[Arg], target: TargetID | None, release: Release
) -> None:
    """A sanitizer that a device lacks is dropped, unless -Xarch_device asks for it."""
    if release not in rules.DEVICE_SANITIZER_IS_CHECKED:
        return
    checks_each = release in rules.EACH_DEVICE_SANITIZER_IS_CHECKED
    asking = None
    for arg in command:
        is_explicit = arg.spelling == "-Xarch_device"
        option, _, listed = (arg.value if is_explicit else str(arg)).partition("=")
        names = set(listed.split(","))
        if option == "-fsanitize" and is_explicit:
            if checks_each and names != {"address"}:
                raise RejectedFlagError(f"{release} rejects {quote(arg)} for a GPU")
            if names & HOST_SANITIZERS:
                raise UnsupportedFlagError(f"{quote(arg)} names a sanitizer that no GPU has")
            asking = arg if "address" in names else asking
        elif option in _SWITCHES and names & {"address", "all"} and not checks_each:
            asking = None
    if asking and not _is_supported(target, release):
        raise RejectedFlagError(f"{release} rejects {quote(asking)} for {target}: no xnack+")
