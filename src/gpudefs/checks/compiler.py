"""Asking a real clang for the macros of each pass of a command."""

import re
import subprocess
from collections.abc import Sequence
from os import devnull
from typing import NamedTuple

from gpudefs.driver.options.spellings import OTHER_OUTPUTS
from gpudefs.errors import CompilerError
from gpudefs.macros.macro import Definition, FunctionLike
from gpudefs.targets.triple import DEFAULT_HOST

_TIMEOUT_SECONDS = 300
_DEFINE = re.compile(r"^#define ([^\s(]+)(?:\(([^)]*)\))? ?(.*)$", re.MULTILINE)
_DUMP_MACROS = ("-E", "-dM", devnull)
VENDOR_TEXT = ("__VERSION__", "__clang_version__")
# Options whose temporary files only a whole build would have made.
_NEEDS_EARLIER_JOB = ("-fembed-offload-object=",)


class Run(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Observation(NamedTuple):
    """The macros of each pass in clang's order, or clang's messages if it rejects the command."""

    passes: tuple[dict[str, Definition], ...] = ()
    errors: str = ""

    @property
    def first_error(self) -> str:
        """The first message, without the program's name or a position."""
        found = re.search(r"error: .*", self.errors)
        return found[0] if found else self.errors.partition("\n")[0]


def parse_dump(text: str) -> dict[str, Definition]:
    """Read `-dM` output, less the two macros that carry a vendor's text."""
    macros: dict[str, Definition] = {}
    for match in _DEFINE.finditer(text):
        name, parameters, body = match.groups()
        if name not in VENDOR_TEXT:
            listed = tuple(parameters.split(",")) if parameters else ()
            macros[name] = body if parameters is None else FunctionLike(listed, body)
    return macros


class Compiler:
    """A clang executable."""

    def __init__(self, path: str, directory: str | None = None) -> None:
        self.path = path
        self._directory = directory

    def run(self, args: Sequence[str], source: str = "") -> Run:
        try:
            done = subprocess.run(
                [self.path, *args],
                input=source,
                capture_output=True,
                encoding="utf-8",
                errors="surrogateescape",
                timeout=_TIMEOUT_SECONDS,
                cwd=self._directory,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            reason = getattr(error, "strerror", None) or "it did not finish"
            raise CompilerError(f"cannot run {self.path!r}: {reason}") from None
        return Run(done.returncode, done.stdout, done.stderr)

    def version(self) -> str:
        """The first line of `--version`, which names the vendor, and for AMD's the release."""
        line = self.run(["--version"]).stdout.partition("\n")[0]
        if "clang version " not in line:
            raise CompilerError(f"{self.path!r} is not a clang: its --version does not say so")
        return line

    def valid_cpus(self, triple: str) -> list[str]:
        complaint = self.run(["-cc1", "-triple", triple, "-target-cpu", "?", "-E", "-"]).stderr
        listed = re.search(r"valid target CPU values are: (.*)", complaint)
        return listed[1].split(", ") if listed else []

    def observe(self, args: Sequence[str], *, with_warnings: bool = False) -> Observation:
        """Run the reference command for `args`. -Werror counts only `with_warnings`."""
        if not with_warnings and any(re.search("-Werror|-errors|[-/]WX", word) for word in args):
            args = [*args, "-w"]
        command = reference_command(args)
        if not _may_offload(args):
            return _observation([self.run(command)])
        # With several passes the driver needs a bundler, or keeps only the host's output.
        planned = self.run([*command, "-###"])
        if planned.status or re.search('^(?! ").*error: ', planned.stderr, re.MULTILINE):
            return Observation(errors=planned.stderr or "clang failed")
        lines = [line for line in planned.stderr.splitlines() if '"-cc1"' in line]
        return _observation([self.run(_to_stdout(_words(line)[1:])) for line in lines])


def reference_command(args: Sequence[str], action: Sequence[str] = _DUMP_MACROS) -> list[str]:
    """The arguments that define "exactly clang's", with the host pinned."""
    if "-cc1" in args[:1]:
        return [*args, *action]
    pairs = zip(("", *args), args, strict=False)
    args = [word for before, word in pairs if word not in OTHER_OUTPUTS or before[:2] == "-X"]
    pinned = any(word.startswith(("--target=", "-target")) for word in args)
    is_cl = "--driver-mode=cl" in args
    host = [] if pinned or is_cl else [f"--target={DEFAULT_HOST}"]
    alone = ["-nogpulib", "-nocudainc"]
    if is_cl:
        # clang-cl has no spelling of its own for these, and would take a path for an option.
        passed = [f"/clang:{word}" for word in (*alone, *action) if word.startswith("-")]
        return [
            *(word for word in args if word != "/c"),
            *passed,
            *(word for word in action if not word.startswith("-")),
        ]
    return [*host, *args, *alone, *action]


def _may_offload(args: Sequence[str]) -> bool:
    return "-cc1" not in args[:1] and any(re.search("hip|openmp|sycl", word) for word in args)


def _words(job: str) -> list[str]:
    """-### puts each word in double quotes, with a backslash before any of `"`, `\\` and `$`."""
    quoted = re.findall(r'"([^"\\]*(?:\\.[^"\\]*)*)"', job)
    return [re.sub(r"\\(.)", r"\1", word) if "\\" in word else word for word in quoted]


def _to_stdout(job: list[str]) -> list[str]:
    return [*(word for word in job if not word.startswith(_NEEDS_EARLIER_JOB)), "-o", "-"]


def _observation(runs: Sequence[Run]) -> Observation:
    for run in runs:
        if run.status:
            return Observation(errors=run.stderr or "clang failed")
    return Observation(tuple(parse_dump(run.stdout) for run in runs))
