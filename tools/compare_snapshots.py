"""Hold the known macros of snapshots against the real releases around them.

`python -m tools.compare_snapshots [--seed N] [--cases N] [--clang RANGE]`
"""

import argparse
import sys
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from gpudefs import GpudefsError, from_command
from gpudefs.checks.comparison import comparable
from gpudefs.checks.compiler import Observation
from gpudefs.macros.defines import Defines
from gpudefs.releases.release import ROCM, SNAPSHOTS, Release
from gpudefs.releases.versions import default_version, parse_versions
from tools import commands
from tools.compilers import in_parallel, reference
from tools.recordings import recorded

_OWN_NUMBER = ("__clang_major__", "__clang_minor__", "__clang_patchlevel__")
_SETTLED_BY_CITATION = {"rocm-7.2": ("__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__")}


class Tally(NamedTuple):
    answered: int
    known: int
    unknown: int
    wrong: list[str]


@recorded
def judged_commands(name: str, seed: int, count: int) -> list[tuple[list[str], list[Observation]]]:
    """Random commands, each with the answers of the releases around a snapshot."""
    release = parse_versions(name)[0].release
    # Snapshots of one number get the same commands, which the probe cache then answers once.
    random = Random(f"{release.major} {seed}")
    suites = (commands.RANDOM["core"], commands.RANDOM["flags"])
    cases = [random.choice(suites)(random, release.neighbours[0]) for _ in range(count)]
    return in_parallel(lambda w: (w, [reference(r).observe(w) for r in _judges(release, w)]), cases)


def _judges(release: Release, words: Sequence[str]) -> Sequence[Release]:
    system = "windows" if any("-windows" in word for word in words) else "linux"
    return default_version(release).on_host(system).release.neighbours


def _identity(macros: Mapping[str, object]) -> tuple[object, ...]:
    """The releases differ in the order of passes."""
    return tuple(sorted(name for name in macros if name.startswith(("__gfx", "__SPIRV__"))))


def _compare(release: Release, words: Sequence[str], judges: Sequence[Observation]) -> Tally:
    try:
        passes = from_command(words, clang=release)
    except GpudefsError:
        return Tally(0, 0, 0, [])
    aside = (*_OWN_NUMBER, *_SETTLED_BY_CITATION.get(release.name, ()))
    known = unknown = 0
    wrong = []
    for judge, seen in zip(_judges(release, words), judges, strict=True):
        # On a bare triple, a release takes a GPU that it lacks for no GPU.
        if any(
            each.target and each.target.gpu and not each.target.gpu.names_in(judge)
            for each in passes
        ):
            continue
        by_target = {_identity(macros): macros for macros in seen.passes}
        for position, ours in enumerate(passes) if len(seen.passes) == len(passes) else ():
            key = _identity(ours.defines.known())
            is_by_key = len(by_target) == len(passes) and key in by_target
            theirs = Defines(by_target[key] if is_by_key else seen.passes[position]).without(*aside)
            difference = comparable(ours.defines).without(*aside).diff(theirs)
            known += len(theirs) - len(difference.unknown.keys() & theirs.keys())
            unknown += len(difference.unknown.keys() & theirs.keys())
            if lines := str(difference._replace(unknown={})):
                wrong.append(f"{release}: {' '.join(words)}\n{lines[:400]}")
    return Tally(1, known, unknown, wrong)


def compare_snapshot(release: Release, seed: int, count: int) -> Tally:
    tallies = [_compare(release, *case) for case in judged_commands(release.name, seed, count)]
    *counts, wrong = zip(*tallies, strict=True)
    return Tally(*map(sum, counts), [line for lines in wrong for line in lines])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=2000, help="for each snapshot")
    parser.add_argument("--clang", help="default: every ROCm release and every N.0.0git")
    options = parser.parse_args()
    chosen = [v.release for v in parse_versions(options.clang)] if options.clang else None
    failed = False
    for release in chosen or (*ROCM.values(), *SNAPSHOTS.values()):
        answered, known, unknown, wrong = compare_snapshot(release, options.seed, options.cases)
        share = f"{known / (known + unknown):.1%} of their macros known"
        print(*wrong[:5], f"{release}: {answered} answered, {share}, {len(wrong)} wrong", sep="\n")
        failed |= bool(wrong)
    return failed


if __name__ == "__main__":
    sys.exit(main())
