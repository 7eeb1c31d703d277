"""From the occurrences that the checks yield to findings: their levels, and one for each cause."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from gpudefs.errors import counted, some_of
from gpudefs.guards.checks.base import WHERE, WHO, Occurrence, lower
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.pass_set import PassSet
from gpudefs.guards.projects import Project
from gpudefs.guards.report import ERROR, LEVELS, NOTE, WARNING, Finding
from gpudefs.guards.silencing import Silencing
from gpudefs.guards.sites import Place
from gpudefs.guards.unbuilt_files import UnbuiltFiles
from gpudefs.guards.walks import ProjectWalk
from gpudefs.preprocessor.likely import is_free_option
from gpudefs.preprocessor.masks import DEFINED, NOT_DEFINED, Reach, union, without_signs

_MOST_LINES_LISTED = 6
_UNCONFIRMED = "unless an option or a header that was not found changes that"


def occurrences_in(walk: ProjectWalk, project: Project, silencing: Silencing) -> list[Occurrence]:
    """Each has one level for all its passes. Any but a sure one has its condition in words."""
    found: list[Occurrence] = []
    for inspection, checks in walk.inspections:
        evidence = Evidence(inspection, project.tree.files, project.lone_headers, silencing)
        unbuilt = UnbuiltFiles(evidence)
        for occurrence in chain.from_iterable(check.occurrences(evidence) for check in checks):
            places = filter(None, (occurrence.place, occurrence.anchor))
            if not occurrence.reach.possible or any(
                silencing.is_ignored(place, occurrence.kind.name)
                or project.choices.exclusions.matches(place.file)
                for place in places
            ):
                continue
            among = evidence.passes_of[occurrence.place.file]
            for part in _by_certainty(occurrence._replace(among=among), evidence.is_likely):
                found += unbuilt.lowered(part)
    return found


def _by_certainty(occurrence: Occurrence, is_likely: bool) -> Iterator[Occurrence]:
    sure, possible, causes = occurrence.reach
    if sure:
        yield occurrence._replace(reach=Reach(sure, sure))
    if is_likely and possible != sure and (occurrence.has_targets or not sure):
        # A library's macro, a version or a name of a GPU is most likely set to suit the target.
        level = WARNING if all(map(is_free_option, without_signs(causes))) else NOTE
        yield occurrence._replace(
            reach=Reach(0, possible & ~sure, causes),
            level=lower(level, occurrence.level)
            if occurrence.has_targets
            else lower(WARNING, occurrence.level),
            condition=" and ".join(filter(None, (_condition(causes), occurrence.condition))),
        )


def _condition(causes: frozenset[str]) -> str:
    defined = sorted(name[1:] for name in causes if name.startswith(DEFINED))
    undefined = sorted(name[1:] for name in causes if name.startswith(NOT_DEFINED))
    # One that must be both set and unset was met in two places.
    others = sorted(without_signs(causes) - (set(defined) ^ set(undefined)))
    parts = []
    for names, state in ((defined, "defined"), (undefined, "not defined")):
        if names := [name for name in names if name not in others]:
            parts.append(f"if {some_of(names, 3)} {'is' if len(names) == 1 else 'are'} {state}")
    if others:
        parts.append(f"depending on {some_of(others, 3)}")
    return " and ".join(parts)


def confirmed(
    likely: Sequence[Occurrence], exact: Sequence[Occurrence], found_files: Mapping[str, str]
) -> Iterator[Occurrence]:
    """Merge those of the two walks. Only the exact one can make an error.

    For a file that was found in a directory, the exact walk has all options off, which is no more
    likely than any other setting. There an error must be sure in both.
    """
    exact_errors: dict[Hashable, int] = defaultdict(int)
    for each in exact:
        if each.place.file not in found_files:
            yield each
        if each.level == ERROR:
            exact_errors[_identity(each)] |= each.reach.sure
    for each in likely:
        errors = exact_errors[_identity(each)]
        if each.place.file not in found_files:
            each = each._replace(reach=each.reach.only(~errors))
        elif each.level == ERROR:
            yield each._replace(reach=each.reach.only(errors))
            each = each._replace(reach=each.reach.only(~errors))
        if each.level != ERROR:
            yield each
        elif not each.only_if_sure:
            yield each._replace(level=WARNING, condition=_UNCONFIRMED)


def _identity(occurrence: Occurrence) -> Hashable:
    return occurrence.kind.name, occurrence.place


def grouped(
    occurrences: Iterable[Occurrence], passes: PassSet, silencing: Silencing
) -> Iterator[Finding]:
    """A finding for each cause, and one more for targets for which it is less grave."""
    by_cause: dict[Hashable, list[Occurrence]] = defaultdict(list)
    for each in occurrences:
        if each.reach.possible:
            # An error and the possibility of it, at one place, have the same cause.
            by_cause[each.kind.name.removeprefix("possible-"), each.cause].append(each)
    for same in by_cause.values():
        reported = 0
        for level in LEVELS:
            at_level = [o for o in same if o.level == level and o.reach.possible & ~reported]
            if at_level:
                affected = union(each.reach.possible for each in at_level) & ~reported
                milder = [o for o in same if o.level != NOTE and o.reach.possible & affected]
                yield _finding(at_level, milder, affected, passes, silencing)
                reported |= affected if at_level[0].has_targets else passes.real


def _finding(
    gravest: Sequence[Occurrence],
    others: Sequence[Occurrence],
    affected: int,
    passes: PassSet,
    silencing: Silencing,
) -> Finding:
    # The message names all the targets, so it is taken from a place that has as many as possible.
    first = min(
        gravest,
        key=lambda o: (
            -(o.reach.possible & affected).bit_count(),
            o.place,
            len(o.condition),
            o.message,
        ),
    )
    places = list(dict.fromkeys((first.place, *sorted(each.place for each in (*gravest, *others)))))
    shown_at = first.anchor or first.place
    message = first.message.replace(WHO, passes.describe(affected, first.among))
    if first.condition:
        message += f", {first.condition}"
    if WHERE in message:
        more = f" and in {counted(len(places) - 1, 'more place')}" if places[1:] else ""
        message = message.replace(WHERE, f"at {first.place}{more}")
    elif places[1:]:
        message += f" (also at {_listing(places[1:], shown_at)})"
    return Finding(
        *shown_at,
        kind=first.kind.name,
        message=message,
        targets=passes.names(affected) if first.has_targets else (),
        fails=first.level == ERROR or silencing.is_strict,
        fix=first.fix,
        source=silencing.source_line(shown_at),
        places=len(places),
        level=first.level,
        locations=tuple(map(str, places)),
    )


def _listing(places: Sequence[Place], beside: Place) -> str:
    if all(place.file == beside.file for place in places):
        lines = some_of([str(place.line) for place in places], _MOST_LINES_LISTED)
        return f"line{'s' if places[1:] else ''} {lines}"
    return some_of(list(map(str, places)), 2)
