"""`AMDGPUSubtarget`: one GPU with a feature string."""

import re
from enum import Enum

from attrs import frozen

from gpudefs._tables.devices import DEVICES, FEATURES, LLVM_RELEASE
from gpudefs.errors import FeatureError, QueryError, TripleError, did_you_mean, member, quote
from gpudefs.gpus.generations import Generation, generation
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.lookup import GPU
from gpudefs.targets.amdgcn import AMDGCNTargetInfo
from gpudefs.targets.amdgpu import AMDGPUTargetInfo
from gpudefs.targets.base import TargetInfo, signed_features
from gpudefs.targets.options import TargetOptions
from gpudefs.targets.wave_sizes import WAVE32, WAVE64, accepts, check_one_size

_DEFAULT_SIZES = (64, 1, 1)
# These would change the generation, the LDS or the registers, and so make another device.
_OTHER_DEVICE = re.compile(
    r"gfx[0-9]+(?:a|-3)?-insts|gfx[0-9]+|r[67]00|evergreen|.*-islands|.*localmemorysize.*|.*vgprs"
    r"|sgpr-init-bug|wavefrontsize16"
)
# From LLVM's R600Processors.td and R600TargetTransformInfo.cpp: 128 registers of four channels.
_EVERGREEN_LDS = 32768
_R600_REGISTERS = 512


class Capability(Enum):
    """What a device can do. A member's value is its name in a feature string."""

    FP64 = "fp64"
    FMA = "fmaf"
    FAST_FMA_F32 = "fast-fmaf"
    INSTRUCTIONS_16_BIT = "16-bit-insts"
    PACKED_FP32 = "packed-fp32-ops"
    DPP = "dpp"
    MATRIX = "mai-insts"
    IMAGES = "image-insts"
    FLAT_ADDRESS_SPACE = "flat-address-space"
    CU_MODE = "cumode"
    WAVE32 = "wavefrontsize32"
    WAVE64 = "wavefrontsize64"
    XNACK = "xnack"
    SRAMECC = "sramecc"


@frozen
class Device:
    """The hardware. Sizes are in bytes; R600 has no figure for `max_waves_per_eu`."""

    gpu: GPU
    generation: Generation
    wavefront_size: int
    lds_size: int
    num_sgprs: int
    num_vgprs: int
    num_agprs: int
    max_waves_per_eu: int | None
    elf_machine: int


class AMDGPUSubtarget:
    """A GPU as LLVM 22's back end sees it. `feature_string` is such as "+xnack,-cumode"."""

    def __init__(self, triple: str, cpu: str = "", feature_string: str = "") -> None:
        target = TargetInfo.create(TargetOptions(triple, str(cpu).strip()), clang=LLVM_RELEASE)
        if not isinstance(target, AMDGPUTargetInfo):
            raise TripleError(f"{quote(triple)} is not an amdgcn or r600 triple")
        self._target = target
        self._overrides = signed_features(feature_string.replace(",", " ").split())
        for name, on in self._overrides.items():
            self._check_feature(name, on)
        check_one_size(self._overrides.get(WAVE32), self._overrides.get(WAVE64))

    def _check_feature(self, name: str, on: bool) -> None:
        target = self._target
        known = FEATURES[target.triple.arch].split()
        if name not in known:
            raise FeatureError(
                f"LLVM {LLVM_RELEASE} has no {target.triple.arch} feature {quote(name)}"
                + did_you_mean(name, known)
            )
        if _OTHER_DEVICE.fullmatch(name):
            raise FeatureError(f"{name} describes another device; name that GPU instead")
        if name.startswith("wavefrontsize") and target.gpu:
            is_taken = accepts(target.gpu.features(LLVM_RELEASE), name)
            is_own = name.endswith(str(target.wavefront_size))
            names_a_size = any(self._overrides.get(f"wavefrontsize{size}") for size in (32, 64))
            if (on and not (is_own or is_taken)) or (is_own and not names_a_size):
                sign = "+" if on else "-"
                raise FeatureError(
                    f"{sign}{name} leaves {target.gpu} no wavefront size that it has"
                )

    def __repr__(self) -> str:
        return f"<AMDGPUSubtarget {self._target.triple} {self.device_name or 'no device'}>"

    @property
    def device_name(self) -> str:
        """The name as it was given."""
        return self._target.cpu

    @property
    def features(self) -> dict[str, bool]:
        """The feature string, read: the last mention of a name wins."""
        return dict(self._overrides)

    @property
    def device(self) -> Device | None:
        """None if no GPU is named."""
        gpu = self._target.gpu
        if gpu is None:
            return None
        era = generation(gpu)
        machine, lds, sgprs, vgprs, agprs, waves, _ = DEVICES[gpu.value]
        if gpu.arch == "r600":
            lds = _EVERGREEN_LDS if era >= Generation.EVERGREEN else 0
            vgprs = _R600_REGISTERS
        return Device(
            gpu, era, self._wavefront_size, lds, sgprs, vgprs, agprs, waves or None, machine
        )

    @property
    def _wavefront_size(self) -> int:
        chosen = (size for size in (32, 64) if self._overrides.get(f"wavefrontsize{size}"))
        return next(chosen, self._target.wavefront_size)

    def has(self, capability: Capability) -> bool:
        """XNACK and SRAMECC are on unless turned off, on the GPUs that can switch them."""
        target, capability = self._target, member(Capability, capability)
        if capability in (Capability.WAVE32, Capability.WAVE64):
            return self._wavefront_size == (32 if capability is Capability.WAVE32 else 64)
        if capability in (Capability.XNACK, Capability.SRAMECC):
            can_switch = target.gpu and GPUFeature[capability.name] in target.gpu.features(
                LLVM_RELEASE
            )
            return bool(can_switch) and self._overrides.get(capability.value, True)
        is_gcn = isinstance(target, AMDGCNTargetInfo)
        by_default = {
            Capability.FP64: target.has_fp64,
            Capability.FMA: target.has_fmaf,
            Capability.FAST_FMA_F32: target.has_fast_fmaf,
            Capability.PACKED_FP32: bool(target.gpu and DEVICES[target.gpu.value][-1]),
            Capability.IMAGES: is_gcn and target.has_hip_image_support,
            Capability.FLAT_ADDRESS_SPACE: is_gcn and target.opencl_profile != "gfx6",
            Capability.CU_MODE: is_gcn and target.cu_mode,
        }.get(capability, capability.value in target.init_feature_map())
        return self._overrides.get(capability.value, by_default)

    def is_override(self, capability: Capability) -> bool:
        """Whether the feature string, rather than the device, decides a capability."""
        return member(Capability, capability).value in self._overrides

    @property
    def is_gcn(self) -> bool:
        return isinstance(self._target, AMDGCNTargetInfo)

    @property
    def is_64bit(self) -> bool:
        return self._target.max_pointer_width == 64

    @property
    def is_target_elf(self) -> bool:
        return self._target.triple.is_elf

    @property
    def data_layout(self) -> str:
        """The triple decides it, so it is there even with no device."""
        return self._target.data_layout

    def default_size(self, dim: int) -> int:
        """The default work-group size in a dimension."""
        if dim < 0:
            raise QueryError(f"a dimension is 0 or more, not {dim}")
        return _DEFAULT_SIZES[dim] if dim < len(_DEFAULT_SIZES) else 1
