"""What the R600 and AMDGCN targets share."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cache

from gpudefs._tables.gpus import UNLISTED
from gpudefs.errors import GpudefsError, UnknownGPUError, member, quote
from gpudefs.gpus.amd_names import ANY_GPU_MACRO, Chip, find_chip
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.lookup import GPU, name_index, unknown_gpu
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import NEVER, rocm_words_for, span, words_for
from gpudefs.targets.base import TargetInfo, spell_features
from gpudefs.targets.layout import TypeLayout
from gpudefs.targets.options import IEEE, PRESERVE_SIGN, CodeGenOptions, LangOptions, TargetOptions
from gpudefs.targets.triple import Triple

_NO_FEATURES = GPUFeature(0)
_FP32_DENORMALS = "fp32-denormals"
_FP64_DENORMALS = "fp64-fp16-denormals"


class AddressSpace(IntEnum):
    """The address spaces of an AMD GPU, by their numbers in the IR."""

    FLAT = 0
    GLOBAL = 1
    REGION = 2
    LOCAL = 3
    CONSTANT = 4
    PRIVATE = 5


_NULL_IS_ALL_ONES = {
    AddressSpace.LOCAL: rules.ALWAYS,
    AddressSpace.PRIVATE: rules.PRIVATE_NULL_IS_ALL_ONES,
    AddressSpace.REGION: rules.REGION_NULL_IS_ALL_ONES,
}


@cache
def _known_cpus(arch: str, release: Release) -> dict[str, tuple[GPU, GPUFeature]]:
    """The names that `set_cpu` has resolved so far, shared by the targets of one kind."""
    return {}


class AMDGPUTargetInfo(TargetInfo):
    """An AMD GPU. `gpu` is None until a CPU is set."""

    _ARCH_MACRO: str

    def __init__(self, triple: Triple, options: TargetOptions, release: Release) -> None:
        super().__init__(triple, options, release)
        self.gpu: GPU | None = None
        self._bits = _NO_FEATURES
        self._cpus = _known_cpus(triple.spelled_arch, release)
        # The macros that the CPU and its features decide. Whatever changes those resets this.
        self._device_macros: MacroBuilder | None = None

    def valid_cpu_list(self) -> tuple[str, ...]:
        return tuple(name_index(self.release, self.triple.arch))

    def _find(self, name: str) -> GPU | None:
        if name in UNLISTED:
            name = next(iter(words_for(UNLISTED[name], self.release)), name)
        return name_index(self.release, self.triple.arch).get(name)

    def is_valid_cpu_name(self, name: str) -> bool:
        return self._find(name) is not None

    def set_cpu(self, name: str) -> bool:
        try:
            self.gpu, self._bits = self._cpus[name]
        except KeyError:
            if (gpu := self._find(name)) is None:
                return False
            self.gpu, self._bits = self._cpus[name] = gpu, gpu.features(self.release)
        self.cpu, self._device_macros = name, None
        return True

    def handle_target_features(self, features: Iterable[str]) -> tuple[str, ...]:
        """Adopt signed features, and return the list that clang writes in the IR."""
        self._device_macros = None
        return super().handle_target_features(features)

    def _set_release(self, release: Release) -> None:
        self._cpus, self._device_macros = _known_cpus(self.triple.spelled_arch, release), None
        super()._set_release(release)

    def _unknown_cpu(self, name: str) -> GpudefsError:
        if ":" in name:
            return UnknownGPUError(
                f"{quote(name)} is a target ID; give its features apart, as in '+xnack'"
            )
        return unknown_gpu(name, self.release, self.triple.arch)

    @property
    def chip(self) -> Chip | None:
        """The chip that the CPU's name means, if AMD's OpenCL compiler knew it."""
        return find_chip(self.cpu, self.gpu) if self.gpu else None

    @property
    def target_id(self) -> TargetID | None:
        return TargetID(self.gpu.value) if self.gpu else None

    @property
    def has_fp64(self) -> bool:
        return False

    @property
    def has_fmaf(self) -> bool:
        return GPUFeature.FMA in self._bits

    @property
    def has_fast_fmaf(self) -> bool:
        return GPUFeature.FAST_FMA_F32 in self._bits

    @property
    def has_full_rate_denormals_f32(self) -> bool:
        return GPUFeature.FAST_DENORMAL_F32 in self._bits

    @property
    def wavefront_size(self) -> int:
        """The size that code is compiled for, with the target's features applied."""
        return self._wavefront_size_in_macro

    @property
    def _wavefront_size_in_macro(self) -> int:
        wave32 = GPUFeature.WAVE32 in self._bits and not self._written.get("wavefrontsize64")
        return 32 if wave32 else 64

    @property
    def cu_mode(self) -> bool:
        """Whether a work-group stays on one compute unit rather than a pair of them."""
        return self._written.get("cumode", GPUFeature.WGP not in self._bits)

    def get_pointer_width(self, space: AddressSpace | int) -> int:
        """As `sizeof` has it: 64 for the region space, where the data layout says 32."""
        is_narrow = member(AddressSpace, space) in (AddressSpace.LOCAL, AddressSpace.PRIVATE)
        return 32 if is_narrow else self.max_pointer_width

    def get_null_pointer_value(self, space: AddressSpace | int) -> int:
        """0, or -1 where address 0 is a valid one."""
        releases = _NULL_IS_ALL_ONES.get(member(AddressSpace, space), NEVER)
        return -1 if self.release in releases else 0

    def _gpu_layout(self, pointer_width: int = 64, long_width: int = 64) -> TypeLayout:
        line_size = 128 if self.release in rules.GPU_INTERFERENCE_SIZE_128 else 64
        return TypeLayout(
            pointer_width=pointer_width,
            long_width=long_width,
            has_int128=pointer_width == 64,
            interference_sizes=(line_size, line_size),
        )

    def _gpu_reference(self) -> Release:
        return self.gpu.nearest_reference(self.release) if self.gpu else super()._gpu_reference()

    def _default_features(self) -> dict[str, bool]:
        from gpudefs._tables.features import DEFAULTS, READ_ONLY

        if self.gpu and self.release.has_library_gpus:
            from gpudefs._tables.rocm_gpus import FEATURES

            listed = rocm_words_for(FEATURES.get(self.gpu.value, {}), self.release)
            return {name: True for name in listed if name not in READ_ONLY}
        row = DEFAULTS.get(self.gpu.value if self.gpu else "", {})
        return dict.fromkeys(words_for(row, self.release), True)

    def _feature_map(self, written: Mapping[str, bool]) -> dict[str, bool]:
        from gpudefs._tables.features import READ_ONLY

        fixed = {
            name for name in written if self.gpu and self.release in span(READ_ONLY.get(name, ""))
        }
        return self._default_features() | {n: on for n, on in written.items() if n not in fixed}

    def _ir_features(self, written: Mapping[str, bool]) -> tuple[str, ...]:
        features = self._feature_map(written)
        if self.release in rules.IR_OMITS_DEFAULT_FEATURES:
            defaults = self._feature_map({})
            features = {name: on for name, on in features.items() if defaults.get(name) != on}
        return spell_features(features)

    def flushes_f32_by_default(self) -> bool:
        """Denormals are kept where they cost nothing: with fast FMA and full-rate denormals."""
        return not (self.has_fast_fmaf and self.has_full_rate_denormals_f32)

    def _denormals(
        self, codegen: CodeGenOptions, written: Mapping[str, bool]
    ) -> tuple[str, Mapping[str, bool]]:
        flush = codegen.flush_denorm or self.flushes_f32_by_default()
        if self.release not in rules.DENORMAL_FEATURES:
            return codegen.denormal_mode_f32 or (PRESERVE_SIGN if flush else IEEE), written
        defaults = {_FP32_DENORMALS: not flush} | ({_FP64_DENORMALS: True} if self.has_fp64 else {})
        features = {**defaults, **written}
        return IEEE if features[_FP32_DENORMALS] else PRESERVE_SIGN, features

    def _define_macros(self, lang: LangOptions, out: MacroBuilder) -> None:
        is_hip_host = lang.hip and not lang.is_device
        if is_hip_host:
            out.update(self._hardware_macros(is_hip_host=True))
        else:
            if self._device_macros is None:
                self._device_macros = self._hardware_macros(is_hip_host=False)
            out.update(self._device_macros)
        if lang.unsafe_fp_atomics and self._has_atomics_macro(is_hip_host):
            out.define("__AMDGCN_UNSAFE_FP_ATOMICS__")

    def _has_atomics_macro(self, is_hip_host: bool) -> bool:
        release = self.release
        needs_gpu = release in rules.NO_GPU_HAS_NO_TRAITS | rules.NO_GPU_HAS_NO_ATOMICS_MACRO
        if needs_gpu and not (self.gpu or is_hip_host):
            return False
        return release in rules.UNSAFE_FP_ATOMICS_MACRO

    def _hardware_macros(self, is_hip_host: bool) -> MacroBuilder:
        """HIP's host pass has some of these too, since the GPU is its aux target."""
        out = MacroBuilder()
        out.define_all("__AMD__", "__AMDGPU__", self._ARCH_MACRO)
        if self.gpu:
            self._define_gpu(self.gpu, is_hip_host, out)
        elif self.release in rules.NO_GPU_HAS_NO_TRAITS and not is_hip_host:
            return out
        elif is_hip_host and self.release in rules.HIP_HOST_NAMES_EMPTY_GPU:
            out.define("____")
        self._define_fp_capabilities(out)
        self._define_execution_mode(out)
        return out

    def _define_gpu(self, gpu: GPU, is_hip_host: bool, out: MacroBuilder) -> None:
        out.define(gpu.macro)
        if self.options.amd_compat:
            out.define(ANY_GPU_MACRO)
            if self.chip and self.chip.macro:
                out.define(self.chip.macro)

    def _define_fp_capabilities(self, out: MacroBuilder) -> None:
        if self.has_fmaf:
            out.define("__HAS_FMAF__")
        if self.has_fast_fmaf:
            out.define("FP_FAST_FMAF")
        if self.has_fp64:
            out.define_all("__HAS_FP64__", "__HAS_LDEXPF__", "FP_FAST_FMA")
        if self.release in rules.FAST_HALF_FMA_MACRO:
            out.define("FP_FAST_FMA_HALF")

    def _define_execution_mode(self, out: MacroBuilder) -> None:
        # Back-ports add things. A branch that was cut before the removal keeps the macros.
        is_cut_before = self.release.major < rules.WAVEFRONT_MACROS_REMOVED_IN
        keeps_both = is_cut_before and self.release in rules.WAVEFRONT_MACROS_REMOVED
        if self.release in rules.WAVEFRONT_SIZE_MACRO or keeps_both:
            out.define("__AMDGCN_WAVEFRONT_SIZE", self._wavefront_size_in_macro)
        if self.release in rules.WAVEFRONT_SIZE_MACRO_TWIN or keeps_both:
            out.define("__AMDGCN_WAVEFRONT_SIZE__", self._wavefront_size_in_macro)
        if self.release in rules.CU_MODE_MACRO:
            out.define("__AMDGCN_CUMODE__", int(self.cu_mode))
