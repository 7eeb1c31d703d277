"""The flags that clang takes one by one, but rejects together or gives another effect together.

One form of every option goes into one command, many times over. When the result is not the sum of
the flags' own effects, the command is cut down to the flags at fault.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from gpudefs._tables.harmless import HARMLESS, SUSPECTS
from gpudefs.driver.lowering.effects import ALL_OTHERS, changes_of
from gpudefs.driver.options.arguments import Arg
from gpudefs.driver.options.combinations import MITIGATIONS, NEEDS, excluding
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.support import CLANG_CL, FRONT_END, XARCH, holds
from gpudefs.errors import GpudefsError
from gpudefs.releases.release import Release
from tools.tables.candidates import sample_words
from tools.tables.common import grouped, nested, table
from tools.tables.effects import pass_keys
from tools.tables.modes import DIRECT, DriverSieve, kinds, modes
from tools.tables.trials import Trial, contexts, groups

_Flags = tuple[str, ...]

_CLEAN_ROUNDS = 15
_ADDRESS = "-fsanitize=address"


def _smallest(group: list[str], fails: Callable[[list[str]], bool]) -> list[str]:
    """Each search finds the last flag that the failure needs, among those before the one before."""
    needed: list[str] = []
    while group and not (needed and fails(needed)):
        low, high = 1, len(group)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if fails(group[:middle] + needed) else (middle + 1, high)
        group, needed = group[: low - 1], [group[low - 1], *needed]
    return needed


class _Search:
    def __init__(self, release: Release, mode: str, trial: Trial) -> None:
        self._trial = trial
        places = pass_keys(trial, mode, release)
        # {flag: the macros that it changes in any pass}
        self.names = {f: set() for f, row in HARMLESS.items() if holds(row, mode, release)}
        for flag in (f for f, row in SUSPECTS.items() if holds(row, mode, release)):
            with suppress(GpudefsError):
                names = {n for p in places for n in changes_of(Arg("", text=flag), p, release)}
                if ALL_OTHERS not in names and flag not in NEEDS:
                    self.names[flag] = names
        context = parse_arguments(trial.context)
        for flag in list(self.names):
            is_excluded = mode != CLANG_CL and excluding(
                parse_arguments(sample_words(flag))[0], context
            )
            if is_excluded or flag.replace("no-", "") in MITIGATIONS:
                del self.names[flag]
        self._alone = {f: trial.observe([f]).passes for f, names in self.names.items() if names}

    def fails(self, group: list[str]) -> bool:
        seen = self._trial.observe(group)
        expected = [dict(macros) for macros in self._trial.before.passes]
        for flag in group:
            for macros, alone in zip(expected, self._alone.get(flag, ()), strict=False):
                for name in self.names[flag]:
                    macros[name] = alone.get(name)
        return list(seen.passes) != [
            {n: t for n, t in m.items() if t is not None} for m in expected
        ]

    def draw(self, shuffler: random.Random, known: set[_Flags]) -> list[str]:
        """One form of each option, with no known combination and no two that change one macro."""
        chosen: dict[str, None] = {}
        changed: set[str] = set()
        partners: dict[str, list[_Flags]] = {}
        for combination in known:
            for flag in combination:
                partners.setdefault(flag, []).append(combination)
        for flag in groups(sorted(self.names), len(self.names), shuffler)[0]:
            completes = any(
                all(f in chosen or f == flag for f in c) for c in partners.get(flag, ())
            )
            if not completes and changed.isdisjoint(self.names[flag]):
                chosen[flag] = None
                changed |= self.names[flag]
        return list(chosen)


def _combinations(release: Release, mode: str, elsewhere: set[_Flags]) -> set[_Flags]:
    """Those that were found `elsewhere` are tried first."""
    shuffler = random.Random(f"{release.name} {mode}")
    found: set[_Flags] = set()
    tried = [Trial(release, mode, context) for context in islice(contexts(mode, release), 3)]
    # C++ and C for a GPU's triple; for offload, the plainest and the one with most turned on.
    for trial in tried[: 3 if mode == "amdgcn" else 1 if mode in DIRECT else 2]:
        if not pass_keys(trial, mode, release):
            continue
        search = _Search(release, mode, trial)
        likely = (c for c in sorted(elsewhere - found) if search.names.keys() >= set(c))
        found.update(c for c in likely if search.fails(list(c)))
        clean = 0
        while clean < (_CLEAN_ROUNDS if trial is tried[0] else _CLEAN_ROUNDS // 3):
            group = search.draw(shuffler, found)
            if search.fails(group):
                found.add(tuple(_smallest(group, search.fails)))
            else:
                clean += 1
    return found


def _beside_sanitizers(release: Release, kind: str) -> set[_Flags]:
    """A draw has one sanitizer, so few of these pairs would ever meet. All are tried."""
    found, done, sieve = set(), set(), DriverSieve(release)
    for mode, side in (modes(kind) or {kind: ()}).items():
        rows = (*HARMLESS.items(), *SUSPECTS.items())
        flags = [f for f, row in rows if f.startswith("-fsanitize") and holds(row, mode, release)]
        base = (*kinds(release)[kind], *side)
        named = {_ADDRESS, *(flag for flag in flags if flag.startswith("-fsanitize="))}
        for sanitizer in sorted(named - done):
            if sieve.rejected(kind, base, [(sanitizer,)]):
                continue
            done.add(sanitizer)
            others = {sample_words(f): f for f in flags if f != sanitizer}
            rejected = sieve.rejected(kind, (*base, sanitizer), list(others))
            alone = sieve.rejected(kind, base, sorted(rejected))
            found.update((sanitizer, others[words]) for words in rejected - alone)
    return found


def measure(release: Release) -> Iterator[tuple]:
    """An offload command is tried with both sides. What fails there counts for each side too."""
    elsewhere: set[_Flags] = set()
    for kind in sorted(kinds(release), key=lambda kind: kind in DIRECT):
        if kind not in (XARCH, FRONT_END):
            found = _combinations(release, next(iter(modes(kind)), kind), elsewhere)
            elsewhere |= found
            found |= set() if kind == CLANG_CL else _beside_sanitizers(release, kind)
            yield from (("together", " ".join(sorted(flags)), kind) for flags in found)


def render(facts: dict[tuple, str]) -> str:
    rows = defaultdict(dict)
    for flags, row in grouped(nested(facts, "together")).items():
        first, _, others = flags.partition(" ")
        rows[first][others] = row
    return table(
        "{a flag: {the other flags: {tool chains: releases}}}",
        "COMBINATIONS: dict[str, dict[str, dict[str, str]]]",
        rows,
    )
