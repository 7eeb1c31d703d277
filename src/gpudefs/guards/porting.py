"""Where the targets part from a GPU that the project already runs on."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from attrs import frozen

from gpudefs.guards.checks.base import Check, Occurrence
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.inspection import Inspection
from gpudefs.guards.pass_set import PassSet
from gpudefs.guards.report import Difference
from gpudefs.guards.walks import ProjectWalk
from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.macros.macro import FunctionLike
from gpudefs.preprocessor.masks import NOWHERE, Reach, Split, parts
from gpudefs.preprocessor.scanner import Chain, Directive

_UNDEFINED = "undefined"


@frozen
class _MacroValue:
    """At the end of a unit, a macro is not the same for all GPUs."""

    name: str
    # The unit's first definition of it.
    at: Directive
    text: str


class MacroValues(Check):
    """It has no findings of its own, and only notes what `differences` needs."""

    def on_unit_end(self, walk: Inspection, reach: Reach) -> None:
        for name in sorted(walk.names.by_gpu):
            meanings = walk.state.table.get(name)
            if type(meanings) is Split and (definitions := walk.definitions_in_unit(name)):
                for passes, meaning in parts(meanings, reach.possible & walk.passes.devices):
                    walk.emit(_MacroValue(name, definitions[0], _text(meaning)), reach.only(passes))

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        return iter(())


def _text(meaning: Any) -> str:
    if isinstance(meaning, Unknown):
        return " or ".join(sorted(set(map(_text, meaning.alternatives)))) or "unknown"
    if isinstance(meaning, FunctionLike):
        return f"({', '.join(meaning.parameters)}) {' '.join(meaning.body.split())}"
    if isinstance(meaning, str):
        return " ".join(meaning.split()) or "defined"
    return _UNDEFINED


def differences(walk: ProjectWalk, passes: PassSet, like: int) -> Iterator[Difference]:
    """`like` has the passes of the GPU to compare with. Of a range, the newest release counts."""
    like, others = passes.newest(like), passes.newest(passes.devices & ~like)
    for inspection, _ in walk.inspections:
        for source in inspection.sources.values():
            for chain in source.chains:
                yield from _branch_differences(inspection, chain, like, others)

    values: dict[tuple[str, Directive], dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for event, reach in walk.seen(_MacroValue):
        for bit, _label in passes.each(reach.possible & (like | others)):
            values[event.name, event.at][bit].add(event.text)
    for (name, at), texts in values.items():
        by_pass = {bit: " or ".join(sorted(found)) for bit, found in texts.items()}
        yield from _parting(at, "macro", name, by_pass, like, passes)


def _branch_differences(
    walk: Inspection, chain: Chain, like: int, others: int
) -> Iterator[Difference]:
    first = chain.arms[0]
    taking = [walk.totals.get(arm, NOWHERE).possible for arm in chain.arms]
    among = like | others
    if first.within:
        among &= walk.totals.get(first.within, NOWHERE).possible
    if all(passes & among in (0, among) for passes in taking):
        return
    by_pass = {
        bit: " or ".join(
            f"{arm} (line {arm.line})"
            for arm, passes in zip(chain.arms, taking, strict=True)
            if passes & bit
        )
        or "no branch"
        for bit, _ in walk.passes.each(among & walk.passes_reaching(first.file))
    }
    yield from _parting(first, "branch", str(first), by_pass, like, walk.passes)


def _parting(
    at: Directive, kind: str, subject: str, by_pass: dict[int, str], like: int, passes: PassSet
) -> Iterator[Difference]:
    passes_of: dict[str, int] = defaultdict(int)
    for bit, text in by_pass.items():
        passes_of[text] |= bit
    for text, bits in passes_of.items() if like in by_pass else ():
        if not bits & like:
            yield Difference(
                at.file, at.line, kind, subject, passes.names(bits), text, by_pass[like]
            )
