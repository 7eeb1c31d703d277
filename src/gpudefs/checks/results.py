"""What `check` found in its input, whichever kind that is."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gpudefs.checks.devices import Loading, check_devices
from gpudefs.checks.problems import Problem
from gpudefs.gpus.target_id import TargetID
from gpudefs.releases.release import Release


class SourceFile(NamedTuple):
    """`name` is as a compile database has it, and `path` leads to it from here."""

    name: str
    path: str


class Results:
    def __init__(self, releases: Iterable[Release] = ()) -> None:
        # Each problem has the files that it is in. In a list or a command it has none.
        self.problems: dict[Release, dict[Problem, list[SourceFile]]] = {r: {} for r in releases}
        self.loadings: dict[Release, dict[Loading, None]] = {}

    def add(
        self, release: Release, problems: Iterable[Problem], files: Sequence[SourceFile] = ()
    ) -> None:
        files_of = self.problems.setdefault(release, {})
        for problem in problems:
            files_of.setdefault(problem, []).extend(files)

    def add_devices(
        self,
        release: Release,
        targets: Sequence[TargetID],
        devices: Sequence[TargetID],
        files: Sequence[SourceFile] = (),
    ) -> None:
        """Check that code for `targets` runs on each of the devices."""
        for loading in check_devices(targets, devices, release):
            self.loadings.setdefault(release, {})[loading] = None
            self.add(release, [loading.problem] if loading.problem else [], files)
