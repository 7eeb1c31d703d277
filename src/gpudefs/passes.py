"""`Pass`, one run of the front end within a command."""

import re

from attrs import field, frozen

from gpudefs.api import Target, Words, flag_words, job_defines, job_for
from gpudefs.basic.options import LangOptions, TargetOptions
from gpudefs.basic.releases import ClangArgument
from gpudefs.basic.target_id import SPIRV_PROCESSOR, TargetID
from gpudefs.basic.triple import DEFAULT_HOST
from gpudefs.driver.arguments import Args
from gpudefs.driver.denormals import code_generation
from gpudefs.driver.job import Job
from gpudefs.frontend.predefine import shared_target
from gpudefs.macro_set import Defines
from gpudefs.targets import AMDGCNTargetInfo, AMDGPUTargetInfo, TargetInfo


@frozen
class Pass:
    """`side` is "device" or "host". `target` is None on the host, and where no GPU is named."""

    side: str
    target: TargetID | None
    defines: Defines
    _job: Job = field(repr=False, eq=False)

    @classmethod
    def from_job(cls, job: Job) -> "Pass":
        defines = job_defines(job)
        if not job.setup.toolchain.triple.is_gpu:
            return cls("host", None, defines, job)
        return cls("device", _target_id(shared_target(job.gpu, job.version.release)), defines, job)

    @property
    def clang(self) -> str:
        return str(self._job.version)

    @property
    def lang_options(self) -> LangOptions:
        return self._job.setup.lang

    @property
    def named_macros(self) -> frozenset[str]:
        """The names that a -D or -U of the command speaks of."""
        return frozenset(
            re.split(r"[^\w$]", flag[2:].lstrip())[0] for flag in self._job.macro_flags
        )

    @property
    def target_info(self) -> TargetInfo:
        """A new `TargetInfo`, adjusted for the language and with the other side as its aux."""
        job = self._job
        own, other = (
            (job.host, job.gpu) if job.host and self.side == "host" else (job.gpu, job.host)
        )
        target = TargetInfo.create(own, clang=job.version.release)
        target.adjust(job.setup.lang)
        if other:
            target.set_aux_target(TargetInfo.create(other, clang=job.version.release))
        return target

    @property
    def target_options(self) -> TargetOptions:
        """The options after `adjust_target_options`: the IR's features and f32 denormal mode."""
        target, setup = self.target_info, self._job.setup
        flushes = isinstance(target, AMDGPUTargetInfo) and target.flushes_f32_by_default()
        args = setup.args if self.side == "device" else Args(())
        codegen = code_generation(args, setup.front_end, setup.toolchain, flushes, cc1=setup.is_cc1)
        return target.adjust_target_options(codegen, target.options)

    @property
    def denormal_mode_f32(self) -> str | None:
        """A value of -fdenormal-fp-math, such as "ieee" or "preserve-sign"; None on the host."""
        return self.target_options.denormal_mode_f32 if self.side == "device" else None

    @property
    def wavefront_size(self) -> int | None:
        """None on the host and for amdgcnspirv, where no size is fixed."""
        target = self.target_info
        return target.wavefront_size if isinstance(target, AMDGPUTargetInfo) else None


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
    """The whole `Pass` for the arguments that `defines` takes."""
    return Pass.from_job(
        job_for(target, lang, clang, triple, host, side, flag_words(flags), amd_compat)
    )


def _target_id(target: TargetInfo) -> TargetID | None:
    if isinstance(target, AMDGCNTargetInfo):
        return target.target_id
    if isinstance(target, AMDGPUTargetInfo):
        return TargetID(target.gpu.value) if target.gpu else None
    return TargetID(SPIRV_PROCESSOR)
