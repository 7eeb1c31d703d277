"""Checking each entry of a compile database against its compiler, or against other releases."""

import os
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from gpudefs.api.compile_commands import Database, Entry
from gpudefs.checks.commands import CommandCheck, check_command
from gpudefs.checks.problems import problem_of
from gpudefs.checks.results import Results, SourceFile
from gpudefs.driver.words.invocation import Context
from gpudefs.errors import GpudefsError
from gpudefs.gpus.target_id import TargetID
from gpudefs.releases.release import NEWEST, Release
from gpudefs.releases.versions import Version


class DatabaseCheck(NamedTuple):
    results: Results
    entries: int
    other_entries: int
    # The entries whose compiler names no release, and so was taken for the newest.
    assumed_entries: int


def check_database(
    database: Database,
    versions: Sequence[Version],
    harmless: Sequence[str] = (),
    devices: Sequence[TargetID] = (),
) -> DatabaseCheck:
    """With no `versions`, each entry is checked against its own compiler's release."""
    alike: dict[Hashable, list[int]] = {}
    for index, item in enumerate(database.items):
        alike.setdefault(_without_file_name(item) or index, []).append(index)
    results = Results(version.release for version in versions)
    # A build may compile one file several times, once for each GPU.
    built_for: dict[tuple[Release, SourceFile], tuple[TargetID, ...]] = defaultdict(tuple)
    others = assumed = 0
    for indexes in alike.values():
        checks = _check_entry(database, database.entry(indexes[0]), versions, tuple(harmless))
        if not any(check.problems for check in checks):
            others += len(indexes)
        elif checks[0].is_assumed:
            assumed += len(indexes)
        for check in checks:
            for release, problems in check.problems.items():
                has_devices = bool(devices and check.targets)
                files = _files(database, indexes) if problems or has_devices else []
                results.add(release, problems, files)
                for file in files if has_devices else ():
                    built_for[release, file] += check.targets

    files_of = defaultdict(list)
    for (release, file), targets in built_for.items():
        files_of[release, targets].append(file)
    for (release, targets), files in files_of.items():
        results.add_devices(release, targets, devices, files)
    return DatabaseCheck(results, len(database.items), others, assumed)


def _files(database: Database, indexes: Sequence[int]) -> list[SourceFile]:
    return [
        SourceFile(entry.file, os.path.normpath(os.path.join(entry.directory, entry.file)))
        for entry in map(database.entry, indexes)
    ]


def _without_file_name(item: Any) -> str | None:
    """An entry's command less its file's name, which is all that most entries differ in."""
    try:
        command = item.get("arguments") or item["command"]
        separator = " " if isinstance(command, str) else "\0"
        text = command if isinstance(command, str) else "\0" + "\0".join(command)
        stem = item["file"].rpartition("/")[2].partition(".")[0]
    except (AttributeError, KeyError, TypeError):
        return None
    # A file that the command reads may differ from one entry to the next.
    if "@" in text or "--config" in text or not stem.replace("-", "_").isidentifier():
        return None
    return text.replace(f"/{stem}.", "/.").replace(f"{separator}{stem}.", f"{separator}_.")


def _check_entry(
    database: Database, entry: Entry, versions: Sequence[Version], harmless: tuple[str, ...]
) -> list[CommandCheck]:
    try:
        command = database.command_of(entry)
    except GpudefsError as error:
        releases = [version.release for version in versions] or [NEWEST]
        return [CommandCheck({release: [problem_of(error)]}) for release in releases]
    asked: Sequence[Version | None] = versions or [None]
    return [
        check_command(command, database.context(Context(version, harmless=harmless)))
        for version in asked
    ]
