"""What goes into the driver, and what comes out of it."""

from collections.abc import Iterable
from typing import NamedTuple

from gpudefs.basic.options import TargetOptions
from gpudefs.basic.releases import ClangVersion
from gpudefs.driver import spellings
from gpudefs.driver.arguments import INPUT, Arg
from gpudefs.driver.side_setup import Setup


class Request(NamedTuple):
    """All of a command that bears on its macros. `language` is a name that -x takes."""

    version: ClangVersion
    language: str
    args: tuple[Arg, ...]
    cc1: bool = False
    amd_compat: bool = False


class Job(NamedTuple):
    """One run of the front end."""

    version: ClangVersion
    setup: Setup
    gpu: TargetOptions
    host: TargetOptions | None
    macro_flags: tuple[str, ...]


def significant(args: Iterable[Arg], cc1: bool = False) -> tuple[Arg, ...]:
    """Without the inputs, their language, and what is harmless by its kind."""
    harmless = () if cc1 else spellings.HARMLESS_BY_KIND
    return tuple(arg for arg in args if arg.name not in harmless and arg.name not in (INPUT, "-x"))
