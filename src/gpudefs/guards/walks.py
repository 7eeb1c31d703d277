"""Walking all units of a project in one mode."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

from gpudefs.errors import GpudefsError, SourceError
from gpudefs.guards.checks.base import Check
from gpudefs.guards.commands import Group
from gpudefs.guards.inspection import BranchWalk, Inspection, Visited
from gpudefs.guards.projects import Project, Unit
from gpudefs.guards.report import Branch
from gpudefs.macros.expressions.tokens import Dialect
from gpudefs.preprocessor.masks import NOWHERE, Reach
from gpudefs.preprocessor.scanner import Source
from gpudefs.preprocessor.search import file_at
from gpudefs.preprocessor.traces import Fault
from gpudefs.preprocessor.walk import Mode

Event = TypeVar("Event")
Progress = Callable[[int, int], None]


class ProjectWalk:
    """One walk for each dialect. With no `checks`, they only find which branches are taken."""

    def __init__(
        self, project: Project, mode: Mode, checks: Sequence[Callable[[], Check]] = ()
    ) -> None:
        self.mode = mode
        self.walks: dict[Dialect, BranchWalk] = {}
        self.inspections: list[tuple[Inspection, list[Check]]] = []
        # The error that stopped each unit that could not be followed.
        self.errors: dict[str, GpudefsError] = {}
        self._project = project
        self._checks = checks

    def walk(self, path: str, group: Group, source: Source | None = None) -> BranchWalk:
        if group.dialect not in self.walks:
            sources = self._project.sources(group.dialect)
            if checks := [make() for make in self._checks]:
                inspection = Inspection(sources, self.mode, self._project.passes, checks)
                self.inspections.append((inspection, checks))
                self.walks[group.dialect] = inspection
            else:
                self.walks[group.dialect] = BranchWalk(sources, self.mode)
        walk = self.walks[group.dialect]
        walk.run(group.environment, file_at(path), source)
        return walk

    def walk_all(self, units: Sequence[Unit], progress: Progress | None = None) -> "ProjectWalk":
        for done, unit in enumerate(units):
            if progress:
                progress(done, len(units))
            # A computed include may have led to a header that no file names.
            if unit.path in self._project.lone_headers and self.has_read(unit.path):
                continue
            try:
                for group in unit.groups:
                    self.walk(unit.path, group)
            except GpudefsError as error:
                self.errors[unit.path] = error
        for walk in self.walks.values():
            walk.walk_unfollowed()
        if progress:
            progress(len(units), len(units))
        return self

    def has_read(self, path: str) -> bool:
        return any(path in walk.sources for walk in self.walks.values())

    def seen(self, kind: type[Event]) -> Iterator[tuple[Event, Reach]]:
        real = self._project.passes.real
        for walk in self.walks.values():
            for event, reach in walk.totals.items():
                if type(event) is kind and reach.possible & real:
                    yield event, reach.only(real)

    def raise_first_error(self) -> None:
        for error in self.errors.values():
            raise error
        for fault, reach in self.seen(Fault):
            if reach.sure:
                raise SourceError(f"{fault.at.file}:{fault.at.line}: {fault.message}")

    def branches(self) -> Iterator[Branch]:
        passes = self._project.passes
        among: dict[str, int] = {}
        for visit, _ in self.seen(Visited):
            among[visit.path] = among.get(visit.path, 0) | visit.all_passes & passes.real
        taken: dict[Hashable, Reach] = {}
        arms = {}
        for walk in self.walks.values():
            chains = (c for path in among.keys() & walk.sources for c in walk.sources[path].chains)
            for arm in (arm for chain in chains for arm in chain.arms):
                place, reach = (arm.file, arm.line), walk.totals.get(arm, NOWHERE).only(passes.real)
                taken[place] = taken[place].either(reach) if place in taken else reach
                arms[place] = arm
        for place, arm in arms.items():
            overall, by_release = passes.outcomes(taken[place], among[arm.file])
            answers = (overall.taken, overall.not_taken, overall.unknown, overall.depends_on)
            yield Branch(*answers, arm.file, arm.line, str(arm), by_release)
