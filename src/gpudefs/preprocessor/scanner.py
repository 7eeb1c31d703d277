"""From the text of a file to the list of its directives, and of the code between them."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice
from sys import intern

from gpudefs.errors import LimitError, SourceError
from gpudefs.macros.expressions.tokens import IDENTIFIER, LINE_COMMENTS, QUOTED, Dialect
from gpudefs.macros.macro import Definition, FunctionLike

MAX_IF_DEPTH = 1_000
MAX_DIRECTIVES_IN_A_FILE = 1_000_000
CODE = "<code>"
INCLUDES = ("include", "include_next", "import")
OPENS = ("if", "ifdef", "ifndef")
# In scanned text, these stand for a line break that ends no line, and for a digit separator.
BREAK, _SEPARATOR = "\0", "\2"
# In a raw string, this stands for a line break.
RAW_BREAK = "\v"
_IN_RAW_STRING = str.maketrans({"\n": RAW_BREAK, '"': " ", "\\": " ", BREAK: None})

_SPLICED_LINE = r"\\[ \t\f\v]*\n[^\n\\]*(?:\\(?![ \t\f\v]*\n)[^\n\\]*)*"
# A pattern that starts with a plain character is searched for far faster than one with a group.
_SPLICED_LINES = re.compile(f"{_SPLICED_LINE}(?:{_SPLICED_LINE})*")
_SPLICE = re.compile(r"\\[ \t\f\v]*\n")
_TRIGRAPHS = dict(zip("=/'()!<>-", "#\\^[]|{}~", strict=True))
_BLANKS = r"[ \t\f\v\0\x85\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]*"
_DIRECTIVE = re.compile(rf"\n{_BLANKS}(?:#|%:){_BLANKS}(\w*)([^\n]*)")
_DEFINITION = re.compile(rf"({IDENTIFIER.pattern})(?:\(([^)]*)\))?(.*)")
_NOT_DEFINED = re.compile(r"!\s*defined[\s(]+([\w$]+)[\s)]*")
# The start of a pragma that affects macros or includes, as the argument of `_Pragma` or of a macro.
PRAGMA_IN_CODE = re.compile(r'\(\s*"?\s*(?:once\s*"?\s*\)|(?:push|pop)_macro\b)')
_LITERAL = re.compile(QUOTED)
_PUNCTUATION = {code: " " for code in range(128) if not (chr(code).isalnum() or chr(code) in "_$")}
_WORD = re.compile(r"[A-Za-z_$](?<![\w$].)[\w$]*")
_LONGEST_SPLIT_AT_ONCE = 100_000


class Directive:
    """A directive, or with the word `CODE`, the text between two of them.

    name: the macro that it defines, undefines or tests for alone.
    within: the innermost arm of an `#if` that it is in.
    chain: for an arm or an `#endif`, the chain that it belongs to.
    next: for an arm, the position of the next one, or of the `#endif`.
    """

    __slots__ = (
        "_words",
        "chain",
        "definition",
        "file",
        "is_one_line",
        "line",
        "name",
        "next",
        "text",
        "within",
        "word",
    )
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
        self.within: Directive | None = None
        self.chain: Chain | None = None
        self._words: tuple[str, ...] | None = None

    def __str__(self) -> str:
        return " ".join(f"#{self.word} {self.text}".split())

    @property
    def words(self) -> tuple[str, ...]:
        """The distinct identifiers in its text. They are interned, to keep large trees small."""
        if self._words is None:
            self._words = tuple(map(intern, identifiers(self.text)))
        return self._words


class Chain:
    """An `#if` with its `#elif` and `#else`. `items[start:end]` are it and all that it holds."""

    def __init__(self, first: Directive, items: list[Directive]) -> None:
        self.arms = [first]
        self.items = items
        self.start = self.end = len(items)

    def inside(self, arm: Directive) -> list[Directive]:
        position = self.arms.index(arm)
        start = self.arms[position - 1].next if position else self.start
        return self.items[start + 1 : arm.next]

    @cached_property
    def tested(self) -> frozenset[str]:
        return frozenset().union(*(arm.words for arm in self.arms if arm.word != "else"))

    @cached_property
    def defined_names(self) -> tuple[str, ...]:
        inside = self.items[self.start : self.end]
        return tuple({item.name: None for item in inside if item.word == "define" and item.name})

    @cached_property
    def negated_name(self) -> str:
        """X, if the chain starts with `#ifndef X` or its like."""
        first = self.arms[0]
        if first.word == "if" and (spelled_out := _NOT_DEFINED.fullmatch(first.text)):
            return spelled_out[1]
        return first.name if first.word == "ifndef" else ""


class Source:
    """One file, as its directives and the code between them."""

    def __init__(
        self,
        path: str,
        items: list[Directive],
        chains: Sequence[Chain] = (),
        may_have_pragmas: bool = False,
    ) -> None:
        self.path = path
        self.items = items
        self.chains = chains
        self.may_have_pragmas = may_have_pragmas
        self.definitions = [item for item in items if item.word == "define" and item.name]
        # The chain around the whole file, if it is an include guard.
        self.guard = _guard(items, chains)
        outermost = (None, self.guard.arms[0] if self.guard else None)
        # The macros that it defines only under some condition.
        self.conditional_macros = tuple(
            {item.name: None for item in self.definitions if item.within not in outermost}
        )

    @cached_property
    def is_included_once(self) -> bool:
        pragmas = (item.text for item in self.items if item.word == "pragma")
        return self.guard is not None or "once" in pragmas

    @cached_property
    def has_line_directive(self) -> bool:
        return any(item.word == "line" or item.word.isdigit() for item in self.items)


def identifiers(text: str) -> set[str]:
    """The words outside string and character literals. Some numbers are among them."""
    if len(text) <= _LONGEST_SPLIT_AT_ONCE:
        return set(without_literals(text).translate(_PUNCTUATION).split())
    # A table of data would have millions of numbers.
    return {match[0] for match in _WORD.finditer(without_literals(text))}


def without_literals(text: str) -> str:
    return _LITERAL.sub('""', text) if '"' in text or "'" in text else text


def with_blank_literals(text: str) -> str:
    """The text with spaces inside its literals, so that each position stays the same."""
    if '"' not in text and "'" not in text:
        return text
    return _LITERAL.sub(lambda match: '"'.ljust(len(match[0]) - 1) + '"'[: len(match[0]) - 1], text)


def line_breaks(text: str, start: int, end: int) -> int:
    return text.count("\n", start, end) + text.count(BREAK, start, end)


def scan(text: str, file: str, dialect: Dialect, *, keep_code: bool) -> Source:
    alternatives = ("elif", "else", "elifdef", "elifndef") if dialect.elifdef else ("elif", "else")
    text = _without_comments(text, dialect)
    has_pragmas = ("_macro" in text or "once" in text) and PRAGMA_IN_CODE.search(text) is not None
    items: list[Directive] = []
    chains: list[Chain] = []
    open_chains: list[Chain] = []
    for item in _items(text, file, keep_code or has_pragmas):
        word = item.word
        if word == "define":
            _read_definition(item)
        elif word in alternatives or word == "endif":
            if not open_chains:
                raise SourceError(f"{file}:{item.line}: #{word} has no #if")
            chain = item.chain = open_chains.pop()
            chain.arms[-1].next = chain.end = len(items)
            if word != "endif":
                if chain.arms[-1].word == "else":
                    raise SourceError(f"{file}:{item.line}: #{word} comes after #else")
                chain.arms.append(item)
        elif word in OPENS:
            if len(open_chains) >= MAX_IF_DEPTH:
                raise LimitError(
                    f"{file}:{item.line}: #if nests deeper than the limit of {MAX_IF_DEPTH:,}"
                )
            item.chain = Chain(item, items)
            chains.append(item.chain)
        if open_chains:
            item.within = open_chains[-1].arms[-1]
        if item.chain and word != "endif":
            open_chains.append(item.chain)
        if word.endswith("def") and (name := IDENTIFIER.match(item.text)):
            item.name = name[0]
        items.append(item)
    if open_chains:
        first = open_chains[-1].arms[0]
        raise SourceError(f"{file}:{first.line}: #{first.word} has no #endif")
    return Source(file, items, chains, has_pragmas)


def _read_definition(item: Directive) -> None:
    """Quickly, and without checks: few definitions are ever used."""
    if match := _DEFINITION.match(item.text):
        item.name, listed, body = match.groups()
        if listed is None:
            item.definition = body.strip()
        else:
            parameters = tuple("".join(listed.split()).split(",")) if listed.strip() else ()
            item.definition = FunctionLike(parameters, body.strip())


def _guard(items: list[Directive], chains: Sequence[Chain]) -> Chain | None:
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


def _items(text: str, file: str, keep_code: bool) -> list[Directive]:
    # The last directive is a dummy, which ends the last piece of code.
    text = f"\n{text}\n#"
    if text.count("#") > MAX_DIRECTIVES_IN_A_FILE:
        past_limit = islice(_DIRECTIVE.finditer(text), MAX_DIRECTIVES_IN_A_FILE + 1, None)
        if next(past_limit, None):
            raise LimitError(f"{file} is over the limit of {MAX_DIRECTIVES_IN_A_FILE:,} directives")
    items = []
    position = line = 0
    for match in _DIRECTIVE.finditer(text):
        if keep_code and (code := text[position : match.start()]).strip(" \t\n\0"):
            items.append(Directive(file, line, CODE, code))
        word, rest = match.groups()
        line += line_breaks(text, position, match.start(1))
        if word[:2] == "el" and not text[match.start() : match.start(1)].isascii():
            raise SourceError(
                f"{file}:{line}: clang overlooks #{word} after a no-break or other wide space "
                "while it skips text; use a plain space"
            )
        position, breaks = match.end(), rest.count(BREAK)
        written = rest.replace(BREAK, "").replace(_SEPARATOR, "'").strip()
        items.append(Directive(file, line, intern(word), written, not breaks))
        line += breaks
    return items[:-1]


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
    separator = r"'(?<=[0-9a-fA-F]')(?<!\Wu8')(?<!\bcase')(?P<separator>)(?=\w)"
    parts = [
        r"/\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/)?",
        LINE_COMMENTS[dialect.line_comments],
        raw if dialect.raw_strings else "",
        separator if dialect.digit_separators else "",
        QUOTED,
        r"\#[ \t]*(?:include(?:_next)?[ \t]*<[^>\n<]*>|(?P<message>error|warning)\b[^\n]*)",
        r"\((?<=__has_include\()[ \t]*<[^>\n<]*>",
    ]
    return re.compile("|".join(filter(None, parts)))


def _blank(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == "/":
        return " " + BREAK * (text.count("\n") + text.count(BREAK))
    if match.lastgroup == "separator":
        return _SEPARATOR
    if match.lastgroup == "message":
        # clang reads it to the end of its line, where an open comment is just text.
        return re.sub(r"/\*[^*]*\*/|\s//.*|\0", "", text) + BREAK * text.count(BREAK)
    if match.lastgroup == "fence" and "\n" in text:
        # It becomes a raw string of one line, which also reads as a plain one.
        inside = text.partition("(")[2].rpartition(")")[0].translate(_IN_RAW_STRING)
        return f'"({inside})"' + BREAK * line_breaks(text, 0, len(text))
    return text
