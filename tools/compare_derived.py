"""Test how ROCm releases are derived: `python -m tools.compare_derived [--seed N] [--cases N]`.

Each measured ROCm build is left out in turn, derived from the other compilers as an unmeasured
release would be, and compared with the real one.
"""

import argparse
import shlex
import sys
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from gpudefs import from_command
from gpudefs.checks.comparison import Verdict, judge_answer
from gpudefs.checks.compiler import Observation
from gpudefs.releases.release import REFERENCES, Release, nearest_references
from tools import commands
from tools.answers import macros_of
from tools.compilers import in_parallel
from tools.recordings import recorded

BUILDS = {release.name: release for release in REFERENCES if release.rocm}


class Tally(NamedTuple):
    answered: int
    known_macros: int
    all_macros: int
    wrong: list[str]


@cache
def _left_out(name: str) -> Release:
    build = BUILDS[name]
    others = (release for release in REFERENCES if release is not build)
    neighbours = nearest_references(build.major, build.major, build.rocm, others)
    return Release(f"{name} left out", build.major, build.rocm, neighbours)


@recorded
def ordinary_commands(name: str, seed: int, count: int) -> list[tuple[Sequence[str], Observation]]:
    """Half are of the suite `core`, and half of `flags`. Each has the real compiler's answer."""
    cases = [
        words
        for suite in ("core", "flags")
        for _, words in commands.cases(suite, seed, count // 2, (BUILDS[name],))
    ]
    return in_parallel(lambda words: (words, macros_of.live(name, words)), cases)


def compare_left_out(name: str, seed: int, count: int) -> Tally:
    answered = known = total = 0
    wrong = []
    for words, seen in ordinary_commands(name, seed, count):
        ask = partial(from_command, words, clang=_left_out(name))
        result = judge_answer(seen, shlex.join([name, *words]), ask)
        if result.verdict is Verdict.WRONG:
            wrong.append(str(result))
        elif result.verdict in (Verdict.SAME, Verdict.SAME_IN_PART):
            answered += 1
            for ours, theirs in zip(ask(), seen.passes, strict=True):
                known += sum(map(ours.defines.is_known, theirs))
                total += len(theirs)
    return Tally(answered, known, total, wrong)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=1000, help="for each build")
    options = parser.parse_args()
    failed = False
    for name in BUILDS:
        answered, known, total, wrong = compare_left_out(name, options.seed, options.cases)
        summary = f"{name}: {answered} answered, {known / total:.1%} of their macros known"
        print(*wrong[:10], f"{summary}, {len(wrong)} wrong", sep="\n", flush=True)
        failed |= bool(wrong)
    return failed


if __name__ == "__main__":
    sys.exit(main())
