"""The translation units in what the user names: files, directories and compile databases."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from gpudefs.api.compile_commands import Database, Entry
from gpudefs.driver.options.arguments import INPUT, Args
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.words.inputs import suffix_language
from gpudefs.driver.words.invocation import Context
from gpudefs.errors import FileError, GpudefsError, NotAMDGPUError
from gpudefs.files.databases import DATABASE_NAME, is_database_name
from gpudefs.gpus.arch_lists import TargetList, targets_by_release
from gpudefs.guards.commands import Group, Passes, groups_of, passes_for_command, passes_for_flags
from gpudefs.guards.pass_set import PassSet
from gpudefs.guards.tree import Exclusions, Tree, is_header, top_headers
from gpudefs.macros.expressions.tokens import Dialect
from gpudefs.preprocessor.scanner import INCLUDES
from gpudefs.preprocessor.search import IncludeRequest, file_at, spelled_header
from gpudefs.preprocessor.sources import Sources
from gpudefs.releases.versions import ClangArgument, Version, parse_versions

# Options whose values differ from one entry to the next, and say nothing of its headers.
_OUTPUTS = (INPUT, "-o", "-MF", "-MT", "-MQ", "-MJ", "/Fo")
_TAKES_A_PATH = re.compile(r"(-I|-i(?:quote|system|dirafter|nclude|macros))(.*)", re.DOTALL)


class Unit(NamedTuple):
    """A file to walk, with the groups of passes to walk it for."""

    path: str
    groups: Sequence[Group]


class Choices(NamedTuple):
    """The caller's arguments."""

    targets: TargetList | None
    lang: str | None
    clang: ClangArgument
    flags: tuple[str, ...]
    harmless: tuple[str, ...]
    exclusions: Exclusions = Exclusions(())
    # A GPU that gets a pass even if it is not among the targets.
    like: str | None = None


class Project:
    def __init__(self, choices: Choices) -> None:
        self.passes = PassSet()
        self.tree = Tree()
        # The headers of directories that no file includes.
        self.lone_headers: set[str] = set()
        # For each message, the files that it is about.
        self.unread: dict[str, list[str]] = {}
        self.assumes_release = False
        self.choices = choices
        self._args = parse_arguments(choices.flags)
        self._sources: dict[Dialect, Sources] = {}
        self._groups: dict[Hashable, Sequence[Group]] = {}
        self._targets: dict[Hashable, dict[Version, list[str]]] = {}

    def sources(self, dialect: Dialect) -> Sources:
        if dialect not in self._sources:
            self._sources[dialect] = Sources(dialect)
        return self._sources[dialect]

    def units(self, paths: Sequence[str]) -> list[Unit]:
        units: list[Unit] = []
        for path in paths:
            database = os.path.join(path, DATABASE_NAME) if os.path.isdir(path) else path
            if is_database_name(database) and (database == path or os.path.isfile(database)):
                units += self._entries(Database.read(database), database)
            elif not os.path.isdir(path):
                units.append(Unit(path, self.groups_for(_language(path))))
            elif not self.tree.add(path, self.choices.exclusions):
                raise FileError(f"{path!r} has neither source files nor a {DATABASE_NAME}")
        for message in self.tree.unreadable:
            self.unread[message] = []
        units = [unit for unit in units if not self.choices.exclusions.matches(unit.path)]
        return units + self._units_of_tree()

    def groups_for(self, by_suffix: str, *, in_tree: bool = False) -> Sequence[Group]:
        """The groups for a file that has no command."""
        choices = self.choices
        language = Args(self._args).value("-x", choices.lang or by_suffix).strip().lower()
        self.assumes_release |= choices.clang is None
        if (language, in_tree) not in self._groups:
            named = self._named(choices.clang)
            chosen = dict.fromkeys(parse_versions(choices.clang)) if named is None else named
            passes = passes_for_flags(chosen, language, choices.flags, choices.harmless)
            groups = []
            for group in groups_of(passes, self._args, "", self.passes):
                path = group.environment.path._replace(fallback=self.tree.find if in_tree else None)
                environment = evolve(group.environment, path=path, has_command=False)
                groups.append(group._replace(environment=environment))
            self._groups[language, in_tree] = groups
        return self._groups[language, in_tree]

    def _named(self, clang: ClangArgument) -> dict[Version, list[str]] | None:
        """The caller's targets, for each release that knows them."""
        targets, like = self.choices.targets, self.choices.like
        if targets is not None and clang not in self._targets:
            chosen = targets_by_release([*targets, like] if like else targets, clang)
            self._targets[clang] = {v: list(map(str, listed)) for v, listed in chosen.items()}
        return self._targets.get(clang)

    def _units_of_tree(self) -> list[Unit]:
        paths = sorted(self.tree.files)
        units = {path: Unit(path, self.groups_for(_language(path), in_tree=True)) for path in paths}
        headers = []
        if any(map(is_header, paths)):
            headers = top_headers(paths, lambda path: self._included_by(units[path]))
        self.lone_headers.update(headers)
        return [units[path] for path in (*(p for p in paths if not is_header(p)), *headers)]

    def _included_by(self, unit: Unit) -> Iterator[str]:
        """The files that a file's includes name, under any condition."""
        for dialect, environment in unit.groups[:1]:
            try:
                items = self.sources(dialect).get(file_at(unit.path)).items
            except GpudefsError:
                # The walk reports it.
                continue
            beside = os.path.dirname(unit.path)
            for item in items:
                if item.word in INCLUDES and (header := spelled_header(item.text)):
                    request = IncludeRequest(*header, False, beside, None, False)
                    if (file := environment.answer(request)) and not file.is_guess:
                        yield self.tree.path_of(file)

    def _entries(self, database: Database, name: str) -> list[Unit]:
        units, had_faults = [], False
        flags = list(_with_absolute_paths(self.choices.flags))
        for entry in database:
            try:
                units.append(self._unit(database, entry, flags))
            except NotAMDGPUError:
                continue
            except GpudefsError as error:
                if not self.choices.exclusions.matches(os.path.join(entry.directory, entry.file)):
                    self.unread.setdefault(str(error), []).append(entry.file)
                had_faults = True
        if not units and not had_faults:
            raise FileError(f"nothing was checked: no entry of {name!r} is for an AMD GPU")
        return units

    def _unit(self, database: Database, entry: Entry, flags: Sequence[str]) -> Unit:
        clang, harmless, like = self.choices.clang, self.choices.harmless, self.choices.like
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
                if named is None:
                    passes |= passes_for_command(each, None)
                    passes |= passes_for_command(each, [like] if like else [])
                else:
                    listed = next(found for v, found in named.items() if v.name == version.name)
                    passes |= passes_for_command(each, listed)
            directory = os.path.abspath(command.directory)
            self._groups[key] = groups_of(passes, args, directory, self.passes)
        return Unit(os.path.abspath(os.path.join(entry.directory, entry.file)), self._groups[key])


def _language(path: str) -> str:
    by_suffix = "c++" if is_header(path) else suffix_language(path)
    return by_suffix if by_suffix in ("c", "cl", "clcpp", "assembler-with-cpp") else "hip"


def _with_absolute_paths(flags: Sequence[str]) -> Iterator[str]:
    """The caller's paths start here, but an entry's command runs in its own directory."""
    for before, word in zip(("", *flags), flags, strict=False):
        option = ""
        if found := _TAKES_A_PATH.fullmatch(word):
            option, word = found.groups()
        is_path = option or ((earlier := _TAKES_A_PATH.fullmatch(before)) and not earlier[2])
        yield option + (os.path.abspath(word) if is_path and os.path.exists(word) else word)
