"""The exact macros that clang predefines for an AMD GPU, with no compiler installed."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpudefs.api import defines as defines
    from gpudefs.arch_lists import (
        offload_arch_flags as offload_arch_flags,
        parse_targets as parse_targets,
    )
    from gpudefs.basic.errors import (
        ArchListError as ArchListError,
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
        UnsupportedFlagError as UnsupportedFlagError,
    )
    from gpudefs.basic.gpu_kind import GPUFeature as GPUFeature
    from gpudefs.basic.gpus import GPU as GPU, find_gpu as find_gpu, list_gpus as list_gpus
    from gpudefs.basic.options import (
        CodeGenOptions as CodeGenOptions,
        LangOptions as LangOptions,
        TargetOptions as TargetOptions,
    )
    from gpudefs.basic.releases import RELEASES as RELEASES
    from gpudefs.basic.target_id import TargetID as TargetID
    from gpudefs.commands import from_command as from_command
    from gpudefs.compile_commands import (
        CompileCommand as CompileCommand,
        read_compile_commands as read_compile_commands,
    )
    from gpudefs.formats.render import FORMATS as FORMATS
    from gpudefs.gpu_facts import (
        GPUInfo as GPUInfo,
        gpu_info as gpu_info,
        wavefront_size as wavefront_size,
    )
    from gpudefs.macro_set import Defines as Defines, Diff as Diff
    from gpudefs.passes import Pass as Pass, get_pass as get_pass
    from gpudefs.targets import (
        AArch64TargetInfo as AArch64TargetInfo,
        AddressSpace as AddressSpace,
        AMDGCNTargetInfo as AMDGCNTargetInfo,
        AMDGPUTargetInfo as AMDGPUTargetInfo,
        R600TargetInfo as R600TargetInfo,
        SPIRV64AMDGCNTargetInfo as SPIRV64AMDGCNTargetInfo,
        TargetInfo as TargetInfo,
        X86_64TargetInfo as X86_64TargetInfo,
    )

__version__ = "0.1.0"

# A name is imported when it is first used, which keeps the command and the pytest plugin quick.
_NAMES_BY_MODULE = {
    "api": "defines",
    "arch_lists": "offload_arch_flags parse_targets",
    "basic.errors": """ArchListError CommandError CompilerError FeatureError FileError FormatError
        GpudefsError LanguageError LanguageStandardError LimitError NotAMDGPUError
        QueryError RejectedFlagError ReleaseError SourceError TargetIDError
        TripleError UnknownGPUError UnsupportedFlagError""",
    "basic.gpu_kind": "GPUFeature",
    "basic.gpus": "GPU find_gpu list_gpus",
    "basic.options": "CodeGenOptions LangOptions TargetOptions",
    "basic.releases": "RELEASES",
    "basic.target_id": "TargetID",
    "commands": "from_command",
    "compile_commands": "CompileCommand read_compile_commands",
    "formats.render": "FORMATS",
    "gpu_facts": "GPUInfo gpu_info wavefront_size",
    "macro_set": "Defines Diff",
    "passes": "Pass get_pass",
    "targets": """AArch64TargetInfo AMDGCNTargetInfo AMDGPUTargetInfo AddressSpace
        R600TargetInfo SPIRV64AMDGCNTargetInfo TargetInfo X86_64TargetInfo""",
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
