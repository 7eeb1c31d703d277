"""Positions in the code between directives, and the text around them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from gpudefs.preprocessor.scanner import BREAK, Directive, line_breaks, with_blank_literals

# No statement's start is looked for further back than this.
LONGEST_STATEMENT = 2000
_PARENTHESIS = re.compile(r"[()]")
_IN_ARGUMENTS = re.compile(r"[()<>,]")
_OPENING = re.compile(r"(?:\s*(?:_*volatile_*|_*inline_*|goto)\b)*\s*\(")
_CALLEE = re.compile(r"([\w$]+)\s*$")


class Place(NamedTuple):
    file: str
    line: int

    @staticmethod
    def of(directive: Directive) -> "Place":
        return Place(directive.file, directive.line)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Site(NamedTuple):
    """Where a word stands: `start` and `end` are positions in a piece of code."""

    code: Directive
    start: int
    end: int
    line: int

    @property
    def place(self) -> Place:
        return Place(self.code.file, self.line)

    @property
    def word(self) -> str:
        return self.code.text[self.start : self.end]

    @property
    def before(self) -> str:
        """The text from the last semicolon or brace up to the word."""
        text = plain_text(self.code)[max(self.start - LONGEST_STATEMENT, 0) : self.start]
        return text[max(map(text.rfind, ";{}")) + 1 :]

    @property
    def after(self) -> str:
        """A little of the text after the word, from its first token on."""
        return plain_text(self.code)[self.end : self.end + 200].lstrip()


@lru_cache(maxsize=512)
def plain_text(code: Directive) -> str:
    """The text with empty literals and plain spaces. Its positions are those of `code.text`."""
    return with_blank_literals(code.text).replace(BREAK, " ")


@lru_cache(maxsize=4096)
def sites_of(word: str, code: Directive) -> tuple[Site, ...]:
    text, sites = plain_text(code), []
    position, line = 0, code.line
    start = text.find(word)
    while start >= 0:
        end = start + len(word)
        if not (_is_in_word(text[start - 1 : start]) or _is_in_word(text[end : end + 1])):
            line += line_breaks(code.text, position, start)
            position = start
            sites.append(Site(code, start, end, line))
        start = text.find(word, end)
    return tuple(sites)


def site_at(code: Directive, start: int, end: int) -> Site:
    return Site(code, start, end, code.line + line_breaks(code.text, 0, start))


def matching_sites(
    pattern: re.Pattern[str], code: Directive
) -> Iterator[tuple[Site, re.Match[str]]]:
    position, line = 0, code.line
    for match in pattern.finditer(plain_text(code)):
        line += line_breaks(code.text, position, match.start())
        position = match.start()
        yield Site(code, *match.span(), line), match


def _is_in_word(character: str) -> bool:
    return character.isalnum() or character in ("_", "$")


def enclosing_calls(site: Site) -> list[tuple[str, int]]:
    """The name and position of each call that has the word among its arguments, outermost first."""
    before, opened = site.before, []
    for match in _PARENTHESIS.finditer(before):
        if match[0] == "(":
            opened.append(match.start())
        else:
            del opened[-1:]
    offset = site.start - len(before)
    callees = (_CALLEE.search(before, max(end - 100, 0), end) for end in opened)
    return [(callee[1], offset + callee.start()) for callee in callees if callee]


def end_of_call(text: str, after_name: int) -> int:
    """The position after the arguments that follow a name, or after the name if none do."""
    opening = _OPENING.match(text, after_name)
    return closing_parenthesis(text, opening.end() - 1) if opening else after_name


def arguments_after(text: str, after_name: int) -> list[str]:
    """The template arguments and then the arguments that follow a name, as far as the text goes."""
    arguments: list[str] = []
    depth, start, closer = 0, after_name, ""
    for match in _IN_ARGUMENTS.finditer(text, after_name):
        sign = match[0]
        if not depth:
            if sign not in "<(" or text[start : match.start()].strip():
                break
            depth, start, closer = 1, match.end(), ">" if sign == "<" else ")"
        elif depth == 1 and sign in (",", closer):
            arguments.append(text[start : match.start()].strip())
            depth, start = int(sign == ","), match.end()
        elif sign in "()" or (sign in "<>" and closer == ">"):
            # Outside a template's arguments, < and > compare.
            depth += 1 if sign in "(<" else -1
    return arguments


def closing_parenthesis(text: str, opening: int) -> int:
    """The position after the `)` that goes with a `(`, or else the end of the text."""
    depth = 0
    for match in _PARENTHESIS.finditer(text, opening):
        depth += 1 if match[0] == "(" else -1
        if not depth:
            return match.end()
    return len(text)
