"""What each flag that has no rule does to the macros, in each tool chain, side and language."""

import json
from collections import defaultdict
from collections.abc import Iterator

from gpudefs._tables.harmless import SUSPECTS
from gpudefs.api.commands import from_command
from gpudefs.driver.lowering.effects import ALL_OTHERS, STABLE_NAMES, pass_key
from gpudefs.driver.options.combinations import excluding
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.spellings import CHANGE_THE_TARGET
from gpudefs.driver.options.support import ANY_NUMBER, ANY_VALUE, holds
from gpudefs.errors import GpudefsError
from gpudefs.releases.release import Release
from tools.tables.candidates import sample_words
from tools.tables.common import table
from tools.tables.modes import kinds, modes
from tools.tables.trials import Trial, contexts

# A flag that changes more has made the pass another one, in ways that the contexts cannot bound.
_MOST_CHANGES = 50
# This changes few macros, but makes the language Objective-C.
_SWEEPING = (*CHANGE_THE_TARGET, "-rewrite-objc")


def pass_keys(trial: Trial, mode: str, release: Release) -> list[str]:
    """The key of each pass of a context; none if the context itself is not answered."""
    try:
        passes = () if trial.before.errors else from_command(trial.context, clang=release)
    except GpudefsError:
        return []
    return [pass_key(mode, each.side, each.lang_options) for each in passes]


def _changes(pairs: list[tuple[dict, dict]], flag: str) -> dict | None:
    """For each macro that changes, its text after the flag, wherever the text before decides it."""
    names = {name for before, after in pairs for name, _ in before.items() ^ after.items()}
    if len(names) > _MOST_CHANGES or flag in _SWEEPING:
        plain = sorted(name for name in names if not name.startswith("_"))
        is_bounded = len(plain) <= _MOST_CHANGES and names.isdisjoint(STABLE_NAMES)
        return {name: [] for name in (ALL_OTHERS, *plain)} if is_bounded else None
    depends_on_value = flag.endswith((ANY_VALUE, ANY_NUMBER))
    changes = {}
    for name in sorted(names):
        results = defaultdict(set)
        for before, after in pairs:
            results[before.get(name)].add(after.get(name))
        changes[name] = [
            [text, *found]
            for text, found in sorted(results.items(), key=str)
            if len(found) == 1 and not depends_on_value
            if all(isinstance(each, str | None) for each in (text, *found))
        ]
    return changes


def rows_of(flag: str, trials: list[tuple[Trial, list[str]]]) -> Iterator[tuple[str, str]]:
    pairs, rejected, taken = defaultdict(list), set(), set()
    arg = parse_arguments(sample_words(flag))[0]
    for trial, places in trials:
        # `combinations` finds what the address sanitizer excludes.
        if flag.startswith("-fsanitize") and "-fsanitize=address" in trial.context:
            continue
        if rejected.issuperset(places) or excluding(arg, parse_arguments(trial.context)):
            continue
        before, after = trial.beside_partner(flag)
        if after.errors or len(after.passes) != len(places):
            rejected.update(places)
        for place, *pair in zip(places, before.passes, after.passes, strict=False):
            pairs[place].append(pair)
            taken.add(place)
    for place in sorted(taken - rejected):
        changes = _changes(pairs[place], flag)
        if changes is not None:
            yield place, json.dumps(changes)


def trials_in(mode: str, release: Release) -> list[tuple[Trial, list[str]]]:
    tried = (Trial(release, mode, words) for words in contexts(mode, release, closely=True))
    return [(trial, pass_keys(trial, mode, release)) for trial in tried]


def measure(release: Release) -> Iterator[tuple]:
    for mode in (mode for kind in kinds(release) for mode in modes(kind) or [kind]):
        flags = [flag for flag, row in SUSPECTS.items() if holds(row, mode, release)]
        trials = trials_in(mode, release) if flags else []
        for flag in flags:
            yield from ((flag, changes, place) for place, changes in rows_of(flag, trials))


def render(facts: dict[tuple, str]) -> str:
    places = defaultdict(list)
    for (flag, changes, place), releases in sorted(facts.items()):
        places[flag, changes, releases].append(place)
    rows = defaultdict(tuple)
    for (flag, changes, releases), listed in places.items():
        by_name = {name: dict(pairs) for name, pairs in json.loads(changes).items()}
        rows[flag] += ((" ".join(listed), releases, by_name),)
    return "\nChanges = dict[str, dict[str | None, str | None]]\n" + table(
        "{flag: (places, releases, {macro: {its text without the flag: its text with it}})}",
        "EFFECTS: dict[str, tuple[tuple[str, str, Changes], ...]]",
        rows,
    )
