"""A line as a shell reads it, or as a build's log shows it. Nothing is ever run."""

import re
from collections.abc import Iterator

from gpudefs.driver.words.quoting import (
    check_size,
    check_spaces,
    split_command,
    split_windows,
    unquote,
)
from gpudefs.errors import CommandError, quote

# In a word, this takes the place of the first character of a variable or a `...`.
UNEXPANDED = "\0"

# What logs put before a command: counters, prompts, times, and the names of steps.
_LOG_PREFIX = re.compile(
    r"(?:\s*(?:\[[^\]\n]*\]:?|[$+>%&]+(?=\s)|PS [^>\n]*>|[A-Za-z]:\\[^>\n\"]*>(?! )|[0-9]+>"
    r"|\#[0-9]+ [0-9.]+|[0-9-]{10}[T ][0-9:.,]+Z?|FAILED:[^\n]*\n|[\w.-]+@[\w.-]+:[^\s$#]*[$#]"
    r"|(?:(?! -)[^\n\"'&|;]){1,300}?\][$#](?=\s)|failed to execute:"
    r"|hipcc-cmd:|g?make(?=\[)|[A-Za-z][\w ']{0,200}\w[\w']:))*"
)
_MAY_NEED_A_SHELL = "|&;<>`$#%()^"
_EXPANSION = r"\$\((?:[^()]|\([^()]*\))*\)|\$\{[^}]*\}|\$[\w@*<^]|`[^`]*`"
_POSIX_TOKEN = re.compile(
    r"(?P<redirect>[0-9]*(?:[<>]&[0-9-]+|(?P<to_file>&?>>?&?|<+)))"
    r"|(?P<end>&&|\|\||\|&?|[;&()])|\#[^\n]*"
    rf"""|(?P<word>(?:{_EXPANSION}|\\\r?\n|\\.|'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*"|"""
    r"""[^ \t\r\n"'\\|&;<>()]|(?<=\w)\((?:[^()\s"']|\([^()\s]*\))*\))+|[^ \t\r\n])""",
    re.DOTALL,
)
# Escaped and single-quoted text is matched too, so that no search starts inside it.
_POSIX_EXPANSION = re.compile(
    rf"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?P<expansion>{_EXPANSION})""", re.DOTALL
)
_QUOTED_EXPANSION = re.compile(rf"\\.|(?P<expansion>{_EXPANSION})", re.DOTALL)
_WINDOWS_TOKEN = re.compile(
    r"(?P<redirect>[0-9*]?(?:>&[0-9]|(?P<to_file>>>?|<)))|(?P<end>&&|\|\||[|&])"
    r'|(?P<word>(?:\\\\|\\"|"(?:\\\\|\\"|[^"])*"|[^ \t\r\n"|&<>])+|")'
)
_WINDOWS_EXPANSION = re.compile(r"%([A-Za-z_]\w+%)|\$((?:env:|\()?\w+)")
_WINDOWS_PROGRAM = re.compile(
    r"""(?:^|[\s"'])(?:[A-Za-z]:[\\/]|\\\\\w|\.\.?\\)|\.(?:exe|bat)["']?(?:\s|$)""", re.IGNORECASE
)
_PYTHON_WORD = r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
_PYTHON_LIST = re.compile(rf"(?:(?! -)[^\[])*(\[{_PYTHON_WORD}(?:, {_PYTHON_WORD})+\])[^\[\]]*")
_FIRST_FLAG = re.compile(r"(?:^|\s)-(?!E )")


def looks_like_windows(line: str) -> bool:
    """Whether a program that only Windows would run comes before the first flag."""
    flag = _FIRST_FLAG.search(line)
    return _WINDOWS_PROGRAM.search(line[: flag.start() if flag else None]) is not None


def commands_in(line: str, windows: bool) -> list[list[str]]:
    """The words of each simple command, without redirections and comments."""
    check_size(line)
    if "', '-" in line and (listed := _PYTHON_LIST.fullmatch(line)):
        return [_python_words(listed[1])]
    prefix = _LOG_PREFIX.match(line)
    line = line[prefix.end() if prefix else 0 :]
    if windows and line.lstrip().startswith('""'):
        # For cmd, the whole line is in one more pair of quotes.
        line = line.strip()[1:].removesuffix('"')
    if windows:
        # In the program's name, a backslash escapes no quote; PowerShell may use single ones.
        line = re.sub(r'^\s*([^\s"]+)"([^"]*)"(\S*)', r'"\1\2\3"', line)
        line = re.sub(r"""(?<!\S)'([^'"]*)'(?!\S)""", lambda m: _double_quoted(m[1]), line)
    if not any(map(line.__contains__, _MAY_NEED_A_SHELL)):
        return [split_command(line, windows)]
    commands: list[list[str]] = [[]]
    names_a_file = False
    for kind, text in _windows_tokens(line) if windows else _posix_tokens(line):
        if kind == "end":
            commands.append([])
        elif kind == "word" and not names_a_file:
            commands[-1].append(text)
        names_a_file = kind == "to_file"
    return [words for words in commands if words]


def _python_words(text: str) -> list[str]:
    """Python's own messages show a command as a list."""
    from ast import literal_eval

    try:
        return list(literal_eval(text))
    except (SyntaxError, ValueError):
        raise CommandError(f"{quote(text)} is not a list of words") from None


def _double_quoted(text: str) -> str:
    bare = text.rstrip("\\")
    return f'"{bare}"{text[len(bare) :]}'


def _kind(match: re.Match[str]) -> str | None:
    return "to_file" if match["to_file"] else match.lastgroup


def _posix_tokens(line: str) -> Iterator[tuple[str | None, str]]:
    for match in _POSIX_TOKEN.finditer(line):
        word = match["word"] or ""
        if word.strip("\\\r\n") or not word.endswith("\n"):
            yield _kind(match), unquote(_POSIX_EXPANSION.sub(_marked, word), line)


def _marked(match: re.Match[str]) -> str:
    if match["expansion"]:
        return UNEXPANDED + re.sub(r"""["'\\]""", "", match[0][1:])
    return _QUOTED_EXPANSION.sub(_marked, match[0]) if match[0].startswith('"') else match[0]


def _windows_tokens(line: str) -> Iterator[tuple[str | None, str]]:
    # cmd continues a line with ^, and PowerShell with `.
    line = re.sub(r"[\^`][ \t]*\r?\n", " ", line)
    for match in _WINDOWS_TOKEN.finditer(line):
        marked = _WINDOWS_EXPANSION.sub(lambda m: UNEXPANDED + (m[1] or m[2]), match["word"] or "")
        yield _kind(match), "".join(split_windows(marked))


def flags_in(text: str) -> list[str]:
    """The words of some flags, which may have a shell's quoting but need no more of one."""
    check_spaces(text)
    tokens = list(_posix_tokens(text))
    for kind, word in tokens:
        if kind != "word" or UNEXPANDED in word:
            raise CommandError(
                f"{quote(text)} needs a shell; give the flags with their variables expanded, "
                "or quote the text"
            )
    return [word for _, word in tokens]
