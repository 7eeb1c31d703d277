"""An array in a struct whose bound differs between host and device, which gives two layouts."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from attrs import frozen

from gpudefs.guards.checks.base import WHO, Check, Occurrence
from gpudefs.guards.checks.wave_size import WAVE_SIZE
from gpudefs.guards.evidence import MOST_MENTIONS, Evidence, is_declaration
from gpudefs.guards.functions import class_name
from gpudefs.guards.inspection import Inspection
from gpudefs.guards.outline import BlockKind
from gpudefs.guards.report import WARNING
from gpudefs.guards.sites import site_at
from gpudefs.preprocessor.code_scope import integer_values
from gpudefs.preprocessor.masks import Reach, Split
from gpudefs.preprocessor.scanner import CODE, Directive, Source, identifiers

# A bound with a macro in it, which most often has a capital letter.
_BOUND = re.compile(r"\[([^\[\];]*[A-Z][^\[\];]*)\](?=\s*[;\[])")
_FIX = "size the array for the largest GPU, so that host and device agree"


class _Bound(NamedTuple):
    """`start` and `end` are the expression's positions in the code."""

    expression: str
    code: Directive
    start: int
    end: int


@frozen
class _HasValue:
    bound: _Bound
    value: int


class ArrayBounds(Check):
    def marked_code(self, source: Source) -> Iterator[tuple[Directive, Hashable]]:
        for code in source.items:
            for match in _BOUND.finditer(code.text) if code.word == CODE else ():
                yield code, _Bound(match[1], code, *match.span(1))

    def on_marked_code(self, walk: Inspection, mark: _Bound, reach: Reach) -> None:
        macros = [word for word in _words(mark.expression) if word in walk.names.definitions]
        if any(_may_differ(walk, word) for word in macros) or "__AMDGCN_W" in mark.expression:
            for passes, value in integer_values(walk, mark.expression, reach.possible):
                walk.emit(_HasValue(mark, value), reach.only(passes))

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        values_of: dict[_Bound, list[tuple[int, Reach]]] = defaultdict(list)
        for event, reach in evidence.seen(_HasValue):
            values_of[event.bound].append((event.value, reach))
        for bound, values in values_of.items():
            yield from _two_layouts(evidence, bound, values)


@lru_cache(maxsize=4096)
def _words(expression: str) -> list[str]:
    return sorted(identifiers(expression))


def _may_differ(walk: Inspection, macro: str) -> bool:
    return macro in walk.names.by_gpu or type(walk.state.get(macro)) is Split


def _two_layouts(
    evidence: Evidence, bound: _Bound, values: list[tuple[int, Reach]]
) -> Iterator[Occurrence]:
    on_host = {value for value, reach in values if reach.possible & ~evidence.passes.devices}
    differing = [(value, reach) for value, reach in values if value not in on_host]
    if len(on_host) != 1 or not differing:
        return
    site = site_at(bound.code, bound.start, bound.end)
    blocks = evidence.context(site).blocks
    if not blocks or blocks[0].kind is not BlockKind.CLASS or "static" in site.before:
        return
    name = class_name(blocks[0])
    if name and _is_only_in_device_code(evidence, name, site.code.file):
        return
    for value, reach in differing:
        message = (
            f"the bound {bound.expression.strip()} of an array in {name or 'a struct'} is "
            f"{min(on_host)} in the host pass but {value} for {WHO}"
        )
        yield Occurrence(WAVE_SIZE, site.place, site.place, reach, WARNING, message, _FIX)


def _is_only_in_device_code(evidence: Evidence, name: str, path: str) -> bool:
    uses = [site for site in evidence.mentions(name, path) if not is_declaration(site)]
    blocks = [evidence.context(site).function for site in uses[:MOST_MENTIONS]]
    return bool(blocks) and all(b and not evidence.function(b).is_host_only for b in blocks)
