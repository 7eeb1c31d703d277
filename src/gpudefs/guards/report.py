"""The results of an analysis."""

from collections.abc import Mapping

from attrs import frozen

HOST = "host"


@frozen
class Outcome:
    """The targets for which something holds, does not hold, and cannot be decided."""

    taken: tuple[str, ...]
    not_taken: tuple[str, ...]
    unknown: tuple[str, ...]
    # What the unknown ones depend on.
    depends_on: tuple[str, ...]


@frozen
class Branch(Outcome):
    """One conditional directive. A target's answer is that of the newest release that knows it."""

    file: str
    line: int
    directive: str
    by_release: Mapping[str, Outcome]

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
    """`kind` is "error", "misspelled", "removed", "changes" or "sibling"."""

    file: str
    line: int
    kind: str
    message: str
    targets: tuple[str, ...] = ()

    @property
    def fails(self) -> bool:
        """A left-out sibling is often meant."""
        return self.kind != "sibling"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {'' if self.fails else 'note: '}{self.message}"


@frozen
class Answer(Outcome):
    """The outcome of one condition, with what looks wrong in its names."""

    findings: tuple[Finding, ...]


@frozen
class Report:
    targets: tuple[str, ...]
    branches: tuple[Branch, ...]
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        return not any(finding.fails for finding in self.findings)
