"""What an analysis of a project could not read or find, and what would help."""

from collections import Counter
from collections.abc import Iterator

from gpudefs.errors import SourceError, counted, some_of
from gpudefs.guards.projects import Project
from gpudefs.guards.walks import ProjectWalk
from gpudefs.preprocessor.libraries import ANY, HIP_WRAPPER
from gpudefs.preprocessor.traces import Fault, NotFound
from gpudefs.releases.release import NEWEST


def malformed_files(walk: ProjectWalk, project: Project) -> dict[str, str]:
    """The files of directories that are not C or C++, such as a template, each with the reason."""
    in_tree = project.tree.files
    found = {
        path: str(error)
        for path, error in walk.errors.items()
        if path in in_tree and isinstance(error, SourceError)
    }
    for fault, reach in walk.seen(Fault):
        if reach.sure and fault.at.file in in_tree and not fault.is_about_an_include:
            found.setdefault(fault.at.file, f"{fault.at.file}:{fault.at.line}: {fault.message}")
    return found


def unread(walk: ProjectWalk, project: Project, malformed: dict[str, str]) -> Iterator[str]:
    """A message for each cause, however many files have it."""
    places_of = {message: list(files) for message, files in project.unread.items()}
    for path, error in walk.errors.items():
        if path not in malformed:
            places = places_of.setdefault(str(error), [])
            places += [] if path in str(error) else [path]
    for fault, reach in walk.seen(Fault):
        if reach.sure and fault.at.file not in malformed:
            places_of.setdefault(fault.message, []).append(f"{fault.at.file}:{fault.at.line}")
    for message, places in places_of.items():
        yield f"{some_of(sorted(places), 1)}: {message}" if places else message


def skipped(walk: ProjectWalk, project: Project, malformed: dict[str, str]) -> Iterator[str]:
    yield from malformed.values()
    yield from (f"{path}: it is excluded" for path in project.tree.excluded)
    for path in project.tree.files:
        if not (walk.has_read(path) or path in walk.errors or path in malformed):
            yield f"{path}: no target reaches an #include of it"


def missing_includes(walk: ProjectWalk) -> tuple[str, ...]:
    return tuple(sorted({event.header for event, _ in walk.seen(NotFound)} - {HIP_WRAPPER}))


def hints(walk: ProjectWalk, project: Project, malformed: dict[str, str]) -> Iterator[str]:
    if project.assumes_release:
        yield f"no release was named, so this is for {NEWEST}; choose yours with --rocm or --clang"
    missed = [event for event, _ in walk.seen(NotFound) if event.family == ANY]
    missed = [event for event in missed if not _is_optional(event)]
    computed = Counter(event.header for event in missed if event.header == event.at.text)
    if computed:
        names = [name for name, _ in computed.most_common()]
        lines = counted(computed.total(), "#include line")
        yield f"give -D for {some_of(names, 3)}, which {lines} cannot do without"
    if ambiguous := project.tree.ambiguous:
        name, directories = min(ambiguous.items())
        more = (
            f", as for {counted(len(ambiguous) - 1, 'more header')}" if len(ambiguous) > 1 else ""
        )
        options = some_of([f"-I{each}" for each in directories], 3, " or ")
        yield f"several files match {name}{more}; choose with {options} after '--'"
    absent = Counter(
        e.header for e in missed if e.header not in computed and e.header not in ambiguous
    )
    if absent:
        names = sorted(absent, key=lambda name: (-absent[name], name))
        yield f"not found: {some_of(names, 3)}; with -I after '--', some warnings may become errors"
    if malformed:
        yield f"skipped as not C or C++: {some_of(sorted(malformed.values()), 1)}"
    elif others := sorted(skipped(walk, project, malformed)):
        yield f"--format json lists the skipped files, such as {others[0]}"


def _is_optional(missed: NotFound) -> bool:
    """Whether it is an `#include MACRO` that is only there if the build defines the macro."""
    arm = missed.at.within
    return arm is not None and missed.header in arm.words
