"""Whole commands, as builds run them."""

import os
from functools import lru_cache

from gpudefs.api import Words
from gpudefs.basic.releases import ClangArgument
from gpudefs.driver.invocation import read_invocation
from gpudefs.driver.job import Request
from gpudefs.driver.plan import plan
from gpudefs.driver.words import expand_response_files, looks_like_windows, split_command
from gpudefs.passes import Pass


def from_command(
    command: Words,
    *,
    clang: ClangArgument = None,
    directory: str | os.PathLike[str] = "",
    windows: bool | None = None,
) -> tuple[Pass, ...]:
    """The passes that a command runs: those of the devices in clang's order, then the host's.

    `directory` is where response files are looked for. `windows` chooses the quoting rules; by
    default they are Windows's if the command starts with a program such as `clang.exe`.
    """
    return passes_of(read_invocation(command_words(command, directory, windows), clang))


def command_words(
    command: Words, directory: str | os.PathLike[str], windows: bool | None
) -> list[str]:
    if isinstance(command, str):
        windows = looks_like_windows(command) if windows is None else windows
        words = split_command(command.lstrip("\ufeff"), windows)
    else:
        words = [os.fspath(word) for word in command]
        windows = bool(words) and looks_like_windows(words[0]) if windows is None else windows
    return expand_response_files(words, os.fspath(directory), windows)


@lru_cache(maxsize=128)
def passes_of(request: Request) -> tuple[Pass, ...]:
    return tuple(map(Pass.from_job, plan(request)))
