"""`-Xarch_*`, which hands one flag to some passes only."""

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import INPUT, Arg, Args, Options
from gpudefs.driver.options.combinations import check_combinations, check_mitigations
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.request import MACRO_OPTIONS, sort_options
from gpudefs.driver.options.support import XARCH, exists, refusal, support_for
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
# One pass's -D and -U, its active flags, its flags that have no rule, and of those -Xarch_'s.
PassFlags = tuple[tuple[str, ...], Options, Options, Options]


def flags_reaching(
    command: Options,
    active: Options,
    without_rule: Options,
    toolchain: Toolchain,
    target: TargetID | None,
) -> PassFlags:
    """`active` and `without_rule` are what the pass gets of the command without -Xarch_."""
    own, args, release = {*active, *without_rule}, [], toolchain.release
    for arg in command:
        if arg.name == "-Xarch_":
            args += unwrap(arg, toolchain, target)
        elif arg in own or arg.name in MACRO_OPTIONS:
            args.append(arg)
    _, macro_flags, options = sort_options(args)
    handed = tuple(
        a for a in options if a not in own and support_for(a, XARCH, release) != "modelled"
    )
    for arg in handed:
        is_measured = support_for(arg, toolchain.mode_alone, release) == "measured"
        if is_measured and arg.name.startswith("-m"):
            raise UnsupportedFlagError(f"gpudefs cannot tell which passes {quote(arg)} reaches")
    without_rule = tuple(arg for arg in options if arg in without_rule or arg in handed)
    mode = toolchain.mode_alone if handed else toolchain.mode
    check_combinations(without_rule, Args(options), mode, release)
    if toolchain.triple.arch == "x86_64":
        check_mitigations(Args(options))
    return macro_flags, options, without_rule, handed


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
    return [arg for arg in inner if _counts(arg, toolchain)]


def applies(xarch: Arg, toolchain: Toolchain, target: TargetID | None) -> bool:
    release, is_device = toolchain.release, toolchain.is_device
    selector = xarch.spelling.removeprefix("-Xarch_")
    if selector in ("host", "device"):
        return release in rules.XARCH_FOR_SIDES and (selector == "device") == is_device
    if release in rules.XARCH_FOR_TRIPLES and selector == toolchain.triple.spelled_arch:
        return True
    return is_device and target is not None and selector == str(target)


def _counts(arg: Arg, toolchain: Toolchain) -> bool:
    release = toolchain.release
    if arg.name == "-mcode-object-version=":
        # Here only a device's front end looks at it.
        return toolchain.is_device and release in rules.FRONT_END_CHECKS_CODE_OBJECT
    # clang says nothing of a flag that it does not know there.
    if arg.name in spellings.HARMLESS_BY_KIND or not exists(arg, release):
        return False
    if support_for(arg, XARCH, release) != "modelled":
        is_for_a_gpu = toolchain.is_device and arg.name.startswith("-m")
        if is_for_a_gpu and support_for(arg, "amdgcn", release) != "harmless":
            raise refusal(arg, XARCH, release, [])
        is_checked = toolchain.is_device and release in rules.DEVICE_SANITIZER_IS_CHECKED
        if is_checked and arg.name == "-fsanitize=":
            support_for(arg, "amdgcn", release)
    return True
