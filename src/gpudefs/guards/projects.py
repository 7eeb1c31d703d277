"""The translation units in what the user names: files, directories and compile databases."""

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gpudefs.api.compile_commands import Database, Entry
from gpudefs.driver.options.arguments import INPUT, Args
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.words.inputs import suffix_language
from gpudefs.driver.words.invocation import Context
from gpudefs.errors import FileError, GpudefsError, NotAMDGPUError
from gpudefs.files.databases import DATABASE_NAME
from gpudefs.gpus.arch_lists import TargetList, targets_by_release
from gpudefs.guards.commands import Group, Passes, groups_of, passes_for_command, passes_for_flags
from gpudefs.guards.roster import Roster
from gpudefs.releases.versions import ClangArgument, Version, parse_versions

_SOURCE_SUFFIXES = (".hip", ".cu", ".cpp", ".cc", ".cxx", ".c", ".cl", ".clcpp")
_HEADER_SUFFIXES = (".h", ".hpp", ".cuh", ".hh", ".hxx", ".inl", ".inc")
# Options whose values differ from one entry to the next, and say nothing of its headers.
_OUTPUTS = (INPUT, "-o", "-MF", "-MT", "-MQ", "-MJ", "/Fo")


class Unit(NamedTuple):
    """A file to walk. A header that a directory holds is walked only if nothing includes it."""

    path: str
    groups: Sequence[Group]
    is_optional: bool = False


class Choices(NamedTuple):
    """The caller's arguments."""

    targets: TargetList | None
    lang: str | None
    clang: ClangArgument
    flags: tuple[str, ...]
    harmless: tuple[str, ...]


class Project:
    def __init__(self, choices: Choices) -> None:
        self.roster = Roster()
        self.unread: dict[str, list[str]] = {}
        self.assumes_release = self.has_directory = False
        self._choices = choices
        self._args = parse_arguments(choices.flags)
        self._groups: dict[Hashable, Sequence[Group]] = {}
        self._targets: dict[Hashable, dict[Version, list[str]]] = {}

    def units(self, paths: Sequence[str]) -> list[Unit]:
        units: list[Unit] = []
        for path in paths:
            database = os.path.join(path, DATABASE_NAME) if os.path.isdir(path) else path
            if database.endswith(".json") and (database == path or os.path.isfile(database)):
                units += self._entries(Database.read(database), database)
            elif os.path.isdir(path):
                units += self._below(path)
            else:
                units.append(Unit(path, self.groups_for(_language(path))))
        return units

    def groups_for(self, by_suffix: str) -> Sequence[Group]:
        _, lang, clang, flags, harmless = self._choices
        language = Args(self._args).value("-x", lang or by_suffix).strip().lower()
        self.assumes_release |= clang is None

        def passes() -> Passes:
            named = self._named(clang)
            chosen = dict.fromkeys(parse_versions(clang)) if named is None else named
            return passes_for_flags(chosen, language, flags, harmless)

        if language not in self._groups:
            self._groups[language] = groups_of(passes(), self._args, "", self.roster)
        return self._groups[language]

    def _named(self, clang: ClangArgument) -> dict[Version, list[str]] | None:
        """The caller's targets, for each release that knows them."""
        if self._choices.targets is not None and clang not in self._targets:
            chosen = targets_by_release(self._choices.targets, clang)
            self._targets[clang] = {v: list(map(str, listed)) for v, listed in chosen.items()}
        return self._targets.get(clang)

    def _below(self, directory: str) -> list[Unit]:
        paths, self.has_directory = sorted(_source_files(directory)), True
        if not paths:
            raise FileError(f"{directory!r} has neither source files nor a {DATABASE_NAME}")
        return [
            Unit(path, self.groups_for(_language(path)), path.endswith(_HEADER_SUFFIXES))
            for path in paths
        ]

    def _entries(self, database: Database, name: str) -> list[Unit]:
        units, had_faults = [], False
        for entry in database:
            try:
                units.append(self._unit(database, entry))
            except NotAMDGPUError:
                continue
            except GpudefsError as error:
                self.unread.setdefault(str(error), []).append(entry.file)
                had_faults = True
        if not units and not had_faults:
            raise FileError(f"nothing was checked: no entry of {name!r} is for an AMD GPU")
        return units

    def _unit(self, database: Database, entry: Entry) -> Unit:
        _, _, clang, flags, harmless = self._choices
        command = database.command_of(entry)
        command = command._replace(words=[*command.words, *flags])
        versions: Iterable[Version | None] = [None] if clang is None else parse_versions(clang)
        invocations = [
            database.invocation_of(command, Context(v, harmless=harmless)) for v in versions
        ]
        self.assumes_release |= invocations[0].is_assumed
        args = [arg for arg in invocations[0].args.every if arg.name not in _OUTPUTS]
        key = (*(each.requests for each in invocations), *args, command.directory)
        if key not in self._groups:
            passes: Passes = {}
            for each in invocations:
                version = each.requests[0].flags.version
                named = self._named(version if clang is None else clang)
                listed = named and next(v for key, v in named.items() if key.name == version.name)
                passes |= passes_for_command(each, None if named is None else listed or [])
            self._groups[key] = groups_of(
                passes, args, os.path.abspath(command.directory), self.roster
            )
        return Unit(os.path.abspath(os.path.join(entry.directory, entry.file)), self._groups[key])


def _language(path: str) -> str:
    by_suffix = "c++" if path.endswith(".h") else suffix_language(path)
    return by_suffix if by_suffix in ("c", "cl", "clcpp", "assembler-with-cpp") else "hip"


def _source_files(directory: str) -> Iterator[str]:
    for parent, children, names in os.walk(directory):
        # Hidden directories, and those that CMake makes, hold nothing of the project's own.
        children[:] = [name for name in children if name[0] != "." and name != "CMakeFiles"]
        sources = (name for name in names if name.endswith(_SOURCE_SUFFIXES + _HEADER_SUFFIXES))
        yield from filter(os.path.isfile, (os.path.join(parent, name) for name in sources))
