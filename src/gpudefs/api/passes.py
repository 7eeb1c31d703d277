"""`Pass`, one run of the front end within a command."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import TypeVar

from attrs import field, frozen

from gpudefs.api.configuration import Target, Words, configured_pass, flag_words
from gpudefs.driver.lowering.denormals import codegen_options
from gpudefs.driver.options.arguments import Args
from gpudefs.driver.options.request import Forcing
from gpudefs.driver.options.toolchain import Side
from gpudefs.driver.passes.pass_options import Compiled, PassOptions
from gpudefs.driver.passes.readings import Reading, predefined
from gpudefs.errors import CannotTellError, MachinesGPUError
from gpudefs.gpus.macro_names import varying_macros
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.defines import Defines, changed
from gpudefs.macros.unknowns import Doubt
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
    snapshot differ, raises `CannotTellError`.
    """

    side: Side
    target: TargetID | None
    _predefined: Defines = field(repr=False)
    _options: Sequence[PassOptions] = field(repr=False, eq=False)
    _forcing: Forcing = field(default=None, repr=False)
    _is_the_machines: bool = field(default=False, repr=False)

    @property
    def defines(self) -> Defines:
        """Its macros. The files of -include and -imacros are read each time that you ask.

        Raises `SourceError` if such a file is malformed, or stops at an `#error`.
        """
        if self._forcing is None:
            return self._predefined

        from gpudefs.api.forced_headers import with_forced_headers

        return with_forced_headers(compiled_of(self), *self._forcing)

    @property
    def clang(self) -> str:
        """The compiler, as `clang=` takes it: "19.1.7" or "rocm-6.4"."""
        return self._version.name if self._version.release.rocm else str(self._version)

    @property
    def lang_options(self) -> LangOptions:
        """The front end's settings."""
        return self._agreed("language options", lambda options: options.setup.lang, of_gpu=False)

    @property
    def named_macros(self) -> frozenset[str]:
        """The names that a -D or -U of the command speaks of."""
        return self._options[0].named_macros

    @property
    def target_info(self) -> TargetInfo:
        """A new `TargetInfo`, adjusted for the language and with the other side as its aux."""
        self._agreed("target", lambda options: options.target)
        target = self._options[0]._replace(version=self._version).configure_target()
        if target.aux_target:
            target.set_aux_target(copy(target.aux_target))
        return target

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
        return self._agreed("wavefront size", _wavefront_size)

    @property
    def _version(self) -> Version:
        version = self._options[0].version
        return version._replace(release=version.release.build)

    def _agreed(self, what: str, fact: Callable[[PassOptions], Fact], of_gpu: bool = True) -> Fact:
        if of_gpu and self._is_the_machines:
            raise MachinesGPUError(f"cannot tell the {what}: the machine chooses the GPU")
        for options in self._options:
            options.require_modelled()
        first, *others = map(fact, self._options)
        if any(other != first for other in others):
            release = self._version.release
            raise CannotTellError(
                f"cannot tell the {what} for {release}: {describe(release.neighbours)} differ"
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
    amd_compat: bool = False,
) -> Pass:
    """The whole `Pass` for the arguments that `defines` takes, with the same errors."""
    name = None if target is None else str(target)
    return pass_of(
        *configured_pass(name, lang, clang, triple, host, side, flag_words(flags), amd_compat)[:2]
    )


def pass_for(
    name: str,
    language: str,
    version: Version,
    side: str,
    words: tuple[str, ...],
    harmless: Sequence[str],
) -> Pass:
    found = configured_pass(
        name, language, version, None, DEFAULT_HOST, side, words, False, tuple(harmless)
    )
    return pass_of(*found[:2])


def pass_of(readings: Sequence[Reading], forcing: Forcing = None) -> Pass:
    options, target, _ = readings[0]
    return Pass(options.side, target, predefined(readings), [r.options for r in readings], forcing)


def for_the_machines_gpu(device: Pass) -> Pass:
    """A pass for some GPU, less all that depends on which it is."""
    doubt = Doubt("the machine chooses the GPU; name it with --offload-arch")
    doubts = dict.fromkeys(sorted(varying_macros() - device.named_macros), doubt)
    macros = changed(device._predefined, doubts)
    return Pass("device", None, macros, device._options, is_the_machines=True)


def compiled_of(each: Pass) -> Compiled:
    return Compiled(each._predefined, each._options)


def _adjusted_options(options: PassOptions) -> TargetOptions:
    target, setup = options.configure_target(), options.setup
    flushes = isinstance(target, AMDGPUTargetInfo) and target.flushes_f32_by_default()
    args = setup.args if options.side == "device" else Args(())
    codegen = codegen_options(args, setup.front_end, setup.toolchain, flushes, cc1=setup.is_cc1)
    return target.adjust_target_options(codegen, target.options)


def _wavefront_size(options: PassOptions) -> int | None:
    target = options.configure_target()
    return target.wavefront_size if isinstance(target, AMDGPUTargetInfo) else None
