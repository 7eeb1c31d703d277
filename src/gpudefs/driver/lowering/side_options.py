"""The front end's options for the host side or the device side of a command."""

from collections.abc import Mapping
from typing import NamedTuple

from attrs import field, frozen

from gpudefs.driver.lowering import (
    code_generation,
    floating_point,
    language,
    machine,
    microsoft,
    offload,
    processors,
    sanitizers,
    unwinding,
)
from gpudefs.driver.lowering.denormals import check_denormal_modes
from gpudefs.driver.lowering.effects import Effect, effects_in_pass
from gpudefs.driver.lowering.lang_options import language_options
from gpudefs.driver.options.arguments import Args, Options
from gpudefs.driver.options.front_end import front_end_options
from gpudefs.driver.options.request import MACRO_OPTIONS, DriverFlags
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.frontend.compiler import CFI_MACRO
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.unknowns import UnknownMacro
from gpudefs.releases import rules
from gpudefs.targets.options import LangOptions, TargetOptions

_UNKNOWN_CFI = UnknownMacro("a sanitizer may turn unwind tables on; set -funwind-tables")


class SideFlags(NamedTuple):
    """The driver's flags that reach one side."""

    # All that can change a macro.
    active: Options
    # The harmless and the measured ones, and of those, the ones that came after -Xarch_.
    unmodelled: Options
    from_xarch: Options = ()


@frozen(eq=False, slots=False)
class SideOptions:
    """What the passes of one side have in common, whichever GPU they are for."""

    toolchain: Toolchain
    # The driver's flags. A -cc1 command has none.
    args: Args
    # The options that the user gave the front end itself, with -Xclang or -cc1.
    front_end: Args
    lang: LangOptions
    is_cc1: bool = False
    # Words such as "-DN=1": the driver's, the user's in a command with -Xarch_, and the last.
    early_macros: tuple[str, ...] = ()
    user_macros: tuple[str, ...] = ()
    late_macros: tuple[str, ...] = ()
    # What flags such as -mcumode ask of a GPU.
    gpu_features: tuple[str, ...] = ()
    # From the front end's -target-cpu and -target-feature, which override the driver's choice.
    forced_cpu: str | None = None
    forced_features: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()
    unknown: Mapping[str, UnknownMacro] = field(factory=dict)

    def gpu_options(self, gpu: processors.NamedGPU, amd_compat: bool) -> TargetOptions:
        return processors.gpu_options(
            self.toolchain.triple,
            gpu,
            self.gpu_features,
            self.forced_cpu,
            self.forced_features,
            amd_compat,
            self.toolchain.release,
        )


def side_options(
    command: DriverFlags, flags: SideFlags, toolchain: Toolchain, target: TargetID | None
) -> SideOptions:
    """`target` is the GPU of a device pass. Only a sanitizer depends on it."""
    args, release = Args(flags.active), toolchain.release
    front_end = front_end_options(args, release)
    processors.check_code_object_version(args, front_end, toolchain)
    check_denormal_modes(args, front_end, release)
    lowered = Args(
        (
            *language.lower(args, toolchain),
            *offload.lower(args, toolchain),
            *floating_point.lower(args, toolchain),
            *microsoft.lower(args, toolchain),
            *code_generation.lower(args, toolchain),
            *unwinding.lower(args, toolchain),
            *sanitizers.lower(args, flags.unmodelled, toolchain, target),
            *front_end.every,
        )
    )
    lang = language_options(lowered, toolchain)

    if lang.opencl_header:
        _check_header_is_found(flags.unmodelled)
    late_macros = _macro_flags(front_end)
    unknown = machine.unknown_macros(command, args, toolchain, lang)
    if unwinding.CFI_OPTION in lowered:
        if release in rules.CFI_MACRO_FROM_DRIVER:
            late_macros += (f"-D{CFI_MACRO}",)
    elif _has_sanitizer(command) and toolchain.triple.is_elf:
        unknown[CFI_MACRO] = _UNKNOWN_CFI
    return SideOptions(
        toolchain,
        args,
        front_end,
        lang,
        early_macros=microsoft.early_macro_flags(args, toolchain),
        user_macros=_macro_flags(args),
        late_macros=late_macros,
        gpu_features=processors.gpu_features(args, release),
        forced_cpu=_forced_cpu(front_end),
        forced_features=_forced_features(front_end),
        effects=effects_in_pass(args, flags.unmodelled, flags.from_xarch, toolchain, lang),
        unknown=unknown,
    )


def cc1_side_options(front_end: Args, toolchain: Toolchain) -> SideOptions:
    """For a command that runs the front end itself."""
    no_flags = Args(())
    processors.check_code_object_version(no_flags, front_end, toolchain)
    check_denormal_modes(no_flags, front_end, toolchain.release)
    return SideOptions(
        toolchain,
        no_flags,
        front_end,
        language_options(front_end, toolchain),
        is_cc1=True,
        late_macros=_macro_flags(front_end),
        forced_cpu=_forced_cpu(front_end),
        forced_features=_forced_features(front_end),
    )


def _check_header_is_found(unmodelled: Options) -> None:
    """These flags are harmless in an offload compile, unless -cl-std= makes it OpenCL."""
    if flag := Args(unmodelled).last("-nostdinc", "-nobuiltininc"):
        raise UnsupportedFlagError(
            f"with {quote(flag)}, clang does not find its OpenCL header; add -cl-no-stdinc"
        )


def _has_sanitizer(command: DriverFlags) -> bool:
    return "-fsanitize=" in "".join([arg.text for arg in command.args])


def _macro_flags(args: Args) -> tuple[str, ...]:
    return tuple([arg.name + arg.value for arg in args.all(*MACRO_OPTIONS)])


def _forced_cpu(front_end: Args) -> str | None:
    return front_end["-target-cpu"].value if "-target-cpu" in front_end else None


def _forced_features(front_end: Args) -> tuple[str, ...]:
    return tuple([arg.value for arg in front_end.all("-target-feature")])
