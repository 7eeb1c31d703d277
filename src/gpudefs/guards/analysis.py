"""Following files, a project or one condition across targets and releases."""

import os
from collections.abc import Iterable

from gpudefs.api.commands import context_for
from gpudefs.api.configuration import Words, flag_words
from gpudefs.errors import FileError, LimitError, SourceError
from gpudefs.gpus.arch_lists import TargetList, list_entries
from gpudefs.guards.projects import Choices, Project
from gpudefs.guards.report import Answer, MacroValue, Report
from gpudefs.guards.silencing import Silencing
from gpudefs.guards.survey import Progress, Survey
from gpudefs.macros.expressions.tokens import MAX_TEXT_SIZE, is_identifier, spell, tokenize
from gpudefs.macros.macro import FunctionLike, Macro
from gpudefs.preprocessor.scanner import scan
from gpudefs.preprocessor.scopes import PassScope, by_group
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
    ignore: Iterable[str] = (),
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Follow the directives of files, source directories, compile databases or build directories.

    A database gives each file its flags, language, GPUs and release; `targets` and `clang`, which
    may be a range, override them, and `flags` are added. Any other file is followed for all GPUs of
    the newest release, in the language of its suffix, or as HIP if that is C++ or a header.

    `assume_undefined` takes missing headers for empty ones. `ignore` leaves out kinds of findings,
    and `strict` makes notes fail. `progress` is called with the numbers of files done and to do.

    Raises `SourceError` or `FileError` if a named file cannot be followed. In a project, such a
    file is listed in `Report.unread`.
    """
    paths, silencing = _paths(files), Silencing(ignore, strict)
    project = _project(targets, lang, clang, flags, harmless)
    survey = Survey(
        project, missing_is_empty=assume_undefined, is_lenient=any(map(is_project, paths))
    )
    survey.walk_all(project.units(paths), progress)
    return survey.report(silencing, paths)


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
    project, silencing = _project(targets, lang, clang, flags, harmless), Silencing(ignore, strict)
    survey = Survey(project, missing_is_empty=assume_undefined, is_lenient=False)
    for group in project.groups_for(lang):
        source = scan(f"#if {text}\n#endif", _CONDITION, group.dialect, keep_code=True)
        survey.walk(_CONDITION, group, source)
    survey.walk_all((), None)
    silencing.lines[_CONDITION] = [text]
    report = survey.report(silencing, [_CONDITION])
    branch = report.branches[0]
    findings = tuple(finding for finding in report.findings if finding.kind != "sibling")
    return Answer(
        branch.taken,
        branch.not_taken,
        branch.unknown,
        branch.depends_on,
        findings,
        branch.by_release,
    )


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
    project = _project(targets, lang, clang, flags, harmless)
    survey = Survey(project, missing_is_empty=assume_undefined, is_lenient=False)
    values: list[MacroValue] = []
    for unit in project.units(_paths(files)):
        passes_of: dict[tuple[str | None, tuple[str, ...]], int] = {}
        everyone = project.roster.newest(sum(group.setting.everyone for group in unit.groups))
        for group in unit.groups:
            walk = survey.walk(unit.path, group)
            for scope, value in by_group(
                walk, group.setting.everyone & everyone, lambda s: _value(s, name)
            ):
                if isinstance(value, SourceError):
                    raise value
                passes_of[value] = passes_of.get(value, 0) | scope.alike
        values += (
            MacroValue(unit.path, project.roster.names(p), *value) for value, p in passes_of.items()
        )
    survey.walk_all((), None)
    return tuple(values)


def is_project(path: str) -> bool:
    return os.path.isdir(path) or path.endswith(".json")


def _value(scope: PassScope, name: str) -> tuple[str | None, tuple[str, ...]]:
    meaning, expander = scope.lookup(name), scope.expander()
    if isinstance(meaning, FunctionLike):
        macro = Macro("", meaning)
        return f"{macro.head} {spell(tokenize(macro.body, expander.dialect))}", ()
    text = spell(expander.expand(tokenize(name, expander.dialect), 1))
    return (None if meaning is None or expander.depends_on else text), tuple(
        sorted(expander.depends_on)
    )


def _paths(files: Path | Iterable[Path]) -> list[str]:
    paths = [
        os.fspath(path) for path in ([files] if isinstance(files, str | os.PathLike) else files)
    ]
    if not paths:
        raise FileError("there is no file to read")
    return paths


def _project(
    targets: TargetList | None,
    lang: str | None,
    clang: ClangArgument,
    flags: Words,
    harmless: Iterable[str],
) -> Project:
    listed = targets if targets is None else list_entries(targets)
    return Project(
        Choices(listed, lang, clang, flag_words(flags), context_for(None, harmless).harmless)
    )
