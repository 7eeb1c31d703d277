"""`TargetInfo` and its subclasses, one family to a file."""

from gpudefs.targets.aarch64 import AArch64TargetInfo
from gpudefs.targets.amdgcn import AMDGCNTargetInfo
from gpudefs.targets.amdgpu import AddressSpace, AMDGPUTargetInfo
from gpudefs.targets.base import TargetInfo
from gpudefs.targets.r600 import R600TargetInfo
from gpudefs.targets.spirv import SPIRV64AMDGCNTargetInfo
from gpudefs.targets.x86 import X86_64TargetInfo

__all__ = [
    "AArch64TargetInfo",
    "AMDGCNTargetInfo",
    "AMDGPUTargetInfo",
    "AddressSpace",
    "R600TargetInfo",
    "SPIRV64AMDGCNTargetInfo",
    "TargetInfo",
    "X86_64TargetInfo",
]
