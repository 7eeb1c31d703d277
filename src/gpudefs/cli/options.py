"""Options that several subcommands have."""

import os
from argparse import ArgumentParser, Namespace

from gpudefs.cli.output import write_message
from gpudefs.errors import CommandError
from gpudefs.macros.defines import Defines, describe_unknown
from gpudefs.macros.formats.render import FORMATS
from gpudefs.releases.release import NEWEST, OLDEST

LANGUAGE_HELP = "c, c++, cl, clcpp, hip or assembler-with-cpp"
CI_FORMATS = ("sarif", "github")


def rocm_argument(text: str) -> str:
    """What follows --rocm, as `clang=` takes it."""
    bare = text.strip().lower().removeprefix("rocm").lstrip("- ")
    return f"rocm-{bare}" if bare[:1].isalnum() else f"rocm{bare}"


def add_clang(parser: ArgumentParser, *, ranges: bool = False, default: str = NEWEST.name) -> None:
    either = parser.add_mutually_exclusive_group()
    more = ", or a range such as '>=19,<23'" if ranges else ""
    either.add_argument(
        "--clang",
        metavar="N",
        help=f"a release from {OLDEST.name} to {NEWEST.name}{more} (default: {default})",
    )
    more = ", or a range such as '>=6.3'" if ranges else ""
    either.add_argument(
        "--rocm",
        dest="clang",
        type=rocm_argument,
        metavar="V",
        help=f"AMD's compiler in a ROCm release such as 7.2{more}",
    )


def add_harmless(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--harmless",
        action="append",
        default=[],
        metavar="FLAG",
        help="a flag that you know to change no macro; a trailing * matches any value",
    )


def add_report_format(parser: ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", choices=("table", "json", *more), default="table")


def add_clang_flags(parser: ArgumentParser) -> None:
    """Let the subcommand take words after `--`."""
    parser.set_defaults(flags=[])


def add_macro_output(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--format", default=default, metavar="F", help=f"{', '.join(FORMATS)} (default: {default})"
    )
    parser.add_argument(
        "--target-only",
        action="store_true",
        help="only the macros that are safe for a host compiler",
    )
    parser.add_argument("--known-only", action="store_true", help="leave out the unknown macros")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write FILE, unless it already holds the same text"
    )


def chosen_macros(defines: Defines, options: Namespace) -> Defines:
    defines = defines.target_only() if options.target_only else defines
    if not options.known_only:
        return defines
    # In the output, an unknown macro looks like an undefined one.
    for line in describe_unknown(defines):
        write_message(f"note: left out {line}")
    return defines.known()


def command_in(words: list[str]) -> str | list[str]:
    """The command after `--`. One word is a whole line, unless it is a response file."""
    if len(words) != 1 or (words[0].startswith("@") and os.path.isfile(words[0][1:])):
        return words
    return words[0]


def read_target(text: str) -> str | None:
    # An unset shell variable must not pass for a choice.
    if not text.strip():
        raise CommandError("the target is empty; name a GPU, or write 'none' for no GPU")
    return None if text.strip().lower() == "none" else text
