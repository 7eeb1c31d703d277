"""What one side of a command comes to, whichever GPU it is for.

Most commands need few of the rules here, so a rule's module is loaded when a flag calls for it.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from gpudefs.driver.lowering import microsoft, processors
from gpudefs.driver.lowering.lang_options import language_options
from gpudefs.driver.lowering.unwinding import has_call_frames
from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.frontend.compiler import CFI_MACRO
from gpudefs.macros.unknowns import NO_UNKNOWNS, Doubt
from gpudefs.releases import rules
from gpudefs.targets.options import TargetOptions, as_gpus_heed

if TYPE_CHECKING:
    from gpudefs.driver.lowering.effects import Effect

_NONE = Args(())


class Setup:
    """`args` are the driver's flags, and `front_end` what the user gave the front end itself."""

    # Words such as "-DN=1" that come before and after the user's own.
    early_macros: tuple[str, ...] = ()
    late_macros: tuple[str, ...] = ()
    gpu_features: tuple[str, ...] = ()
    # What the front end's own options say of the pass's target.
    cpu: str | None = None
    features: tuple[str, ...] = ()
    effects: "Sequence[Effect]" = ()
    doubts: Mapping[str, Doubt] = NO_UNKNOWNS.doubts

    def __init__(self, toolchain: Toolchain, args: Args, front_end: Args, is_cc1: bool) -> None:
        self.toolchain, self.args, self.front_end, self.is_cc1 = toolchain, args, front_end, is_cc1
        if front_end or "-fdenormal-fp-math=" in args:
            from gpudefs.driver.lowering.denormals import check_denormal_modes

            check_denormal_modes(args, front_end, toolchain.release)
        self.lang = lang = language_options(args.every, front_end.every, toolchain, not is_cc1)
        self.lang_of_target = as_gpus_heed(lang) if toolchain.triple.is_gpu else lang
        if front_end:
            self.late_macros = tuple(arg.name + arg.value for arg in front_end.all("-D", "-U"))
            self.cpu = front_end["-target-cpu"].value if "-target-cpu" in front_end else None
            self.features = tuple(arg.value for arg in front_end.all("-target-feature"))

    def gpu_options(self, named: processors.NamedGPU, amd_compat: bool) -> TargetOptions:
        triple, release = self.toolchain.triple, self.toolchain.release
        options = processors.gpu_options(
            triple, named, self.gpu_features, self.cpu, self.features, amd_compat, release
        )
        # What -Xclang says of a feature would hide whether the driver heeded it.
        heeded = () if self.features else options.features
        if self.toolchain.fatal and set(self.gpu_features).difference(heeded):
            from gpudefs.driver.warnings.severity import refuse_if_fatal

            cause = f"{named.cpu or triple} cannot heed a -m flag"
            refuse_if_fatal(cause, ["option-ignored"], self.toolchain.fatal)
        return options


@lru_cache(maxsize=512)
def driver_setup(
    options: tuple[Arg, ...],
    without_rule: tuple[Arg, ...],
    handed: tuple[Arg, ...],
    toolchain: Toolchain,
) -> Setup:
    """`handed` are the flags without a rule that reach the pass through -Xarch_."""
    args, front_end, release = Args(options), _NONE, toolchain.release
    if args.has_any(*spellings.TO_THE_FRONT_END):
        from gpudefs.driver.options.front_end import front_end_options

        front_end = front_end_options(args, release)
    if "-mcode-object-version=" in args:
        processors.check_code_object_version(args["-mcode-object-version="], toolchain)
    setup = Setup(toolchain, args, front_end, is_cc1=False)
    setup.gpu_features = processors.gpu_features(args, release)

    unwinding: dict[str, Doubt] = {}
    flags = Args((*options, *without_rule)) if without_rule else args
    if flags.has_any("-fsanitize=", spellings.DROPPED_SANITIZER):
        from gpudefs.driver.lowering.sanitizers import unwinding_doubts

        unwinding = unwinding_doubts(flags.every, toolchain)
    if release in rules.CFI_MACRO_FROM_DRIVER and not unwinding:
        setup.late_macros += (f"-D{CFI_MACRO}",) * has_call_frames(args, toolchain)
    setup.doubts = unwinding
    if without_rule or spellings.CL_MODE in args:
        from gpudefs.driver.lowering.effects import effects_in_pass

        setup.effects = effects_in_pass(args, without_rule, handed, toolchain, setup.lang)
    if toolchain.host or spellings.OLD_HIPCC_FAST_MATH in args:
        from gpudefs.driver.lowering.machine import doubts

        setup.early_macros = microsoft.early_macro_flags(args, toolchain)
        setup.doubts = doubts(args, toolchain, setup.lang) | unwinding
    return setup


def cc1_setup(options: tuple[Arg, ...], toolchain: Toolchain) -> Setup:
    from gpudefs.driver.options.support import is_modelled_in_cc1

    given = Args(arg for arg in options if is_modelled_in_cc1(arg, toolchain.release))
    return Setup(toolchain, _NONE, given, is_cc1=True)
