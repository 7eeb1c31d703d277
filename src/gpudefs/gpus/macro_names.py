"""Which macros describe the GPU rather than the language or its types."""

from gpudefs.gpus.amd_names import ANY_GPU_MACRO, CHIPS
from gpudefs.gpus.lookup import GPU

WAVEFRONT_MACROS = ("__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__")
# These describe the GPU too, but on a host they belong to <math.h>.
MATH_MACROS = ("FP_FAST_FMA", "FP_FAST_FMAF", "FP_FAST_FMA_HALF")
# The macros that name a GPU or its family, such as __gfx942__ and __GFX9__.
GPU_NAME_MACROS = frozenset(
    name for gpu in GPU for name in (gpu.macro, f"__{gpu.family.upper()}__")
)
_SAME_FOR_ALL_AMDGCN = frozenset(
    ("__AMD__", "__AMDGPU__", "__AMDGCN__", "__HIP_DEVICE_COMPILE__", "__HAS_FP64__")
)
_TARGET_ID_MACROS = (
    "__amdgcn_processor__",
    "__amdgcn_target_id__",
    "__amdgcn_feature_sramecc__",
    "__amdgcn_feature_xnack__",
)
_OTHER_TRAITS = (
    "__R600__",
    "__SPIRV__",
    "__SPIRV64__",
    "__AMDGCN_CUMODE__",
    "__AMDGCN_UNSAFE_FP_ATOMICS__",
    "__HAS_FMAF__",
    "__HAS_LDEXPF__",
    "__HIP_NO_IMAGE_SUPPORT",
    "__HIP_NO_IMAGE_SUPPORT__",
)
# Every macro about the GPU that any release defines, except `MATH_MACROS`.
CLANG_TARGET_MACROS = GPU_NAME_MACROS.union(
    _SAME_FOR_ALL_AMDGCN, _TARGET_ID_MACROS, _OTHER_TRAITS, WAVEFRONT_MACROS
)
# Those, and the ones that `amd_compat` adds.
TARGET_MACROS = CLANG_TARGET_MACROS.union(
    (chip.macro for chip in CHIPS.values() if chip.macro), [ANY_GPU_MACRO]
)
# The macros in which the device passes for two AMDGCN GPUs may differ.
GPU_SPECIFIC_MACROS = CLANG_TARGET_MACROS.union(MATH_MACROS) - _SAME_FOR_ALL_AMDGCN
# The macros that name the compiler, the GPU, the language and the side. No release has changed
# one after the release that added it, so they are all that is known for a newer LLVM.
IDENTITY_MACROS = GPU_NAME_MACROS.union(
    ("__clang__", "__llvm__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__"),
    ("__AMD__", "__AMDGPU__", "__AMDGCN__", "__R600__", "__SPIRV__", "__SPIRV64__"),
    ("__HIP__", "__HIPCC__", "__HIP_DEVICE_COMPILE__", "__ASSEMBLER__"),
    _TARGET_ID_MACROS,
)
