"""The exact macros that clang predefines for an AMD GPU, with no compiler installed."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpudefs.api.commands import from_command as from_command
    from gpudefs.api.compile_commands import (
        CompileCommand as CompileCommand,
        read_compile_commands as read_compile_commands,
    )
    from gpudefs.api.configuration import defines as defines
    from gpudefs.api.gpu_facts import (
        GPUInfo as GPUInfo,
        gpu_info as gpu_info,
        wavefront_size as wavefront_size,
    )
    from gpudefs.api.loading import select_target as select_target
    from gpudefs.api.passes import Pass as Pass, get_pass as get_pass
    from gpudefs.errors import (
        ArchListError as ArchListError,
        CannotTellError as CannotTellError,
        CommandError as CommandError,
        CompilerError as CompilerError,
        FeatureError as FeatureError,
        FileError as FileError,
        FormatError as FormatError,
        GpudefsError as GpudefsError,
        LanguageError as LanguageError,
        LanguageStandardError as LanguageStandardError,
        LimitError as LimitError,
        NotAMDGPUError as NotAMDGPUError,
        QueryError as QueryError,
        RejectedFlagError as RejectedFlagError,
        ReleaseError as ReleaseError,
        SourceError as SourceError,
        TargetIDError as TargetIDError,
        TripleError as TripleError,
        UnknownGPUError as UnknownGPUError,
        UnknownMacroError as UnknownMacroError,
        UnsupportedFlagError as UnsupportedFlagError,
    )
    from gpudefs.gpus.amd_names import Chip as Chip, ChipGeneration as ChipGeneration
    from gpudefs.gpus.arch_lists import (
        offload_arch_flags as offload_arch_flags,
        parse_targets as parse_targets,
    )
    from gpudefs.gpus.kind import GPUFeature as GPUFeature
    from gpudefs.gpus.lookup import GPU as GPU, find_gpu as find_gpu, list_gpus as list_gpus
    from gpudefs.gpus.target_id import TargetID as TargetID
    from gpudefs.macros.defines import Defines as Defines, Diff as Diff
    from gpudefs.macros.formats.render import FORMATS as FORMATS
    from gpudefs.macros.macro import FunctionLike as FunctionLike
    from gpudefs.releases.info import ReleaseInfo as ReleaseInfo, release_info as release_info
    from gpudefs.releases.release import RELEASES as RELEASES, ROCM_RELEASES as ROCM_RELEASES
    from gpudefs.targets.aarch64 import AArch64TargetInfo as AArch64TargetInfo
    from gpudefs.targets.amdgcn import AMDGCNTargetInfo as AMDGCNTargetInfo
    from gpudefs.targets.amdgpu import (
        AddressSpace as AddressSpace,
        AMDGPUTargetInfo as AMDGPUTargetInfo,
    )
    from gpudefs.targets.base import TargetInfo as TargetInfo
    from gpudefs.targets.layout import (
        FloatFormat as FloatFormat,
        IntType as IntType,
        TypeLayout as TypeLayout,
    )
    from gpudefs.targets.options import (
        CodeGenOptions as CodeGenOptions,
        LangOptions as LangOptions,
        TargetOptions as TargetOptions,
    )
    from gpudefs.targets.r600 import R600TargetInfo as R600TargetInfo
    from gpudefs.targets.spirv import SPIRV64AMDGCNTargetInfo as SPIRV64AMDGCNTargetInfo
    from gpudefs.targets.standards import Standard as Standard
    from gpudefs.targets.triple import Triple as Triple
    from gpudefs.targets.x86 import X86_64TargetInfo as X86_64TargetInfo

__version__ = "0.6.0"

# A name is imported when it is first used, which keeps the command and the pytest plugin quick.
_NAMES_BY_MODULE = {
    "api.commands": "from_command",
    "api.compile_commands": "CompileCommand read_compile_commands",
    "api.configuration": "defines",
    "api.gpu_facts": "GPUInfo gpu_info wavefront_size",
    "api.loading": "select_target",
    "api.passes": "Pass get_pass",
    "errors": """ArchListError CannotTellError CommandError CompilerError FeatureError FileError
        FormatError GpudefsError LanguageError LanguageStandardError LimitError
        NotAMDGPUError QueryError RejectedFlagError ReleaseError SourceError
        TargetIDError TripleError UnknownGPUError UnknownMacroError UnsupportedFlagError""",
    "gpus.amd_names": "Chip ChipGeneration",
    "gpus.arch_lists": "offload_arch_flags parse_targets",
    "gpus.kind": "GPUFeature",
    "gpus.lookup": "GPU find_gpu list_gpus",
    "gpus.target_id": "TargetID",
    "macros.defines": "Defines Diff",
    "macros.formats.render": "FORMATS",
    "macros.macro": "FunctionLike",
    "releases.info": "ReleaseInfo release_info",
    "releases.release": "RELEASES ROCM_RELEASES",
    "targets.aarch64": "AArch64TargetInfo",
    "targets.amdgcn": "AMDGCNTargetInfo",
    "targets.amdgpu": "AMDGPUTargetInfo AddressSpace",
    "targets.base": "TargetInfo",
    "targets.layout": "FloatFormat IntType TypeLayout",
    "targets.options": "CodeGenOptions LangOptions TargetOptions",
    "targets.r600": "R600TargetInfo",
    "targets.spirv": "SPIRV64AMDGCNTargetInfo",
    "targets.standards": "Standard",
    "targets.triple": "Triple",
    "targets.x86": "X86_64TargetInfo",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'gpudefs' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"gpudefs.{_MODULE_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
