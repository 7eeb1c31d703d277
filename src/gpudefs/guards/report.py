"""The results of an analysis."""

from collections.abc import Iterator, Mapping
from typing import Literal

from attrs import Factory, field, frozen

HOST = "host"
Level = Literal["error", "warning", "note"]
ERROR: Level = "error"
WARNING: Level = "warning"
NOTE: Level = "note"
LEVELS: tuple[Level, ...] = (ERROR, WARNING, NOTE)


@frozen
class Outcome:
    """The targets for which something holds, does not hold, and cannot be decided.

    `depends_on` has the names that would decide the unknown ones.
    """

    taken: tuple[str, ...]
    not_taken: tuple[str, ...]
    unknown: tuple[str, ...]
    depends_on: tuple[str, ...]


class ByRelease(Mapping[str, Outcome]):
    """An outcome for each release, by its name. Many branches share one, so it is immutable."""

    def __init__(self, outcomes: Mapping[str, Outcome]) -> None:
        self._outcomes = dict(outcomes)

    def __getitem__(self, release: str) -> Outcome:
        return self._outcomes[release]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outcomes)

    def __len__(self) -> int:
        return len(self._outcomes)

    def __repr__(self) -> str:
        return repr(self._outcomes)


@frozen
class Branch(Outcome):
    """One conditional directive. A target's answer is that of the newest release that knows it."""

    file: str
    line: int
    directive: str
    by_release: Mapping[str, Outcome] = field(hash=False)

    @property
    def depends_on_target(self) -> bool:
        """Whether the answers differ between targets or between releases."""
        outcomes = self.by_release.values()
        given = (
            any(getattr(o, answer) for o in outcomes)
            for answer in ("taken", "not_taken", "unknown")
        )
        return sum(given) > 1


@frozen
class Finding:
    """Something that is wrong, or may be. `kind` is one of `KINDS`, and `level` one of `LEVELS`.

    An error `fails`, and under `strict` so does any other finding. `source` is its line of the
    file, and `fix` says what to do. `places` is the number of places that follow from the same
    cause, and `locations` has each as "file:line".
    """

    file: str
    line: int
    kind: str
    message: str
    targets: tuple[str, ...] = ()
    fails: bool = True
    fix: str = ""
    source: str = ""
    places: int = 1
    level: Level = Factory(lambda self: ERROR if self.fails else NOTE, takes_self=True)
    locations: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.level}: {self.message}"


@frozen
class Difference:
    """A place where some targets part from the GPU that they should be like.

    `kind` is "branch" or "macro". `subject` is the chain's first directive or the macro's name.
    `value` is what the targets get, and `like_value` what the other GPU gets.
    """

    file: str
    line: int
    kind: str
    subject: str
    targets: tuple[str, ...]
    value: str
    like_value: str


@frozen
class Answer(Outcome):
    """The outcome of one condition, with what looks wrong in its names."""

    findings: tuple[Finding, ...]
    by_release: Mapping[str, Outcome] = field(hash=False)


@frozen
class MacroValue:
    """What a macro expands to at the end of a file, for some targets.

    `text` is None if it is undefined or unknown. An unknown one says what it `depends_on`.
    """

    file: str
    targets: tuple[str, ...]
    text: str | None
    depends_on: tuple[str, ...] = ()


@frozen
class Report:
    """What `analyze` found.

    missing_includes: the headers that were not found.
    unread: a message for each part of a project that should have been read, but could not be.
    files: the number of files that were read.
    assumed_release: set if some command named no release, and was taken for this one.
    skipped: a message for each file of a directory that was left out, with the reason.
    hidden_notes, in_baseline: the numbers of findings that are not in `findings`.
    differences: what `like` asks for.
    hints: what would make the analysis more complete, the most useful first.
    """

    targets: tuple[str, ...]
    branches: tuple[Branch, ...]
    findings: tuple[Finding, ...]
    missing_includes: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    files: int = 0
    assumed_release: str | None = None
    skipped: tuple[str, ...] = ()
    hidden_notes: int = 0
    in_baseline: int = 0
    differences: tuple[Difference, ...] = ()
    hints: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether all was read, and no finding fails."""
        return not self.unread and not any(finding.fails for finding in self.findings)
