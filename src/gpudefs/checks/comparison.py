"""Comparing gpudefs with a real clang on one command."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from gpudefs.api.commands import from_command
from gpudefs.api.passes import Pass
from gpudefs.checks.compiler import VENDOR_TEXT, Compiler, Observation, reference_command
from gpudefs.checks.problems import is_definite
from gpudefs.errors import GpudefsError
from gpudefs.macros.defines import Defines
from gpudefs.macros.macro import Definition
from gpudefs.releases import rules
from gpudefs.releases.versions import ClangArgument, parse_version


class Verdict(Enum):
    SAME = "same macros"
    SAME_IN_PART = "same known macros, and some unknown"
    BOTH_REJECT = "rejected by both"
    CANNOT_TELL = "cannot tell, and clang rejects"
    REFUSED = "cannot tell, though clang accepts"
    REJECTED = "rejected, though clang accepts"
    ACCEPTED = "accepted, though clang rejects"
    WRONG = "different macros"

    @property
    def agrees(self) -> bool:
        """Whether gpudefs answers if clang does, and says nothing that is false."""
        return self not in (Verdict.REFUSED, Verdict.REJECTED, Verdict.ACCEPTED, Verdict.WRONG)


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


def compare(
    compiler: Compiler, clang: ClangArgument, args: Sequence[str], harmless: Sequence[str] = ()
) -> Comparison:
    return judge(compiler.observe(args), compiler.path, clang, args, harmless)


def judge(
    seen: Observation,
    program: str,
    clang: ClangArgument,
    args: Sequence[str],
    harmless: Sequence[str] = (),
) -> Comparison:
    """Compare what a compiler was `seen` to do with gpudefs's answer for the same arguments."""
    command = shlex.join([program, *reference_command(args)])
    return judge_answer(seen, command, lambda: from_command(args, clang=clang, harmless=harmless))


def judge_answer(
    seen: Observation, command: str, answer: Callable[[], Sequence[Pass]]
) -> Comparison:
    try:
        passes = answer()
    except GpudefsError as error:
        if is_definite(error):
            verdict = Verdict.BOTH_REJECT if seen.errors else Verdict.REJECTED
        else:
            verdict = Verdict.CANNOT_TELL if seen.errors else Verdict.REFUSED
        return Comparison(verdict, command, (str(error),))
    if seen.errors:
        return Comparison(Verdict.ACCEPTED, command, (seen.first_error,))
    if len(passes) != len(seen.passes):
        difference = f"{len(seen.passes)} passes, not {len(passes)}"
        return Comparison(Verdict.WRONG, command, (difference,))
    expected = sorted(seen.passes, key=_target_id) if _has_arbitrary_order(passes) else seen.passes
    details = tuple(
        f"{ours.target or ours.side}: {line}"
        for ours, theirs in zip(passes, expected, strict=True)
        for line in _differences(ours.defines, Defines(theirs))
    )
    if details:
        return Comparison(Verdict.WRONG, command, details)
    is_whole = all(each.defines == each.defines.known() for each in passes)
    return Comparison(Verdict.SAME if is_whole else Verdict.SAME_IN_PART, command)


def _has_arbitrary_order(passes: Sequence[Pass]) -> bool:
    """Some releases run OpenMP's device passes in the order of a hash table."""
    if not passes:
        return False
    is_hip = "__HIP__" in passes[0].defines.known() and "__HIP__" not in passes[0].named_macros
    neighbours = parse_version(passes[0].clang).release.neighbours
    return not is_hip and any(each in rules.OPENMP_PASS_ORDER_IS_ARBITRARY for each in neighbours)


def _target_id(macros: Mapping[str, Definition]) -> str:
    """The host's pass has none, and sorts last."""
    return str(macros.get("__amdgcn_target_id__", "~"))


def _differences(ours: Defines, theirs: Defines) -> list[str]:
    """In the macros that gpudefs gives as known."""
    return str(comparable(ours).diff(theirs)._replace(unknown={})).splitlines()
