"""The flags that change no macro, and the tool chains that take each.

Flags are tried in groups, in each language and pass. A group that changes a macro or is rejected is
halved until the flag at fault is found. Such a flag is a suspect, which `effects` measures alone.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from gpudefs.checks.compiler import reference_command
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.spellings import CHANGE_THE_TARGET, CHOOSE_LANGUAGE
from gpudefs.driver.options.support import CLANG_CL, FRONT_END, XARCH
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from tools.compilers import BLANK_SOURCES, reference
from tools.tables.candidates import candidates, partner_words, sample_words
from tools.tables.common import grouped, nested, table
from tools.tables.modes import DIRECT, SIDES, DriverSieve, joined, kinds, modes
from tools.tables.trials import Trial, contexts, groups

_SMALL_GROUP, _LARGE_GROUP = 24, 160


def _at_fault(trial: Trial, group: Sequence[str]) -> set[str]:
    """The flags that are rejected or change a macro by themselves."""
    seen = trial.observe(group)
    if not seen.errors and seen.passes == trial.before.passes:
        return set()
    if len(group) == 1:
        return set(group)
    return _at_fault(trial, group[: len(group) // 2]) | _at_fault(trial, group[len(group) // 2 :])


def _sift(
    release: Release, kind: str, flags: set[str], faulty: dict[int, set[str]], suspects: set[str]
) -> set[str]:
    """The harmless ones. What was `faulty` for another tool chain is tried alone, for speed."""
    shuffler = random.Random(f"{release.name} {kind}")
    flags = set(flags)
    for position, context in enumerate(contexts(kind, release)):
        trial = Trial(release, kind, context)
        if trial.before.errors:
            continue
        alone = sorted(flags & faulty[position])
        # Few flags in large groups would always be together, and one could make another usable.
        is_sifted = (faulty[position] or position) and len(flags) > 4 * _LARGE_GROUP
        size = _LARGE_GROUP if is_sifted else _SMALL_GROUP
        rest = groups(sorted(flags.difference(alone)), size, shuffler)
        found = set().union(*(_at_fault(trial, g) for g in (*([f] for f in alone), *rest)))
        flags -= found
        faulty[position] |= found
        suspects |= found
    return flags


def _choose_a_language(release: Release, flags: list[str], given: list[str]) -> set[str]:
    """The flags that change an input's language. Most yield to -x, which every context has."""

    def languages(group: list[str]) -> list[str]:
        words = [
            *DIRECT["amdgcn"],
            *given,
            *(word for flag in group for word in sample_words(flag)),
        ]
        # comgr takes one input only, which is C.
        inputs = ["-"] if release.rocm else BLANK_SOURCES
        plan = reference(release).run(reference_command(words, ["-###", "-E", *inputs]))
        return re.findall(r'"-x" "(.*?)"', plan.stderr)

    expected, found = languages([]), set()
    pending = groups(flags, _SMALL_GROUP, random.Random(release.name))
    while pending:
        group = pending.pop()
        if (seen := languages(group)) != expected:
            found.update(group if seen and len(group) == 1 else ())
            half = len(group) // 2
            pending += [group[:half], group[half:]] if half else []
    return found


def _differ_after_xarch(release: Release, harmless: Mapping[str, set[str]]) -> set[str]:
    """Of the flags that are harmless on a side, those that are not if only that side gets them."""
    shuffler, found = random.Random(release.name), set()
    everywhere = harmless[XARCH] & harmless["linux"] & harmless["amdgcn"]
    trials = [
        (Trial(release, f"-Xarch_{side}", context), kind, side)
        for kind, side in product(("linux", "openmp"), SIDES)
        for context in islice(contexts(kind, release), 2 * (release in rules.XARCH_FOR_SIDES))
    ]
    for trial, _, _ in trials:
        for group in groups(sorted(everywhere - found), _LARGE_GROUP, shuffler):
            found |= _at_fault(trial, group)
    for trial, kind, side in trials:
        rest = harmless[XARCH] & (harmless[kind] | harmless[f"{kind}/{side}"]) - everywhere - found
        if side == "device":
            # The driver's model holds these against a GPU's own triple.
            rest = {f for f in rest if not f.startswith(("-m", "-fsanitize="))}
        for group in groups(sorted(rest), _SMALL_GROUP, shuffler):
            found |= _at_fault(trial, group)
    return found


def measure(release: Release) -> Iterator[tuple]:
    sieve = DriverSieve(release)
    listed = candidates(release, "gcc")
    faulty: dict[bool, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    harmless, suspects = {}, defaultdict(set)
    for kind, base in kinds(release).items():
        tried = candidates(release, kind) if kind in (CLANG_CL, FRONT_END) else listed
        flags = {sample_words(flag, kind): flag for flag in tried}
        rejected = set() if kind == FRONT_END else sieve.rejected(kind, base, list(flags))
        taken = {flag for words, flag in flags.items() if words not in rejected}
        needy = {f for f in tried if partner_words(f) and tried is listed}
        sweeping = {f for f in taken & CHANGE_THE_TARGET if "-xhip" in base and kind != XARCH}
        earlier = defaultdict(set) if tried is not listed else faulty[kind in DIRECT]
        harmless[kind] = _sift(release, kind, taken - sweeping, earlier, suspects[kind])
        suspects[kind] |= sweeping | needy
        lacking = {
            mode: {flags[w] for w in sieve.rejected(kind, base + side, list(flags))}
            for mode, side in modes(kind).items()
        }
        harmless[kind].difference_update(*lacking.values())
        # What does not suit all of a kind's modes may suit one.
        for mode in modes(kind):
            taken = set(tried) - harmless[kind] - lacking[mode] - sweeping
            likely = defaultdict(set, {0: set(suspects[kind])})
            harmless[mode] = _sift(release, mode, taken, likely, suspects[mode])
            suspects[mode] |= (sweeping | needy) - harmless[mode]
        suspects[kind] = set() if modes(kind) else suspects[kind] - harmless[kind]
    # `effects` has no rows for these two. After -Xarch_, this says only that the driver takes it.
    suspects[FRONT_END] = suspects[XARCH] = set()
    harmless[XARCH] -= _differ_after_xarch(release, harmless)
    usual = harmless["linux"] | harmless["amdgcn"] | suspects["linux/both"] | suspects["amdgcn"]
    choosing = _choose_a_language(release, sorted(usual), [])
    overriding = _choose_a_language(release, sorted(choosing), ["-xc"])
    guarded = {f for f in choosing if parse_arguments(sample_words(f))[0].name in CHOOSE_LANGUAGE}
    for name, found in (("harmless", harmless), ("suspect", suspects)):
        dropped = choosing - guarded - (overriding if name == "suspect" else set())
        holding = defaultdict(list)
        for mode, names in found.items():
            for flag in names if mode == FRONT_END else names - dropped:
                holding[flag].append(mode)
        yield from ((name, flag, mode) for flag in holding for mode in joined(holding[flag]))


def render(facts: dict[tuple, str]) -> str:
    return table(
        '{flag: {tool chains or their modes: releases}}. "*" is any value, and "#" any number.',
        "HARMLESS: dict[str, dict[str, str]]",
        grouped(nested(facts, "harmless")),
    ) + table(
        "The same for those that change a macro, or are rejected, in some language or pass.",
        "SUSPECTS: dict[str, dict[str, str]]",
        grouped(nested(facts, "suspect")),
    )
