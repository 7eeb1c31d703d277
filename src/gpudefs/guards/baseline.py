"""The JSON report, and reading one back as a baseline of findings to leave out."""

import json
import os
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from attrs import asdict

from gpudefs.errors import FileError
from gpudefs.files.paths import from_repository_root, repository_root
from gpudefs.files.reading import MEBIBYTE, read_text
from gpudefs.guards.report import LEVELS, Branch, Finding, Report

# Users keep reports as baselines. Count this up if one of `_Known`'s fields changes its meaning,
# and go on reading the older versions.
FORMAT_VERSION = 1
_LARGEST_BASELINE = 1024 * MEBIBYTE


def report_json(report: Report) -> dict[str, object]:
    root = repository_root()
    findings = [
        asdict(finding) | {"path": from_repository_root(finding.file, root)}
        for finding in report.findings
    ]
    return {
        "version": FORMAT_VERSION,
        "targets": report.targets,
        "findings": findings,
        "differences": [asdict(each) for each in report.differences],
        "branches": list(map(_branch_json, report.branches)),
        "missing_includes": report.missing_includes,
        "unread": report.unread,
        "skipped": report.skipped,
        "files": report.files,
        "hidden_notes": report.hidden_notes,
        "in_baseline": report.in_baseline,
        "assumed_release": report.assumed_release,
    }


def _branch_json(branch: Branch) -> dict[str, object]:
    fields = ("file", "line", "directive", "taken", "unknown", "depends_on")
    row = {field: getattr(branch, field) for field in fields}
    if len(branch.by_release) > 1:
        row["by_release"] = {
            release: {"taken": outcome.taken, "unknown": outcome.unknown}
            for release, outcome in branch.by_release.items()
        }
    return row


class _Known(NamedTuple):
    """How far a finding went when the baseline was made."""

    mildness: int
    targets: frozenset[str]
    places: int

    def covers(self, finding: Finding) -> bool:
        return (
            LEVELS.index(finding.level) >= self.mildness
            and self.targets.issuperset(finding.targets)
            and finding.places <= self.places
        )


class Baseline:
    """A finding is known by its file, its kind and the text of its line, so lines may move.

    It is shown again if it has become graver, or has spread to more targets or places.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        name = os.fspath(path)
        remake = "make it with gpudefs guards --format json"
        self._known: dict[Hashable, list[_Known]] = defaultdict(list)
        try:
            document = json.loads(read_text(name, _LARGEST_BASELINE))
            if document["version"] != FORMAT_VERSION:
                raise FileError(
                    f"the baseline {name!r} has version {document['version']!r}, and this gpudefs "
                    f"reads version {FORMAT_VERSION}; upgrade gpudefs, or {remake}"
                )
            for each in document["findings"]:
                level, targets = LEVELS.index(each["level"]), frozenset(each["targets"])
                key = _key(each["path"], each["kind"], each["source"])
                self._known[key].append(_Known(level, targets, int(each["places"])))
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            raise FileError(f"{name!r} is not a report of guards; {remake}") from None

    def new_among(self, findings: Iterable[Finding]) -> list[Finding]:
        """Each finding of the baseline accounts for one of these at most."""
        root, new = repository_root(), []
        left = {
            key: sorted(known, key=lambda k: (len(k.targets), k.places))
            for key, known in self._known.items()
        }
        for finding in findings:
            key = _key(from_repository_root(finding.file, root), finding.kind, finding.source)
            if known := next((each for each in left.get(key, ()) if each.covers(finding)), None):
                left[key].remove(known)
            else:
                new.append(finding)
        return new


def _key(path: str, kind: str, source: str) -> Hashable:
    return path, kind, "".join(source.split())
