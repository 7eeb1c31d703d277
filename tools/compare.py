"""Run the real compilers beside gpudefs: `python -m tools.compare SUITE [--seed N] [--cases N]`.

Each difference is printed with the command that reproduces it. The suite `werror` judges
the warnings of `gpudefs check`, and the others judge the macros.
"""

import argparse
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from gpudefs import GpudefsError, from_command
from gpudefs.api.commands import results_of
from gpudefs.checks.commands import command_problem
from gpudefs.checks.comparison import Comparison, Verdict, judge_answer
from gpudefs.checks.compiler import Observation
from gpudefs.checks.warnings.problems import warning_problems
from gpudefs.driver.words.invocation import Context, find_compile, read_invocation
from gpudefs.releases.release import PINNED, Release
from gpudefs.releases.versions import parse_version, parse_versions
from tools import comgr, commands
from tools.answers import macros_of
from tools.compilers import in_parallel

_PLAIN = (Verdict.SAME, Verdict.BOTH_REJECT, Verdict.CANNOT_TELL)
# The share of the commands that clang accepts for which a suite may say "cannot tell".
_MAY_REFUSE = {"flags": 0.01, "listed": 0.02, "corners": 0.2, "werror": 0.2}
# `check` does not measure what flags do together, so it may pass this share of broken commands.
_MAY_MISS = {"werror": 0.08}


def judge_check(seen: Observation, release: Release, words: Sequence[str]) -> Comparison:
    """SAME stands for a command that both clang and `check` pass."""
    context, invocation = Context(parse_version(release)), None
    try:
        invocation = read_invocation(find_compile(words, context), context)
        passes, _ = results_of(invocation)
        # `check` also finds what the back end rejects, which the reference command never runs.
        problems = list(warning_problems(invocation.args, passes))
    except GpudefsError as error:
        problems = [command_problem(error, invocation)]
    if any(problem.is_sure for problem in problems):
        verdict = Verdict.BOTH_REJECT if seen.errors else Verdict.REJECTED
    elif problems:
        verdict = Verdict.CANNOT_TELL if seen.errors else Verdict.REFUSED
    else:
        verdict = Verdict.ACCEPTED if seen.errors else Verdict.SAME
    details = (*(problem.message for problem in problems), seen.first_error)
    return Comparison(verdict, _command(release, words), tuple(filter(None, details)))


def judge_case(suite: str, seen: Observation, name: str, words: Sequence[str]) -> Comparison:
    release = PINNED[name]
    if suite == "werror":
        return judge_check(seen, release, words)
    return judge_answer(seen, _command(release, words), partial(from_command, words, clang=release))


def _command(release: Release, words: Sequence[str]) -> str:
    return shlex.join([f"clang-{release.name}", *words])


def run(suite: str, cases: Iterable[commands.Case]) -> list[Comparison]:
    def compare(case: tuple[str, list[str]]) -> Comparison | None:
        seen = macros_of.live(*case)
        return judge_case(suite, seen, *case) if comgr.could_run(case[0], seen) else None

    # In the order of releases, since each takes a moment to start.
    results = in_parallel(compare, sorted((release.name, words) for release, words in cases))
    return [result for result in results if result]


def failures(suite: str, results: list[Comparison]) -> list[Comparison]:
    counts = Counter(result.verdict for result in results)
    rejected = counts[Verdict.BOTH_REJECT] + counts[Verdict.CANNOT_TELL] + counts[Verdict.ACCEPTED]
    excused = []
    if counts[Verdict.REFUSED] <= _MAY_REFUSE.get(suite, 0) * (len(results) - rejected):
        excused.append(Verdict.REFUSED)
    if counts[Verdict.ACCEPTED] <= _MAY_MISS.get(suite, 0) * rejected:
        excused.append(Verdict.ACCEPTED)
    return [r for r in results if not r.verdict.agrees and r.verdict not in excused]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=[*commands.EXHAUSTIVE, *commands.RANDOM])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, help="default: 1000, or all of an exhaustive suite")
    parser.add_argument("--clang", nargs="+", help="releases or ranges; default: every reference")
    parser.add_argument("--all", action="store_true", help="print refusals and unknowns too")
    options = parser.parse_args()
    count = options.cases or (1000 if options.suite in commands.RANDOM else 0)
    named = [version.release for text in options.clang or () for version in parse_versions(text)]
    releases = tuple(r for r in named if r.is_reference) if named else commands.EVERY_RELEASE
    if not releases:
        parser.error("none of these is a reference compiler")

    results = run(options.suite, commands.cases(options.suite, options.seed, count, releases))
    failed = failures(options.suite, results)
    for result in [r for r in results if r.verdict not in _PLAIN] if options.all else failed:
        print(result)
    for verdict, total in Counter(result.verdict for result in results).most_common():
        print(f"{total:7} {verdict.value}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
