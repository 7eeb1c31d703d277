"""Splitting text into words, as a POSIX shell, Windows's C runtime or clang does."""

import re
import unicodedata
from collections.abc import Sequence

from gpudefs.errors import CommandError, LimitError, quote
from gpudefs.files.reading import MEBIBYTE

MAX_COMMAND_SIZE = 16 * MEBIBYTE
MAX_WORDS = 200_000

_DOUBLE_QUOTED = r'"([^"\\]*(?:\\.[^"\\]*)*)"'
_POSIX_WORD = re.compile(
    r"""(?:[^ \t\r\n"'\\]+|\\\r?\n|\\.|'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*")+|[^ \t\r\n]""", re.DOTALL
)
_POSIX_QUOTING = re.compile(rf"\\\r?\n|\\(.)|'([^']*)'|{_DOUBLE_QUOTED}", re.DOTALL)
_SHELL_ESCAPE = re.compile(r'\\\n|\\([$`"\\])')
# clang lets a backslash escape anything, in any quotes, and lets the end of the file close them.
_GNU_QUOTED = r"""\\.|'(?:\\.|[^'])*'?|"(?:\\.|[^"])*"?"""
_GNU_WORD = re.compile(rf"(?:{_GNU_QUOTED}|[^ \t\r\n])+", re.DOTALL)
_GNU_QUOTING = re.compile(r"""\\(.)|'((?:\\.|[^'])*)'?|"((?:\\.|[^"])*)"?""", re.DOTALL)
_ANY_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_WINDOWS_PIECE = re.compile(r'(\\*)("|[ \t\r\n]|[^ \t\r\n"\\]+|$)')
# Spaces that text gains on a web page, and at which no shell splits words.
_ODD_SPACE = r"[\xa0\u1680\u2000-\u200d\u202f\u205f\u2060\u3000]"


def check_spaces(line: str) -> None:
    """Raise if a line has such a space outside quotes."""
    if not line.isascii():
        _refuse_space(re.search(_ODD_SPACE, re.sub(r"""'[^']*'|"[^"]*\"""", "", line)))


def check_word_spaces(words: Sequence[str]) -> None:
    """Raise if such a space has kept a flag, or the program, from being a word of its own."""
    if not "".join(words).isascii():
        for position, word in enumerate(words):
            # A path or a macro's value may have one, but not at its start or before a dash.
            pattern = f"^{_ODD_SPACE}|{_ODD_SPACE}(?=-)" if position else _ODD_SPACE
            _refuse_space(re.search(pattern, word))


def _refuse_space(found: re.Match[str] | None) -> None:
    if found:
        text = found.string[max(found.start() - 20, 0) : found.end() + 20]
        raise CommandError(
            f"{quote(text)} has the character U+{ord(found[0]):04X} "
            f"({unicodedata.name(found[0]).lower()}); type a plain space in its place"
        )


def check_size(command: str) -> None:
    if len(command) > MAX_COMMAND_SIZE:
        raise LimitError(f"a command is over the limit of {MAX_COMMAND_SIZE // MEBIBYTE} MiB")


def split_command(command: str, windows: bool) -> list[str]:
    """By a shell's quoting, with none of its other syntax."""
    check_size(command)
    if command.isascii() and '"' not in command and "'" not in command and "\\" not in command:
        return command.split()
    if windows:
        return split_windows(command)
    words = _POSIX_WORD.findall(command)
    return [unquote(word, command) for word in words if word.strip("\\\r\n") or word[-1] != "\n"]


def unquote(word: str, command: str) -> str:
    if word in ("\\", '"', "'"):
        problem = "ends in a backslash" if word == "\\" else f"has an unbalanced {word}"
        raise CommandError(f"the command {problem}: {quote(command[command.rfind(word) :])}")
    return _POSIX_QUOTING.sub(_unquoted, word)


def _unquoted(match: re.Match[str]) -> str:
    return _SHELL_ESCAPE.sub(r"\1", match[3]) if match[3] else match[1] or match[2] or ""


def split_gnu(text: str) -> list[str]:
    """As clang splits a response file. An empty pair of quotes gives an empty word."""
    return [
        _GNU_QUOTING.sub(lambda m: m[1] or _ANY_ESCAPE.sub(r"\1", m[2] or m[3] or ""), word)
        for word in _GNU_WORD.findall(text)
    ]


def split_windows(text: str) -> list[str]:
    """By the C runtime's rules, in which a backslash is special only before a quote."""
    words: list[list[str]] = [[]]
    quoted = just_closed = False
    for slashes, piece in _WINDOWS_PIECE.findall(text):
        doubled, just_closed = just_closed and not slashes, False
        if piece != '"':
            words[-1] += [slashes] if slashes else []
            if piece.isspace() and not quoted:
                words.append([])
            elif piece:
                words[-1].append(piece)
        elif len(slashes) % 2:
            words[-1].append(slashes[: len(slashes) // 2] + '"')
        else:
            words[-1].append(slashes[: len(slashes) // 2] + '"' * doubled)
            quoted, just_closed = not quoted, quoted
    if quoted:
        raise CommandError(f'the command has an unbalanced ": {quote(text)}')
    return ["".join(pieces) for pieces in words if pieces]
