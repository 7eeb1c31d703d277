"""Compiles as a build runs them: with -c, and with ROCm there, which changes what clang uses."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from threading import Lock

from gpudefs.checks.compiler import Observation
from gpudefs.gpus.lookup import GPU
from gpudefs.releases.versions import ClangArgument
from gpudefs.targets.triple import DEFAULT_HOST
from tools.compilers import reference, scratch

_SWITCHES = "daz_opt unsafe_math finite_only correctly_rounded_sqrt wavefrontsize64".split()
_LIBRARIES = (
    *"hip opencl ocml ockl asanrtl".split(),
    *(f"oclc_abi_version_{number}00" for number in range(2, 7)),
    *(f"oclc_{name}_{state}" for name, state in product(_SWITCHES, ("on", "off"))),
    *(f"oclc_isa_version_{gpu.value.removeprefix('gfx')}" for gpu in GPU),
)
# The first of these that a release takes.
_PATHS = (
    ("--rocm-path=rocm", "--libomptarget-amdgpu-bc-path=rocm/amdgcn/bitcode/hip.bc"),
    ("--rocm-path=rocm",),
    ("--hip-device-lib-path=rocm/lib",),
)
_installing = Lock()


@cache
def _install() -> None:
    """The driver only looks whether these files are there."""
    names = [f"amdgcn/bitcode/{name}.bc" for name in _LIBRARIES]
    names += [f"lib/{name}.amdgcn.bc" for name in _LIBRARIES]
    for name in (*names, "include/hip/hip_runtime.h", "bin/.hipVersion"):
        path = Path(scratch(), "rocm", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=4\nHIP_VERSION_PATCH=0\n")


def with_rocm(clang: ClangArgument, args: Sequence[str]) -> list[str]:
    """The command with the paths that it has a use for, and no warning about this machine."""
    with _installing:
        _install()
    host = [f"--target={DEFAULT_HOST}"] * (not any(word.startswith("--target=") for word in args))
    words = [*host, *args, "-Wno-msvc-not-found", "-Wno-unknown-cuda-version"]
    plain = [word for word in words if not word.startswith(("-Werror", "-w", "-Q", "-Wno-un"))]
    # With no GPU, or with SPIR-V in some releases, no library fits.
    for paths in _PATHS:
        said = reference(clang).run([*plain, *paths, "-###", "-"]).stderr
        if "error: " not in said:
            return [*(path for path in paths if f"'{path}'" not in said), *words]
    return ["-nogpulib", *words]


def observe(clang: ClangArgument, args: Sequence[str]) -> Observation:
    """What the driver says of the command as it stands, or else its macros."""
    said = reference(clang).run([*with_rocm(clang, args), "-###", "-"]).stderr
    if re.search('^(?! ").*error: ', said, re.MULTILINE):
        return Observation(errors=said)
    quiet = ("-Wno-msvc-not-found", "-Wno-unknown-cuda-version", "-Qunused-arguments")
    return reference(clang).observe([*args, *quiet])
