"""Walking the units of a project, and adding up what the walks saw."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from gpudefs.errors import GpudefsError, SourceError, some_of
from gpudefs.files.reading import read_text
from gpudefs.guards.commands import Group
from gpudefs.guards.events import Visited
from gpudefs.guards.findings import all_findings
from gpudefs.guards.findings.evidence import Evidence
from gpudefs.guards.inspection import Inspection
from gpudefs.guards.projects import Project, Unit
from gpudefs.guards.report import Branch, Finding, Report
from gpudefs.guards.silencing import Silencing
from gpudefs.guards.wave_changes import wrong_macros
from gpudefs.macros.expressions.tokens import Dialect
from gpudefs.preprocessor.libraries import HIP_WRAPPER
from gpudefs.preprocessor.masks import NOWHERE, Reach
from gpudefs.preprocessor.scanner import Source
from gpudefs.preprocessor.search import named_file
from gpudefs.preprocessor.traces import Fault, NotFound
from gpudefs.preprocessor.walk import MAX_SOURCE_SIZE
from gpudefs.releases.release import NEWEST

Progress = Callable[[int, int], None]


class Survey:
    """With `is_lenient`, a file that cannot be followed is noted, and stops no other."""

    def __init__(self, project: Project, *, missing_is_empty: bool, is_lenient: bool) -> None:
        self._project = project
        self._missing_is_empty = missing_is_empty
        self._is_lenient = is_lenient
        self._walks: dict[Dialect, Inspection] = {}

    def walk(self, path: str, group: Group, source: Source | None = None) -> Inspection:
        roster = self._project.roster
        if group.dialect not in self._walks:
            self._walks[group.dialect] = Inspection(
                group.dialect, roster, missing_is_empty=self._missing_is_empty
            )
        walk = self._walks[group.dialect]
        walk.passes = {**walk.passes, **group.passes}
        walk.run(group.setting, named_file(path), source)
        for event, passes in wrong_macros(walk, roster.with_shadows):
            walk.totals[event] = walk.totals.get(event, NOWHERE).either(Reach(passes, passes))
        return walk

    def walk_all(self, units: Sequence[Unit], progress: Progress | None) -> None:
        for done, unit in enumerate(self._in_order(units)):
            if progress:
                progress(done, len(units))
            try:
                for group in unit.groups:
                    self.walk(unit.path, group)
            except GpudefsError as error:
                self._cannot_follow(error, unit.path)
        if progress:
            progress(len(units), len(units))
        for walk in self._walks.values():
            for event, reach in walk.totals.items():
                if type(event) is Fault and reach.sure & self._project.roster.real:
                    self._cannot_follow(
                        SourceError(f"{event.at.file}:{event.at.line}: {event.message}"), ""
                    )

    def _cannot_follow(self, error: GpudefsError, path: str) -> None:
        if not self._is_lenient:
            raise error
        self._project.unread.setdefault(str(error), []).extend([path] * (path not in str(error)))

    def _in_order(self, units: Sequence[Unit]) -> Iterator[Unit]:
        """A header need not stand alone, so it is walked by itself only if no file leads to it."""
        yield from (unit for unit in units if not unit.is_optional)
        headers = [unit for unit in units if unit.is_optional]
        roots = _roots(units) if headers else set()
        yield from (unit for unit in headers if unit.path in roots)
        waiting = [unit for unit in headers if unit.path not in roots]
        while waiting:
            missing = {os.path.basename(name) for name in self._missing()}
            ready = [unit for unit in waiting if os.path.basename(unit.path) in missing]
            waiting = (
                [unit for unit in waiting if os.path.basename(unit.path) not in missing]
                if ready
                else []
            )
            yield from ready

    def _missing(self) -> dict[str, None]:
        real = self._project.roster.real
        events = ((e, reach) for walk in self._walks.values() for e, reach in walk.totals.items())
        return {
            e.header: None for e, reach in events if type(e) is NotFound and reach.possible & real
        }

    def report(self, silencing: Silencing, first_files: Sequence[str] = ()) -> Report:
        roster, walks = self._project.roster, self._walks.values()
        among: dict[str, int] = {}
        taken: dict[tuple[str, int], Reach] = {}
        directives: dict[tuple[str, int], str] = {}
        for walk in walks:
            for event in walk.totals:
                if type(event) is Visited:
                    among[event.file] = among.get(event.file, 0) | event.everyone & roster.real
            for arm in (a for s in walk.sources.values() for chain in s.chains for a in chain.arms):
                place = (arm.file, arm.line)
                taken[place] = taken.get(place, NOWHERE).either(
                    walk.totals.get(arm, NOWHERE).only(roster.real)
                )
                directives[place] = str(arm)
        rank = {os.path.normpath(path): position for position, path in enumerate(first_files)}

        def by_place(item: Branch | Finding) -> tuple[int, str, int, str]:
            return (
                rank.get(item.file, len(rank)),
                item.file,
                item.line,
                getattr(item, "message", ""),
            )

        branches = []
        for (file, line), reach in taken.items():
            if file in among:
                overall, by_release = roster.outcomes(reach, among[file])
                fields = (overall.taken, overall.not_taken, overall.unknown, overall.depends_on)
                branches.append(Branch(*fields, file, line, directives[file, line], by_release))
        evidence = Evidence(walks, roster, among, silencing.is_ignored, self._project.has_directory)
        findings = set(silencing.applied(all_findings(evidence)))
        unread = (
            f"{some_of(files, 1)}: {message}" if files else message
            for message, files in self._project.unread.items()
        )
        return Report(
            roster.targets,
            tuple(sorted(branches, key=by_place)),
            tuple(sorted(findings, key=by_place)),
            tuple(sorted(self._missing().keys() - {HIP_WRAPPER})),
            tuple(unread),
            len({path for walk in walks for path in walk.sources}),
            NEWEST.name if self._project.assumes_release else None,
        )


def _roots(units: Sequence[Unit]) -> set[str]:
    """The files that no other names in an #include, and one of each ring that only names itself."""
    names_in: dict[str, set[str]] = {}
    for unit in units:
        names_in.setdefault(os.path.basename(unit.path), set()).update(_included_names(unit.path))
    named = set().union(*names_in.values())
    roots = {u.path for u in units if not u.is_optional or os.path.basename(u.path) not in named}
    reached: set[str] = set()
    # A library's main header is the nearest to the top.
    for unit in sorted(units, key=lambda u: (u.path not in roots, u.path.count(os.sep), u.path)):
        pending = [os.path.basename(unit.path)]
        roots.update([unit.path] * (pending[0] not in reached))
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += names_in.get(name, ())
    return roots


def _included_names(path: str) -> list[str]:
    try:
        text = read_text(path, MAX_SOURCE_SIZE)
    except GpudefsError:
        return []
    return [
        name.rpartition("/")[2] for name in re.findall(r'#[ \t]*include[ \t]*["<]([^">\n]+)', text)
    ]
