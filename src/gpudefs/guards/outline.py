"""An outline of a file: the namespace, class, function and statements around each position.

It is made from braces and tokens alone, without expanding macros or parsing C++.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from gpudefs.guards.sites import LONGEST_STATEMENT, Site, plain_text
from gpudefs.preprocessor.scanner import CODE, OPENS, Directive, Source

# Those of a value such as `Number<0>{}` hold nothing, and are most braces in some libraries.
_BRACE = re.compile(r"[{}](?<!>\{(?=\}))(?<!>\{\})")
_NAMESPACE = re.compile(r'\bnamespace\b[^;=()]*(?:\(.*\))?\s*$|\bextern\s*"[ ]*"\s*$', re.DOTALL)
_CLASS = re.compile(r"\b(?:struct|class|union|enum)\b")
_PARENTHESIZED = re.compile(r"\([^()]*\)")
_ANGLED = re.compile(r"<[^<>]*>")
_NOT_PARAMETERS = re.compile(
    r"\b(?:__attribute__|__declspec|alignas|__align__|decltype|__launch_bounds__|requires|noexcept"
    r"|[A-Z][A-Z0-9_]+)\s*@|\[\[.*?\]\]"
)
_OPERATOR = re.compile(r"\boperator\b\s*(?:\(\s*\)|[^\w\s(]+)?")
# What a block of statements follows. Any other brace in a function starts a lambda or a list.
_STATEMENT_HEAD = re.compile(
    r"\s*(?:(?:if|else|for|while|do|switch|case|default|try|catch)\b|(?:\w+\s*:\s*)?$)"
)
# Captures, parameters or a macro. The head of an initializer list has none of these.
_MAY_START_A_LAMBDA = re.compile(r"[])]|\b[A-Z_][A-Z0-9_]+\s*$")
# In flattened text, this stands for a pair of parentheses and what they hold.
PARENTHESES = "@"


class BlockKind(Enum):
    NAMESPACE = auto()
    CLASS = auto()
    FUNCTION = auto()
    STATEMENTS = auto()
    # A lambda, an initializer, or something that a macro starts.
    OTHER = auto()


class Block:
    """What a pair of braces holds. `head` is the text that leads up to the first of them."""

    __slots__ = ("code", "head", "kind", "parent", "start")

    def __init__(
        self, kind: BlockKind, head: str, parent: "Block | None", code: Directive, start: int
    ) -> None:
        self.kind = kind
        self.head = head
        self.parent = parent
        self.code = code
        self.start = start


class Context(NamedTuple):
    """The blocks around a position, innermost first, and the statement up to the position."""

    blocks: tuple[Block, ...]
    statement: str

    @property
    def function(self) -> Block | None:
        return next((block for block in self.blocks if block.kind is BlockKind.FUNCTION), None)

    @property
    def may_be_in_lambda(self) -> bool:
        others = (block for block in self.blocks if block.kind is BlockKind.OTHER)
        return any(_MAY_START_A_LAMBDA.search(block.head) for block in others)

    @property
    def is_at_namespace_scope(self) -> bool:
        return all(block.kind is BlockKind.NAMESPACE for block in self.blocks)


class _State(NamedTuple):
    block: Block | None
    # The text of an unfinished statement, from before the last brace or directive.
    pending: str


class Outline:
    """`is_balanced` is false if the braces do not pair, as where a macro has one of them."""

    def __init__(self, source: Source) -> None:
        self.is_balanced = True
        # For each piece of code: the position of its start and after each brace, and the states.
        self._states: dict[Directive, tuple[list[int], list[_State]]] = {}
        state = _State(None, "")
        # Each arm of a chain starts from the same state. The first arm's end goes on after it.
        chains: list[list[_State]] = []
        for item in source.items:
            if item.word == CODE:
                state = self._read(item, state)
            elif item.word in OPENS:
                chains.append([state])
            elif item.chain:
                is_disabled = item.chain.arms[0].text == "0" and item is _second(item, source)
                chains[-1] += [] if is_disabled else [state]
                state = chains[-1][0]
                if item.word == "endif":
                    state = chains.pop()[:2][-1]
        self.is_balanced &= state.block is None

    def _read(self, code: Directive, state: _State) -> _State:
        text, starts, states = plain_text(code), [0], [state]
        block, pending = state
        for brace in _BRACE.finditer(text):
            if brace[0] == "{":
                head = last_statement(pending + text[starts[-1] : brace.start()])
                block, pending = Block(_kind(head, block), head, block, code, brace.end()), ""
            elif block is None:
                self.is_balanced, pending = False, ""
            else:
                pending = _after_block(block)
                block = block.parent
            starts.append(brace.end())
            states.append(_State(block, pending))
        self._states[code] = starts, states
        return _State(block, (pending + text[starts[-1] :])[-LONGEST_STATEMENT:])

    def context(self, site: Site) -> Context:
        starts, states = self._states[site.code]
        index = bisect_right(starts, site.start) - 1
        block, pending = states[index]
        since_brace = max(starts[index], site.start - LONGEST_STATEMENT)
        statement = last_statement(pending + plain_text(site.code)[since_brace : site.start])
        return Context(tuple(outward(block)), statement)

    def declaration_around(self, site: Site) -> Block | None:
        """For a site outside functions: the function or class whose head or body it is in."""
        starts, states = self._states[site.code]
        index = bisect_right(starts, site.start) - 1
        blocks = [states[index].block]
        following = states[index + 1].block if index + 1 < len(states) else None
        if following and following.parent is blocks[0] and following.start == starts[index + 1]:
            is_in_head = ";" not in plain_text(site.code)[site.end : following.start]
            blocks = [following, *blocks] if is_in_head else blocks
        kinds = (BlockKind.FUNCTION, BlockKind.CLASS)
        return next((block for block in blocks if block and block.kind in kinds), None)


def _second(item: Directive, source: Source) -> Directive | None:
    """The directive that ends the first arm of an item's chain."""
    return source.items[item.chain.arms[0].next] if item.chain else None


def outward(block: Block | None) -> Iterator[Block]:
    while block:
        yield block
        block = block.parent


def last_statement(text: str) -> str:
    """The text after the last semicolon. An `else` keeps its `if`, and a `for` its whole head."""
    text = text[-LONGEST_STATEMENT:]
    start = text.rfind(";") + 1
    while start:
        rest = text[start:]
        if rest.count(")") <= rest.count("(") and not re.match(r"\s*else\b", rest):
            break
        start = text.rfind(";", 0, start - 1) + 1
    return text[start:]


def flattened(head: str) -> str:
    """A declaration with `PARENTHESES` for its parameters, and no template arguments."""
    head = _OPERATOR.sub("operator ", head) if "operator" in head else head
    for pattern, replacement in ((_PARENTHESIZED, PARENTHESES), (_ANGLED, " ")):
        count = 1
        while count:
            head, count = pattern.subn(replacement, head.replace("->", "  ").replace("<<", "  "))
    return _NOT_PARAMETERS.sub(" ", head)


def _kind(head: str, parent: Block | None) -> BlockKind:
    if head.count("(") > head.count(")"):
        return BlockKind.OTHER
    if parent and parent.kind not in (BlockKind.NAMESPACE, BlockKind.CLASS):
        if _STATEMENT_HEAD.match(head) and not re.search(r"\]\s*(?:\([^()]*\))?[\w\s]*$", head):
            return BlockKind.STATEMENTS
        return (
            BlockKind.CLASS if re.match(r"\s*(?:struct|class|union)\b", head) else BlockKind.OTHER
        )
    if _NAMESPACE.search(head):
        return BlockKind.NAMESPACE
    flat = flattened(head)
    before_parameters, has_parameters, _ = flat.partition(PARENTHESES)
    if "=" in before_parameters:
        return BlockKind.OTHER
    if has_parameters:
        return BlockKind.FUNCTION
    return BlockKind.CLASS if _CLASS.search(flat) else BlockKind.OTHER


def _after_block(block: Block) -> str:
    """What is left of the statement once a block has ended."""
    if block.kind is BlockKind.STATEMENTS:
        return block.head + ";"
    is_in_function = block.parent and block.parent.kind not in (
        BlockKind.NAMESPACE,
        BlockKind.CLASS,
    )
    is_unfinished = is_in_function or block.head.count("(") > block.head.count(")")
    return block.head + " 0 " if block.kind is BlockKind.OTHER and is_unfinished else ""
