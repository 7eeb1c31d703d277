"""The LLVM version of each ROCm release, read from AMD's library."""

from tools.rocm_libraries import WHEELS, amds_gpus
from tools.tables.common import table


def generate() -> str:
    versions = {rocm: amds_gpus(rocm)["version"] for rocm in WHEELS}
    return table("{ROCm: LLVM}", "LLVM_VERSIONS: dict[str, str]", versions)
