"""Reading `@file` and `--config` as clang does."""

import codecs
import os
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from gpudefs.driver.words.quoting import MAX_COMMAND_SIZE, MAX_WORDS, split_gnu, split_windows
from gpudefs.errors import CommandError, FileError, LimitError, UnsupportedFlagError, quote
from gpudefs.files.reading import decode, read_bytes
from gpudefs.releases import rules
from gpudefs.releases.release import NEWEST, Release

MAX_RESPONSE_DEPTH = 32
MAX_RESPONSE_FILES = 1_000


def _read(path: str) -> str:
    content = read_bytes(path, MAX_COMMAND_SIZE)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    return decode(content, path)


def with_files_expanded(
    words: Sequence[str], directory: str = "", release: Release = NEWEST, *, is_cl: bool = False
) -> Sequence[str]:
    """The words that the driver parses: first those of each --config, and each @file in place."""
    text = " ".join(words)
    if "@" in text:
        words = _expand_response_files(words, directory, release, is_cl)
    elif "-config" not in text:
        return words
    names = [name for before, name in pairwise(words) if before == "--config"]
    names += [word.removeprefix("--config=") for word in words if word.startswith("--config=")]
    return [*(word for name in names for word in _configuration_words(name, directory)), *words]


def _expand_response_files(
    words: Sequence[str], directory: str, release: Release, is_cl: bool
) -> list[str]:
    """Put each `@file`'s words in its place. Names are relative to `directory`, as for clang."""
    chosen = [word for word in words if word in ("--rsp-quoting=windows", "--rsp-quoting=posix")]
    is_windows = chosen[-1].endswith("windows") if chosen else is_cl
    out: list[str] = []
    files_read = 0

    def expand(pending: Iterable[str], open_files: tuple[str, ...]) -> None:
        nonlocal files_read
        for word in pending:
            if not word.startswith("@"):
                out.append(word)
                check_word_count(out)
                continue
            path = os.path.join(directory, word[1:])
            text, identity = _read(path), os.path.realpath(path)
            if identity in open_files:
                raise CommandError(f"the response file {quote(word[1:])} includes itself")
            files_read += 1
            if len(open_files) >= MAX_RESPONSE_DEPTH or files_read > MAX_RESPONSE_FILES:
                raise LimitError(
                    f"{quote(word)} passes the limit of {MAX_RESPONSE_FILES:,} response files, "
                    f"nested {MAX_RESPONSE_DEPTH} deep"
                )
            inside = split_windows(text) if is_windows else split_gnu(text)
            if "" in inside and not is_windows and release not in rules.RESPONSE_FILES_KEEP_EMPTY:
                inside = list(filter(None, inside))
            expand(inside, (*open_files, identity))

    expand(words, ())
    return out


def check_word_count(words: Sequence[str]) -> None:
    if len(words) > MAX_WORDS:
        raise LimitError(f"a command is over the limit of {MAX_WORDS:,} words")


def _configuration_words(name: str, directory: str) -> list[str]:
    """The words of a `--config` file. clang looks for a bare name in its own directory."""
    try:
        text = _read(os.path.join(directory, name)) if os.path.dirname(name) else None
    except FileError:
        text = None
    lines = re.sub(r"\\\r?\n", "", text or "").splitlines()
    words = [
        word for line in lines if not line.lstrip().startswith("#") for word in split_gnu(line)
    ]
    if text is None or any(word.startswith(("@", "--config")) for word in words):
        raise UnsupportedFlagError(
            f"gpudefs cannot tell what --config {quote(name)} adds; give its path, or its flags"
        )
    return list(filter(None, words))
