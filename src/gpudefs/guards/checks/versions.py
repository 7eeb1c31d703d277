"""A test of HIP's or ROCm's version that does not say what it means to."""

import re
from collections.abc import Iterator, Sequence

from gpudefs.errors import GpudefsError
from gpudefs.guards.checks.base import Check, Kind, Occurrence
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.report import WARNING
from gpudefs.guards.sites import Place
from gpudefs.macros.expressions.conditions import evaluate
from gpudefs.macros.expressions.expansion import Expander, Meaning, Unknown
from gpudefs.macros.expressions.tokens import Dialect, Token
from gpudefs.preprocessor.scanner import Directive

VERSION = Kind(
    "version",
    "A test of HIP's or ROCm's version is wrong for some releases",
    "`MAJOR >= 6 && MINOR >= 3` turns false again in 7.0, so the code silently falls back. "
    "`HIP_VERSION` is major * 10000000 + minor * 100000 + a build number, and `ROCM_VERSION` is "
    "major * 10000 + minor * 100 + patch, so a number in the other's unit always gives one answer.",
    "Compare one number: HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= 603.",
    example="""\
#include <hip/hip_version.h>
#if HIP_VERSION_MAJOR >= 6 && HIP_VERSION_MINOR >= 3
#define HAS_FP8 1
#endif""",
    fixed="""\
#include <hip/hip_version.h>
#if HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= 603
#define HAS_FP8 1
#endif""",
    arguments="--targets gfx942 --rocm 7.2",
)
_MAJOR = re.compile(r"\b(\w*(?:HIP|ROCM)_(?:\w*_)?)MAJOR(\w*)")
_COMPARED = re.compile(
    r"\b((?:HIP|ROCM)_VERSION(?:_MAJOR|_MINOR)?)\s*(?:[<>]=?|[=!]=)\s*\(?([0-9]+)[uUlL]*\s*(?![\s\w*+/])"
    r"|\b([0-9]+)[uUlL]*\s*(?:[<>]=?|[=!]=)\s*((?:HIP|ROCM)_VERSION(?:_MAJOR|_MINOR)?)\b"
    r"(?!\s*[*+/])"
)
_MAJORS = range(3, 12)
_LAST_MINOR = 99
# {macro: (the ranges of numbers that make sense, what it is)}
_UNITS = {
    # Before ROCm 4.2 it was major * 100 + minor.
    "HIP_VERSION": (
        (range(300, 403), range(30_000_000, 200_000_000)),
        "major * 10000000 + minor * 100000 + build, as in 60300000",
    ),
    "ROCM_VERSION": ((range(10_000, 200_000),), "major * 10000 + minor * 100 + patch, as in 60300"),
    **dict.fromkeys(("HIP_VERSION_MAJOR", "ROCM_VERSION_MAJOR"), ((range(30),), "such as 6")),
    **dict.fromkeys(("HIP_VERSION_MINOR", "ROCM_VERSION_MINOR"), ((range(100),), "such as 3")),
}


class VersionTests(Check):
    kinds = (VERSION,)

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        for source in evidence.walk.sources.values():
            arms = (arm for chain in source.chains for arm in chain.arms)
            for item in (*arms, *source.definitions):
                if "HIP_" in item.text or "ROCM_" in item.text:
                    place, reach = Place.of(item), evidence.reach_of(item)
                    for message, fix in (*_turning_back(item), *_wrong_units(evidence, item)):
                        yield Occurrence(
                            VERSION, place, place, reach, WARNING, message, fix, has_targets=False
                        )


class _VersionScope:
    """Two macros have a version's numbers, and all others are unknown."""

    def __init__(self, values: dict[str, int]) -> None:
        self._values = values

    def lookup(self, name: str) -> Meaning:
        return str(self._values[name]) if name in self._values else Unknown(frozenset((name,)))

    def compute(self, name: str, operand: Sequence[Token]) -> Token:
        raise AssertionError("lookup gives no computed macro")


def _turning_back(item: Directive) -> Iterator[tuple[str, str]]:
    found = _MAJOR.search(item.text)
    if found is None:
        return
    major_name, minor_name = found[0], f"{found[1]}MINOR{found[2]}"
    if minor_name not in item.words:
        return

    def truth(each: Directive, major: int, minor: int) -> bool | None:
        text = each.text.removeprefix(each.name) if each.word == "define" else each.text
        scope = _VersionScope({major_name: major, minor_name: minor})
        try:
            return evaluate(text, Expander(scope, Dialect(operator_names=True)))[0].truth
        except GpudefsError:
            return None

    others = (
        [a for a in item.chain.arms if a is not item and major_name in a.words]
        if item.chain
        else []
    )
    for major in _MAJORS:
        first, last = truth(item, major, 0), truth(item, major, _LAST_MINOR)
        if first != last and truth(item, major + 1, 0) == first:
            # Another arm may be there for the later releases.
            if any(truth(arm, major + 1, 0) is not False for arm in others):
                return
            minor = next(m for m in range(_LAST_MINOR + 1) if truth(item, major, m) != first)
            now, before = ("true", "false") if first is False or last is True else ("false", "true")
            message = (
                f"this test turns {now} in {major}.{minor}, and {before} again in {major + 1}.0"
            )
            sign = ">=" if now == "true" else "<"
            yield message, f"write {major_name} * 100 + {minor_name} {sign} {major * 100 + minor}"
            return


def _wrong_units(evidence: Evidence, item: Directive) -> Iterator[tuple[str, str]]:
    for match in _COMPARED.finditer(item.text):
        # It may be the last term of a sum.
        if item.text[: match.start()].rstrip().endswith(tuple("+-*/")):
            continue
        name, number = match[1] or match[4], int((match[2] or match[3])[:20])
        ranges, unit = _UNITS[name]
        # A project may define the macro itself, in a unit of its own.
        is_odd = number > 1 and not any(number in each for each in ranges)
        if is_odd and not evidence.definitions(name, item.file):
            yield f"{name} is compared with {number}, but it is {unit}", "write it in that unit"
