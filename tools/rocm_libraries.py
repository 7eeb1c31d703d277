"""Install and read AMD's own builds of LLVM's library: `python -m tools.rocm_libraries`.

They come from AMD's wheels, and go beside the reference compilers.
"""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

from tools import llvm_library
from tools.compilers import ROOT
from tools.recordings import recorded
from tools.wheels import downloaded_wheel

# The last patch of each release. The first has the same GPUs, attributes and features.
WHEELS = {
    "6.2": "rocm-llvm-python==6.2.0.500.22",
    "6.3": "rocm-llvm-python==6.3.3.540.33",
    "6.4": "rocm-llvm-python==6.4.4.555.43",
    "7.0": "rocm-llvm-python==7.0.2.555.43",
    "7.1": "rocm-llvm-python==7.1.1.562.45",
    "7.2": "rocm-llvm-python==7.2.2.562.46",
    "10.0": "rocm-bindings-compiler==10.0.0.0.1.2",
}
_COMPRESSORS = """ZSTD_CCtx_setParameter ZSTD_compress2 ZSTD_compressBound ZSTD_createCCtx
    ZSTD_decompress ZSTD_freeCCtx ZSTD_getErrorName ZSTD_isError compress2 compressBound crc32
    uncompress"""


def library(rocm: str) -> Path:
    return ROOT / f"rocm-{rocm}" / "libLLVM.so"


def missing() -> list[str]:
    return [rocm for rocm in WHEELS if not library(rocm).exists()]


@recorded
def amds_gpus(rocm: str) -> dict:
    return llvm_library.ask("gpus", library(rocm))


def _stand_in_for_compressors(directory: Path, image: bytes) -> None:
    """A library may link AMD's renamed zlib and zstd, which nothing here calls."""
    source = "".join(f"void {name}(void) {{}}\n" for name in _COMPRESSORS.split())
    versions = directory / "versions.map"
    versions.write_text("AMDROCM_SYSDEPS_1.0 { global: *; };")
    for name in {name.decode() for name in re.findall(rb"librocm_sysdeps_\w+\.so\.1", image)}:
        link = ["-shared", "-fPIC", f"-Wl,--version-script={versions},-soname,{name}"]
        command = ["cc", *link, "-xc", "-", "-o", directory / name]
        subprocess.run(command, input=source, text=True, check=True)


def install(rocm: str) -> None:
    print(f"installing the LLVM library of ROCm {rocm}", file=sys.stderr)
    with downloaded_wheel(WHEELS[rocm], "3.10") as path, zipfile.ZipFile(path) as wheel:
        image = wheel.read(max(wheel.infolist(), key=lambda member: member.file_size))
    library(rocm).parent.mkdir(parents=True, exist_ok=True)
    _stand_in_for_compressors(library(rocm).parent, image)
    library(rocm).write_bytes(image)


if __name__ == "__main__":
    for absent in missing():
        install(absent)
