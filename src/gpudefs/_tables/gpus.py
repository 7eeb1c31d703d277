# Remake with: python -m tools.generate gpus
"""Every GPU that a release lists, with its aliases and feature bits."""
# mypy: disable-error-code="var-annotated"

from gpudefs.gpus.kind import GPUKind


class GPU(GPUKind):
    """An AMD GPU."""

    # name, arch, releases, family, {alias: releases}, {feature: releases}
    BARTS = ("barts", "r600", "10+", "r600", {}, {"INT32_ATOMICS": "10+"})
    CAICOS = ("caicos", "r600", "10+", "r600", {}, {"INT32_ATOMICS": "10+"})
    CAYMAN = ("cayman", "r600", "10+", "r600", {"aruba": "10+"}, {"FMA": "10+", "INT32_ATOMICS": "10+"})
    CEDAR = ("cedar", "r600", "10+", "r600", {"palm": "10+"}, {"INT32_ATOMICS": "10+"})
    CYPRESS = ("cypress", "r600", "10+", "r600", {"hemlock": "10+"}, {"FMA": "10+", "INT32_ATOMICS": "10+"})
    JUNIPER = ("juniper", "r600", "10+", "r600", {}, {"INT32_ATOMICS": "10+"})
    R600 = ("r600", "r600", "10+", "r600", {"rv630": "10+", "rv635": "10+"}, {})
    R630 = ("r630", "r600", "10+", "r600", {}, {})
    REDWOOD = ("redwood", "r600", "10+", "r600", {}, {"INT32_ATOMICS": "10+"})
    RS880 = ("rs880", "r600", "10+", "r600", {"rs780": "10+", "rv610": "10+", "rv620": "10+"}, {})
    RV670 = ("rv670", "r600", "10+", "r600", {}, {})
    RV710 = ("rv710", "r600", "10+", "r600", {}, {})
    RV730 = ("rv730", "r600", "10+", "r600", {}, {})
    RV770 = ("rv770", "r600", "10+", "r600", {"rv740": "10+"}, {})
    SUMO = ("sumo", "r600", "10+", "r600", {"sumo2": "10+"}, {"INT32_ATOMICS": "10+"})
    TURKS = ("turks", "r600", "10+", "r600", {}, {"INT32_ATOMICS": "10+"})
    GFX600 = ("gfx600", "amdgcn", "10+", "gfx6", {"tahiti": "10+"}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11"})
    GFX601 = ("gfx601", "amdgcn", "10+", "gfx6", {"hainan": "10-11", "oland": "10-11", "pitcairn": "10+", "verde": "10+"}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11"})
    GFX602 = ("gfx602", "amdgcn", "12+", "gfx6", {"hainan": "12+", "oland": "12+"}, {"ACCEPTS_WAVE32": "12-18", "ACCEPTS_WAVE64": "12+", "FMA": "12+", "HIP": "12+", "INT32_ATOMICS": "12+"})
    GFX700 = ("gfx700", "amdgcn", "10+", "gfx7", {"kaveri": "10+"}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11"})
    GFX701 = ("gfx701", "amdgcn", "10+", "gfx7", {"hawaii": "10+"}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11"})
    GFX702 = ("gfx702", "amdgcn", "10+", "gfx7", {}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11"})
    GFX703 = ("gfx703", "amdgcn", "10+", "gfx7", {"kabini": "10+", "mullins": "10+"}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11"})
    GFX704 = ("gfx704", "amdgcn", "10+", "gfx7", {"bonaire": "10+"}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11"})
    GFX705 = ("gfx705", "amdgcn", "12+", "gfx7", {}, {"ACCEPTS_WAVE32": "12-18", "ACCEPTS_WAVE64": "12+", "FMA": "12+", "HIP": "12+", "INT32_ATOMICS": "12+"})
    GFX801 = ("gfx801", "amdgcn", "10+", "gfx8", {"carrizo": "10+"}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FAST_DENORMAL_F32": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "XNACK": "12+"})
    GFX802 = ("gfx802", "amdgcn", "10+", "gfx8", {"iceland": "10+", "tonga": "10+"}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "XNACK": "12"})
    GFX803 = ("gfx803", "amdgcn", "10+", "gfx8", {"fiji": "10+", "polaris10": "10+", "polaris11": "10+"}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "XNACK": "12"})
    GFX805 = ("gfx805", "amdgcn", "12+", "gfx8", {"tongapro": "12+"}, {"ACCEPTS_WAVE32": "12-18", "ACCEPTS_WAVE64": "12+", "FMA": "12+", "HIP": "12+", "INT32_ATOMICS": "12+", "XNACK": "12"})
    GFX810 = ("gfx810", "amdgcn", "10+", "gfx8", {"stoney": "10+"}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "XNACK": "12+"})
    GFX900 = ("gfx900", "amdgcn", "10+", "gfx9", {}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FAST_DENORMAL_F32": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "XNACK": "12+"})
    GFX902 = ("gfx902", "amdgcn", "10+", "gfx9", {}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FAST_DENORMAL_F32": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "XNACK": "12+"})
    GFX904 = ("gfx904", "amdgcn", "10+", "gfx9", {}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FAST_DENORMAL_F32": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "XNACK": "12+"})
    GFX906 = ("gfx906", "amdgcn", "10+", "gfx9", {}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FAST_DENORMAL_F32": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "SRAMECC": "12+", "XNACK": "12+"})
    GFX908 = ("gfx908", "amdgcn", "10+", "gfx9", {}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FAST_DENORMAL_F32": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "SRAMECC": "12+", "XNACK": "12+"})
    GFX909 = ("gfx909", "amdgcn", "10+", "gfx9", {}, {"ACCEPTS_WAVE32": "10-18", "ACCEPTS_WAVE64": "10+", "FAST_DENORMAL_F32": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "XNACK": "12+"})
    GFX90A = ("gfx90a", "amdgcn", "13+", "gfx9", {}, {"ACCEPTS_WAVE32": "13-18", "ACCEPTS_WAVE64": "13+", "FAST_DENORMAL_F32": "13+", "FAST_FMA_F32": "13+", "FMA": "13+", "HIP": "13+", "INT32_ATOMICS": "13+", "SRAMECC": "13+", "XNACK": "13+"})
    GFX90C = ("gfx90c", "amdgcn", "12+", "gfx9", {}, {"ACCEPTS_WAVE32": "12-18", "ACCEPTS_WAVE64": "12+", "FAST_DENORMAL_F32": "12+", "FAST_FMA_F32": "12+", "FMA": "12+", "HIP": "12+", "INT32_ATOMICS": "12+", "XNACK": "12+"})
    GFX940 = ("gfx940", "amdgcn", "15-20", "gfx9", {}, {"ACCEPTS_WAVE32": "15-18", "ACCEPTS_WAVE64": "15-20", "FAST_DENORMAL_F32": "15-20", "FAST_FMA_F32": "15-20", "FMA": "15-20", "HIP": "15-20", "INT32_ATOMICS": "15-20", "NO_IMAGES": "17-20", "SRAMECC": "15-20", "XNACK": "15-20"})
    GFX941 = ("gfx941", "amdgcn", "17-20", "gfx9", {}, {"ACCEPTS_WAVE32": "17-18", "ACCEPTS_WAVE64": "17-20", "FAST_DENORMAL_F32": "17-20", "FAST_FMA_F32": "17-20", "FMA": "17-20", "HIP": "17-20", "INT32_ATOMICS": "17-20", "NO_IMAGES": "17-20", "SRAMECC": "17-20", "XNACK": "17-20"})
    GFX942 = ("gfx942", "amdgcn", "17+", "gfx9", {}, {"ACCEPTS_WAVE32": "17-18", "ACCEPTS_WAVE64": "17+", "FAST_DENORMAL_F32": "17+", "FAST_FMA_F32": "17+", "FMA": "17+", "HIP": "17+", "INT32_ATOMICS": "17+", "NO_IMAGES": "17+", "SRAMECC": "17+", "XNACK": "17+"})
    GFX950 = ("gfx950", "amdgcn", "20+", "gfx9", {}, {"ACCEPTS_WAVE64": "20+", "FAST_DENORMAL_F32": "20+", "FAST_FMA_F32": "20+", "FMA": "20+", "HIP": "20+", "INT32_ATOMICS": "20+", "NO_IMAGES": "20+", "SRAMECC": "20+", "XNACK": "20+"})
    GFX9_4_GENERIC = ("gfx9-4-generic", "amdgcn", "20+", "gfx9", {}, {"ACCEPTS_WAVE64": "20+", "FAST_DENORMAL_F32": "20+", "FAST_FMA_F32": "20+", "FMA": "20+", "HIP": "20+", "INT32_ATOMICS": "20+", "NO_IMAGES": "20+", "SRAMECC": "20+", "XNACK": "20+"})
    GFX9_GENERIC = ("gfx9-generic", "amdgcn", "19+", "gfx9", {}, {"ACCEPTS_WAVE64": "19+", "FAST_DENORMAL_F32": "19+", "FAST_FMA_F32": "19+", "FMA": "19+", "HIP": "19+", "INT32_ATOMICS": "19+", "XNACK": "19+"})
    GFX1010 = ("gfx1010", "amdgcn", "10+", "gfx10", {}, {"ACCEPTS_WAVE32": "10+", "ACCEPTS_WAVE64": "10+", "FAST_DENORMAL_F32": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "WAVE32": "10+", "WGP": "17+", "XNACK": "12+"})
    GFX1011 = ("gfx1011", "amdgcn", "10+", "gfx10", {}, {"ACCEPTS_WAVE32": "10+", "ACCEPTS_WAVE64": "10+", "FAST_DENORMAL_F32": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "WAVE32": "10+", "WGP": "17+", "XNACK": "12+"})
    GFX1012 = ("gfx1012", "amdgcn", "10+", "gfx10", {}, {"ACCEPTS_WAVE32": "10+", "ACCEPTS_WAVE64": "10+", "FAST_DENORMAL_F32": "10+", "FAST_FMA_F32": "10+", "FMA": "10+", "HIP": "10+", "INT32_ATOMICS": "10+", "SANITIZES_WITHOUT_XNACK": "10-11", "WAVE32": "10+", "WGP": "17+", "XNACK": "12+"})
    GFX1013 = ("gfx1013", "amdgcn", "13+", "gfx10", {}, {"ACCEPTS_WAVE32": "13+", "ACCEPTS_WAVE64": "13+", "FAST_DENORMAL_F32": "13+", "FAST_FMA_F32": "13+", "FMA": "13+", "HIP": "13+", "INT32_ATOMICS": "13+", "WAVE32": "13+", "WGP": "17+", "XNACK": "13+"})
    GFX1030 = ("gfx1030", "amdgcn", "11+", "gfx10", {}, {"ACCEPTS_WAVE32": "11+", "ACCEPTS_WAVE64": "11+", "FAST_DENORMAL_F32": "11+", "FAST_FMA_F32": "11+", "FMA": "11+", "HIP": "12+", "INT32_ATOMICS": "11+", "WAVE32": "11+", "WGP": "17+"})
    GFX1031 = ("gfx1031", "amdgcn", "12+", "gfx10", {}, {"ACCEPTS_WAVE32": "12+", "ACCEPTS_WAVE64": "12+", "FAST_DENORMAL_F32": "12+", "FAST_FMA_F32": "12+", "FMA": "12+", "HIP": "12+", "INT32_ATOMICS": "12+", "WAVE32": "12+", "WGP": "17+"})
    GFX1032 = ("gfx1032", "amdgcn", "12+", "gfx10", {}, {"ACCEPTS_WAVE32": "12+", "ACCEPTS_WAVE64": "12+", "FAST_DENORMAL_F32": "12+", "FAST_FMA_F32": "12+", "FMA": "12+", "HIP": "12+", "INT32_ATOMICS": "12+", "WAVE32": "12+", "WGP": "17+"})
    GFX1033 = ("gfx1033", "amdgcn", "12+", "gfx10", {}, {"ACCEPTS_WAVE32": "12+", "ACCEPTS_WAVE64": "12+", "FAST_DENORMAL_F32": "12+", "FAST_FMA_F32": "12+", "FMA": "12+", "HIP": "12+", "INT32_ATOMICS": "12+", "WAVE32": "12+", "WGP": "17+"})
    GFX1034 = ("gfx1034", "amdgcn", "13+", "gfx10", {}, {"ACCEPTS_WAVE32": "13+", "ACCEPTS_WAVE64": "13+", "FAST_DENORMAL_F32": "13+", "FAST_FMA_F32": "13+", "FMA": "13+", "HIP": "13+", "INT32_ATOMICS": "13+", "WAVE32": "13+", "WGP": "17+"})
    GFX1035 = ("gfx1035", "amdgcn", "13+", "gfx10", {}, {"ACCEPTS_WAVE32": "13+", "ACCEPTS_WAVE64": "13+", "FAST_DENORMAL_F32": "13+", "FAST_FMA_F32": "13+", "FMA": "13+", "HIP": "13+", "INT32_ATOMICS": "13+", "WAVE32": "13+", "WGP": "17+"})
    GFX1036 = ("gfx1036", "amdgcn", "15+", "gfx10", {}, {"ACCEPTS_WAVE32": "15+", "ACCEPTS_WAVE64": "15+", "FAST_DENORMAL_F32": "15+", "FAST_FMA_F32": "15+", "FMA": "15+", "HIP": "15+", "INT32_ATOMICS": "15+", "WAVE32": "15+", "WGP": "17+"})
    GFX10_1_GENERIC = ("gfx10-1-generic", "amdgcn", "19+", "gfx10", {}, {"ACCEPTS_WAVE32": "19+", "ACCEPTS_WAVE64": "19+", "FAST_DENORMAL_F32": "19+", "FAST_FMA_F32": "19+", "FMA": "19+", "HIP": "19+", "INT32_ATOMICS": "19+", "WAVE32": "19+", "WGP": "19+", "XNACK": "19+"})
    GFX10_3_GENERIC = ("gfx10-3-generic", "amdgcn", "19+", "gfx10", {}, {"ACCEPTS_WAVE32": "19+", "ACCEPTS_WAVE64": "19+", "FAST_DENORMAL_F32": "19+", "FAST_FMA_F32": "19+", "FMA": "19+", "HIP": "19+", "INT32_ATOMICS": "19+", "WAVE32": "19+", "WGP": "19+"})
    GFX1100 = ("gfx1100", "amdgcn", "15+", "gfx11", {}, {"ACCEPTS_WAVE32": "15+", "ACCEPTS_WAVE64": "15+", "FAST_DENORMAL_F32": "15+", "FAST_FMA_F32": "15+", "FMA": "15+", "HIP": "15+", "INT32_ATOMICS": "15+", "WAVE32": "15+", "WGP": "17+"})
    GFX1101 = ("gfx1101", "amdgcn", "15+", "gfx11", {}, {"ACCEPTS_WAVE32": "15+", "ACCEPTS_WAVE64": "15+", "FAST_DENORMAL_F32": "15+", "FAST_FMA_F32": "15+", "FMA": "15+", "HIP": "15+", "INT32_ATOMICS": "15+", "WAVE32": "15+", "WGP": "17+"})
    GFX1102 = ("gfx1102", "amdgcn", "15+", "gfx11", {}, {"ACCEPTS_WAVE32": "15+", "ACCEPTS_WAVE64": "15+", "FAST_DENORMAL_F32": "15+", "FAST_FMA_F32": "15+", "FMA": "15+", "HIP": "15+", "INT32_ATOMICS": "15+", "WAVE32": "15+", "WGP": "17+"})
    GFX1103 = ("gfx1103", "amdgcn", "15+", "gfx11", {}, {"ACCEPTS_WAVE32": "15+", "ACCEPTS_WAVE64": "15+", "FAST_DENORMAL_F32": "15+", "FAST_FMA_F32": "15+", "FMA": "15+", "HIP": "15+", "INT32_ATOMICS": "15+", "WAVE32": "15+", "WGP": "17+"})
    GFX1150 = ("gfx1150", "amdgcn", "17+", "gfx11", {}, {"ACCEPTS_WAVE32": "17+", "ACCEPTS_WAVE64": "17+", "FAST_DENORMAL_F32": "17+", "FAST_FMA_F32": "17+", "FMA": "17+", "HIP": "17+", "INT32_ATOMICS": "17+", "WAVE32": "17+", "WGP": "17+"})
    GFX1151 = ("gfx1151", "amdgcn", "17+", "gfx11", {}, {"ACCEPTS_WAVE32": "17+", "ACCEPTS_WAVE64": "17+", "FAST_DENORMAL_F32": "17+", "FAST_FMA_F32": "17+", "FMA": "17+", "HIP": "17+", "INT32_ATOMICS": "17+", "WAVE32": "17+", "WGP": "17+"})
    GFX1152 = ("gfx1152", "amdgcn", "19+", "gfx11", {}, {"ACCEPTS_WAVE32": "19+", "ACCEPTS_WAVE64": "19+", "FAST_DENORMAL_F32": "19+", "FAST_FMA_F32": "19+", "FMA": "19+", "HIP": "19+", "INT32_ATOMICS": "19+", "WAVE32": "19+", "WGP": "19+"})
    GFX1153 = ("gfx1153", "amdgcn", "20+", "gfx11", {}, {"ACCEPTS_WAVE32": "20+", "ACCEPTS_WAVE64": "20+", "FAST_DENORMAL_F32": "20+", "FAST_FMA_F32": "20+", "FMA": "20+", "HIP": "20+", "INT32_ATOMICS": "20+", "WAVE32": "20+", "WGP": "20+"})
    GFX1154 = ("gfx1154", "amdgcn", "23+,!rocm-7.14", "gfx11", {}, {"ACCEPTS_WAVE32": "23+,!rocm-7.14", "ACCEPTS_WAVE64": "23+,!rocm-7.14", "FAST_DENORMAL_F32": "23+,!rocm-7.14", "FAST_FMA_F32": "23+,!rocm-7.14", "FMA": "23+,!rocm-7.14", "HIP": "23+,!rocm-7.14", "INT32_ATOMICS": "23+,!rocm-7.14", "WAVE32": "23+,!rocm-7.14", "WGP": "23+,!rocm-7.14"})
    GFX1170 = ("gfx1170", "amdgcn", "23+", "gfx11", {}, {"ACCEPTS_WAVE32": "23+", "ACCEPTS_WAVE64": "23+", "FAST_DENORMAL_F32": "23+", "FAST_FMA_F32": "23+", "FMA": "23+", "HIP": "23+", "INT32_ATOMICS": "23+", "WAVE32": "23+", "WGP": "23+"})
    GFX1171 = ("gfx1171", "amdgcn", "23+", "gfx11", {}, {"ACCEPTS_WAVE32": "23+", "ACCEPTS_WAVE64": "23+", "FAST_DENORMAL_F32": "23+", "FAST_FMA_F32": "23+", "FMA": "23+", "HIP": "23+", "INT32_ATOMICS": "23+", "WAVE32": "23+", "WGP": "23+"})
    GFX1172 = ("gfx1172", "amdgcn", "23+", "gfx11", {}, {"ACCEPTS_WAVE32": "23+", "ACCEPTS_WAVE64": "23+", "FAST_DENORMAL_F32": "23+", "FAST_FMA_F32": "23+", "FMA": "23+", "HIP": "23+", "INT32_ATOMICS": "23+", "WAVE32": "23+", "WGP": "23+"})
    GFX11_7_GENERIC = ("gfx11-7-generic", "amdgcn", "23+,!rocm-7.14", "gfx11", {}, {"ACCEPTS_WAVE32": "23+,!rocm-7.14", "ACCEPTS_WAVE64": "23+,!rocm-7.14", "FAST_DENORMAL_F32": "23+,!rocm-7.14", "FAST_FMA_F32": "23+,!rocm-7.14", "FMA": "23+,!rocm-7.14", "HIP": "23+,!rocm-7.14", "INT32_ATOMICS": "23+,!rocm-7.14", "WAVE32": "23+,!rocm-7.14", "WGP": "23+,!rocm-7.14"})
    GFX11_GENERIC = ("gfx11-generic", "amdgcn", "19+", "gfx11", {}, {"ACCEPTS_WAVE32": "19+", "ACCEPTS_WAVE64": "19+", "FAST_DENORMAL_F32": "19+", "FAST_FMA_F32": "19+", "FMA": "19+", "HIP": "19+", "INT32_ATOMICS": "19+", "WAVE32": "19+", "WGP": "19+"})
    GFX1200 = ("gfx1200", "amdgcn", "18+", "gfx12", {}, {"ACCEPTS_WAVE32": "18+", "ACCEPTS_WAVE64": "18+", "FAST_DENORMAL_F32": "18+", "FAST_FMA_F32": "18+", "FMA": "18+", "HIP": "18+", "INT32_ATOMICS": "18+", "WAVE32": "18+", "WGP": "18+"})
    GFX1201 = ("gfx1201", "amdgcn", "18+", "gfx12", {}, {"ACCEPTS_WAVE32": "18+", "ACCEPTS_WAVE64": "18+", "FAST_DENORMAL_F32": "18+", "FAST_FMA_F32": "18+", "FMA": "18+", "HIP": "18+", "INT32_ATOMICS": "18+", "WAVE32": "18+", "WGP": "18+"})
    GFX1250 = ("gfx1250", "amdgcn", "21+", "gfx12", {}, {"ACCEPTS_WAVE32": "21+", "ACCEPTS_WAVE64": "21", "FAST_DENORMAL_F32": "21+", "FAST_FMA_F32": "21+", "FMA": "21+", "HIP": "21+", "INT32_ATOMICS": "21+", "NO_IMAGES": "21+", "SANITIZES_WITHOUT_XNACK": "22+,!rocm-7.2", "SRAMECC": "23+,!rocm-7.14", "WAVE32": "21+"})
    GFX1251 = ("gfx1251", "amdgcn", "22+", "gfx12", {}, {"ACCEPTS_WAVE32": "22+", "FAST_DENORMAL_F32": "22+", "FAST_FMA_F32": "22+", "FMA": "22+", "HIP": "22+", "INT32_ATOMICS": "22+", "NO_IMAGES": "22+", "SANITIZES_WITHOUT_XNACK": "22+,!rocm-7.2", "SRAMECC": "23+,!rocm-7.14", "WAVE32": "22+"})
    GFX12_5_GENERIC = ("gfx12-5-generic", "amdgcn", "23+", "gfx12", {}, {"ACCEPTS_WAVE32": "23+", "FAST_DENORMAL_F32": "23+", "FAST_FMA_F32": "23+", "FMA": "23+", "HIP": "23+", "INT32_ATOMICS": "23+", "NO_IMAGES": "23+", "SANITIZES_WITHOUT_XNACK": "23+,!rocm-7.14", "WAVE32": "23+"})
    GFX12_GENERIC = ("gfx12-generic", "amdgcn", "19+", "gfx12", {}, {"ACCEPTS_WAVE32": "19+", "ACCEPTS_WAVE64": "19+", "FAST_DENORMAL_F32": "19+", "FAST_FMA_F32": "19+", "FMA": "19+", "HIP": "19+", "INT32_ATOMICS": "19+", "WAVE32": "19+", "WGP": "19+"})
    GFX1310 = ("gfx1310", "amdgcn", "23+", "gfx13", {}, {"ACCEPTS_WAVE32": "23+", "FAST_DENORMAL_F32": "23+", "FAST_FMA_F32": "23+", "FMA": "23+", "HIP": "23+", "INT32_ATOMICS": "23+", "NO_IMAGES": "23+", "WAVE32": "23+", "WGP": "23+"})
    GFX13_GENERIC = ("gfx13-generic", "amdgcn", "23+,!rocm-7.14", "gfx13", {}, {"ACCEPTS_WAVE32": "23+,!rocm-7.14", "FAST_DENORMAL_F32": "23+,!rocm-7.14", "FAST_FMA_F32": "23+,!rocm-7.14", "FMA": "23+,!rocm-7.14", "HIP": "23+,!rocm-7.14", "INT32_ATOMICS": "23+,!rocm-7.14", "NO_IMAGES": "23+,!rocm-7.14", "WAVE32": "23+,!rocm-7.14", "WGP": "23+,!rocm-7.14"})


# Names that only -mcpu takes: {name: {GPU: releases}}
UNLISTED: dict[str, dict[str, str]] = {
    "generic": {"gfx600": "23+,!rocm-7.14"},
    "generic-hsa": {"gfx700": "23+,!rocm-7.14"},
}

# A triple's first part: (releases, its default GPU, the names that it is limited to)
SUBARCHES: dict[str, tuple[str, str, str]] = {
    "amdgpu": ("23+,!rocm-7.14", "", ""),
    "amdgpu10.1": ("23+,!rocm-7.14", "gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic"),
    "amdgpu10.10": ("23+,!rocm-7.14", "gfx1010", "gfx1010 gfx10-1-generic"),
    "amdgpu10.11": ("23+,!rocm-7.14", "gfx1011", "gfx1011 gfx10-1-generic"),
    "amdgpu10.12": ("23+,!rocm-7.14", "gfx1012", "gfx1012 gfx10-1-generic"),
    "amdgpu10.13": ("23+,!rocm-7.14", "gfx1013", "gfx1013 gfx10-1-generic"),
    "amdgpu10.3": ("23+,!rocm-7.14", "gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic"),
    "amdgpu10.30": ("23+,!rocm-7.14", "gfx1030", "gfx1030 gfx10-3-generic"),
    "amdgpu10.31": ("23+,!rocm-7.14", "gfx1031", "gfx1031 gfx10-3-generic"),
    "amdgpu10.32": ("23+,!rocm-7.14", "gfx1032", "gfx1032 gfx10-3-generic"),
    "amdgpu10.33": ("23+,!rocm-7.14", "gfx1033", "gfx1033 gfx10-3-generic"),
    "amdgpu10.34": ("23+,!rocm-7.14", "gfx1034", "gfx1034 gfx10-3-generic"),
    "amdgpu10.35": ("23+,!rocm-7.14", "gfx1035", "gfx1035 gfx10-3-generic"),
    "amdgpu10.36": ("23+,!rocm-7.14", "gfx1036", "gfx1036 gfx10-3-generic"),
    "amdgpu11": ("23+,!rocm-7.14", "gfx11-generic", "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1154 gfx11-generic"),
    "amdgpu11.00": ("23+,!rocm-7.14", "gfx1100", "gfx1100 gfx11-generic"),
    "amdgpu11.01": ("23+,!rocm-7.14", "gfx1101", "gfx1101 gfx11-generic"),
    "amdgpu11.02": ("23+,!rocm-7.14", "gfx1102", "gfx1102 gfx11-generic"),
    "amdgpu11.03": ("23+,!rocm-7.14", "gfx1103", "gfx1103 gfx11-generic"),
    "amdgpu11.50": ("23+,!rocm-7.14", "gfx1150", "gfx1150 gfx11-generic"),
    "amdgpu11.51": ("23+,!rocm-7.14", "gfx1151", "gfx1151 gfx11-generic"),
    "amdgpu11.52": ("23+,!rocm-7.14", "gfx1152", "gfx1152 gfx11-generic"),
    "amdgpu11.53": ("23+,!rocm-7.14", "gfx1153", "gfx1153 gfx11-generic"),
    "amdgpu11.54": ("23+,!rocm-7.14", "gfx1154", "gfx1154 gfx11-generic"),
    "amdgpu11.7": ("23+,!rocm-7.14", "gfx11-7-generic", "gfx1170 gfx1171 gfx1172 gfx11-7-generic"),
    "amdgpu11.70": ("23+,!rocm-7.14", "gfx1170", "gfx1170 gfx11-7-generic"),
    "amdgpu11.71": ("23+,!rocm-7.14", "gfx1171", "gfx1171 gfx11-7-generic"),
    "amdgpu11.72": ("23+,!rocm-7.14", "gfx1172", "gfx1172 gfx11-7-generic"),
    "amdgpu12": ("23+,!rocm-7.14", "gfx12-generic", "gfx1200 gfx1201 gfx12-generic"),
    "amdgpu12.00": ("23+,!rocm-7.14", "gfx1200", "gfx1200 gfx12-generic"),
    "amdgpu12.01": ("23+,!rocm-7.14", "gfx1201", "gfx1201 gfx12-generic"),
    "amdgpu12.5": ("23+,!rocm-7.14", "gfx12-5-generic", "gfx1250 gfx1251 gfx12-5-generic"),
    "amdgpu12.50": ("23+,!rocm-7.14", "gfx1250", "gfx1250 gfx12-5-generic"),
    "amdgpu12.51": ("23+,!rocm-7.14", "gfx1251", "gfx1251 gfx12-5-generic"),
    "amdgpu13": ("23+,!rocm-7.14", "gfx13-generic", "gfx1310 gfx13-generic"),
    "amdgpu13.10": ("23+,!rocm-7.14", "gfx1310", "gfx1310 gfx13-generic"),
    "amdgpu6": ("23+,!rocm-7.14", "", "gfx600 tahiti gfx601 pitcairn verde gfx602 hainan oland"),
    "amdgpu6.00": ("23+,!rocm-7.14", "gfx600", "gfx600 tahiti"),
    "amdgpu6.01": ("23+,!rocm-7.14", "gfx601", "gfx601 pitcairn verde"),
    "amdgpu6.02": ("23+,!rocm-7.14", "gfx602", "gfx602 hainan oland"),
    "amdgpu7": ("23+,!rocm-7.14", "", "gfx700 kaveri gfx701 hawaii gfx702 gfx703 kabini mullins gfx704 bonaire gfx705"),
    "amdgpu7.00": ("23+,!rocm-7.14", "gfx700", "gfx700 kaveri"),
    "amdgpu7.01": ("23+,!rocm-7.14", "gfx701", "gfx701 hawaii"),
    "amdgpu7.02": ("23+,!rocm-7.14", "gfx702", "gfx702"),
    "amdgpu7.03": ("23+,!rocm-7.14", "gfx703", "gfx703 kabini mullins"),
    "amdgpu7.04": ("23+,!rocm-7.14", "gfx704", "gfx704 bonaire"),
    "amdgpu7.05": ("23+,!rocm-7.14", "gfx705", "gfx705"),
    "amdgpu8": ("23+,!rocm-7.14", "", "gfx801 carrizo gfx802 iceland tonga gfx803 fiji polaris10 polaris11 gfx805 tongapro"),
    "amdgpu8.01": ("23+,!rocm-7.14", "gfx801", "gfx801 carrizo"),
    "amdgpu8.02": ("23+,!rocm-7.14", "gfx802", "gfx802 iceland tonga"),
    "amdgpu8.03": ("23+,!rocm-7.14", "gfx803", "gfx803 fiji polaris10 polaris11"),
    "amdgpu8.05": ("23+,!rocm-7.14", "gfx805", "gfx805 tongapro"),
    "amdgpu8.10": ("23+,!rocm-7.14", "gfx810", "gfx810 stoney"),
    "amdgpu9": ("23+,!rocm-7.14", "gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c gfx9-generic"),
    "amdgpu9.00": ("23+,!rocm-7.14", "gfx900", "gfx900 gfx9-generic"),
    "amdgpu9.02": ("23+,!rocm-7.14", "gfx902", "gfx902 gfx9-generic"),
    "amdgpu9.04": ("23+,!rocm-7.14", "gfx904", "gfx904 gfx9-generic"),
    "amdgpu9.06": ("23+,!rocm-7.14", "gfx906", "gfx906 gfx9-generic"),
    "amdgpu9.08": ("23+,!rocm-7.14", "gfx908", "gfx908"),
    "amdgpu9.09": ("23+,!rocm-7.14", "gfx909", "gfx909 gfx9-generic"),
    "amdgpu9.0a": ("23+,!rocm-7.14", "gfx90a", "gfx90a"),
    "amdgpu9.0c": ("23+,!rocm-7.14", "gfx90c", "gfx90c gfx9-generic"),
    "amdgpu9.4": ("23+,!rocm-7.14", "gfx9-4-generic", "gfx942 gfx950 gfx9-4-generic"),
    "amdgpu9.42": ("23+,!rocm-7.14", "gfx942", "gfx942 gfx9-4-generic"),
    "amdgpu9.50": ("23+,!rocm-7.14", "gfx950", "gfx950 gfx9-4-generic"),
}
