"""Arms of an `#if` that do nothing, and functions that an `#if` leaves without a body."""

import re
from collections.abc import Iterable

from gpudefs.guards.evidence import Evidence
from gpudefs.guards.functions import Function
from gpudefs.guards.outline import BlockKind
from gpudefs.guards.sites import plain_text, site_at
from gpudefs.preprocessor.masks import union
from gpudefs.preprocessor.scanner import CODE, Chain, Directive

# A statement that does nothing, or returns a constant.
_IDLE = re.compile(
    r"\s*(?:\(\s*void\s*\)\s*\w+|(?:\w+::)*ignore\s*=\s*\w+|\w*UNUSED\w*\s*\([^()]*\)"
    r"|return\s*(?:[\w:<>]*\s*[({]\s*0?\s*[)}]|0[.\w]*|false|nullptr)?)?\s*"
)
_RETURNS_A_LITERAL = re.compile(r"\s*return\s+(?:true|[0-9][.\w]*)\s*;\s*")


def is_stub(items: Iterable[Directive]) -> bool:
    """Code that silently does nothing. Code that traps or asserts does not count."""
    text = _text(items)
    return bool(text) and all(map(_IDLE.fullmatch, text.split(";")))


def only_returns_a_literal(items: Iterable[Directive]) -> bool:
    return _RETURNS_A_LITERAL.fullmatch(_text(items)) is not None


def _text(items: Iterable[Directive]) -> str:
    return "".join(plain_text(item) if item.word == CODE else "#" for item in items)


def function_with_body(evidence: Evidence, chain: Chain) -> Function | None:
    """The function whose whole body is a chain."""
    around = chain.items[chain.start - 1 : chain.start] + chain.items[chain.end + 1 : chain.end + 2]
    if [item.word for item in around] != [CODE, CODE]:
        return None
    before, after = (plain_text(item) for item in around)
    if not (before.rstrip().endswith("{") and after.lstrip().startswith("}")):
        return None
    blocks = evidence.context(site_at(around[0], len(before), len(before))).blocks
    is_function = bool(blocks) and blocks[0].kind is BlockKind.FUNCTION
    return evidence.function(blocks[0]) if is_function else None


def passes_with_an_empty_kernel(evidence: Evidence, path: str) -> int:
    """Those for which an `#if` on the GPU leaves out the body of a kernel in a file."""
    passes = 0
    for chain in evidence.walk.sources[path].chains:
        function = function_with_body(evidence, chain) if chain in evidence.gpu_chains else None
        if function and function.is_kernel:
            working = (arm for arm in chain.arms if not is_stub(chain.inside(arm)))
            with_body = union(evidence.taken(arm).possible for arm in working)
            passes |= evidence.gpu_chains[chain].possible & ~with_body
    return passes
