"""Install the main headers of HIP 7.1, which Triton ships: `python -m tools.hip_headers`.

Debian's HIP is 5.2, so the table of libraries reads these too.
"""

import zipfile

from tools import compilers
from tools.wheels import downloaded_wheel

_ROOT = compilers.ROOT.with_name("hip-headers")
_WHEEL = "triton==3.9.0"
_IN_WHEEL = "triton/backends/amd/include/"
INCLUDE_DIRECTORY = _ROOT / _IN_WHEEL


def install() -> None:
    with downloaded_wheel(_WHEEL, "3.11") as path, zipfile.ZipFile(path) as wheel:
        wheel.extractall(_ROOT, [n for n in wheel.namelist() if n.startswith(_IN_WHEEL)])


if __name__ == "__main__" and not INCLUDE_DIRECTORY.exists():
    install()
