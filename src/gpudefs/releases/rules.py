"""Each difference between clang releases, by name: the releases in which it holds."""

from gpudefs.releases.spans import AMDChange, span

ALWAYS = span("10+")

# Triples and target IDs
TARGET_IDS = span("12+")
SPIRV_TARGET = span("19+")
OPENCL_ENVIRONMENT = span("10-22")

# Languages and standards
CLCPP_INPUT = span("13+")
C17_BY_DEFAULT = span("11+")
CXX17_BY_DEFAULT = span("16+")
OPENCL_1_2_BY_DEFAULT = span("13+")
C23_BOOL_KEYWORD = span("15+")
CHAR8_FLAG_APPLIES_TO_C = span("10-20")
SIZED_DEALLOCATION_BY_DEFAULT = span("19+")

# Macros of the language
THREADS_MACRO = span("12+")
LITERAL_ENCODING_MACROS = span("13+")
NO_MATH_ERRNO_MACRO = span("14+")
ELF_MACRO_FOR_ALL_TARGETS = span("17+")
FP_CLASS_MACROS = span("17+")
EMBED_MACROS = span("19+")
SANITIZER_MACROS = span("22+")
CET_MACRO_FOR_ALL_TARGETS = span("10-20")
CFI_MACRO_FROM_DRIVER = span("13-21,rocm-7.2")
CFI_MACRO_FROM_FRONT_END = span("22+,!rocm-7.2")

# Macros of the types
EVAL_METHOD_MACRO = span("10-14")
ALL_WIDTH_MACROS = span("14+")
NORM_MAX_MACROS = span("19+")
C23_TYPE_MACROS = span("19+")
INTERFERENCE_SIZES = span("19+")
BOOL_IS_ONE_BIT_WIDE = span("20+")
CONSTANT_MACROS = span("20+")
MINIMUM_MACROS = span("23+,!rocm-7.14")
MEMORY_SCOPE_MACROS = span("18+")
CLUSTER_SCOPE = span("22+,!rocm-7.2")

# HIP and OpenMP
HIP_MEMORY_SCOPE_MACROS = span("14+")
RDC_MACRO = span("14+")
HIP_NO_IMAGE_MACROS = span("17+")
PER_THREAD_STREAM_SYNONYMS = span("17+")
CUDA_NAMES_APPROX_MACRO = span("10-17")
OPENMP_DEVICE_HAS_CUDA_ARCH = span("10-18")
OPENMP_DEFAULTS = ((45, span("10")), (50, span("11-16")), (51, span("17+")))
OPENMP_DATES = {
    31: (201107, ALWAYS),
    40: (201307, ALWAYS),
    45: (201511, ALWAYS),
    50: (201811, ALWAYS),
    51: (202011, span("14+")),
    52: (202111, span("14+")),
    60: (202411, span("21+")),
}

# OpenCL
OPENCL_DEFAULT_HEADER = span("13+")
BLOCKS_FOLLOW_DEVICE_ENQUEUE = span("14+")
OPENCL_C_VERSIONS = {
    100: ALWAYS,
    110: ALWAYS,
    120: ALWAYS,
    200: ALWAYS,
    300: span("12+"),
    310: span("23+,!rocm-7.14"),
}
OPENCL_CPP_2021 = span("14+")
OPENCL_HAS_NO_THREADSAFE_STATICS = span("14+")

# AMD GPU targets
DENORMAL_FEATURES = span("10")
NO_GPU_HAS_FAST_FMAF = span("10-17")
NO_GPU_HAS_NO_TRAITS = span("19-22")
NO_GPU_IS_FLAT_ON_HSA = span("22+,!rocm-7.2")
NO_GPU_HAS_NO_ATOMICS_MACRO = span("23+")
HIP_HOST_NAMES_EMPTY_GPU = span("19+")
WAVEFRONT_SIZE_MACRO = span("12-21")
WAVEFRONT_SIZE_MACRO_TWIN = span("17-21")
WAVEFRONT_MACROS_REMOVED_IN = 22
WAVEFRONT_MACROS_REMOVED = span(f"{WAVEFRONT_MACROS_REMOVED_IN}+")
WAVE_SIZE_FEATURES = span("16+")
WAVE_SIZE_CHECK_FOR_ALL_GPUS = span("19+")
WAVE_SIZE_CHECK_READS_SIGNS = span("23+")
R600_REJECTS_WAVE32 = span("19-21")
R600_HAS_WAVE_SIZE_FEATURES = span("16-21")
FAMILY_MACRO = span("15+")
PRIVATE_NULL_IS_ALL_ONES = span("11+")
REGION_NULL_IS_ALL_ONES = span("22+")
CU_MODE_MACRO = span("17+")
FAST_HALF_FMA_MACRO = span("23+")
UNSAFE_FP_ATOMICS_MACRO = span("15+")
UNSAFE_FP_ATOMICS_IS_LANGUAGE_OPTION = span("21+")
GPU_INTERFERENCE_SIZE_128 = span("20+")
MESA_POINTERS_ARE_PRIVATE = span("16-22,rocm-7.14")
DEVICE_LONG_DOUBLE_HAS_HOST_WIDTH = span("10-14")
BUILTINS_IGNORE_FEATURES = span("10-14")
IR_OMITS_DEFAULT_FEATURES = span("23+")
SPIRV_HAS_ATOMICS = span("21+")
SPIRV_UNSAFE_FP_ATOMICS_MACRO = span("23+")

# x86-64 hosts
CODE_MODEL_MACRO_ENDS_IN_TWO = span("11+")
X86_TUNE_CPU = span("12+")
X86_FLOAT16_WITH_SSE2 = span("15+")
X86_WIDE_BIT_INT = span("16+")
X86_EVEX512 = span("18-21")
X86_APX_MACRO = span("19+")
WINDOWS_LACKS_APX_PUSHES = span("22")

# Windows hosts
MSVC_NO_STATIC_RTTI_MACRO = span("13+")
MSVC_NO_STATIC_RTTI_MACRO_WITH_EITHER_FLAG = span("13-14")
MSVC_NO_STATIC_RTTI_MACRO_ON_DEVICE = span("13-22,rocm-7.14")
MSVC_CHARSET_AND_THREADS_MACROS = span("14+")
MSVC_FP_AND_VOLATILE_MACROS = span("16+")
MSVC_CONSTEXPR_MACRO = span("18+")
MSVC_BUILTIN_OFFSETOF_MACRO = span("21+")
MSVC_TRADITIONAL_MACRO = span("23+")
MS_VOLATILE_FLAG = span("18+")
MS_VOLATILE_BY_DEFAULT = span("20+")
MSVC_DEFAULT_VERSIONS = (
    ("19.11", span("10-12")),
    ("19.14", span("13")),
    ("19.20", span("14-17")),
    ("19.33", span("18+")),
)
# (from the standard of this year, _MSVC_LANG, releases)
MSVC_LANG_VALUES = (
    (2014, "201402L", ALWAYS),
    (2017, "201703L", ALWAYS),
    (2020, "201705L", span("10-13")),
    (2020, "202002L", span("14+")),
    (2023, "202004L", span("14-19")),
    (2023, "202302L", span("20+")),
    (2026, "202400L", span("20+")),
    (2029, "202700L", span("23+")),
)

# AArch64 hosts
AARCH64_CODE_MODEL_MACRO = span("11+")
AARCH64_UNWINDS_BY_DEFAULT = span("12+")
AARCH64_MULTI_VERSIONING = span("16+")
AARCH64_OPTIONAL_FP = span("17+")
AARCH64_DATED_ACLE = span("20+")
AARCH64_INTERFERENCE_SIZE_256 = span("21+")
AARCH64_MACROS = (
    ("__FP_FAST_FMA", span("15+")),
    ("__FP_FAST_FMAF", span("15+")),
    ("__GCC_ASM_FLAG_OUTPUTS__", span("17+")),
    ("__ARM_STATE_ZA", span("18+")),
    ("__ARM_STATE_ZT0", span("18+")),
    ("__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16", span("18+")),
    ("__ARM_NEON_SVE_BRIDGE", span("20+")),
    ("__ARM_PREFETCH_RANGE", span("22+,!rocm-7.2")),
)

# The driver: choosing passes and GPUs
DEFAULT_HIP_GPUS = (("gfx803", span("10-15")), ("gfx906", span("16+")))
OFFLOAD_ARCH_FLAG = span("11+")
OFFLOAD_ARCH_TAKES_ALIASES = span("12+")
ARCH_LISTS = span("15+")
ARCH_LIST_KEEPS_ONLY_FIRST = span("21")
ARCH_LISTS_AFTER_OLD_SPELLING = span("15-21")
OPENMP_ARCH_LISTS_AFTER_OLD_SPELLING = span("15-20")
ARCH_LIST_SKIPS_EMPTY = span("21+")
ARCHES_ARE_REMOVED_BY_TEXT = span("22+")
SPIRV_BESIDE_OTHER_ARCHES = span("20+")
SPIRV_PASS_COMES_LAST = span("23+")
PASSES_GO_BY_AGE = span("10-11")
HOST_ONLY_IGNORES_ID_FEATURES = span("23+,!rocm-7.14")
OFFLOAD_CHECKS_MCPU = span("23+")
NATIVE_OFFLOAD_ARCH = span("16+")
XARCH_FOR_SIDES = span("11+")
HOST_ONLY_CHECKS_XARCH = span("21-22,rocm-7.14")
XARCH_FOR_TRIPLES = span("21+")
OPENMP_OFFLOAD = span("16+")
OPENMP_TAKES_TARGET_IDS = span("17+")
OFFLOAD_ARCH_REJECTS_LIBGOMP = span("15-21")
OPENMP_PASS_ORDER_IS_ARBITRARY = span("16-18")
OPENMP_APPLIES_ID_FEATURES = span("19+")
OPENMP_DEVICE_FOLLOWS_HOST = span("23+,!rocm-7.14")
DEVICE_FOLLOWS_HOST = span("11+")
MARCH_NAMES_GPU = span("17+")
MARCH_HAS_FEATURES = span("19+")
MARCH_IS_CHECKED = span("23+")
BARE_TRIPLE_USES_GPU_TOOLCHAIN = span("23+")
WAVE_FLAG_SETS_ALL_SIZES = span("10-11")
CODE_OBJECT_VERSIONS = {
    2: span("12-17"),
    3: span("12-17"),
    4: span("12+"),
    5: span("15+"),
    6: span("19+"),
}
DEFAULT_CODE_OBJECTS = (
    (3, span("10-12")),
    (4, span("13-17")),
    (5, span("18-20,!rocm-7.0")),
    (6, span("21+,rocm-7.0")),
)

# The driver: defaults
HIP_IS_CXX11_BY_DEFAULT = span("11-15")
LINUX_PIE_BY_DEFAULT = span("15+,!rocm-7.0,!rocm-7.2")
GPU_TOOLCHAIN_DROPS_PIE = span("12+")
OPENMP_DEVICE_IS_PIC_BY_DEFAULT = span("16")
GPU_PIC_IS_FORCED = span("17+")
FRONT_END_CHECKS_CODE_OBJECT = span("15+")
GPU_UNWINDS_BY_DEFAULT = span("23+,!rocm-7.14")
GPU_HAS_NO_EXCEPTIONS_BY_DEFAULT = span("23+,!rocm-7.14")
UNWIND_TABLES_FLAG_OVERRIDES_ASYNC = span("10-13")
HIP_DEVICE_HAS_NO_THREADSAFE_STATICS = span("20+")
INLINE_FLAG_UNDOES_NO_INLINE = span("15+")
NO_INLINE_FUNCTIONS_DEFINES_MACRO = span("22+")
ADDRESS_SANITIZER_ON_HSA = span("19-20")
ADDRESS_SANITIZER_IN_HSA_OPENCL = span("19+")
ADDRESS_SANITIZER_ON_ANY_GPU_TRIPLE = span("23+")
OPENMP_SANITIZES_WITHOUT_XNACK = span("16-22,rocm-7.14")

# AMD's own changes to the driver
TARGET_FAST_OPTIMIZES = AMDChange("rocm-7.0,rocm-7.2,rocm-7.14")
OPENMP_DEVICE_FAILS_ON_APPROX_FLAG = AMDChange("rocm-7.0,rocm-7.2,rocm-7.14")
HIP_DEVICE_MAY_DROP_SANITIZER_LISTS = AMDChange("rocm-7.0,rocm-7.2,rocm-7.14")
HOST_HAS_COMPILER_RT = AMDChange("rocm-7.0,rocm-7.2,rocm-7.14")
FEATURE_FLAGS_OVERRIDE_THE_ID = AMDChange("rocm-7.0,rocm-7.2,rocm-7.14")
OPENMP_DEVICE_GETS_UNSAFE_ATOMICS = AMDChange("rocm-7.0,rocm-7.2,rocm-7.14")
AMDGCN_TRIPLE_DROPS_GNUC = AMDChange("rocm-7.0,rocm-7.2", gone_in="7.14")
BARE_AMDGCN_TRIPLE_STAYS_PIC = AMDChange("rocm-7.0,rocm-7.2", gone_in="7.14")
WINDOWS_KEEPS_ISO_VOLATILE = AMDChange("rocm-7.0,rocm-7.2", gone_in="7.14")
OPENMP_DEVICE_TAKES_PIC_FLAGS = AMDChange("rocm-7.0,rocm-7.14")
OPENMP_DEVICE_TAKES_PIE_FLAGS = AMDChange("rocm-7.2", gone_in="7.14")

# The driver: floating point
APPROX_FUNC_FLAG = span("14+")
FP_MODEL_RESETS_APPROX_FUNC = span("16+")
UNSAFE_MATH_ALLOWS_ERRNO = span("16+")
AGGRESSIVE_FP_MODEL = span("20+")
FAST_HONOR_PRAGMAS = span("18+")
SAFE_MATH_FLAG_TRAPS = span("10-18")
NO_FAST_MATH_RESETS_ROUNDING = span("10-13")
HIP_LINK_MAKES_HOST_HIPS = span("23+")
HIP_LINK_SETS_THE_STANDARD = span("11-14")
FAST_MATH_IMPLIES_APPROX_FLAG = span("18+")
SAFE_MATH_RESETS_DENORMALS = span("11-18")
DENORMAL_FLAG_COVERS_F32 = span("15+")
DYNAMIC_DENORMALS = span("17+")

# The assembler
ASSEMBLER_REPORTS_UNSUPPORTED_INSTRUCTIONS = span("12+")

# The preprocessor
ELIFDEF = span("13+")
C23_HAS_NO_TRIGRAPHS = span("18+")
HIP_WRAPPER_HEADER = span("11+")
RAW_STRINGS_IN_GNU_C = span("19+")

# Warnings
NO_ERROR_OUTLASTS_A_LATER_OPTION = span("14+")
NO_ERROR_BEATS_PEDANTIC_ERRORS = span("22+")
PEDANTIC_ERRORS_OUTLASTS_A_LATER_OPTION = span("23+")
STANDARD_MACROS_ARE_BUILTIN = span("17+")

# The driver: other programs and files
CLANG_CL_COMPILES_HIP = span("18+")
CL_RDC_JOBS_SHARE_OUTPUT = span("23+")
CL_TAKES_CXX23_PREVIEW = span("20+")
CL_TAKES_CXX26_PREVIEW = span("23+,!rocm-7.14")
CL_LATEST_IS_CXX2D = span("23+,!rocm-7.14")
RESPONSE_FILES_KEEP_EMPTY = span("23+")
# The ROCm releases whose hipcc is known to put HIPCC_COMPILE_FLAGS_APPEND before the user's flags.
HIPCC_APPENDS_FIRST = ("5.1", "5.2", "5.3", "5.4", "5.5", "5.6", "5.7", "6.0")
CL_DEVICE_IGNORES_ASYNC_EXCEPTIONS = span("19+")
CL_DEVICE_IGNORES_OPTIMIZATION = span("23+,!rocm-7.14")
