"""Install and find the reference compilers: `python -m tools.compilers [RELEASE...]`.

They go in $GPUDEFS_COMPILERS, by default ~/.cache/gpudefs/clang.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from typing import TypeVar

from gpudefs.checks.compiler import Compiler, Run
from gpudefs.gpus.lookup import GPU
from gpudefs.releases.release import PINNED, REFERENCE_BUILDS, Release
from gpudefs.releases.versions import ClangArgument, release_of
from tools import comgr, forking

Item = TypeVar("Item")
Result = TypeVar("Result")

ROOT = Path(os.environ.get("GPUDEFS_COMPILERS", Path.home() / ".cache/gpudefs/clang"))
# Files of the usual suffixes, which are there where the compilers run.
BLANK_SOURCES = ("blank.c", "blank.cpp", "blank.h", "blank.cl")
# Values for any flag. Some flags take a file, which a real build would have.
FILE_VALUES = ("x", "dir/file.txt", "7", "a=b")
# An empty library in the place of each that --hipstdpar needs.
HIPSTDPAR_PATHS = tuple(f"--hipstdpar{part}-path=dir" for part in ("", "-thrust", "-prim"))
_UNVERSIONED_PACKAGE = {10: "clang"}
_SWITCHES = "daz_opt unsafe_math finite_only correctly_rounded_sqrt wavefrontsize64".split()
_DEVICE_LIBRARIES = (
    *"hip opencl ocml ockl asanrtl".split(),
    *(f"oclc_abi_version_{number}00" for number in range(2, 7)),
    *(f"oclc_{name}_{state}" for name, state in product(_SWITCHES, ("on", "off"))),
    *(f"oclc_isa_version_{gpu.value.removeprefix('gfx')}" for gpu in GPU),
)
_TEMPORARY_NAMES = re.compile(r"/gpudefs-\w+/[\w.+:-]+|-cuid=\w+")
_MOST_RECENT_JOBS = 10_000
_recent_jobs: dict[tuple[str, str], Run] = {}


def _pinned(clang: ClangArgument) -> Release:
    """gpudefs itself does not know a compiler until it is measured."""
    return PINNED.get(str(clang)) or release_of(clang)


def prefix_of(clang: ClangArgument) -> Path:
    release = _pinned(clang)
    return ROOT / (f"comgr-{release.rocm}" if release.rocm else str(release.major))


def executable(clang: ClangArgument) -> Path:
    release = _pinned(clang)
    return prefix_of(release) / "bin" / ("clang" if release.rocm else f"clang-{release.major}")


def missing() -> list[str]:
    return [name for name, release in PINNED.items() if not executable(release).exists()]


@cache
def _stand_in_for_rocm() -> str:
    """The driver only looks whether these files are there."""
    root = tempfile.mkdtemp(dir=forking.temporary_directory())
    names = [f"amdgcn/bitcode/{name}.bc" for name in _DEVICE_LIBRARIES]
    names += [f"lib/{name}.amdgcn.bc" for name in _DEVICE_LIBRARIES]
    for name in (*names, "include/hip/hip_runtime.h", "bin/.hipVersion"):
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=4\nHIP_VERSION_PATCH=0\n")
    return root


@contextmanager
def probe_directory() -> Iterator[str]:
    """A new one for each run, since some flags write files that other flags would then find."""
    with tempfile.TemporaryDirectory(dir=forking.temporary_directory()) as directory:
        for name in ("dir", "dir/thrust", "dir/rocprim"):
            os.mkdir(f"{directory}/{name}")
        for name in (*BLANK_SOURCES, *FILE_VALUES, "dir/hipstdpar_lib.hpp"):
            os.close(os.open(f"{directory}/{name}", os.O_CREAT, 0o600))
        os.symlink(_stand_in_for_rocm(), f"{directory}/rocm")
        yield directory


class _ReferenceCompiler(Compiler):
    def __init__(self, release: Release, directory: str | None) -> None:
        super().__init__(str(executable(release)), directory)
        self._comgr_prefix = prefix_of(release) if release.rocm else None

    def run(self, args: Sequence[str], source: str = "") -> Run:
        if source or self._directory or "-cc1" not in args[:1]:
            return self._run_as_clang(args, source)
        # Many commands lead to the same job, since the driver passes most flags to no front end.
        key = (self.path, _TEMPORARY_NAMES.sub("", "\0".join(args)))
        if len(_recent_jobs) > _MOST_RECENT_JOBS:
            _recent_jobs.clear()
        result = _recent_jobs.get(key) or self._run_as_clang(args, source)
        _recent_jobs[key] = result
        return result

    def _run_as_clang(self, args: Sequence[str], source: str) -> Run:
        if self._comgr_prefix:
            return comgr.run_as_clang(self._run_program, self._comgr_prefix, args, source)
        return self._run_program(args, source)

    def _run_program(self, args: Sequence[str], source: str) -> Run:
        if self._directory:
            return forking.run(self.path, args, source, self._directory)
        with probe_directory() as directory:
            return forking.run(self.path, args, source, directory)


def reference(clang: ClangArgument, directory: str | None = None) -> Compiler:
    """Without a `directory`, each run has a new one."""
    return _ReferenceCompiler(_pinned(clang), directory)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def header_directory(clang: ClangArgument) -> Path:
    """Where the compiler's own headers are."""
    (directory,) = prefix_of(clang).glob("lib/clang/*/include")
    return directory


def install(release: Release) -> None:
    path = executable(release)
    if release.rocm:
        if not path.exists():
            upstream = PINNED[str(release.major)]
            install(upstream)
            print(f"installing the compiler of {release}", file=sys.stderr)
            comgr.install(release.rocm, prefix_of(release), header_directory(upstream))
        return
    pin = REFERENCE_BUILDS[release.major]
    if path.exists() and f"version {pin}" in Compiler(str(path)).version():
        return
    package = _UNVERSIONED_PACKAGE.get(release.major, f"clang-{release.major}")
    print(f"installing clang {pin}", file=sys.stderr)
    command = ["micromamba", "create", "-q", "-y", "-p", str(path.parents[1]), "-c", "conda-forge"]
    subprocess.run([*command, f"{package}={pin}"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="*", metavar="RELEASE", help="such as 22 or rocm-7.2")
    names = parser.parse_args().releases or list(PINNED)
    if unpinned := set(names).difference(PINNED):
        parser.error(f"there is no pin for {min(unpinned)}")
    if shutil.which("micromamba") is None:
        parser.error("micromamba is needed to install from conda-forge")
    for name in names:
        install(PINNED[name])


if __name__ == "__main__":
    main()
