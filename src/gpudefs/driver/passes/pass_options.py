"""What the driver hands to one run of the front end."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from gpudefs.driver.lowering.setup import Setup
from gpudefs.driver.options.toolchain import Side
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.frontend.predefine import TargetPart, predefine, target_part
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.defines import Defines, changed
from gpudefs.macros.unknowns import Doubt
from gpudefs.releases.release import Release
from gpudefs.releases.versions import Version
from gpudefs.targets.base import TargetInfo
from gpudefs.targets.options import LangOptions, TargetOptions


@lru_cache(maxsize=256)
def _shared_aux_target(options: TargetOptions, release: Release) -> TargetInfo:
    return TargetInfo.create(options, clang=release)


def _configured(
    options: TargetOptions, aux: TargetOptions | None, release: Release, lang: LangOptions
) -> TargetInfo:
    target = TargetInfo.create(options, clang=release)
    target.adjust(lang)
    if aux:
        target.set_aux_target(_shared_aux_target(aux, release))
    return target


@lru_cache(maxsize=2048)
def _target_part(
    options: TargetOptions, aux: TargetOptions | None, release: Release, lang: LangOptions
) -> TargetPart:
    return target_part(_configured(options, aux, release, lang), lang)


class PassOptions(NamedTuple):
    """`aux` is the other side of an offload compile, and `given` are the user's -D and -U."""

    version: Version
    setup: Setup
    target: TargetOptions
    aux: TargetOptions | None
    has_native_host: bool = False
    given: tuple[str, ...] = ()

    @property
    def side(self) -> Side:
        return "device" if self.setup.toolchain.triple.is_gpu else "host"

    @property
    def macro_flags(self) -> tuple[str, ...]:
        """Words such as -DN=1, the driver's own among them, in the order in which they count."""
        setup, given = self.setup, self.given
        if given and setup.toolchain.triple.os == "windows":
            # As in Microsoft's compiler, # may stand for =.
            given = tuple(re.sub("^(-D[^=#]*)#", r"\1=", flag) for flag in given)
        return setup.early_macros + given + setup.late_macros

    @property
    def named_macros(self) -> frozenset[str]:
        return frozenset(re.split(r"[^\w$]", flag[2:].lstrip())[0] for flag in self.macro_flags)

    def require_modelled(self) -> None:
        """After a flag such as -m32, a few macros are still sure, but the options are not."""
        for effect in self.setup.effects:
            if effect.is_sweeping:
                raise UnsupportedFlagError(
                    f"gpudefs does not model the pass that {quote(effect.flag)} makes"
                )

    def configure_target(self) -> TargetInfo:
        """A new target. Its aux target is shared with other passes."""
        return _configured(self.target, self.aux, self.version.release, self.setup.lang)

    def compilers_macros(self) -> tuple[TargetID | None, Defines]:
        """The GPU, and the macros that are there before any -D or -U."""
        version, setup, target, aux, has_native_host, _ = self
        part = _target_part(target, aux, version.release, setup.lang_of_target)
        defines = predefine(version, setup.lang, part)
        if setup.doubts or has_native_host:
            defines = changed(defines, self._doubts())
        return part.target_id, defines

    def completed(self, defines: Defines) -> Defines:
        """From the compiler's macros, all that are there before any file of the user's is read."""
        setup, release = self.setup, self.version.release
        lang, flags = setup.lang, self.macro_flags
        if fatal := setup.toolchain.fatal:
            from gpudefs.driver.warnings.macros import check_macro_flags

            check_macro_flags(defines, flags, lang, fatal, release)
        if flags:
            defines = _user_macros()(defines, flags, lang, release)
        if lang.opencl_header and lang.standard.opencl:
            defines = _base_header()(defines, release, bool(flags))
        if setup.effects:
            from gpudefs.driver.lowering.effects import with_effects

            defines = with_effects(defines, setup.effects, self.named_macros, bool(self.target.cpu))
        return defines

    def _doubts(self) -> Mapping[str, Doubt]:
        setup = self.setup
        host = self.aux if self.side == "device" else self.target
        if host and host.cpu and self.has_native_host and setup.lang.predefines:
            from gpudefs.driver.lowering.machine import native_doubts

            return {**setup.doubts, **native_doubts(host, self.version.release)}
        return setup.doubts


# These two need the preprocessor, which a plain request should not have to load.
@cache
def _user_macros() -> Callable[[Defines, tuple[str, ...], LangOptions, Release], Defines]:
    from gpudefs.frontend.command_line import with_macro_flags

    return with_macro_flags


@cache
def _base_header() -> Callable[[Defines, Release, bool], Defines]:
    from gpudefs.frontend.opencl_header import with_base_header

    return with_base_header


class Compiled(NamedTuple):
    """One pass before any file is read, under each set of rules that it may follow."""

    predefined: Defines
    readings: Sequence[PassOptions]
