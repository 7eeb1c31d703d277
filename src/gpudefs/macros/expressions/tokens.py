"""Preprocessing tokens."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from gpudefs.errors import LimitError

IDENTIFIER = re.compile(r"(?:[^\W\d]|\$)[\w$]*")
BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"
# By whether the language has them. clang takes them in C89 too, unless `//*` can be `/` and `/*`.
LINE_COMMENTS = {True: r"//[^\n]*", False: r"//(?!\*)[^\n]*"}
RAW_STRING = r'(?<![\w$])(?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)(?:\)(?P=fence)"|\Z)'
# An unclosed quote runs to the end of its line, as in clang.
QUOTED = r""""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
MAX_TEXT_SIZE = 1_000_000
_LONGEST_REMEMBERED = 2000
_ENOUGH_CAUSES = 32
_PUNCTUATORS = r"%:%:|\.\.\.|<<=|>>=|->\*?|\+\+|--|<<|>>|&&|\|\||\#\#|%:|[-+*/%&|^<>=!]="


class Dialect(NamedTuple):
    """The ways in which language and target change what the preprocessor does."""

    cplusplus: bool = False
    operator_names: bool = False
    trigraphs: bool = False
    assembly: bool = False
    ms_extensions: bool = False
    ms_compatibility: bool = False
    line_comments: bool = True
    raw_strings: bool = False
    digit_separators: bool = False
    bool_keywords: bool = False
    elifdef: bool = True
    strict_c99: bool = False
    unsigned_char: bool = False
    unsigned_wchar: bool = False
    intmax_width: int = 64


class Token(NamedTuple):
    text: str
    spaced: bool = False
    # A macro's name met inside its own expansion is never expanded.
    inert: bool = False
    # Set on a stand-in for something that cannot be known: what it depends on.
    unknown: frozenset[str] = frozenset()
    # For a stand-in, the lowest and the highest value that it may have, if those are known.
    bounds: tuple[int, int] | None = None


def joined(*causes: frozenset[str]) -> frozenset[str]:
    """The causes of several unknowns. Past a number that nobody reads, more are not kept."""
    kept: frozenset[str] = frozenset()
    for more in causes:
        if len(kept) < _ENOUGH_CAUSES and not more <= kept:
            kept = kept | more if kept else more
    return kept if len(kept) <= 2 * _ENOUGH_CAUSES else frozenset(sorted(kept)[:_ENOUGH_CAUSES])


def is_identifier(text: str) -> bool:
    return IDENTIFIER.fullmatch(text) is not None


@cache
def _token_pattern(dialect: Dialect) -> re.Pattern[str]:
    blank = [r"\s", BLOCK_COMMENT, LINE_COMMENTS[dialect.line_comments]]
    separator = r"|'\w" if dialect.digit_separators else ""
    token = [
        *([RAW_STRING] if dialect.raw_strings else []),
        f"(?:u8|[uUL])?(?:{QUOTED})",
        IDENTIFIER.pattern,
        rf"\.?[0-9](?:[eEpP][-+]|[\w.]{separator})*",
        _PUNCTUATORS,
        ".",
    ]
    return re.compile(f"(?:{'|'.join(blank)})|(?P<token>{'|'.join(token)})")


def tokenize(text: str, dialect: Dialect) -> tuple[Token, ...]:
    if len(text) > MAX_TEXT_SIZE:
        raise LimitError(f"a macro or condition is over the limit of {MAX_TEXT_SIZE:,} characters")
    return (_remembered_tokens if len(text) < _LONGEST_REMEMBERED else _tokens)(text, dialect)


def _tokens(text: str, dialect: Dialect) -> tuple[Token, ...]:
    tokens = []
    spaced = False
    for match in _token_pattern(dialect).finditer(text):
        if spelling := match["token"]:
            tokens.append(Token(spelling, spaced))
        spaced = not spelling
    return tuple(tokens)


_remembered_tokens = lru_cache(maxsize=8192)(_tokens)


def has_open_comment(line: str, dialect: Dialect) -> bool:
    """Whether a comment or raw string would run on past the end of a line."""
    if "/*" not in line and 'R"' not in line:
        return False
    return tokenize(f"{line} \n;", dialect)[-1:] != (Token(";", spaced=True),)


def spell(tokens: Iterable[Token]) -> str:
    """Tokens as text, with one space wherever there was any."""
    return "".join(f" {token.text}" if token.spaced else token.text for token in tokens).lstrip()
