"""`PassOptions`, what the driver hands to one run of the front end, and its macros."""

import re
from collections.abc import Mapping

from attrs import frozen

from gpudefs.driver.lowering.effects import with_effects
from gpudefs.driver.lowering.machine import native_cpu_macros
from gpudefs.driver.lowering.side_options import SideOptions
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.frontend.command_line import with_macro_flags
from gpudefs.frontend.predefine import predefine, shared_target
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.defines import Defines, changed
from gpudefs.macros.unknowns import UnknownMacro
from gpudefs.releases.versions import Version
from gpudefs.targets.base import TargetInfo
from gpudefs.targets.options import TargetOptions


@frozen(eq=False, slots=False)
class PassOptions:
    """All that decides the macros of one pass."""

    version: Version
    side: SideOptions
    target: TargetOptions
    # The other side of an offload compile.
    aux: TargetOptions | None
    # The user's -D and -U.
    macros: tuple[str, ...] = ()
    # The command has -march=native.
    has_native_host: bool = False

    @property
    def target_id(self) -> TargetID | None:
        return shared_target(self.target, self.version.release).target_id

    @property
    def macro_flags(self) -> tuple[str, ...]:
        """Words such as -DN=1, the driver's own among them, in the order in which they apply."""
        side = self.side
        given = side.user_macros + self.macros
        if given and side.toolchain.triple.os == "windows":
            # As in Microsoft's compiler, # may stand for =.
            given = tuple(re.sub("^(-D[^=#]*)#", r"\1=", flag) for flag in given)
        return side.early_macros + given + side.late_macros

    @property
    def named_macros(self) -> frozenset[str]:
        return frozenset(re.split(r"[^\w$]", flag[2:].lstrip())[0] for flag in self.macro_flags)

    def require_modelled(self) -> None:
        """After a flag such as -m32, a few macros are still known, but the options are not."""
        for effect in self.side.effects:
            if effect.changes_target:
                raise UnsupportedFlagError(
                    f"{quote(effect.flag)} changes the target to one that gpudefs does not model"
                )

    def configure_target(self) -> TargetInfo:
        """A new target, adjusted for the language, with the other side as its aux target."""
        release = self.version.release
        target = TargetInfo.create(self.target, clang=release)
        target.adjust(self.side.lang)
        if self.aux:
            target.set_aux_target(TargetInfo.create(self.aux, clang=release))
        return target

    def builtin_macros(self) -> Defines:
        """The macros that are there before any -D or -U."""
        defines = predefine(self.version, self.side.lang, self.target, self.aux)
        if self.side.unknown or self.has_native_host:
            return changed(defines, self._unknown_macros())
        return defines

    def defines(self) -> Defines:
        """The macros that are there before any file of the user's is read."""
        side, release, flags = self.side, self.version.release, self.macro_flags
        defines = self.builtin_macros()
        if flags:
            defines = with_macro_flags(defines, flags, side.lang, release)
        if side.lang.opencl_header:
            # Only OpenCL needs the evaluator of conditions, which is slow to load.
            from gpudefs.frontend.opencl_header import with_base_header

            defines = with_base_header(defines, release, has_user_macros=bool(flags))
        if side.effects:
            defines = with_effects(defines, side.effects, self.named_macros, bool(self.target.cpu))
        return defines

    def _unknown_macros(self) -> Mapping[str, UnknownMacro]:
        side = self.side
        host = self.aux if side.toolchain.is_device else self.target
        if self.has_native_host and host and host.cpu and side.lang.predefines:
            return {**side.unknown, **native_cpu_macros(host, self.version.release)}
        return side.unknown
