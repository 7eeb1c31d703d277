"""The results of `gpudefs guards` as lines of text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gpudefs.errors import counted, some_of
from gpudefs.guards import LEVELS, Answer, Finding, Outcome, Report
from gpudefs.guards.folding import fold
from gpudefs.preprocessor.libraries import ANY, family_of

_MOST_HINTS = 3
_MOST_UNDECIDED_LISTED = 20
_LONGEST_SOURCE = 160
_MOST_REPEATS_IN_FULL = 3


def report_lines(
    report: Report, shows_branches: bool, has_project: bool, like: str | None
) -> Iterator[str]:
    if shows_branches:
        yield from _branch_lines(report)
        if report.findings:
            yield ""
    for each in report.differences:
        verb = "takes" if each.kind == "branch" else "has"
        yield f"{each.file}:{each.line}: {each.subject[:_LONGEST_SOURCE]}"
        yield f"    {like} {verb}: {each.like_value[:_LONGEST_SOURCE]}"
        yield f"    {fold(each.targets, report.targets)} {verb}: {each.value[:_LONGEST_SOURCE]}"
    yield from _finding_lines(report.findings)
    yield from (f"not followed: {message}" for message in report.unread)
    if shows_branches:
        yield from _unknown_lines(report)
    if has_project or like:
        yield _summary(report, like)
        yield from (f"hint: {hint}" for hint in report.hints[:_MOST_HINTS])
        return
    if not report.findings:
        yield "no findings"
    if report.assumed_release:
        yield f"this is for clang {report.assumed_release}, since no release was named"


def _finding_lines(findings: Sequence[Finding]) -> Iterator[str]:
    """Where many files have the very same finding, it is written out for the first only."""
    alike: dict[tuple[str, ...], list[Finding]] = defaultdict(list)
    for each in findings:
        alike[each.kind, each.level, each.message].append(each)
    for finding in findings:
        same = alike[finding.kind, finding.level, finding.message]
        is_first, is_common = finding is same[0], len(same) > _MOST_REPEATS_IN_FULL
        if is_first or not is_common:
            yield f"{finding} [{finding.kind}]"
            yield f"    {finding.source[:_LONGEST_SOURCE]}"
            yield f"    fix: {finding.fix}"
        if is_first and is_common:
            yield from (f"    the same at {each.file}:{each.line}" for each in same[1:])


def _summary(report: Report, like: str | None) -> str:
    counts = Counter(finding.level for finding in report.findings)
    counts["note"] += report.hidden_notes
    found = ", ".join(counted(counts[level], level) for level in LEVELS)
    if report.hidden_notes:
        found += " (--notes shows them)"
    if report.in_baseline:
        found += f", {report.in_baseline:,} in the baseline"
    if like:
        found = f"{counted(len(report.differences), 'difference')} from {like}, {found}"
    return f"{found}; {counted(report.files, 'file')} read, {len(report.skipped):,} skipped"


def _branch_lines(report: Report) -> Iterator[str]:
    undecided = sum(bool(b.unknown) and not b.depends_on_target for b in report.branches)
    for branch in report.branches:
        if branch.depends_on_target or (branch.unknown and undecided <= _MOST_UNDECIDED_LISTED):
            yield f"{branch.file}:{branch.line}: {branch.directive}"
            yield from (f"    {line}" for line in _outcome_lines(branch, report.targets, "taken"))
    varying = sum(branch.depends_on_target for branch in report.branches)
    yield f"{varying} of {len(report.branches)} branches depend on the target"


def _unknown_lines(report: Report) -> Iterator[str]:
    unknown = [branch for branch in report.branches if branch.unknown]
    if not unknown:
        return
    causes = Counter(name for branch in unknown for name in branch.depends_on)
    yield (
        f"{len(unknown):,} of {len(report.branches):,} branches are unknown; most depend on "
        f"{some_of([name for name, _ in causes.most_common(5)])}"
    )
    if report.missing_includes:
        # A library's header can define little, so the others are the ones worth finding.
        headers = sorted(report.missing_includes, key=lambda name: family_of(name) != ANY)
        yield f"not found: {some_of(headers, 8)}; give -I or -isystem, or --assume-undefined"


def answer_lines(answer: Answer) -> Iterator[str]:
    has_several = len(answer.by_release) > 1
    for name, outcome in answer.by_release.items():
        among = (*outcome.taken, *outcome.not_taken, *outcome.unknown)
        if has_several:
            yield name if name[0].isalpha() else f"clang {name}"
        for line in _outcome_lines(outcome, among, "true", "false"):
            yield f"    {line}" if has_several else line
    yield from map(str, answer.findings)


def _outcome_lines(outcome: Outcome, among: Sequence[str], yes: str, no: str = "") -> Iterator[str]:
    if outcome.taken or not outcome.unknown:
        yield f"{yes + ':':9}{fold(outcome.taken, among)}"
    if no and outcome.not_taken:
        yield f"{no + ':':9}{fold(outcome.not_taken, among)}"
    if outcome.unknown:
        yield f"unknown: {fold(outcome.unknown, among)} (depends on {some_of(outcome.depends_on)})"
