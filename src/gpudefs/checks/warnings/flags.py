"""The warnings that flags earn.

The table has what each flag earns by itself. What flags do together is not measured, so one rule
covers it: a warning is certain only if no other flag can silence it, and two flags that set the
same thing may earn one.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import Final

from gpudefs.checks.warnings.severity import UNUSED, CommandWarning, WarningOption, is_switch
from gpudefs.driver.lowering import floating_point
from gpudefs.driver.lowering.sanitizers import supports_address_sanitizer
from gpudefs.driver.options.arguments import INPUT, Arg, Args, family
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.spellings import STOP_BEFORE_LINKING
from gpudefs.driver.options.support import ANY_VALUE, CLANG_CL, exists, table_keys
from gpudefs.driver.options.toolchain import OPENMP, Toolchain
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.driver.passes.xarch import applies
from gpudefs.errors import did_you_mean, quote
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span, words_for
from gpudefs.releases.wording import supported_in

# The rare flags are measured with HIP on Linux only. Their rows have this for a mode.
EVERY_MODE: Final = "*"
_UNKNOWN_WARNING = "unknown-warning-option"
_IGNORED_FOR_GPU = "option-ignored"
# No other flag silences these, unless it overrides the flag that earns them.
_UNCONDITIONAL = ("ignored-optimization-argument", "deprecated", "deprecated-ofast")
_NOT_GROUPS = ("error", "everything", "fatal-errors", "system-headers")
_MUTING = {"--start-no-unused-arguments": True, "--end-no-unused-arguments": False}
# Flags that set the same thing, and the warnings that two of them may earn together.
_COMPETING = (
    (floating_point.FLAGS, ("overriding-option", "overriding-t-option")),
    (STOP_BEFORE_LINKING, (UNUSED,)),
    (("-MD", "-MMD"), (UNUSED,)),
)


def flag_warnings(args: Args, passes: Sequence[PassOptions]) -> Iterator[CommandWarning]:
    toolchain = passes[0].side.toolchain
    links = INPUT in args and not args.has_any(*STOP_BEFORE_LINKING)
    is_muted = False
    for arg in args.every:
        is_muted = _MUTING.get(arg.name, is_muted)
        for warning in _warnings_of(arg, args, passes):
            # A link has a use for many flags that a compile leaves unused.
            if warning.group != UNUSED or not (is_muted or links):
                yield warning
    yield from _competing_flags(args)
    yield from _ignored_for_gpus(args, passes)
    if (
        not links
        and not toolchain.clang_cl
        and args.last_name(INPUT, "-x") == "-x"
        and INPUT in args
    ):
        yield CommandWarning(UNUSED, f"{quote(args['-x'])} comes after the last input")


def _warnings_of(arg: Arg, args: Args, passes: Sequence[PassOptions]) -> Iterator[CommandWarning]:
    toolchain = passes[0].side.toolchain
    release = toolchain.release
    if arg.name == INPUT:
        if re.fullmatch(r".*\.(o|a|so[.\d]*|obj|lib)", arg.value):
            yield CommandWarning(UNUSED, f"the linker's input {quote(arg)} is unused")
    elif is_switch(arg) or arg.name == "-R":
        yield from _unknown_warning_option(arg, release)
    elif arg.name == "-Xarch_":
        if not any(applies(arg, each.side.toolchain, each.target_id) for each in passes):
            yield CommandWarning(UNUSED, f"no pass takes {quote(arg)}")
        for inner in parse_arguments([arg.value, ""]):
            yield from (w._replace(is_certain=False) for w in _warnings_of(inner, args, passes))
    elif toolchain.clang_cl and arg.spelling and not exists(arg, release, "cl"):
        if not exists(arg, release):
            yield CommandWarning("unknown-argument", f"{quote(arg)} is unknown")
    elif arg.spelling:
        yield from _measured_warnings(arg, args, toolchain)


def _unknown_warning_option(arg: Arg, release: Release) -> Iterator[CommandWarning]:
    from gpudefs._tables.warnings import GROUPS

    if arg.name == "-R":
        if not re.match(r"(no-)?(pass|everything|module-build)", arg.value):
            yield CommandWarning(_UNKNOWN_WARNING, f"it does not know {quote(arg)}")
        return
    _, prefix, name = WarningOption.of(arg)
    if arg.name != "-W" or not name or name.startswith("larger-than-") or arg.spelling[:1] == "/":
        return
    with_any_value = re.sub("=.*", "=", name)
    knowing = span(GROUPS.get(name) or GROUPS.get(with_any_value, ""))
    if release not in knowing or (prefix and name in _NOT_GROUPS):
        hint = supported_in(knowing) or did_you_mean(name, GROUPS, cutoff=0.9)
        yield CommandWarning(_UNKNOWN_WARNING, f"it does not know {quote(arg)}{hint}", True)


def keys_of(arg: Arg) -> list[str]:
    """The keys that may stand for a flag in the table of warnings, the most exact first."""
    if arg.name == "-W":
        return [f"-W{arg.value[:2]}{ANY_VALUE}"]
    if str(arg) == "-O":
        return ["-O1"]
    return [*table_keys(arg), arg.name + arg.value, arg.name + ANY_VALUE]


def _measured_warnings(arg: Arg, args: Args, toolchain: Toolchain) -> Iterator[CommandWarning]:
    from gpudefs._tables.warnings import ALONE

    row = next((ALONE[key] for key in keys_of(arg) if key in ALONE), {})
    mode = _nearest_mode(toolchain)
    later = dropwhile(lambda other: other != arg, args.every)
    is_overridden = any(family(other) == family(arg) and other != arg for other in later)
    for (group, *silencers), modes in row.items():
        is_silenced = any(str(other).startswith(tuple(silencers)) for other in args.every)
        if is_silenced or {mode, EVERY_MODE}.isdisjoint(words_for(modes, toolchain.release)):
            continue
        is_as_measured = toolchain.mode == "linux/both" or toolchain.mode == mode
        is_certain = group in _UNCONDITIONAL and is_as_measured and not is_overridden
        what = "unused" if group == UNUSED else "ignored, deprecated or unsupported"
        yield CommandWarning(group, f"{quote(arg)} is {what}", is_certain)


def _nearest_mode(toolchain: Toolchain) -> str:
    """The one of the measured modes that is most like the command."""
    if toolchain.clang_cl:
        return CLANG_CL
    if toolchain.offload == OPENMP:
        return "openmp"
    if toolchain.host:
        return "windows" if toolchain.kind == "windows" else "linux"
    return "opencl" if toolchain.is_opencl else "amdgcn"


def _competing_flags(args: Args) -> Iterator[CommandWarning]:
    for names, groups in _COMPETING:
        flags = list(dict.fromkeys(args.all(*names)))
        # Of the floating-point flags, only those with a value are said to be overridden.
        may_compete = names is not floating_point.FLAGS or any(arg.value for arg in flags)
        if len(flags) > 1 and may_compete:
            cause = f"{quote(flags[-1])} overrides {quote(flags[0])}"
            yield from (CommandWarning(group, cause) for group in groups)


def _ignored_for_gpus(args: Args, passes: Sequence[PassOptions]) -> Iterator[CommandWarning]:
    """The flags that the driver drops for some GPUs only."""
    wants_sanitizer = any(arg.value == "address" for arg in args.all("-fsanitize="))
    wants_sanitizer &= args.has_flag("-fgpu-sanitize", True)
    for each in passes:
        toolchain, gpu = each.side.toolchain, each.target_id
        if toolchain.triple.is_gpu and set(each.side.gpu_features) - set(each.target.features):
            yield CommandWarning(_IGNORED_FOR_GPU, f"{gpu or toolchain.triple} ignores a -m flag")
        if (
            wants_sanitizer
            and toolchain.is_device
            and not supports_address_sanitizer(gpu, toolchain)
        ):
            yield CommandWarning(_IGNORED_FOR_GPU, f"{gpu} has no address sanitizer without xnack+")
