"""Install and find the reference compilers: `python -m tools.compilers [RELEASE...]`.

They go in $GPUDEFS_COMPILERS, by default ~/.cache/gpudefs/clang. If $GPUDEFS_PROBE_CACHE names a
file, their answers are kept there, which makes a second run of a generator quick.
"""

import argparse
import atexit
import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

from gpudefs.checks.compiler import Compiler, Run
from gpudefs.releases.release import REFERENCE_BUILDS, RELEASES
from gpudefs.releases.versions import ClangArgument, parse_version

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


def executable(clang: ClangArgument) -> Path:
    major = parse_version(clang).release.major
    return ROOT / str(major) / "bin" / f"clang-{major}"


def missing() -> list[int]:
    return [major for major in RELEASES if not executable(major).exists()]


class _RememberingCompiler(Compiler):
    _connections = threading.local()
    # SQLite does not wait for a lock while it changes a new file's journal mode.
    _opening = threading.Lock()

    def run(self, args: Sequence[str], source: str = "") -> Run:
        if not hasattr(self._connections, "db"):
            db = sqlite3.connect(os.environ["GPUDEFS_PROBE_CACHE"], 60, isolation_level=None)
            with self._opening:
                db.executescript(
                    "pragma journal_mode=wal; pragma synchronous=off;"
                    "create table if not exists runs (key primary key, run)"
                )
            self._connections.db = db
        db = self._connections.db
        key = hashlib.sha256(json.dumps([self.path, args, source]).encode()).digest()
        if row := db.execute("select run from runs where key = ?", [key]).fetchone():
            return Run(*json.loads(zlib.decompress(row[0])))
        run = super().run(args, source)
        db.execute(
            "replace into runs values (?, ?)", [key, zlib.compress(json.dumps(run).encode())]
        )
        return run


@cache
def scratch() -> str:
    """Some flags make clang write reports into its working directory."""
    directory = tempfile.mkdtemp(prefix="gpudefs-")
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    for name in ("dir/thrust", "dir/rocprim"):
        Path(directory, name).mkdir(parents=True)
    for name in (*BLANK_SOURCES, *FILE_VALUES, "dir/hipstdpar_lib.hpp"):
        Path(directory, name).touch()
    return directory


def reference(clang: ClangArgument, directory: str | None = None) -> Compiler:
    """With a `directory`, whose files may change, no answer comes from the probe cache."""
    remembers = directory is None and "GPUDEFS_PROBE_CACHE" in os.environ
    kind = _RememberingCompiler if remembers else Compiler
    return kind(str(executable(clang)), directory or scratch())


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def install(release: int) -> None:
    pin = REFERENCE_BUILDS[release]
    path = executable(release)
    if path.exists() and f"version {pin}" in Compiler(str(path)).version():
        return
    package = _UNVERSIONED_PACKAGE.get(release, f"clang-{release}")
    print(f"installing clang {pin}", file=sys.stderr)
    command = ["micromamba", "create", "-q", "-y", "-p", str(path.parents[1]), "-c", "conda-forge"]
    subprocess.run([*command, f"{package}={pin}"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="*", type=int, metavar="RELEASE")
    releases = parser.parse_args().releases or RELEASES
    if unpinned := set(releases).difference(RELEASES):
        parser.error(f"no pin for clang {min(unpinned)}")
    if shutil.which("micromamba") is None:
        parser.error("micromamba is needed to install from conda-forge")
    for release in releases:
        install(release)


if __name__ == "__main__":
    main()
