"""From a command to a problem for each fatal warning."""

from collections.abc import Iterator, Sequence

from gpudefs.checks.problems import Problem
from gpudefs.checks.warnings.flags import flag_warnings
from gpudefs.checks.warnings.macros import macro_warnings
from gpudefs.checks.warnings.severity import fatal_groups, may_make_errors, remedy
from gpudefs.driver.options.arguments import Args
from gpudefs.driver.passes.results import PassResult


def warning_problems(args: Args, passes: Sequence[PassResult]) -> Iterator[Problem]:
    """`args` are all the options of the command. For a derived release, no problem is certain."""
    if not may_make_errors(args):
        return
    for variant in zip(*(each.variants for each in passes), strict=True):
        release = variant[0].version.release
        fatal = fatal_groups(args, release)
        warnings = [*flag_warnings(args, variant), *(w for p in variant for w in macro_warnings(p))]
        for group, cause, is_certain in warnings:
            if group in fatal.possibly:
                is_sure = is_certain and group in fatal.surely and release.is_reference
                verb = "warns" if is_sure else "may warn"
                yield Problem(
                    f"clang {verb} that {cause}, which -Werror makes fatal; "
                    f"fix that or add {remedy(group)}",
                    is_sure,
                )
