"""The target features that each `__builtin_amdgcn_*` needs."""

import re
from collections import defaultdict
from collections.abc import Iterator

from gpudefs._tables.builtins import GROUP_OF
from gpudefs.releases.release import Release
from gpudefs.releases.spans import words_for
from gpudefs.targets.wave_sizes import OTHER_SIZE
from tools.compilers import reference
from tools.tables.common import table
from tools.tables.features import backend_features


def measure(release: Release) -> Iterator[tuple]:
    """With all features but one turned on, the builtins that are gone need that one."""
    names = [name for name, row in GROUP_OF.items() if words_for(row, release)]
    probe = "".join(
        f'#if __has_builtin(__builtin_amdgcn_{name})\n"{name}"\n#endif\n' for name in names
    )

    def having(features: list[str]) -> set[str]:
        flags = [word for name in features for word in ("-target-feature", f"+{name}")]
        run = reference(release).run(["-cc1", "-triple", "amdgcn", *flags, "-E", "-P", "-"], probe)
        return set(re.findall(r'"(\w+)"', run.stdout))

    features = [name for name in backend_features(release, "amdgcn") if name not in OTHER_SIZE]
    needs = defaultdict(set)
    with_all = {size: having([*features, size]) for size in OTHER_SIZE}
    for size, other in OTHER_SIZE.items():
        for name in with_all[size] - with_all[other]:
            needs[name].add(size)
        for feature in features:
            for name in with_all[size] - having([*(f for f in features if f != feature), size]):
                needs[name].add(feature)
    for name, found in needs.items():
        yield release.major, not release.rocm, name, ",".join(sorted(found))


def render(facts: dict[tuple, str]) -> str:
    newest = {name: features for _, _, name, features in sorted(facts)}
    by_features = defaultdict(list)
    for name, features in sorted(newest.items()):
        by_features[features].append(name)
    return table(
        "{features: names after __builtin_amdgcn_}, in the newest release that has each",
        "NEEDING: dict[str, str]",
        {features: " ".join(names) for features, names in sorted(by_features.items())},
    )
