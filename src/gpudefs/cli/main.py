"""The entry point: it finds the subcommand, runs it, and turns errors into messages."""

import gc
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NoReturn

import gpudefs
from gpudefs.errors import CommandError, GpudefsError, did_you_mean, quote

BAD_INPUT = 2
_CLOSED_PIPE, _INTERRUPTED = 141, 130
# Each has a module of its name, with `add_arguments` and `run`, which is imported only if needed.
_COMMANDS = {
    "defines": "print the macros that clang predefines for a GPU",
    "cc": "print what `clang ARGS -E -dM` prints",
    "list": "list the GPUs of a release",
    "info": "show all that is known of one GPU",
    "diff": "compare two GPUs, two releases, or the device pass with the host pass",
    "check": "validate an arch list or a compile_commands.json",
    "guards": "show which GPUs take which #if branch",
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
        if sys.stdout is None:
            raise CommandError("standard output is closed")
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except GpudefsError as error:
        return _fail(error)
    except OSError as error:
        # Python flushes stdout once more as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _CLOSED_PIPE if isinstance(error, BrokenPipeError) else _fail(error)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except SystemExit as after_help:
        return int(after_help.code or 0)
    return status


def _fail(error: Exception) -> int:
    if sys.stderr:
        print("gpudefs: error:", *str(error).splitlines(), file=sys.stderr)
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
    commands = "".join(f"  {name:9}{summary}\n" for name, summary in _COMMANDS.items())
    return (
        f"usage: gpudefs COMMAND [--help] ...\n\n{gpudefs.__doc__}\n\ncommands:\n{commands}\n"
        "example:\n  gpudefs defines gfx90a:xnack+ --lang hip --clang 22\n\n"
        "exit status: 0 fine, 1 a check found something, 2 bad input or cannot tell"
    )
