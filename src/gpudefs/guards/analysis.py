"""Following files, a project or one condition across targets and releases."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gpudefs.api.configuration import Words, flag_words, harmless_flags
from gpudefs.errors import FileError, LimitError, QueryError, SourceError, quote
from gpudefs.files.databases import is_database_name
from gpudefs.gpus.arch_lists import TargetList, list_entries, targets_by_release
from gpudefs.gpus.hints import gpu_of_product
from gpudefs.guards import completeness, porting
from gpudefs.guards.baseline import Baseline
from gpudefs.guards.checks import CHECKS, KINDS
from gpudefs.guards.checks.base import Occurrence
from gpudefs.guards.findings import confirmed, grouped, occurrences_in
from gpudefs.guards.projects import Choices, Project, Unit
from gpudefs.guards.report import (
    ERROR,
    NOTE,
    Answer,
    Branch,
    Difference,
    Finding,
    MacroValue,
    Report,
)
from gpudefs.guards.silencing import Silencing
from gpudefs.guards.tree import Exclusions
from gpudefs.guards.walks import Progress, ProjectWalk
from gpudefs.macros.expressions.tokens import MAX_TEXT_SIZE, is_identifier, spell, tokenize
from gpudefs.macros.macro import FunctionLike, Macro
from gpudefs.preprocessor.scanner import scan
from gpudefs.preprocessor.scopes import PassScope, by_group
from gpudefs.preprocessor.walk import Mode
from gpudefs.releases.release import NEWEST
from gpudefs.releases.versions import ClangArgument

Path = str | os.PathLike[str]

_CONDITION = "condition"


def analyze(
    files: Path | Iterable[Path],
    *,
    targets: TargetList | None = None,
    lang: str | None = None,
    clang: ClangArgument = None,
    flags: Words = (),
    harmless: Iterable[str] = (),
    assume_undefined: bool = False,
    exclude: Iterable[str] = (),
    ignore: Iterable[str] = (),
    baseline: Path | None = None,
    notes: bool = False,
    strict: bool = False,
    like: str | None = None,
    branches: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Check files, source directories, compile databases or build directories.

    A database gives each file its flags, language, GPUs and release; `targets` and `clang`, which
    may be a range, override them, and `flags` are added. Any other file is followed for all GPUs of
    the newest release, in the language of its suffix, or as HIP if that is C++ or a header.

    assume_undefined: take missing headers for empty ones, and leave all options undefined.
    exclude: directories or globs to leave out.
    ignore: kinds of findings to leave out.
    baseline: an earlier JSON report, whose findings are left out.
    notes: give the notes for a project too, which are otherwise only counted.
    strict: make warnings and notes fail.
    like: a GPU; give only where the targets part from it.
    branches: False leaves `Report.branches` empty, which about halves the time.
    progress: called with the numbers of files done and to do.

    Raises `SourceError` or `FileError` if a named file cannot be followed. In a project, such a
    file is listed in `Report.unread` or `Report.skipped`.
    """
    paths = _paths(files)
    has_project = any(map(is_project, paths))
    silencing = Silencing(ignore, KINDS, strict)
    known = Baseline(baseline) if baseline is not None else None
    like = like if like is None else _one_target(like, clang)
    choices = _choices(targets, lang, clang, flags, harmless)
    project = Project(choices._replace(exclusions=Exclusions(exclude), like=like))
    units = project.units(paths)
    walks = _walk(project, units, silencing, assume_undefined, has_project, progress)

    malformed = completeness.malformed_files(walks.main, project)
    occurrences = [each for each in walks.occurrences if each.place.file not in malformed]
    passes, parting = project.passes, []
    if like:
        like_passes = sum(bit for bit, label in passes.each(passes.real) if label.target == like)
        occurrences = _only_of_other_gpus(occurrences, like_passes, passes.devices)
        parting = list(dict.fromkeys(porting.differences(walks.main, passes, like_passes)))
    every = list(dict.fromkeys(grouped(occurrences, passes, silencing)))
    shows_notes = notes or strict or bool(like) or not has_project
    shown = [finding for finding in every if shows_notes or finding.level != NOTE]
    new = known.new_among(shown) if known else shown

    exact = walks.exact
    if branches and (exact is None or exact.mode is Mode.STRICT):
        exact = ProjectWalk(project, Mode.EXACT).walk_all(units)
    table = list(exact.branches()) if branches and exact else []
    rank = {os.path.normpath(path): position for position, path in enumerate(paths)}

    def by_place(item: Branch | Finding | Difference) -> tuple[int, str, int, str]:
        return rank.get(item.file, len(rank)), item.file, item.line, getattr(item, "message", "")

    read = {path for walk in walks.main.walks.values() for path in walk.sources}
    return Report(
        targets=passes.targets,
        branches=tuple(sorted(table, key=by_place)),
        findings=tuple(sorted(new, key=by_place)),
        missing_includes=completeness.missing_includes(exact or walks.main),
        unread=tuple(completeness.unread(walks.main, project, malformed)),
        files=len(read.difference(malformed, project.tree.excluded)),
        assumed_release=NEWEST.name if project.assumes_release else None,
        skipped=tuple(sorted(completeness.skipped(walks.main, project, malformed))),
        hidden_notes=len(every) - len(shown),
        in_baseline=len(shown) - len(new),
        differences=tuple(
            d
            for d in sorted(parting, key=by_place)
            if not project.choices.exclusions.matches(d.file)
        ),
        hints=tuple(completeness.hints(walks.main, project, malformed)),
    )


class _Walks(NamedTuple):
    # The walk that reaches the most code.
    main: ProjectWalk
    # One whose sure answers are clang's, if one was needed.
    exact: ProjectWalk | None
    occurrences: list[Occurrence]


def _walk(
    project: Project,
    units: Sequence[Unit],
    silencing: Silencing,
    assume_undefined: bool,
    has_project: bool,
    progress: Progress | None,
) -> _Walks:
    """Find what is likely wrong, and then check which of that is sure."""
    checks = (*CHECKS, porting.MacroValues) if project.choices.like else CHECKS
    if assume_undefined:
        only = ProjectWalk(project, Mode.EMPTY, checks).walk_all(units, progress)
        if not has_project:
            only.raise_first_error()
        return _Walks(only, only, occurrences_in(only, project, silencing))

    def walk_exactly() -> ProjectWalk:
        has_flags = any(group.environment.user_macros for unit in units for group in unit.groups)
        return ProjectWalk(project, Mode.STRICT if has_flags else Mode.EXACT, CHECKS).walk_all(
            units
        )

    exact = None if has_project else walk_exactly()
    if exact:
        exact.raise_first_error()
    main = ProjectWalk(project, Mode.LIKELY, checks).walk_all(units, progress)
    found = occurrences_in(main, project, silencing)
    if exact or any(each.level == ERROR for each in found):
        exact = exact or walk_exactly()
        found = list(
            confirmed(found, occurrences_in(exact, project, silencing), project.tree.files)
        )
    return _Walks(main, exact, found)


def _only_of_other_gpus(occurrences: list[Occurrence], like: int, devices: int) -> list[Occurrence]:
    shared = {(o.kind.name, o.place, o.cause) for o in occurrences if o.reach.possible & like}
    return [
        each
        for each in occurrences
        if each.has_targets and each.reach.possible & devices
        if (each.kind.name, each.place, each.cause) not in shared
    ]


def _one_target(text: str, clang: ClangArgument) -> str:
    by_release = targets_by_release(gpu_of_product(str(text)) or str(text), clang)
    names = {str(target) for listed in by_release.values() for target in listed}
    if len(names) != 1:
        raise QueryError(f"--like takes one GPU, unlike {quote(text)}")
    return names.pop()


def evaluate_condition(
    condition: str,
    *,
    targets: TargetList | None = None,
    lang: str = "hip",
    clang: ClangArgument = None,
    flags: Words = (),
    harmless: Iterable[str] = (),
    assume_undefined: bool = False,
    ignore: Iterable[str] = (),
    strict: bool = False,
) -> Answer:
    """The targets for which the text of an `#if` is true. The arguments are those of `analyze`.

    Raises `SourceError` if the condition is malformed.
    """
    if len(condition) > MAX_TEXT_SIZE:
        raise LimitError(f"a condition is over the limit of {MAX_TEXT_SIZE:,} characters")
    text = " ".join(condition.replace("\\\n", "").splitlines()).strip().removeprefix("#if ")
    project = Project(_choices(targets, lang, clang, flags, harmless))
    silencing = Silencing([*_listed(ignore), "sibling"], KINDS, strict)
    silencing.lines[_CONDITION] = [text]
    walk = ProjectWalk(project, Mode.EMPTY if assume_undefined else Mode.EXACT, CHECKS)
    for group in project.groups_for(lang):
        source = scan(f"#if {text}\n#endif", _CONDITION, group.dialect, keep_code=True)
        walk.walk(_CONDITION, group, source)
    walk.raise_first_error()
    branch = next(each for each in walk.branches() if each.file == _CONDITION)
    findings = grouped(occurrences_in(walk, project, silencing), project.passes, silencing)
    answers = (branch.taken, branch.not_taken, branch.unknown, branch.depends_on)
    return Answer(*answers, tuple(sorted(set(findings), key=str)), branch.by_release)


def macro_values(
    files: Path | Iterable[Path],
    name: str,
    *,
    targets: TargetList | None = None,
    lang: str | None = None,
    clang: ClangArgument = None,
    flags: Words = (),
    harmless: Iterable[str] = (),
    assume_undefined: bool = False,
) -> tuple[MacroValue, ...]:
    """Each value that a macro has at the end of each file, with the targets that get it.

    The other arguments and the errors are those of `analyze`. In a range of releases, a target
    has its value in the newest that knows it.
    """
    if not is_identifier(name):
        raise SourceError(f"a macro name must be an identifier, unlike {name!r}")
    project = Project(_choices(targets, lang, clang, flags, harmless))
    walks = ProjectWalk(project, Mode.EMPTY if assume_undefined else Mode.EXACT)
    values: list[MacroValue] = []
    for unit in project.units(_paths(files)):
        passes_of: dict[tuple[str | None, tuple[str, ...]], int] = {}
        newest = project.passes.newest(sum(each.environment.all_passes for each in unit.groups))
        for group in unit.groups:
            walk, passes = walks.walk(unit.path, group), group.environment.all_passes & newest
            for scope, value in by_group(walk, passes, lambda scope: _value(scope, name)):
                if isinstance(value, SourceError):
                    raise value
                passes_of[value] = passes_of.get(value, 0) | scope.alike
        for value, passes in passes_of.items():
            values.append(MacroValue(unit.path, project.passes.names(passes), *value))
    walks.raise_first_error()
    return tuple(values)


def _value(scope: PassScope, name: str) -> tuple[str | None, tuple[str, ...]]:
    meaning, expander = scope.lookup(name), scope.expander()
    if isinstance(meaning, FunctionLike):
        macro = Macro("", meaning)
        return f"{macro.head} {spell(tokenize(macro.body, expander.dialect))}", ()
    text = spell(expander.expand(tokenize(name, expander.dialect)))
    is_known = meaning is not None and not expander.depends_on
    return text if is_known else None, tuple(sorted(expander.depends_on))


def is_project(path: str) -> bool:
    return os.path.isdir(path) or is_database_name(path)


def _listed(names: Iterable[str]) -> Iterable[str]:
    return [names] if isinstance(names, str) else names


def _paths(files: Path | Iterable[Path]) -> list[str]:
    paths = [os.fspath(p) for p in ([files] if isinstance(files, str | os.PathLike) else files)]
    if not paths:
        raise FileError("there is no file to read")
    return paths


def _choices(
    targets: TargetList | None,
    lang: str | None,
    clang: ClangArgument,
    flags: Words,
    harmless: Iterable[str],
) -> Choices:
    listed = None if targets is None else list_entries(targets)
    return Choices(listed, lang, clang, flag_words(flags), harmless_flags(harmless))
