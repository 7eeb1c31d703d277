"""The GCN, CDNA and RDNA GPUs."""

from collections.abc import Mapping

from gpudefs._tables.gpus import SUBARCHES
from gpudefs.errors import FeatureError, GpudefsError, UnknownGPUError, quote
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.lookup import GPU, name_index
from gpudefs.gpus.target_id import ID_FEATURES, TargetID
from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.amdgpu import AMDGPUTargetInfo
from gpudefs.targets.base import TargetInfo
from gpudefs.targets.layout import TypeLayout
from gpudefs.targets.options import TargetOptions
from gpudefs.targets.triple import Triple
from gpudefs.targets.wave_sizes import OTHER_SIZE, WAVE32, WAVE64, accepts, check_one_size

_IRRELEVANT_TO_BUILTINS = {*ID_FEATURES, "cumode", "tgsplit", "precise-memory", "wavefrontsize16"}


class AMDGCNTargetInfo(AMDGPUTargetInfo):
    """The `amdgcn` and `amdgpu` triples."""

    _ARCH_MACRO = "__AMDGCN__"

    def __init__(self, triple: Triple, options: TargetOptions, release: Release) -> None:
        super().__init__(triple, options, release)
        _, default_cpu, limited_to = SUBARCHES.get(triple.spelled_arch, ("", "", ""))
        self._limited_to = tuple(limited_to.split())
        if default_cpu:
            self.set_cpu(default_cpu)

    def valid_cpu_list(self) -> tuple[str, ...]:
        return self._limited_to or super().valid_cpu_list()

    def _find(self, name: str) -> GPU | None:
        gpu = super()._find(name)
        return None if gpu and self._limited_to and gpu.value not in self._limited_to else gpu

    def _unknown_cpu(self, name: str) -> GpudefsError:
        if not name_index(self.release, "amdgcn").get(name):
            return super()._unknown_cpu(name)
        return UnknownGPUError(
            f"the triple {self.triple} does not cover {quote(name)}, "
            f"only {', '.join(self._limited_to)}"
        )

    @property
    def has_fp64(self) -> bool:
        return True

    @property
    def has_fmaf(self) -> bool:
        return True

    @property
    def has_fast_fmaf(self) -> bool:
        if self.gpu is None:
            return self.release in rules.NO_GPU_HAS_FAST_FMAF
        return super().has_fast_fmaf

    @property
    def has_flat_addresses(self) -> bool:
        if self.gpu is None:
            return self.triple.os == "amdhsa" and self.release in rules.NO_GPU_IS_FLAT_ON_HSA
        return self.gpu.family != "gfx6"

    @property
    def has_hip_image_support(self) -> bool:
        if self.gpu is None:
            return self.release not in rules.HIP_NO_IMAGE_MACROS
        return GPUFeature.NO_IMAGES not in self._bits

    @property
    def opencl_profile(self) -> str:
        return "amdgcn" if self.has_flat_addresses else "gfx6"

    @property
    def target_id(self) -> TargetID | None:
        if self.gpu is None:
            return None
        settings = (
            self._written.get(name) if bit in self._bits else None
            for name, bit in ID_FEATURES.items()
        )
        return TargetID(self.gpu.value, *settings)

    def own_layout(self) -> TypeLayout:
        if self.triple.os == "mesa3d" and self.release in rules.MESA_POINTERS_ARE_PRIVATE:
            return self._gpu_layout(pointer_width=32)
        return self._gpu_layout()

    def _under_host(self, own: TypeLayout, host: TargetInfo) -> TypeLayout:
        layout = super()._under_host(own, host)
        if self.release in rules.DEVICE_LONG_DOUBLE_HAS_HOST_WIDTH:
            return layout._replace(long_double_width=host.own_layout().long_double_width)
        return layout

    def flushes_f32_by_default(self) -> bool:
        if self.release in rules.DENORMAL_FEATURES:
            return super().flushes_f32_by_default()
        has_default = self.triple.os or self.release in rules.BARE_TRIPLE_USES_GPU_TOOLCHAIN
        return bool(self.gpu and has_default) and super().flushes_f32_by_default()

    def _check_features(self, written: Mapping[str, bool]) -> None:
        sizes = {size: written[size] for size in OTHER_SIZE if size in written}
        if not sizes or not self._chooses_wave_size:
            return
        reads_signs = self.release in rules.WAVE_SIZE_CHECK_READS_SIGNS
        if not (reads_signs and sizes.get(WAVE32) != sizes.get(WAVE64)):
            check_one_size(WAVE32 in sizes, WAVE64 in sizes)
        for size, on in sizes.items():
            needed = size if on or not reads_signs else OTHER_SIZE[size]
            if self.gpu and not accepts(self._bits, needed):
                sign = "+" if on else "-"
                raise FeatureError(f"{self.release} does not take {sign}{size} for {self.gpu}")

    @property
    def _chooses_wave_size(self) -> bool:
        """Whether a written size is checked, and takes the default one's place."""
        if self.release in rules.WAVE_SIZE_CHECK_FOR_ALL_GPUS:
            return True
        may_be_32 = self.gpu is None or GPUFeature.WAVE32 in self._bits
        return may_be_32 and self.release in rules.WAVE_SIZE_FEATURES

    def _feature_map(self, written: Mapping[str, bool]) -> dict[str, bool]:
        features = super()._feature_map(written)
        for size, other in OTHER_SIZE.items():
            if other in written and size not in written and self._chooses_wave_size:
                features.pop(size, None)
        return features

    def _builtin_profile(self) -> str | None:
        name = self.gpu.value if self.gpu else "none"
        written = self._written.keys() - _IRRELEVANT_TO_BUILTINS
        if not written or self.release in rules.BUILTINS_IGNORE_FEATURES:
            return name
        # The table has each GPU with its default features, and with 64 lanes.
        if written - {WAVE32, WAVE64}:
            return None
        features = self._feature_map(self._written)
        sizes = {size for size in OTHER_SIZE if features.get(size)}
        if sizes == {WAVE64}:
            return f"{name}/64"
        return name if sizes == self._default_features().keys() & OTHER_SIZE.keys() else None

    def _define_gpu(self, gpu: GPU, is_hip_host: bool, out: MacroBuilder) -> None:
        super()._define_gpu(gpu, is_hip_host, out)
        if is_hip_host and self.release in rules.HIP_HOST_NAMES_EMPTY_GPU:
            return
        if self.release in rules.FAMILY_MACRO:
            out.define(f"__{gpu.family.upper()}__")
        if self.release in rules.TARGET_IDS and (target_id := self.target_id):
            out.define("__amdgcn_processor__", f'"{gpu.macro[2:-2]}"')
            out.define("__amdgcn_target_id__", f'"{target_id}"')
            # clang looks the features up by the macro's spelling, which a generic name changes.
            for name, on in target_id.features.items() if not gpu.is_generic else ():
                out.define(f"__amdgcn_feature_{name}__", int(on))
