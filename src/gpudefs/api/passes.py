"""`Pass`, one run of the front end within a command."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from attrs import evolve, field, frozen

from gpudefs.api.configuration import (
    Configuration,
    Target,
    Words,
    configured_pass,
    flag_words,
    harmless_flags,
)
from gpudefs.api.forced_includes import ForcedIncludes
from gpudefs.driver.lowering.denormals import codegen_options
from gpudefs.driver.options.arguments import Args
from gpudefs.driver.options.toolchain import Side
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.driver.passes.results import PassResult
from gpudefs.errors import CannotTellError, NativeGPUError
from gpudefs.gpus.macro_names import GPU_SPECIFIC_MACROS
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.defines import Defines, changed
from gpudefs.macros.unknowns import UnknownMacro
from gpudefs.releases.versions import ClangArgument, Version
from gpudefs.releases.wording import describe
from gpudefs.targets.amdgpu import AMDGPUTargetInfo
from gpudefs.targets.base import TargetInfo
from gpudefs.targets.options import LangOptions, TargetOptions
from gpudefs.targets.triple import DEFAULT_HOST

Fact = TypeVar("Fact")


@frozen
class Pass:
    """One run of clang's front end. Get one from `get_pass` or `from_command`.

    `side` is "device" or "host". `target` is None on the host, and where no GPU is named or the
    machine chooses it. A property that depends on that choice, or on which the releases around a
    derived one differ, raises `CannotTellError`.
    """

    side: Side
    target: TargetID | None
    _predefined: Defines = field(repr=False)
    _variants: Sequence[PassOptions] = field(repr=False, eq=False)
    _forced_includes: ForcedIncludes | None = field(default=None, repr=False)
    _has_native_gpu: bool = field(default=False, repr=False)

    @property
    def defines(self) -> Defines:
        """Its macros. The files of -include and -imacros are read each time that you ask.

        Raises `SourceError` if such a file is malformed, or stops at an `#error`.
        """
        if self._forced_includes is None:
            return self._predefined
        return self._forced_includes.applied_to(PassResult(self._predefined, self._variants))

    @property
    def clang(self) -> str:
        """The compiler, as `clang=` takes it: "19.1.7" or "rocm-6.4"."""
        return self._version.name if self._version.release.rocm else str(self._version)

    @property
    def lang_options(self) -> LangOptions:
        """The front end's language options."""
        return self._agreed("language options", lambda options: options.side.lang, of_gpu=False)

    @property
    def named_macros(self) -> frozenset[str]:
        """The names that a -D or -U of the command has."""
        return self._variants[0].named_macros

    @property
    def target_info(self) -> TargetInfo:
        """A new `TargetInfo`, adjusted for the language and with the other side as its aux."""
        self._agreed("target", lambda options: options.target)
        return evolve(self._variants[0], version=self._version).configure_target()

    @property
    def target_options(self) -> TargetOptions:
        """The options after `adjust_target_options`: the IR's features and f32 denormal mode."""
        return self._agreed("target options", _adjusted_options)

    @property
    def denormal_mode_f32(self) -> str | None:
        """A value of -fdenormal-fp-math, such as "ieee" or "preserve-sign"; None on the host."""
        if self.side == "host":
            return None
        return self._agreed("denormal mode", lambda o: _adjusted_options(o).denormal_mode_f32)

    @property
    def wavefront_size(self) -> int | None:
        """None on the host and for amdgcnspirv, where no size is fixed."""
        return self._agreed("wavefront size", wavefront_size_of)

    @property
    def _version(self) -> Version:
        version = self._variants[0].version
        return version._replace(release=version.release.parent)

    def _agreed(self, what: str, fact: Callable[[PassOptions], Fact], of_gpu: bool = True) -> Fact:
        """A fact about the pass, which must be the same in every variant of the release."""
        if of_gpu and self._has_native_gpu:
            raise NativeGPUError(f"cannot tell the {what}: the machine chooses the GPU")
        for options in self._variants:
            options.require_modelled()
        first, *others = map(fact, self._variants)
        if any(other != first for other in others):
            release = self._version.release
            raise CannotTellError(
                f"cannot tell the {what} for {release}: it is not the same in "
                f"{describe(release.neighbours)}"
            )
        return first


def get_pass(
    target: Target,
    *,
    lang: str = "c",
    clang: ClangArgument = None,
    triple: str | None = None,
    host: str = DEFAULT_HOST,
    side: str = "device",
    flags: Words = (),
    harmless: Words = (),
    amd_compat: bool = False,
) -> Pass:
    """The whole `Pass` for the arguments that `defines` takes, with the same errors."""
    configuration = Configuration(
        lang, clang, triple, host, side, flag_words(flags), harmless_flags(harmless), amd_compat
    )
    return pass_of(*configured_pass(None if target is None else str(target), configuration))


def pass_of(result: PassResult, forced_includes: ForcedIncludes | None = None) -> Pass:
    options = result.options
    side = options.side.toolchain.side
    return Pass(side, options.target_id, result.defines, result.variants, forced_includes)


def native_gpu_pass(result: PassResult) -> Pass:
    """A device pass for any one GPU, with all that depends on the GPU made unknown."""
    unknown = UnknownMacro("the machine chooses the GPU; name it with --offload-arch")
    names = sorted(GPU_SPECIFIC_MACROS - result.options.named_macros)
    macros = changed(result.defines, dict.fromkeys(names, unknown))
    return Pass("device", None, macros, result.variants, has_native_gpu=True)


def wavefront_size_of(options: PassOptions) -> int | None:
    target = options.configure_target()
    return target.wavefront_size if isinstance(target, AMDGPUTargetInfo) else None


def _adjusted_options(options: PassOptions) -> TargetOptions:
    target, side = options.configure_target(), options.side
    flushes = isinstance(target, AMDGPUTargetInfo) and target.flushes_f32_by_default()
    args = side.args if side.toolchain.triple.is_gpu else Args(())
    codegen = codegen_options(args, side.front_end, side.toolchain, flushes, cc1=side.is_cc1)
    return target.adjust_target_options(codegen, target.options)
