"""The entry point: it finds the subcommand, runs it, and turns errors into messages."""

import gc
import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NoReturn

import gpudefs
from gpudefs.cli.output import write_message
from gpudefs.errors import CommandError, GpudefsError, did_you_mean, quote

BAD_INPUT = 2
_CLOSED_PIPE, _INTERRUPTED = 141, 130
# Each has a module of its name, with `add_arguments` and `run`, which is imported only if needed.
_COMMANDS = {
    "defines": "print the macros that clang predefines for a GPU",
    "cc": "print what `clang ARGS -E -dM` prints",
    "list": "list the GPUs of a release",
    "releases": "list the releases of clang and ROCm, with their LLVM and HIP versions",
    "info": "show all that is known of one GPU",
    "diff": "compare two GPUs, two releases, or the device pass with the host pass",
    "check": "check an arch list, a command or a build, and which devices it runs on",
    "guards": "find the code that breaks for some GPU or release, with no compiler",
    "verify": "compare gpudefs with your own clang",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CommandError(f"{message} (see '{self.prog} --help')")


def script() -> NoReturn:
    """A short process gains nothing from collecting cycles, or from freeing all as it ends."""
    gc.set_threshold(100_000)
    status = main()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        _buffer_stdout()
        try:
            status = _run(list(sys.argv[1:] if argv is None else argv))
        except SystemExit as after_help:
            status = int(after_help.code or 0)
        sys.stdout.flush()
    except GpudefsError as error:
        return _fail(error)
    except MemoryError:
        return _fail("the input needs more memory than this process may use")
    except OSError as error:
        # Python flushes stdout once more as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _CLOSED_PIPE if isinstance(error, BrokenPipeError) else _fail(error)
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status


def _buffer_stdout() -> None:
    """With PYTHONUNBUFFERED, a write may be cut short with no error. A buffer raises one."""
    if sys.stdout is None:
        raise CommandError("standard output is closed")
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        sys.stdout = open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False)  # noqa: SIM115


def _fail(cause: object) -> int:
    write_message(f"error: {cause}")
    return BAD_INPUT


def _with_joined_flags(words: list[str]) -> list[str]:
    """argparse would take the flag after --harmless for an option of its own."""
    stream = iter(words)
    return [f"{word}={next(stream, '')}" if word == "--harmless" else word for word in stream]


def _run(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    if name in ("-h", "--help", "help", "--version"):
        print(f"gpudefs {gpudefs.__version__}" if name == "--version" else _overview())
        return 0
    if name not in _COMMANDS:
        problem = f"{quote(name)} is not a command" if name else "name a command"
        raise CommandError(f"{problem} ({', '.join(_COMMANDS)}){did_you_mean(name, _COMMANDS)}")
    command = import_module(f"gpudefs.cli.{name}")
    parser = _Parser(
        prog=f"gpudefs {name}",
        description=_COMMANDS[name],
        epilog=f"examples:\n{command.EXAMPLES}",
        # Asking for the terminal's width would import shutil, and with it three compressors.
        formatter_class=partial(RawDescriptionHelpFormatter, width=100),
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    split = argv.index("--") if "--" in argv else len(argv)
    options, strays = parser.parse_known_intermixed_args(_with_joined_flags(argv[1:split]))
    takes_flags = parser.get_default("flags") is not None
    options.flags = argv[split + 1 :]
    if strays := strays or ([] if takes_flags else options.flags):
        hint = "; clang's flags go after '--'" if takes_flags and strays[0].startswith("-") else ""
        parser.error(f"{quote(strays[0])} is not expected here{hint}")
    return int(command.run(options))


def _overview() -> str:
    commands = "".join(f"  {name:10}{summary}\n" for name, summary in _COMMANDS.items())
    return (
        f"usage: gpudefs COMMAND [--help] ...\n\n{gpudefs.__doc__}\n\ncommands:\n{commands}\n"
        "example:\n  gpudefs defines gfx950 --lang hip --rocm 7.2\n\n"
        "exit status: 0 fine, 1 a check found something, 2 bad input or cannot tell"
    )
