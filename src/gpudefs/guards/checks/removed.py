"""What follows from the removal of the wavefront macros, and of GPUs."""

from collections.abc import Iterable, Iterator
from functools import partial

from attrs import frozen

from gpudefs.errors import SourceError
from gpudefs.gpus.macro_names import WAVEFRONT_MACROS
from gpudefs.guards.checks.base import WHERE, WHO, Check, Kind, Occurrence
from gpudefs.guards.checks.changes import CHANGES
from gpudefs.guards.checks.siblings import gpus_in, listing
from gpudefs.guards.checks.wave_size import FIX
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.inspection import Inspection, Use, body_words, has_token
from gpudefs.guards.report import ERROR, NOTE
from gpudefs.guards.sites import Place
from gpudefs.macros.expressions.arithmetic import Number
from gpudefs.macros.expressions.conditions import evaluate
from gpudefs.macros.macro import FunctionLike
from gpudefs.preprocessor.masks import NOWHERE, Reach, Split, parts, union
from gpudefs.preprocessor.missing import Undefined
from gpudefs.preprocessor.scanner import CODE, Chain, Directive
from gpudefs.preprocessor.scopes import Decision, PassScope, by_group, decide_defined
from gpudefs.releases import rules
from gpudefs.releases.release import NAMED_RELEASES, Release
from gpudefs.releases.wording import describe

REMOVED = Kind(
    "removed",
    "A macro that the release has removed is used",
    "clang 22 and ROCm 7.2 no longer define `__AMDGCN_WAVEFRONT_SIZE` and "
    "`__AMDGCN_WAVEFRONT_SIZE__`. In code that is an error. In an `#if` the name silently counts "
    "as 0. Since ROCm 7.0, `warpSize` is no longer a constant, so it cannot size a shared array or "
    "initialise a constexpr. A branch that names only retired GPUs is a note.",
    "In device code, use warpSize, or where a constant is needed choose by family. In host code, "
    "read hipDeviceProp_t::warpSize.",
    example="""\
__global__ void lanes(int *out) { constexpr int size = __AMDGCN_WAVEFRONT_SIZE; *out = size; }""",
    fixed="""\
__global__ void lanes(int *out) {
#if defined(__GFX8__) || defined(__GFX9__)
  constexpr int size = 64;
#else
  constexpr int size = 32;
#endif
  *out = size;
}""",
    arguments="--targets 'gfx942;gfx1100' --rocm 7.2",
)
_HAD = {
    WAVEFRONT_MACROS[0]: rules.WAVEFRONT_SIZE_MACRO,
    WAVEFRONT_MACROS[1]: rules.WAVEFRONT_SIZE_MACRO_TWIN,
}
_WITH_BOTH_SHADOWS = 0b111


@frozen
class _UsesRemoved:
    """`written_at` is where the name stands, which may be in a macro that is used `at` a place."""

    name: str
    written_at: Place
    at: Place
    is_in_code: bool


@frozen
class _WrongSize:
    """What followed the wavefront macros no longer does: a macro, or with no `name` a branch."""

    at: Directive
    name: str
    old: str
    new: str


class RemovedMacros(Check):
    kinds = (REMOVED,)
    word_pattern = "|".join(WAVEFRONT_MACROS)

    def on_condition(
        self, walk: Inspection, arm: Directive, decision: Decision, reach: Reach
    ) -> None:
        for name, passes in decision.zeroes:
            if name not in WAVEFRONT_MACROS:
                continue
            # A -U says that the user knows.
            for some, meaning in parts(walk.state.get(name), passes & _after_removal(walk)):
                if not (meaning and meaning.since is None):
                    definition = None if name in arm.words else _origin(walk, name, decision.names)
                    event = _UsesRemoved(name, Place.of(definition or arm), Place.of(arm), False)
                    walk.emit(event, reach.only(some))

    def wants(self, walk: Inspection, name: str, meaning: Undefined | None, passes: int) -> int:
        if name not in WAVEFRONT_MACROS:
            return 0
        passes &= _after_removal(walk)
        return passes & ~decide_defined(walk.state, name, passes, sees_missing=True).undecided

    def on_use(self, walk: Inspection, use: Use, reach: Reach) -> None:
        if has_token(use):
            word, place = use.site.word, use.site.place
            definition = None if word == use.name else _origin(walk, use.name, [word])
            written_at = Place.of(definition) if definition else place
            walk.emit(_UsesRemoved(use.name, written_at, place, True), reach)

    def on_unit_end(self, walk: Inspection, reach: Reach) -> None:
        """Note the macros that followed the size, and that now have another value."""
        table, passes = walk.state.table, walk.passes.with_shadows & reach.possible
        if not (passes and any(map(walk.names.is_mentioned, WAVEFRONT_MACROS))):
            return
        for name in sorted(walk.names.by_gpu):
            meanings = table.get(name)
            # Most macros are the same for each pass and its first shadow.
            if type(meanings) is Split and any(p & passes != p >> 1 & passes for p, _ in meanings):
                _compare_with_shadows(walk, name, passes)

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        for use, reach in evidence.seen(_UsesRemoved):
            gone = evidence.passes.releases(reach.possible)
            verb = "defines" if len(gone) == 1 else "define"
            message = (
                f"{describe(gone)} no longer {verb} {use.name} ({describe(_having(use.name))} did)"
            )
            if use.at != use.written_at:
                message += f", and it is used {WHERE}"
            cause, anchor = (use.name, use.written_at), use.written_at
            yield Occurrence(REMOVED, cause, use.at, reach, ERROR, message, FIX, anchor=anchor)
        yield from _wrong_sizes(evidence)
        yield from _retired_gpus(evidence)


def _having(name: str) -> list[Release]:
    first = min(_HAD[name].majors)
    return [r for r in NAMED_RELEASES if first <= r.major < rules.WAVEFRONT_MACROS_REMOVED_IN]


def _after_removal(walk: Inspection) -> int:
    labels = walk.passes.each(walk.state.all_passes)
    return sum(b for b, label in labels if label.release.major >= rules.WAVEFRONT_MACROS_REMOVED_IN)


def _origin(walk: Inspection, name: str, macros: Iterable[str]) -> Directive | None:
    """The `#define` that has the name, among those in force for some macros and what they use."""
    pending, seen = list(macros), set()
    while pending:
        macro = pending.pop()
        if macro in seen:
            continue
        seen.add(macro)
        in_force = [meaning for _, meaning in parts(walk.state.get(macro), walk.state.all_passes)]
        in_force += (each for m in tuple(in_force) for each in getattr(m, "alternatives", ()))
        for item in walk.definitions_in_unit(macro):
            if item.definition in in_force:
                if name in body_words(item.definition):
                    return item
                pending += sorted(body_words(item.definition))
    return None


def _compare_with_shadows(walk: Inspection, name: str, passes: int) -> None:
    asked = by_group(walk, passes * _WITH_BOTH_SHADOWS, partial(_value, name))
    values = [(scope.alike, value) for scope, value in asked if isinstance(value, str)]
    for now, new in values:
        for before, old in values:
            # The first shadow had the old value, and the second, with the other size, did not.
            wrong = passes & now & before >> 1 & ~(before >> 2)
            if wrong and old != new and (definitions := walk.definitions_in_unit(name)):
                in_force = [meaning for _, meaning in parts(walk.state.table[name], wrong)]
                at = next((d for d in definitions if d.definition in in_force), definitions[0])
                walk.emit(_WrongSize(at, name, old, new), Reach(wrong, wrong))


def _value(name: str, scope: PassScope) -> str | None:
    """A number, or a word for a macro with no value; None if it is anything else."""
    meaning = scope.lookup(name)
    if meaning is None:
        return None if name in WAVEFRONT_MACROS else "undefined"
    if meaning == "":
        return "defined"
    call = f"{name}()" if isinstance(meaning, FunctionLike) else name
    try:
        value, undefined = evaluate(call, scope.expander())
    except SourceError:
        return None
    return str(value.value) if isinstance(value, Number) and not undefined else None


def _wrong_sizes(evidence: Evidence) -> Iterator[Occurrence]:
    seen = []
    for event, reach in evidence.seen(_WrongSize):
        # The definition may be behind an option, which then is a condition of the finding.
        defining = evidence.reach_of(event.at)
        seen.append(
            (event, reach.within(defining) if defining.possible & reach.possible else reach)
        )
    for chain in evidence.gpu_chains:
        seen += _wrong_branches(evidence, chain)
    for event, reach in seen:
        # A condition that reads the removed macro as 0 is the cause, and is reported itself.
        related = evidence.related(event.at.file)
        explained = union(
            found.possible
            for use, found in evidence.seen(_UsesRemoved)
            if not use.is_in_code and use.at.file in related
        )
        message = (
            f"without the wavefront macros, {event.name or 'this branch'} is {event.new} for "
            f"{WHO}, where it was {event.old}"
        )
        cause, place = (event.at.file, reach.possible), Place.of(event.at)
        yield Occurrence(CHANGES, cause, place, reach.only(~explained), ERROR, message, FIX)


def _wrong_branches(evidence: Evidence, chain: Chain) -> Iterator[tuple[_WrongSize, Reach]]:
    """The passes that fall to an `#else` with code, from an arm that their size chose."""
    last = chain.arms[-1]
    if last.word != "else" or chain.tested.isdisjoint(WAVEFRONT_MACROS):
        return
    if [item.word for item in chain.inside(last)] != [CODE]:
        return
    fallen = evidence.taken(last).only(evidence.passes.with_shadows)
    for arm in chain.arms[:-1]:
        taking = evidence.walk.totals.get(arm, NOWHERE).possible
        yield _WrongSize(arm, "", "taken", "not taken"), fallen.only(taking >> 1 & ~(taking >> 2))


def _retired_gpus(evidence: Evidence) -> Iterator[Occurrence]:
    for chain, reach in evidence.gpu_chains.items():
        releases = evidence.passes.releases(reach.possible)
        for arm in chain.arms:
            listed = gpus_in(arm.words)
            if listed and all(
                max(gpu.releases) < release.major and not gpu.names_in(release)
                for gpu in listed
                for release in releases
            ):
                place = Place.of(arm)
                message = f"this names only {listing(listed)}, which the release no longer has"
                fix = "name a GPU that it has, or drop the branch"
                yield Occurrence(
                    REMOVED, place, place, reach, NOTE, message, fix, has_targets=False
                )
