"""From the text of a file to the list of its directives, and of the code between them."""

import re
from functools import cache, cached_property
from typing import NamedTuple

from gpudefs.errors import LimitError, SourceError
from gpudefs.macros.expressions.tokens import IDENTIFIER, LINE_COMMENTS, QUOTED, Dialect
from gpudefs.macros.macro import Definition, FunctionLike

MAX_IF_DEPTH = 1_000
CODE = "<code>"
# The text of a pragma that bears on macros or includes, and comes about only by expansion.
FROM_A_MACRO = "<from a macro>"
OPENS = ("if", "ifdef", "ifndef")
# In scanned text, these stand for a line break that ends no line, and for a digit separator.
BREAK, _SEPARATOR = "\0", "\2"

_SPLICED_LINES = re.compile(r"(?:\\[ \t\f\v]*\n[^\n\\]*(?:\\(?![ \t\f\v]*\n)[^\n\\]*)*)+")
_SPLICE = re.compile(r"\\[ \t\f\v]*\n")
_TRIGRAPHS = dict(zip("=/'()!<>-", "#\\^[]|{}~", strict=True))
_BLANKS = r"[ \t\f\v\0\x85\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]*"
_DIRECTIVE = re.compile(rf"\n{_BLANKS}(?:#|%:){_BLANKS}(\w*)([^\n]*)")
_DEFINITION = re.compile(rf"({IDENTIFIER.pattern})(?:\(([^)]*)\))?(.*)")
_NOT_DEFINED = re.compile(r"!\s*defined[\s(]+([\w$]+)[\s)]*")
_PRAGMA_IN_CODE = re.compile(
    r'\b(?:_Pragma\s*\(\s*"((?:once|push_macro|pop_macro)(?:\\.|[^"\\])*)"'
    r"|__pragma\s*\(\s*((?:once|(?:push|pop)_macro\s*\([^()]*\)))"
    r'|(?<=\()(?:push|pop)_macro\s*\(\s*")'
)
_LITERAL = re.compile(QUOTED)
_PUNCTUATION = {code: " " for code in range(128) if not (chr(code).isalnum() or chr(code) in "_$")}


class Directive:
    """A directive, or with the word `CODE`, what stands between two of them.

    `name` is the macro that it defines, undefines or tests for alone. An arm of a `chain` has the
    position of the `next` one, or of its `#endif`.
    """

    __slots__ = (
        "chain",
        "definition",
        "file",
        "is_one_line",
        "line",
        "name",
        "next",
        "text",
        "word",
    )
    chain: "Chain"
    definition: Definition
    next: int

    def __init__(
        self, file: str, line: int, word: str, text: str, is_one_line: bool = True
    ) -> None:
        self.file = file
        self.line = line
        self.word = word
        self.text = text
        self.is_one_line = is_one_line
        self.name = ""

    def __str__(self) -> str:
        return " ".join(f"#{self.word} {self.text}".split())


class Chain:
    """An `#if` with its `#elif` and `#else`. `items[start:end]` are it and all that it holds."""

    def __init__(self, first: Directive, items: list[Directive]) -> None:
        self.arms = [first]
        self.items = items
        self.start = self.end = len(items)

    @cached_property
    def tested(self) -> frozenset[str]:
        return frozenset().union(
            *(identifiers(arm.text) for arm in self.arms if arm.word != "else")
        )

    @cached_property
    def defines(self) -> list[Directive]:
        return [
            item
            for item in self.items[self.start : self.end]
            if item.word == "define" and item.name
        ]

    @cached_property
    def negated_name(self) -> str:
        """X, if the chain starts with `#ifndef X` or its like."""
        first = self.arms[0]
        spelled_out = _NOT_DEFINED.fullmatch(first.text) if first.word == "if" else None
        return spelled_out[1] if spelled_out else first.name * (first.word == "ifndef")


class Source(NamedTuple):
    items: list[Directive]
    chains: list[Chain]
    # The chain around the whole file, if it is an include guard.
    guard: Chain | None
    has_line_directive: bool


def identifiers(text: str) -> set[str]:
    """The words outside string and character literals. Numbers are among them, and harmless."""
    return set(without_literals(text).translate(_PUNCTUATION).split())


def without_literals(text: str) -> str:
    return _LITERAL.sub('""', text) if '"' in text or "'" in text else text


def line_breaks(text: str, start: int, end: int) -> int:
    return text.count("\n", start, end) + text.count(BREAK, start, end)


def scan(text: str, file: str, dialect: Dialect, *, keep_code: bool) -> Source:
    alternatives = ("elif", "else", "elifdef", "elifndef") if dialect.elifdef else ("elif", "else")
    items: list[Directive] = []
    chains: list[Chain] = []
    open_chains: list[Chain] = []
    for item in _items(_without_comments(text, dialect), file, dialect, keep_code):
        word = item.word
        if word == "define":
            _read_definition(item)
        elif word in OPENS:
            if len(open_chains) >= MAX_IF_DEPTH:
                raise LimitError(
                    f"{file}:{item.line}: #if nests deeper than the limit of {MAX_IF_DEPTH:,}"
                )
            item.chain = Chain(item, items)
            chains.append(item.chain)
            open_chains.append(item.chain)
        elif word in alternatives or word == "endif":
            if not open_chains:
                raise SourceError(f"{file}:{item.line}: #{word} has no #if")
            chain = item.chain = open_chains[-1]
            chain.arms[-1].next = chain.end = len(items)
            if word == "endif":
                open_chains.pop()
            elif chain.arms[-1].word == "else":
                raise SourceError(f"{file}:{item.line}: #{word} comes after #else")
            else:
                chain.arms.append(item)
        if word.endswith("def") and (name := IDENTIFIER.match(item.text)):
            item.name = name[0]
        items.append(item)
    if open_chains:
        first = open_chains[-1].arms[0]
        raise SourceError(f"{file}:{first.line}: #{first.word} has no #endif")
    has_line = any(item.word == "line" or item.word.isdigit() for item in items)
    return Source(items, chains, _guard(items, chains), has_line)


def _read_definition(item: Directive) -> None:
    """Quickly, and without checks: few definitions are ever used."""
    if match := _DEFINITION.match(item.text):
        item.name, listed, body = match.groups()
        if listed is None:
            item.definition = body.strip()
        else:
            parameters = tuple("".join(listed.split()).split(",")) if listed.strip() else ()
            item.definition = FunctionLike(parameters, body.strip())


def _guard(items: list[Directive], chains: list[Chain]) -> Chain | None:
    """A lone `#ifndef N` / `#define N 1` is a fallback, and no guard."""
    if not chains or len(chains[0].arms) > 1 or not chains[0].negated_name:
        return None
    chain = chains[0]
    inside = items[chain.start + 1 : chain.end]
    own = next((item for item in inside if item.word not in (CODE, "pragma")), None)
    if own is None or (own.word, own.name) != ("define", chain.negated_name):
        return None
    outside = (*items[: chain.start], *items[chain.end + 1 :])
    is_alone = all(item.word in (CODE, "pragma") for item in outside)
    is_marker = own.definition == "" or (own.definition == "1" and len(inside) > 1)
    return chain if is_alone and is_marker else None


def _items(text: str, file: str, dialect: Dialect, keep_code: bool) -> list[Directive]:
    items = []
    has_pragmas = "_Pragma" in text or "_macro(" in text or "__pragma" in text
    position = line = 0
    text = f"\n{text}\n#"
    for match in _DIRECTIVE.finditer(text):
        if (keep_code or has_pragmas) and (code := text[position : match.start()]).strip(" \t\n\0"):
            items += [Directive(file, line, CODE, code)] if keep_code else []
            items += _pragmas_in(code, file, line, dialect) if has_pragmas else []
        word, rest = match.groups()
        line += line_breaks(text, position, match.start(1))
        if word[:2] == "el" and not text[match.start() : match.start(1)].isascii():
            raise SourceError(
                f"{file}:{line}: clang overlooks #{word} after a no-break or other wide space "
                "while it skips text; use a plain space"
            )
        position, breaks = match.end(), rest.count(BREAK)
        written = rest.replace(BREAK, "").replace(_SEPARATOR, "'").strip()
        items.append(Directive(file, line, word, written, not breaks))
        if has_pragmas and word == "define" and _pragmas_in(written, file, line, dialect):
            items.append(Directive(file, line, "pragma", FROM_A_MACRO))
        line += breaks
    return items[:-1]


def _pragmas_in(code: str, file: str, line: int, dialect: Dialect) -> list[Directive]:
    return [
        Directive(
            file, line + line_breaks(code, 0, match.start()), "pragma", text.replace('\\"', '"')
        )
        for match in _PRAGMA_IN_CODE.finditer(code)
        if (text := match[2] * dialect.ms_extensions if match[2] else match[1] or FROM_A_MACRO)
    ]


def _without_comments(text: str, dialect: Dialect) -> str:
    if dialect.trigraphs and "??" in text:
        text = re.sub(r"\?\?([=/'()!<>-])", lambda match: _TRIGRAPHS[match[1]], text)
    return _opaque_parts(dialect).sub(_blank, _SPLICED_LINES.sub(_joined, text))


def _joined(match: re.Match[str]) -> str:
    text, count = _SPLICE.subn("", match[0])
    return text + BREAK * count


@cache
def _opaque_parts(dialect: Dialect) -> re.Pattern[str]:
    """Comments, and the tokens within which a comment does not start.

    Each starts with a plain character, which lets the search skip all others quickly.
    """
    raw_starts = "|".join(rf'(?<=(?<![\w$]){prefix}R")' for prefix in ("", "u8", "[uUL]"))
    raw = rf'"(?:{raw_starts})(?P<fence>[^\s()\\]{{0,16}})\((?s:.*?)(?:\)(?P=fence)"|\Z)'
    parts = [
        r"/\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/)?",
        LINE_COMMENTS[dialect.line_comments],
        *[raw] * dialect.raw_strings,
        *[r"'(?<=[0-9a-fA-F]')(?<!\Wu8')(?<!\bcase')(?P<separator>)(?=\w)"]
        * dialect.digit_separators,
        QUOTED,
        r"\#[ \t]*(?:include(?:_next)?[ \t]*<[^>\n<]*>|(?P<message>error|warning)\b[^\n]*)",
        r"\((?<=__has_include\()[ \t]*<[^>\n<]*>",
    ]
    return re.compile("|".join(parts))


def _blank(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == "/":
        return " " + BREAK * (text.count("\n") + text.count(BREAK))
    if match.lastgroup == "separator":
        return _SEPARATOR
    if match.lastgroup == "message":
        # clang reads it to the end of its line, where an open comment is just text.
        return re.sub(r"/\*[^*]*\*/|\s//.*|\0", "", text) + BREAK * text.count(BREAK)
    is_raw_over_lines = match.lastgroup == "fence" and "\n" in text
    return '""' + BREAK * line_breaks(text, 0, len(text)) if is_raw_over_lines else text
