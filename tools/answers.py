"""The questions that tests put to the real tools."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from gpudefs.checks.compiler import Compiler, Observation, reference_command
from gpudefs.driver.options.spellings import STOP_BEFORE_LINKING
from tools import commands, hipcc, installed, llvm
from tools.comgr import could_run
from tools.compilers import BLANK_SOURCES, in_parallel, reference
from tools.markers import MARKER, with_markers
from tools.recordings import recorded


@recorded
def macros_of(release: int | str, args: Sequence[str]) -> Observation:
    if "hipcc" in args:
        return hipcc.observe(release, args)
    if {*STOP_BEFORE_LINKING, *BLANK_SOURCES}.isdisjoint(args):
        return reference(release).observe(args)
    return installed.observe(release, args)


@recorded
def errors_under_werror(release: int, args: Sequence[str]) -> str:
    return reference(release).observe(args, with_warnings=True).first_error


@contextmanager
def _beside(release: int, files: Mapping[str, str]) -> Iterator[Compiler]:
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in files.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(text.encode())
        yield reference(release, scratch)


@recorded
def macros_beside(release: int, args: Sequence[str], files: Mapping[str, str]) -> Observation:
    with _beside(release, files) as compiler:
        return compiler.observe(args)


@recorded
def compiles(release: int, args: Sequence[str], source: str) -> bool:
    """Whether clang gets as far as an object file."""
    action = ["-c", "--no-gpu-bundle-output", "-o", os.devnull, "-"]
    return not reference(release).run(reference_command(args, action), source).status


@recorded
def suite_with_macros(suite: str, seed: int, count: int) -> list[tuple]:
    """`(release, args, observation)` for each case. The cases are recorded too."""
    cases = sorted((r.name, words) for r, words in commands.cases(suite, seed, count))
    rows = in_parallel(lambda case: (*case, macros_of.live(*case)), cases)
    return [(release, words, seen) for release, words, seen in rows if could_run(release, seen)]


@recorded
def output_of(release: int, args: Sequence[str], source: str) -> str | None:
    """What clang writes for a source text, or None if it fails."""
    run = reference(release).run(reference_command(args, ["-o", "-", "-"]), source)
    # The IR names the build, and with it where that was made.
    return None if run.status else re.sub(r'"(\w+ )?clang version .*"', '""', run.stdout)


@recorded
def branches_taken(release: int, args: Sequence[str], files: Mapping[str, str]) -> list | None:
    """`[file, line]` for each branch that clang takes from the first file, or None if it fails."""
    places: list[tuple[str, int]] = []
    marked = {name: with_markers(name, text, places) for name, text in files.items()}
    with _beside(release, marked) as compiler:
        run = compiler.run(reference_command(args, ["-w", "-E", "-dM", next(iter(files))]))
    return None if run.status else sorted(list(places[int(n)]) for n in MARKER.findall(run.stdout))


@recorded
def llvm_output(tool: str, arch: str, cpu: str, args: Sequence[str], source: str) -> list[str]:
    """The standard output and the messages of one of LLVM's tools."""
    done = llvm.on_gpu(tool, arch, cpu, *args, source=source)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return [done.stdout, done.stderr]
