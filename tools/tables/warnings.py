"""What clang warns of in a command, whatever the source."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.support import ANY_NUMBER, ANY_VALUE
from gpudefs.driver.warnings.flags import keys_of
from gpudefs.releases.release import UPSTREAM, Release
from tools.compilers import in_parallel
from tools.tables import warning_groups
from tools.tables.common import across_releases, grouped, grouped_row, nested, table
from tools.tables.warning_flags import flags_for
from tools.tables.warning_survey import Survey, reconcile, unused_somewhere


def _measure(release: Release, survey: Survey) -> Iterator[tuple]:
    yield from (("group", name) for name in warning_groups.groups(release))
    yield from (("alone", *fact) for fact in survey.alone())
    yield from (("pair", *fact) for fact in survey.pairs())
    yield from (("trait", *t) for t in warning_groups.traits(release, survey.memory.witnesses))
    for mode in ("linux/both", "amdgcn"):
        for flag in flags_for(mode, release):
            closest = keys_of(parse_arguments(flag.words)[0])
            if flag.key in closest:
                wider = closest[closest.index(flag.key) + 1 :]
                yield from (("exact", flag.key, key) for key in wider if key != flag.key)


def generate() -> str:
    doubted = set(across_releases(unused_somewhere))
    surveys = in_parallel(partial(Survey, doubted=doubted), UPSTREAM.values())
    reconcile(surveys)
    by_release = dict(zip(UPSTREAM.values(), surveys, strict=True))
    facts = across_releases(lambda release: _measure(release, by_release[release]))
    rows = {key: grouped(row) for key, row in nested(facts, "alone").items()}
    # A quiet value needs a row, or a pattern would speak for it.
    for key, wider in nested(facts, "exact").items():
        if any(other in rows and other.endswith((ANY_VALUE, ANY_NUMBER)) for other in wider):
            rows.setdefault(key, {})
    alike = defaultdict(list)
    for key, row in sorted(rows.items()):
        alike[repr(row)].append(key)
    pairs = {
        first: {second: grouped(row) for second, row in seconds.items()}
        for first, seconds in nested(facts, "pair").items()
    }
    return (
        table("{what -W takes: releases}", "GROUPS: dict[str, str]", nested(facts, "group"))
        + table(
            "{warning: {the groups that have it, and what else turns it on: releases}}",
            "TRAITS: dict[str, dict[str, str]]",
            {warning: grouped_row(row) for warning, row in nested(facts, "trait").items()},
        )
        + table(
            "{flags: {(their warning, then each thing that ends it): {modes: releases}}}",
            "ALONE: dict[tuple[str, ...], dict[tuple[str, ...], dict[str, str]]]",
            {tuple(keys): rows[keys[0]] for keys in alike.values()},
        )
        + table(
            "{flag: {a later flag: {a warning that neither earns alone: {where: releases}}}}",
            "PAIRS: dict[str, dict[str, dict[str, dict[str, str]]]]",
            pairs,
        )
    )
