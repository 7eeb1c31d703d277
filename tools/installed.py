"""Compiles as a build runs them: with -c, and with ROCm there, which changes what clang uses."""

import re
from collections.abc import Sequence

from gpudefs.checks.compiler import Observation
from gpudefs.driver.options.spellings import STOP_BEFORE_LINKING
from gpudefs.releases.versions import ClangArgument
from gpudefs.targets.triple import DEFAULT_HOST
from tools.compilers import BLANK_SOURCES, reference
from tools.tables.modes import COLOURS

# The first of these that a release takes.
_PATHS = (
    ("--rocm-path=rocm", "--libomptarget-amdgpu-bc-path=rocm/amdgcn/bitcode/hip.bc"),
    ("--rocm-path=rocm",),
    ("--hip-device-lib-path=rocm/lib",),
)
_OF_THE_MACHINE = ("-Wno-msvc-not-found", "-Wno-unknown-cuda-version", "-Wno-missing-include-dirs")


def _plan(clang: ClangArgument, args: Sequence[str]) -> str:
    return COLOURS.sub("", reference(clang).run([*args, "-###"]).stderr)


def rocm_paths(clang: ClangArgument, args: Sequence[str]) -> list[str]:
    """What lets the driver find the stand-in. For no GPU, and at times SPIR-V, nothing does."""
    for paths in _PATHS:
        said = _plan(clang, [*on_any_machine(args), *paths, "-"])
        if not re.search(
            r"error: (cannot find|no library|no such file|.*'[^']*=rocm.*'$)", said, re.MULTILINE
        ):
            return list(paths)
    return ["-nogpulib", "-nocudainc"]


def on_any_machine(args: Sequence[str]) -> list[str]:
    """With the host pinned, and no warning of what this machine has installed."""
    is_pinned = any(word.startswith(("--target=", "--driver-mode=cl")) for word in args)
    return [*[f"--target={DEFAULT_HOST}"] * (not is_pinned), *args, *_OF_THE_MACHINE]


def observe(clang: ClangArgument, args: Sequence[str]) -> Observation:
    """What the driver says of the command as it stands, or else its macros."""
    if "--driver-mode=cl" in args:
        added = ["/clang:-nogpulib", "/clang:-nocudainc"]
    else:
        added = rocm_paths(clang, args)
    source = [] if any(word in BLANK_SOURCES for word in args) else ["-"]
    said = _plan(clang, [*on_any_machine(args), *added, *source])
    for line in re.findall('^(?! ").*error: .*', said, re.MULTILINE):
        is_the_machines = any(f"'{word.removeprefix('/clang:')}'" in line for word in added)
        is_the_machines |= "linker name" in line or (
            "-nogpulib" in added and "--hip-device-lib" in line
        )
        # Of a link, which has no macros, only the warnings are asked.
        if not is_the_machines and (source or "[-Werror" in line):
            return Observation(errors=line)
    flags = [word for word in args if word not in (*BLANK_SOURCES, *STOP_BEFORE_LINKING)]
    return reference(clang).observe(
        [*flags, *_OF_THE_MACHINE, "-Qunused-arguments"], with_warnings=True
    )
