"""Check random rows of the slow tables on the real compilers: `python -m tools.sample_tables`.

Remeasuring these tables takes hours. The other tables are checked whole, by `tools.generate`.
"""

import argparse
import json
import sys
from collections.abc import Callable
from importlib import import_module
from random import Random

from gpudefs.driver.options.support import FRONT_END, XARCH
from gpudefs.releases.release import REFERENCES, Release
from tools import facts
from tools.compilers import in_parallel
from tools.tables import SLOW, effects
from tools.tables.modes import kinds, modes
from tools.tables.trials import Trial, contexts

# Takes a compiler, all its kept facts and a source of randomness. Gives a fact that fails, if any.
Sampler = Callable[[Release, list[tuple], Random], object]


def _harmless(release: Release, rows: list[tuple], random: Random) -> object:
    fact = random.choice([f for f in rows if f[0] == "harmless" and f[2] not in (FRONT_END, XARCH)])
    _, flag, mode = fact
    trial = Trial(release, mode, next(contexts(mode, release)))
    before, after = trial.beside_partner(flag)
    return fact if after.errors or after.passes != before.passes else None


def _effects(release: Release, rows: list[tuple], random: Random) -> object:
    fact = flag, changes, key = random.choice(rows)
    kind, side, _ = key.split("/")
    mode = kind if not modes(kind) else f"{kind}/{side[:-5] if side.endswith('-only') else 'both'}"
    trials = effects.trials_in(mode, release)
    measured = {place: json.loads(text) for place, text in effects.rows_of(flag, trials)}
    return None if measured.get(key) == json.loads(changes) else fact


def _combinations(release: Release, rows: list[tuple], random: Random) -> object:
    """Together, the flags are rejected in some context, or do not give what each gives alone."""
    fact = _, flags, kind = random.choice([f for f in rows if f[2] in kinds(release)])
    for mode in modes(kind) or [kind]:
        for context in contexts(mode, release):
            trial = Trial(release, mode, context)
            together = trial.observe(flags.split())
            alone = [trial.observe([flag]).passes for flag in flags.split()]
            if together.errors or any(each != together.passes for each in alone):
                return None
    return fact


def _remeasured(table: str) -> Sampler:
    """For a table of which one compiler's facts take under a minute."""

    def sample(release: Release, rows: list[tuple], random: Random) -> object:
        module = import_module(f"tools.tables.{table}")
        return next(iter(set(module.measure(release)) ^ set(rows)), None)

    return sample


# {table: (how it is sampled, for how many compilers and facts)}
_SAMPLERS: dict[str, tuple[Sampler, int]] = {
    "harmless": (_harmless, 300),
    "effects": (_effects, 40),
    "combinations": (_combinations, 60),
}
_SAMPLERS |= {table: (_remeasured(table), 1) for table in SLOW if table not in _SAMPLERS}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="default: every slow table")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    def check(table: str) -> bool:
        sampler, count = _SAMPLERS[table]
        random = Random(f"{table} {options.seed}")
        kept = {r: sorted(facts.load(table, r.name), key=repr) for r in REFERENCES}
        chosen = random.choices([release for release in kept if kept[release]], k=count)
        failed = [
            f"{table} on {release.name}: {fact}"
            for release in sorted(chosen, key=REFERENCES.index)
            if (fact := sampler(release, kept[release], random))
        ]
        print(*failed, f"{table}: {len(failed)} of {count} samples differ", sep="\n", flush=True)
        return not failed

    return not all(in_parallel(check, options.tables or _SAMPLERS))


if __name__ == "__main__":
    sys.exit(main())
