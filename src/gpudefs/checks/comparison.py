"""Running a real clang beside gpudefs."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from gpudefs.api.commands import from_command
from gpudefs.api.passes import Pass
from gpudefs.checks.compiler import VENDOR_TEXT, Compiler, Observation, reference_command
from gpudefs.errors import GpudefsError
from gpudefs.macros.defines import Defines
from gpudefs.macros.macro import Definition
from gpudefs.preprocessor.vocabulary import is_compilers_own
from gpudefs.releases import rules
from gpudefs.releases.versions import ClangArgument, parse_version


class Verdict(Enum):
    SAME = "same macros"
    SAME_IN_PART = "same known macros, and some unknown"
    BOTH_REJECT = "rejected by both"
    REFUSED = "refused, though clang accepts"
    ACCEPTED = "accepted, though clang rejects"
    WRONG = "different macros"

    @property
    def agrees(self) -> bool:
        return self in (Verdict.SAME, Verdict.SAME_IN_PART, Verdict.BOTH_REJECT)


class Comparison(NamedTuple):
    """`details` has a line for each difference: "+" for a macro that only the compiler has."""

    verdict: Verdict
    command: str
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n    ".join((f"{self.verdict.value}: {self.command}", *self.details))


def comparable(defines: Defines) -> Defines:
    """Without the two macros that carry a vendor's text."""
    return defines.without(*VENDOR_TEXT)


def compare(compiler: Compiler, clang: ClangArgument, args: Sequence[str]) -> Comparison:
    return judge(compiler.observe(args), compiler.path, clang, args)


def judge(seen: Observation, program: str, clang: ClangArgument, args: Sequence[str]) -> Comparison:
    command = shlex.join([program, *reference_command(args)])
    return judge_answer(seen, command, lambda: from_command(args, clang=clang))


def judge_answer(
    seen: Observation, command: str, answer: Callable[[], Sequence[Pass]]
) -> Comparison:
    try:
        passes = answer()
    except GpudefsError as error:
        verdict = Verdict.BOTH_REJECT if seen.errors else Verdict.REFUSED
        return Comparison(verdict, command, (str(error),))
    if seen.errors:
        complaints = [line for line in seen.errors.splitlines() if "error" in line]
        return Comparison(Verdict.ACCEPTED, command, tuple(complaints[:1]))
    if len(passes) != len(seen.passes):
        return Comparison(
            Verdict.WRONG, command, (f"{len(seen.passes)} passes, not {len(passes)}",)
        )
    # The order of OpenMP's device passes is that of a hash table in some releases.
    is_arbitrary = (
        bool(passes)
        and ("__HIP__" not in passes[0].defines.known() or "__HIP__" in passes[0].named_macros)
        and any(
            release in rules.OPENMP_PASS_ORDER_IS_ARBITRARY
            for release in parse_version(passes[0].clang).release.neighbours
        )
    )
    expected = sorted(seen.passes, key=_target_id) if is_arbitrary else seen.passes
    details = tuple(
        f"{ours.target or ours.side}: {line}"
        for ours, theirs in zip(passes, expected, strict=True)
        for line in _differences(ours, Defines(theirs))
    )
    if details:
        return Comparison(Verdict.WRONG, command, details)
    is_whole = all(each.defines == each.defines.known() for each in passes)
    return Comparison(Verdict.SAME if is_whole else Verdict.SAME_IN_PART, command)


def _target_id(macros: Mapping[str, Definition]) -> str:
    return str(macros.get("__amdgcn_target_id__", "~"))


def _differences(ours: Pass, theirs: Defines) -> list[str]:
    """In what is given as known. A vendor may add macros, but none that upstream has a rule for."""
    difference = comparable(ours.defines).diff(theirs)._replace(unknown={})
    if not parse_version(ours.clang).release.is_upstream:
        added = {name: text for name, text in difference.added.items() if is_compilers_own(name)}
        difference = difference._replace(added=added)
    return str(difference).splitlines()
