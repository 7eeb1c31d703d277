"""Reading the input of `gpudefs check`, and telling which kind it is."""

import os
import re
import sys
from collections.abc import Sequence
from typing import Literal, NamedTuple

from gpudefs.errors import ArchListError, CommandError, LimitError
from gpudefs.files.databases import DATABASE_NAME, MAX_DATABASE_SIZE, is_database_name
from gpudefs.files.reading import decode, read_stream, read_text, with_plain_line_ends
from gpudefs.gpus.arch_lists import list_entries
from gpudefs.gpus.hints import explain_wrong_name
from gpudefs.gpus.lookup import GPU

STDIN = "standard input"
_STARTS_AS_DATABASE = re.compile(r"\s*(?:\{|\[\s*[{\]])")
# A flag that is not about GPUs, or a compiler's name before any flag.
_COMMAND_WORD = re.compile(
    r"\s(?:-c|-x ?\w+|/c|--?target=?\S*)(?!\S)|(?:hipcc|clang|\+\+|cc|CC|cxx)[\w.+-]*[\"']?\s+[-@]"
)
_MOST_LINES_OF_A_COMMAND = 3


class Input(NamedTuple):
    kind: Literal["list", "command", "database"]
    # A file's name, `STDIN`, or nothing for text on the command line.
    name: str
    text: str


def read_input(words: Sequence[str]) -> Input:
    text = " ".join(words)
    if _is_command(text) and not os.path.exists(text):
        return Input("command", "", text)
    name, text = read_argument(words)
    if is_database_name(name) or _STARTS_AS_DATABASE.match(text):
        return Input("database", name, text)
    if _is_command(text):
        return Input("command", name, text)
    if name and not _is_list(text):
        raise CommandError(
            f"{name!r} is not an arch list; check takes a list such as 'gfx942;gfx1100', "
            f"a compile command, or a {DATABASE_NAME}"
        )
    return Input("list", name, text)


def read_argument(words: Sequence[str]) -> tuple[str, str]:
    """The name and the text of a file or of standard input, or else the words themselves."""
    if list(words) in ([], ["-"]):
        if sys.stdin is None or (not words and sys.stdin.isatty()):
            raise CommandError("give an arch list or a file, or pipe one in")
        content = read_stream(sys.stdin.buffer, STDIN, MAX_DATABASE_SIZE)
        return STDIN, with_plain_line_ends(decode(content, STDIN))
    path = words[0]
    # A build may have a directory for each GPU, so a bare GPU's name is never taken for one.
    if os.path.isdir(path) and (
        not path.startswith("gfx") or os.path.isfile(f"{path}/{DATABASE_NAME}")
    ):
        path = os.path.join(path, DATABASE_NAME)
    looks_like_path = "\n" not in path and re.search(r"/|^\S+\.[A-Za-z]{2,}$", path)
    if len(words) == 1 and (os.path.isfile(path) or looks_like_path):
        return path, read_text(path, MAX_DATABASE_SIZE)
    return "", " ".join(words)


def _is_command(text: str) -> bool:
    lines = re.sub(r"[\\^`]\r?\n", " ", text).strip().count("\n") + 1
    return lines <= _MOST_LINES_OF_A_COMMAND and _COMMAND_WORD.search(text) is not None


def _is_list(text: str) -> bool:
    """Whether the words of a file are meant as GPUs, apart from one stray word at most."""
    try:
        entries = [entry.lower() for entry in list_entries(text)]
    except ArchListError:
        return True
    except LimitError:
        if "gfx" in text[:1000]:
            raise
        return False
    names = {name for gpu in GPU for name in gpu.all_names}
    strays = [
        entry
        for entry in entries
        if not (re.match("gfx|amdgcn", entry) or entry in names or explain_wrong_name(entry))
    ]
    return len(strays) < 2
