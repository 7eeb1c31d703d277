"""`-Xarch_*`, which gives one flag to some passes only."""

from gpudefs.driver.lowering.side_options import SideFlags
from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import INPUT, Arg, Args, Options
from gpudefs.driver.options.combinations import check_combinations, check_mitigations
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.support import XARCH, exists, support_for, unsupported
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import CommandError, RejectedFlagError, UnsupportedFlagError, quote
from gpudefs.gpus.target_id import TargetID
from gpudefs.releases import rules

# These would change which passes there are.
_NOT_MODELLED = (
    INPUT,
    "-x",
    "--target=",
    "--hip-link",
    "--hipstdpar",
    "-fopenmp-targets=",
    *spellings.GPU_OPTIONS,
    *spellings.SIDE_FLAGS,
)


def with_xarch_flags(
    command: Options, flags: SideFlags, toolchain: Toolchain, target: TargetID | None
) -> SideFlags:
    """A pass's `flags`, with those that the command's -Xarch_ options add in their places."""
    release, one_side_mode = toolchain.release, toolchain.mode_running(toolchain.side)
    given_directly = {*flags.active, *flags.unmodelled}
    options, from_xarch = [], []
    for arg in command:
        if arg.name != "-Xarch_":
            options += [arg] if arg in given_directly else []
            continue
        for inner in unwrap(arg, toolchain, target):
            options.append(inner)
            if inner not in given_directly and support_for(inner, XARCH, release) != "modelled":
                from_xarch.append(inner)
    for arg in from_xarch:
        # The driver may hand a host's -m flag on to the device as well, which was not measured.
        if support_for(arg, one_side_mode, release) == "measured" and arg.name.startswith("-m"):
            raise UnsupportedFlagError(f"gpudefs cannot tell which passes {quote(arg)} reaches")

    unmodelled = tuple(arg for arg in options if arg in flags.unmodelled or arg in from_xarch)
    mode = one_side_mode if from_xarch else toolchain.mode
    check_combinations(unmodelled, Args(options), mode, release)
    if toolchain.triple.arch == "x86_64":
        check_mitigations(Args(options))
    return SideFlags(tuple(options), unmodelled, tuple(from_xarch))


def unwrap(xarch: Arg, toolchain: Toolchain, target: TargetID | None) -> list[Arg]:
    """The flags that a pass gets from one `-Xarch_*`."""
    if not applies(xarch, toolchain, target):
        return []
    try:
        inner = parse_arguments([xarch.value])
    except CommandError:
        raise RejectedFlagError(
            f"{xarch.spelling} takes a flag of one word, unlike {quote(xarch.value)}"
        ) from None
    if any(arg.name in _NOT_MODELLED for arg in inner):
        raise UnsupportedFlagError(f"gpudefs does not model {quote(xarch)}")
    return [arg for arg in inner if _reaches_pass(arg, toolchain)]


def applies(xarch: Arg, toolchain: Toolchain, target: TargetID | None) -> bool:
    """Whether the name after `-Xarch_` selects a pass."""
    release, is_device = toolchain.release, toolchain.is_device
    selector = xarch.spelling.removeprefix("-Xarch_")
    if selector in ("host", "device"):
        return release in rules.XARCH_FOR_SIDES and (selector == "device") == is_device
    if release in rules.XARCH_FOR_TRIPLES and selector == toolchain.triple.spelled_arch:
        return True
    return is_device and target is not None and selector == str(target)


def _reaches_pass(arg: Arg, toolchain: Toolchain) -> bool:
    release = toolchain.release
    if arg.name == "-mcode-object-version=":
        # After -Xarch_, only a device's front end looks at it.
        return toolchain.is_device and release in rules.FRONT_END_CHECKS_CODE_OBJECT
    # After -Xarch_, clang ignores a flag that it does not know.
    if arg.name in spellings.HARMLESS_BY_KIND or not exists(arg, release):
        return False
    is_for_gpu = toolchain.is_device and arg.name.startswith("-m")
    is_modelled = support_for(arg, XARCH, release) == "modelled"
    if is_for_gpu and not is_modelled and support_for(arg, "amdgcn", release) != "harmless":
        raise unsupported(arg, XARCH, release)
    return True
