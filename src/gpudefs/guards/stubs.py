"""Arms of an `#if` that do nothing, and functions that an `#if` leaves without a body."""

import re
from collections.abc import Sequence
from functools import reduce
from operator import and_

from gpudefs.guards.evidence import Evidence
from gpudefs.guards.functions import Function
from gpudefs.guards.outline import BlockKind
from gpudefs.guards.sites import plain_text, site_at, sites_of
from gpudefs.preprocessor.masks import union
from gpudefs.preprocessor.scanner import CODE, Chain, Directive

# A statement that does nothing, or returns a constant.
_IDLE = re.compile(
    r"\s*(?:\(\s*void\s*\)\s*\w+|(?:\w+::)*ignore\s*=\s*\w+|\w*UNUSED\w*\s*\([^()]*\)"
    r"|return\s*(?:[\w:<>]*\s*[({]\s*0?\s*[)}]|0[.\w]*|false|nullptr)?)?\s*"
)


def is_stub(items: Sequence[Directive]) -> bool:
    """Code that silently does nothing. Code that traps or asserts does not count."""
    return bool(items) and all(map(_IDLE.fullmatch, _text(items).split(";")))


def only_returns_true(items: Sequence[Directive]) -> bool:
    return _text(items) == "return true;"


def _text(items: Sequence[Directive]) -> str:
    """With single spaces, since a long comment leaves many."""
    texts = (plain_text(item) if item.word == CODE else "#" for item in items)
    return " ".join("".join(texts).split())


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


def passes_with_only_empty_kernels(evidence: Evidence, path: str) -> int:
    """Those for which an `#if` on the GPU leaves out the body of each kernel in a file."""
    source, left_out = evidence.walk.sources[path], []
    for chain in source.chains:
        function = function_with_body(evidence, chain) if chain in evidence.gpu_chains else None
        if function and function.is_kernel:
            working = (arm for arm in chain.arms if not is_stub(chain.inside(arm)))
            with_body = union(evidence.taken(arm).possible for arm in working)
            left_out.append(evidence.gpu_chains[chain].possible & ~with_body)
    if not left_out:
        return 0
    pieces = (item for item in source.items if item.word == CODE)
    heads = (site for code in pieces for site in sites_of("__global__", code))
    kernels = set(map(evidence.outline(path).declaration_around, heads)) - {None}
    return reduce(and_, left_out) if len(left_out) >= len(kernels) else 0
