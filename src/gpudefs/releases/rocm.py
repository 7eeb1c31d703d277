"""What is known of the ROCm releases from public sources, as opposed to measured.

The sources are AMD's compatibility matrix and release notes, ROCm/TheRock, Spack,
alpaka-group/bashi, and the compilers' version lines in public build logs.
"""

# AMD's clang can be run for these, through its comgr library.
REFERENCE_ROCM = ("7.0", "7.2", "7.14")

# The LLVM numbers that `_tables/rocm_versions.py` lacks. Those of 7.9 to 7.11 are inferred from
# the commits that ROCm/TheRock pins. There never was a 7.3 to 7.8.
CITED_LLVM_NUMBERS = {
    "5.1": 14,
    "5.2": 14,
    "5.3": 15,
    "5.4": 15,
    "5.5": 16,
    "5.6": 16,
    "5.7": 17,
    "6.0": 17,
    "6.1": 17,
    "7.9": 20,
    "7.10": 22,
    "7.11": 22,
    "7.12": 22,
    "7.13": 23,
    "7.14": 23,
    "10.1": 24,
    "10.2": 24,
}
# AMD's SDK for Windows is cut from a later LLVM: {release: (lowest, highest possible number)}.
WINDOWS_SDK_LLVM_NUMBERS = {
    "5.5": (17, 17),
    "5.7": (17, 17),
    "6.0": (17, 19),
    "6.1": (19, 19),
    "6.2": (19, 19),
    "6.3": (19, 20),
    "6.4": (20, 20),
    "7.0": (20, 21),
    "7.1": (21, 21),
    "7.2": (21, 21),
}
# The releases whose HIP version is not their own number.
_HIP_VERSIONS = {
    "7.9": "7.1",
    "7.10": "7.2",
    "7.11": "7.2",
    "10.0": "7.15",
    "10.1": "7.16",
    "10.2": "7.17",
}
# From 7.9, `--version` prints no release number, only the commit that the compiler is built from.
RELEASE_OF_COMMIT = {
    "a7d47b26": "7.9",
    "6602f325": "7.10",
    "4adeabb0": "7.11",
    "c849bc16": "7.12",
    "43215c73": "7.13",
    "46fcb339": "7.14",
    "f30ae3e6": "7.14",
    "8f497e09": "10.0",
    "d6f6cb69": "10.1",
    "bdc35841": "10.2",
}
# Code object 6 is the default from this release on (ROCm/rocSOLVER#909).
FIRST_WITH_CODE_OBJECT_6 = "6.4"
# The first release whose runtime loads each kind of code. That of gfx12-5-generic is inferred.
FIRST_TO_LOAD = {"generic": "7.0", "gfx12-5-generic": "10.1", "amdgcnspirv": "6.4"}
# AMD says that this one loads generic targets, but 6.4.0 has been seen to refuse them.
MAY_LOAD_GENERIC_TARGETS = "6.4"
# The GPUs of the releases that are newer than any measured compiler. They are those that AMD builds
# ROCm 10.1 for (ROCm/TheRock, `cmake/therock_amdgpu_targets.cmake`).
LISTED_GPUS = frozenset(
    """gfx900 gfx906 gfx908 gfx90a gfx90c gfx942 gfx950 gfx1010 gfx1011 gfx1012 gfx1030 gfx1031
    gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152
    gfx1153 gfx1200 gfx1201 gfx1250""".split()
)


def version_key(number: str) -> tuple[int, int]:
    """(7, 14) for "7.14", which sorts after (7, 2)."""
    major, minor = number.split(".")
    return int(major), int(minor)


def hip_version(rocm: str) -> tuple[int, int]:
    """`HIP_VERSION_MAJOR` and `HIP_VERSION_MINOR` in a ROCm release."""
    return version_key(_HIP_VERSIONS.get(rocm, rocm))
