"""What the name of a macro that nothing defines says about it as an option of the build."""

import re
from functools import lru_cache

# Such as USE_ROCM, KOKKOS_ENABLE_HIP or HIP_ENABLED. A build for AMD's GPUs sets these.
_FOR_HIP = re.compile(
    r"(?:\w*_)?(?:HIP|ROCM|AMDGPU|AMD)(?:_(?:ENABLED?|BUILD|BACKEND|SUPPORT|FOUND))?_*"
    r"|\w*HIP_PLATFORM_HCC_*",
    re.IGNORECASE,
)
_FOR_ANOTHER_PLATFORM = re.compile(
    r"(?:\w*_)?(?:CUDA|NVCC|NVIDIA|SYCL|DPCPP|MUSA|OPENACC|OPENMPTARGET|METAL|DOXYGEN|HIP_CPU)"
    r"(?:_(?:ENABLED?|BUILD|BACKEND|SUPPORT|FOUND))?_*",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"(?:^|_)(?:NO|NOT|DISABLED?|WITHOUT|SKIP)_", re.IGNORECASE)
# Words that name GPUs or their abilities. A build sets such an option only where it suits the GPU.
ABOUT_GPUS = re.compile(
    r"gfx|cdna|rdna|navi|vega|(?<![a-z])(?:mi[0-9]{2}|gcn|arch|sm_?[0-9]{2})|(?-i:Sm[0-9]{2})"
    r"|xdl|mfma|wmma|dpp|wave|warp_?size",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def likely_setting(name: str) -> bool | None:
    """Whether a build for AMD's GPUs defines an option; None if its name does not say."""
    if _NEGATION.search(name):
        return None
    if _FOR_ANOTHER_PLATFORM.fullmatch(name):
        return False
    return True if _FOR_HIP.fullmatch(name) else None
