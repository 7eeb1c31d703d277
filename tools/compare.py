"""Run the real compilers beside gpudefs: `python -m tools.compare SUITE [--seed N] [--cases N]`.

Each difference is printed with the command that reproduces it.
"""

import argparse
import shlex
import sys
from collections import Counter
from collections.abc import Iterable
from functools import partial

from gpudefs import from_command
from gpudefs.checks.comparison import Comparison, Verdict, judge_answer
from gpudefs.releases.versions import parse_versions
from tools import commands
from tools.answers import macros_of
from tools.compilers import in_parallel

_PLAIN = (Verdict.SAME, Verdict.BOTH_REJECT)
# The share of the commands that clang accepts which a suite may refuse.
_MAY_REFUSE = {"listed": 0.01, "corners": 0.1, "werror": 0.1}


def run(cases: Iterable[commands.Case]) -> list[Comparison]:
    def compare(case: commands.Case) -> Comparison:
        release, words = case
        seen = macros_of.live(release.major, words)
        answer = partial(from_command, words, clang=release)
        return judge_answer(seen, shlex.join([f"clang-{release.name}", *words]), answer)

    return in_parallel(compare, cases)


def failures(suite: str, results: list[Comparison]) -> list[Comparison]:
    counts = Counter(result.verdict for result in results)
    accepted = len(results) - counts[Verdict.BOTH_REJECT] - counts[Verdict.ACCEPTED]
    may_refuse = counts[Verdict.REFUSED] <= _MAY_REFUSE.get(suite, 0) * accepted
    excused = [Verdict.REFUSED] * may_refuse
    return [r for r in results if not r.verdict.agrees and r.verdict not in excused]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=[*commands.EXHAUSTIVE, *commands.RANDOM])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, help="default: 1000, or all of an exhaustive suite")
    parser.add_argument("--clang", default=">=0", help="a release or a range; default: all")
    parser.add_argument("--all", action="store_true", help="print refusals and unknowns too")
    options = parser.parse_args()
    count = options.cases or (1000 if options.suite in commands.RANDOM else 0)
    releases = tuple(version.release for version in parse_versions(options.clang))
    results = run(commands.cases(options.suite, options.seed, count, releases))
    failed = failures(options.suite, results)
    for result in [r for r in results if r.verdict not in _PLAIN] if options.all else failed:
        print(result)
    for verdict, total in Counter(result.verdict for result in results).most_common():
        print(f"{total:7} {verdict.value}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
