"""Checking an arch list against releases."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gpudefs.checks.problems import Problem, code_object_problems, comma_problems, problem_of
from gpudefs.checks.results import Results
from gpudefs.errors import ArchListError, quote
from gpudefs.gpus.arch_lists import list_entries, read_entries
from gpudefs.gpus.target_id import TargetID
from gpudefs.releases.release import NAMED_RELEASES, Release

_COMMA_BETWEEN_GPUS = re.compile(r"^[^#\n]*?[\w+-], *\w", re.MULTILINE)


class ListCheck(NamedTuple):
    results: Results
    targets: list[str]
    # Of all releases, not only those that were asked about.
    accepted_by: list[Release]


def check_list(
    text: str, releases: Sequence[Release], devices: Sequence[TargetID] = ()
) -> ListCheck:
    results = Results(releases)
    try:
        entries = list_entries(text)
    except ArchListError as error:
        for release in releases:
            results.add(release, [problem_of(error)])
        return ListCheck(results, [], [])
    has_commas = _COMMA_BETWEEN_GPUS.search(text) is not None
    longest: list[TargetID] = []
    for release in releases:
        targets, problems = _check(entries, has_commas, release)
        results.add(release, problems)
        # An entry that gpudefs cannot tell about may be the one that a device loads.
        if all(problem.is_sure for problem in problems):
            results.add_devices(release, targets, devices)
        longest = max(longest, targets, key=len)
    # One entry that no release takes decides for all of them, which keeps a long bad list quick.
    accepted_by = [
        release
        for release in NAMED_RELEASES
        if all(not _check([entry], False, release)[1] for entry in entries)
        and not _check(entries, has_commas, release)[1]
    ]
    return ListCheck(results, list(map(str, longest)), accepted_by)


def _check(
    entries: Sequence[str], has_commas: bool, release: Release
) -> tuple[list[TargetID], list[Problem]]:
    parsed, errors = read_entries(entries, release, offload=True)
    targets, problems = list(dict.fromkeys(parsed.values())), list(map(problem_of, errors))
    for entry in parsed:
        if entry != entry.lower():
            problems.append(Problem(f"clang takes lower case only; write {quote(entry.lower())}"))
    for target in targets:
        problems += code_object_problems(target, None, release)
    if has_commas and len(targets) > 1 and not errors:
        problems += comma_problems(release, "the others", "separate them with ';'")
    return targets, problems
