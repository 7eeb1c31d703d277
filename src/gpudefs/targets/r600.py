"""The VLIW GPUs, from R600 to Northern Islands."""

from collections.abc import Mapping

from gpudefs.basic import changes
from gpudefs.basic.errors import FeatureError
from gpudefs.basic.gpu_kind import GPUFeature
from gpudefs.targets.amdgpu import AMDGPUTargetInfo
from gpudefs.targets.layout import TypeLayout

# Read from LLVM's R600Processors.td; no tool prints them.
_NARROW_WAVEFRONTS = {"rs880": 16, "r630": 32, "rv710": 32, "rv730": 32, "cedar": 32}


class R600TargetInfo(AMDGPUTargetInfo, arch="r600"):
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
        return self._gpu_layout(TypeLayout(pointer_width=32, long_width=32, has_int128=False))

    def flushes_f32_by_default(self) -> bool:
        return self.release in changes.DENORMAL_FEATURES

    def _check_features(self, written: Mapping[str, bool]) -> None:
        if "wavefrontsize32" not in written:
            return
        if self.gpu and self.release in changes.R600_REJECTS_WAVE32:
            raise FeatureError(f"clang {self.release} does not take wavefrontsize32 for {self.gpu}")
        names_both = not self.gpu and "wavefrontsize64" in written
        if names_both and self.release in changes.R600_HAS_WAVE_SIZE_FEATURES:
            raise FeatureError("wavefrontsize32 and wavefrontsize64 exclude each other; name one")

    def _default_features(self) -> dict[str, bool]:
        return super()._default_features() if self.gpu else {}

    def _builtin_profile(self) -> str | None:
        return "none" if self.release in changes.BUILTINS_IGNORE_FEATURES else None
