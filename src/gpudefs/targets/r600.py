"""The VLIW GPUs, from R600 to Northern Islands."""

from collections.abc import Mapping

from gpudefs.errors import FeatureError
from gpudefs.gpus.kind import GPUFeature
from gpudefs.releases import rules
from gpudefs.targets.amdgpu import AMDGPUTargetInfo
from gpudefs.targets.layout import TypeLayout
from gpudefs.targets.wave_sizes import WAVE32, WAVE64, check_one_size

# Read from LLVM's R600Processors.td; no tool prints them.
_NARROW_WAVEFRONTS = {"rs880": 16, "r630": 32, "rv710": 32, "rv730": 32, "cedar": 32}


class R600TargetInfo(AMDGPUTargetInfo):
    """The `r600` triple."""

    _ARCH_MACRO = "__R600__"

    @property
    def max_pointer_width(self) -> int:
        return 32

    @property
    def wavefront_size(self) -> int:
        """The hardware's size. clang's macro said 64 for all of them."""
        return _NARROW_WAVEFRONTS.get(self.gpu.value, 64) if self.gpu else 64

    @property
    def opencl_profile(self) -> str:
        return "evergreen" if GPUFeature.INT32_ATOMICS in self._bits else "r600"

    def own_layout(self) -> TypeLayout:
        return self._gpu_layout(pointer_width=32, long_width=32)

    def flushes_f32_by_default(self) -> bool:
        return self.release in rules.DENORMAL_FEATURES

    def _check_features(self, written: Mapping[str, bool]) -> None:
        if WAVE32 not in written:
            return
        if self.gpu and self.release in rules.R600_REJECTS_WAVE32:
            raise FeatureError(f"{self.release} does not take wavefrontsize32 for {self.gpu}")
        if not self.gpu and self.release in rules.R600_HAS_WAVE_SIZE_FEATURES:
            check_one_size(WAVE32 in written, WAVE64 in written)

    def _default_features(self) -> dict[str, bool]:
        return super()._default_features() if self.gpu else {}

    def _builtin_profile(self) -> str | None:
        return "none" if self.release in rules.BUILTINS_IGNORE_FEATURES else None
