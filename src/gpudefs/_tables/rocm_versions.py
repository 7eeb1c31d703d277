# Remake with: python -m tools.generate rocm_versions
"""The LLVM version of each ROCm release, read from AMD's library."""

# {ROCm: LLVM}
LLVM_VERSIONS: dict[str, str] = {
    "6.2": "18.0.0git",
    "6.3": "18.0.0git",
    "6.4": "19.0.0git",
    "7.0": "20.0.0git",
    "7.1": "20.0.0git",
    "7.2": "22.0.0git",
    "10.0": "23.0.0git",
}
